import { Random } from "../sampling/random.js";
import type { State, Strategy } from "./strategy.js";

export interface Options {
  /** The first step size, as a share of each range. */
  readonly sigma: number;
  readonly restartStrategy: "none" | "ipop" | "bipop";
}

const MOST_DOUBLINGS = 9;

/** The runs of one experiment, in turn: IPOP (Auger and Hansen 2005) and BIPOP (Hansen 2009). */
export class Restarts {
  private readonly strategy: Strategy;
  private readonly options: Options;
  private readonly random: Random;
  private readonly spent = { small: 0, large: 0 };
  private regime: "small" | "large" = "small";
  private doublings = 0;

  constructor(strategy: Strategy, options: Options, seed: string) {
    this.strategy = strategy;
    this.options = options;
    this.random = new Random(seed, "restarts");
  }

  first(): State {
    return this.strategy.start(this.strategy.population, this.options.sigma, () => 0.5);
  }

  /** Follows a run that converged on `last` after `draws` draws. */
  next(last: State, draws: number): State {
    const { strategy, random, spent } = this;
    const { sigma, restartStrategy } = this.options;
    // A converged run has no new point to offer, so even without restarts its spread is renewed.
    if (restartStrategy === "none")
      return strategy.start(strategy.population, sigma, (i) => last.gaussian.mean[i]);
    spent[this.regime] += draws;
    this.regime = restartStrategy === "bipop" && spent.small < spent.large ? "small" : "large";
    if (this.regime === "large") {
      this.doublings = Math.min(this.doublings + 1, MOST_DOUBLINGS);
      return strategy.start(strategy.population << this.doublings, sigma, () => random.uniform());
    }
    // λ₀·2^(k·U²) and σ₀·10^(−2U′). Unlike exp, a fractional power is rounded differently by Node.js lines.
    const growth = Math.exp(Math.LN2 * this.doublings * random.uniform() ** 2);
    const shrinking = Math.exp(-2 * Math.LN10 * random.uniform());
    return strategy.start(Math.floor(strategy.population * growth), sigma * shrinking, () =>
      random.uniform(),
    );
  }
}
