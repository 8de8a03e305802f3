import type { Algorithm } from "../../algorithms/algorithm.js";
import { planExperiment } from "../../algorithms/experiment.js";
import { History } from "../../algorithms/history/history.js";
import { TrialState, TrialTable } from "../../algorithms/history/table.js";
import type { Point } from "../../algorithms/space/space.js";
import { experimentOf, lossAt, randomPoints, type Size } from "./workload.js";

/** V8 compiles a function only after many calls, so runs are repeated for this long and the last one counts. */
const WARM_UP_MS = 1000;

/** The milliseconds of each call of the algorithm alone, from a table of trials to a suggestion's text. */
export function timeSampler(algorithm: Algorithm, size: Size, calls: number): number[] {
  const { search } = planExperiment(algorithm, experimentOf(algorithm, size.parameters));
  const { space } = search;
  const points = randomPoints(space, size.trials);
  const run = (): number[] => {
    const table = new TrialTable(space.dimensions, size.trials + calls);
    const finish = (point: Point): number =>
      table.add(point, { state: TrialState.finished, loss: lossAt(space, point) });
    for (const point of points) finish(point);
    return Array.from({ length: calls }, () => {
      const started = performance.now();
      const [point] = search.suggest({
        history: new History(table),
        count: 1,
        issued: table.size,
        remaining: Infinity,
        seed: "0",
      });
      space.write(point);
      const elapsed = performance.now() - started;
      finish(point);
      return elapsed;
    });
  };
  const deadline = performance.now() + WARM_UP_MS;
  let times = run();
  while (performance.now() < deadline) times = run();
  return times;
}
