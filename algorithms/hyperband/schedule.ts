import type { Ask, Problem, Search } from "../algorithm.js";
import { hintFor, quote } from "../input-error.js";
import { withScratch } from "../numerics/wasm/scratch.js";
import { Batch, choosePoint, type Proposer } from "../sampling/batch.js";
import { Random } from "../sampling/random.js";
import { settingError } from "../settings.js";
import type { Space } from "../space/space.js";
import { ladderOf, rungParameter } from "./ladder.js";
import { type Placement, Promotions } from "./promotions.js";
import { atRung, type Rungs, splitByRung } from "./rungs.js";

export interface BudgetSettings {
  readonly resource_name: string;
  readonly r_l: number;
  readonly eta: number;
}

/** Makes the source of new configurations for one call. */
export type Newcomers = (configurations: Space, rungs: Rungs, ask: Ask) => Proposer;

export const DEFAULT_ETA = 3;

export function resourceIndexOf(space: Space, name: string): number {
  const index = space.indexOf(name);
  if (index !== undefined) return index;
  const hint = hintFor(
    name,
    space.parameters.map((parameter) => parameter.name),
  );
  throw settingError("resource_name", `must name a parameter, got ${quote(name)}; ${hint}`);
}

/** Gives each free slot a promotion if one is due, and otherwise a new configuration at the lowest rung. */
export function halvingSearch(problem: Problem<BudgetSettings>, newcomers: Newcomers): Search {
  const { settings, maxTrials, parallelTrials } = problem;
  const { parameters } = problem.space;
  const resourceIndex = resourceIndexOf(problem.space, settings.resource_name);
  const eta = settings.eta > 0 ? settings.eta : DEFAULT_ETA;
  if (eta <= 1) throw settingError("eta", `must be above 1, or no rung is smaller than the last, got ${eta}`);
  const ladder = ladderOf(parameters[resourceIndex], settings.r_l, eta);
  const configurations = problem.space.over(parameters.toSpliced(resourceIndex, 1));
  const top = ladder.length - 1;

  return {
    space: problem.space.over(
      parameters.with(resourceIndex, rungParameter(parameters[resourceIndex], ladder)),
    ),
    suggest: (ask) =>
      withScratch(() => {
        const rungs = splitByRung(ask.history, resourceIndex, ladder.length);
        const promotions = new Promotions(configurations, rungs.byRung, eta);
        const fresh = new Batch(configurations, rungs.all);
        const propose = newcomers(configurations, rungs, ask);

        const place = (number: number): Placement => {
          const random = new Random(ask.seed, number);
          // The last trials can inform no others, so they train the leaders in full.
          const left = ask.remaining - (number - ask.issued);
          const closing = left >= 1 && left <= Math.max(Math.min(parallelTrials, maxTrials / 8, 2), 1);
          const promotion = (closing ? promotions.finalist() : undefined) ?? promotions.due();
          if (promotion) return promotion;
          if (!fresh.exhausted) {
            const configuration = choosePoint(fresh, propose, random, number);
            fresh.add(configuration);
            return { configuration, rung: closing ? top : 0 };
          }
          const { rung, batch } = promotions.highestOpen();
          return promotions.any() ?? { configuration: batch.draw(random), rung };
        };

        return Array.from({ length: ask.count }, (_, i) => {
          const placement = place(ask.issued + i);
          promotions.record(placement);
          return atRung(placement.configuration, resourceIndex, placement.rung);
        });
      }),
  };
}
