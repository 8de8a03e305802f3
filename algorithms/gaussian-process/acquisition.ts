import { logImprovement, normalLogCdf, normalLogPdf } from "../numerics/normal.js";

interface Slopes {
  readonly byMean: number;
  readonly byStdDev: number;
}

/** How promising a prediction is, when minimising. Higher is better. */
export interface Acquisition {
  score(mean: number, stdDev: number): number;
  slopes(mean: number, stdDev: number): Slopes;
}

/** log EI = log σ + log(z·Φ(z) + φ(z)), with z = (best − μ)/σ (Ament et al. 2023). */
export function expectedImprovement(best: number): Acquisition {
  return {
    score: (mean, stdDev) => Math.log(stdDev) + logImprovement((best - mean) / stdDev),
    slopes(mean: number, stdDev: number): Slopes {
      const z = (best - mean) / stdDev;
      const logGain = logImprovement(z);
      return {
        byMean: -Math.exp(normalLogCdf(z) - logGain) / stdDev,
        byStdDev: Math.exp(normalLogPdf(z) - logGain) / stdDev,
      };
    },
  };
}

// Without a margin, the likeliest improvement is a tiny step from the best point.
const IMPROVEMENT_MARGIN = 0.05;

/** log PI = log Φ(z), with z = (best − margin − μ)/σ (Kushner 1964). */
export function probabilityOfImprovement(best: number): Acquisition {
  return probabilityBelow(best - IMPROVEMENT_MARGIN);
}

/** log Φ((goal − μ)/σ). */
export function probabilityBelow(goal: number): Acquisition {
  return {
    score: (mean, stdDev) => normalLogCdf((goal - mean) / stdDev),
    slopes(mean: number, stdDev: number): Slopes {
      const z = (goal - mean) / stdDev;
      const byZ = Math.exp(normalLogPdf(z) - normalLogCdf(z));
      return { byMean: -byZ / stdDev, byStdDev: (-byZ * z) / stdDev };
    },
  };
}

// scikit-optimize's default.
const KAPPA = 1.96;

/** −(μ − κ·σ). */
export function lowerConfidenceBound(): Acquisition {
  return {
    score: (mean, stdDev) => KAPPA * stdDev - mean,
    slopes: () => ({ byMean: -1, byStdDev: KAPPA }),
  };
}
