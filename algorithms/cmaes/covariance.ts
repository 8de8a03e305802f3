/** A full matrix costs d² a trial, and takes about d² trials to learn. Above this size only the diagonal is kept. */
export const MOST_CORRELATED = 64;

/** A pivot below this share of its variance is rounding error. */
const LEAST_PIVOT = 1e-14;

/** Lower triangular rows. Each ends at the diagonal, and a diagonal matrix's rows hold nothing else. */
type Rows = readonly (readonly number[])[];

/** A covariance C with its Cholesky factor A, which stands in for C^½ (Krause, Arbonès and Igel 2016). */
export class Covariance {
  private readonly rows: Rows;
  private readonly factor: number[][] = [];

  static identity(size: number): Covariance {
    return new Covariance(
      Array.from({ length: size }, (_, i) => [...new Array(size > MOST_CORRELATED ? 0 : i).fill(0), 1]),
    );
  }

  private constructor(rows: Rows) {
    this.rows = rows;
    for (const row of rows) {
      const last = row.length - 1;
      const lower: number[] = [];
      let pivot = row[last];
      for (let j = 0; j < last; j++) {
        const above = this.factor[j];
        let rest = row[j];
        for (let k = 0; k < j; k++) rest -= lower[k] * above[k];
        lower.push(rest / above[j]);
        pivot -= lower[j] * lower[j];
      }
      lower.push(Math.sqrt(Math.max(pivot, LEAST_PIVOT * row[last])));
      this.factor.push(lower);
    }
  }

  variance(i: number): number {
    return this.rows[i][this.rows[i].length - 1];
  }

  /** A·z, which is normal with this covariance if z is standard normal. */
  colour(z: readonly number[]): number[] {
    return this.factor.map((row, i) => {
      const last = row.length - 1;
      let total = row[last] * z[i];
      for (let j = 0; j < last; j++) total += row[j] * z[j];
      return total;
    });
  }

  /** A⁻¹·y, by forward substitution. */
  whiten(y: readonly number[]): number[] {
    const z: number[] = [];
    for (const row of this.factor) {
      const last = row.length - 1;
      let rest = y[z.length];
      for (let j = 0; j < last; j++) rest -= row[j] * z[j];
      z.push(rest / row[last]);
    }
    return z;
  }

  /** decay·C + Σ weight·v·vᵀ, with each variance then raised to its floor. */
  updated(
    decay: number,
    terms: readonly { weight: number; vector: readonly number[] }[],
    floors: readonly number[],
  ): Covariance {
    return new Covariance(
      this.rows.map((old, i) => {
        const last = old.length - 1;
        const row = old.map((entry) => decay * entry);
        for (const { weight, vector } of terms) {
          const scale = weight * vector[i];
          for (let j = 0; j < last; j++) row[j] += scale * vector[j];
          row[last] += scale * vector[i];
        }
        row[last] = Math.max(row[last], floors[i]);
        return row;
      }),
    );
  }
}
