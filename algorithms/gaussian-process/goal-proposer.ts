import type { Ask } from "../algorithm.js";
import type { Proposer } from "../sampling/batch.js";
import { perturb } from "../sampling/neighbours.js";
import { survivalModel } from "../sampling/survival.js";
import type { Point, Space } from "../space/space.js";
import { expectedImprovement, probabilityBelow } from "./acquisition.js";
import type { GoalModels } from "./goal-models.js";
import { frontOf, hypervolumeSurface } from "./hypervolume.js";
import { maximizeAcquisition } from "./maximize.js";
import type { Model } from "./model.js";
import { Posterior } from "./posterior.js";
import { PESSIMISM } from "./proposer.js";
import { type Surface, sumOf, surfaceOf } from "./surface.js";

/** Lower than for a single model, so that ten fit in scratch memory. */
const MOST_PENDING = 64;
/** Even the lightest search asks every model, so later points of a call are plain neighbours of the best trials. */
const MOST_SEARCHED = 256;
const LEADERS_PER_OBJECTIVE = 5;
/** Multiplications per candidate, times points, up to which every point of a call gets the full search. */
const CALL_BUDGET = 8e6;
/** What each further objective adds to a candidate's volume, in the same unit. */
const VOLUME_COST = 4e4;

/**
 * The expected gain, times the probability of meeting each constraint (Gardner et al. 2014). The gain is in the
 * loss, or in hypervolume with several objectives. Until a trial is feasible, the probability alone counts
 * (Gelbart et al. 2014). Needs scratch memory for as long as it is used.
 */
export function goalProposer(
  space: Space,
  { history, count }: Ask,
  models: GoalModels,
  useGradients: boolean,
): Proposer {
  const running = history.running.slice(0, MOST_PENDING / 2);
  const pending = Math.min(running.length + count - 1, MOST_PENDING);
  const posteriorOf = ({ observations, hyperparameters }: Model): Posterior =>
    new Posterior(observations, hyperparameters, pending);
  const objectives = models.objectives.map(posteriorOf);
  const constraints = models.constraints.map(({ model, bound }) => ({
    posterior: posteriorOf(model),
    bound,
  }));
  const spreads = models.objectives.map(({ warp }) => warp.spread);
  const leaders = models.objectives[0].observations.positions.slice(
    0,
    Math.min(LEADERS_PER_OBJECTIVE * objectives.length, history.finished.length),
  );
  // Predictions stand in for results, so that a lucky draw of noise does not set the bar.
  let front = frontOf(
    models.feasible.map((positions) => objectives.map((posterior) => posterior.predict(positions).mean)),
  );

  const believe = (point: Point): void => {
    const positions = space.positionsOf(point);
    const believed = (posterior: Posterior, pessimism: number): number => {
      const { mean, stdDev } = posterior.predict(positions);
      posterior.observe(positions, () => mean + pessimism * stdDev);
      return mean + pessimism * stdDev;
    };
    const targets = objectives.map((posterior) => believed(posterior, PESSIMISM));
    const met = constraints.map(({ posterior, bound }) => believed(posterior, 0) <= bound);
    if (met.every(Boolean)) front = frontOf([targets, ...front]);
  };
  for (const row of running) believe(history.table.point(row));

  const chances = constraints.map(({ posterior, bound }) => surfaceOf(posterior, probabilityBelow(bound)));
  const currentSurface = (): Surface => {
    if (front.length === 0) return sumOf(chances);
    const gain =
      objectives.length === 1
        ? surfaceOf(objectives[0], expectedImprovement(front[0][0]))
        : hypervolumeSurface(objectives, spreads, front);
    return sumOf([gain, ...chances]);
  };

  const { capacity } = objectives[0];
  const modelCost =
    (objectives.length + constraints.length) * capacity * (4 * space.dimensions + capacity / 2);
  const effort = Math.min(
    1,
    CALL_BUDGET / (Math.min(count, MOST_SEARCHED) * (modelCost + VOLUME_COST * (objectives.length - 1))),
  );
  const survival = survivalModel(space, history);
  let believed = 0;
  let surface = currentSurface();
  return (batch, random) => {
    if (batch.points.length >= MOST_SEARCHED)
      return space.pointAt(perturb(space, leaders[random.below(leaders.length)], random));
    while (believed < Math.min(batch.points.length, pending - running.length)) {
      believe(batch.points[believed++]);
      surface = currentSurface();
    }
    // Once the models have no room for more of the batch, a light search keeps the points apart by chance.
    const crowded = believed < batch.points.length;
    const landscape = {
      space,
      surface,
      leaders,
      survival,
      useGradients,
      effort: crowded ? Math.min(effort, 0.05) : effort,
    };
    return maximizeAcquisition(landscape, batch, random);
  };
}
