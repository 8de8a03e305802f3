/** One way to turn losses into targets of mean 0 and variance 1. */
export interface Warp {
  /** Infinite where the loss is. */
  readonly targets: Float64Array;
  /** The log of the warp's Jacobian and prior, which makes likelihoods under different warps comparable. */
  readonly logWeight: number;
  /** The loss is proportional to exp(spread·target), plus a constant. */
  readonly spread: number;
  /** The target that stands for a bound on the loss, which may lie outside the losses seen. */
  targetOf(bound: number): number;
}

/** From a strong logarithm to nearly none. The first is the one to start from. */
const KNEES = [1, 0.1, 0.3, 3, 20];
const LARGEST_GAP = 100;

/** A loss's gap to the best, as a share of the median's. Shifting or scaling the objective changes nothing. */
function gapAmong(losses: Float64Array): (loss: number) => number {
  // Halving keeps differences finite for losses near the largest double.
  const sorted = losses
    .filter(Number.isFinite)
    .map((loss) => loss / 2)
    .sort();
  const [best] = sorted;
  const typical = sorted.find((loss, rank) => rank >= sorted.length >> 1 && loss > best);
  return (loss) => {
    if (loss === Infinity) return loss;
    return typical === undefined
      ? Math.sign(loss / 2 - best)
      : Math.min((loss / 2 - best) / (typical - best), LARGEST_GAP);
  };
}

/**
 * The warps log(knee + gap) (Snelson et al. 2003). A small knee spreads out the best results and stops a
 * diverged trial from flattening the rest. A large one keeps a smooth objective smooth.
 */
export function warpsOf(losses: Float64Array): Warp[] {
  const gapOf = gapAmong(losses);
  const gaps = losses.map(gapOf);
  return KNEES.map((knee) => {
    const logs = gaps.map((gap) => Math.log(knee + gap));
    const finite = logs.filter(Number.isFinite);
    const mean = finite.reduce((sum, value) => sum + value, 0) / finite.length;
    const variance = finite.reduce((sum, value) => sum + (value - mean) ** 2, 0) / finite.length;
    const stdDev = Math.max(Math.sqrt(variance), 1e-10);
    return {
      targets: logs.map((value) => (value - mean) / stdDev),
      // The best trial's gap is 0 by construction. Its term, −log knee, would favour small knees, and is left out.
      logWeight: Math.log(knee) - finite.length * (mean + Math.log(stdDev)),
      spread: stdDev,
      targetOf(bound: number): number {
        // A bound must stay apart from the losses that were cut off at the largest gap.
        const gap = Math.min(gapOf(bound), 0.8 * LARGEST_GAP);
        // Below the best loss, the logarithm goes on along its tangent.
        return ((gap < 0 ? Math.log(knee) + gap / knee : Math.log(knee + gap)) - mean) / stdDev;
      },
    };
  });
}
