import type { History } from "../history/history.js";
import { Batch } from "../sampling/batch.js";
import { isValue } from "../space/parameter.js";
import type { Point, Space } from "../space/space.js";
import { rankWithTwins } from "./twins.js";

export interface Placement {
  readonly configuration: Point;
  readonly rung: number;
}

interface Rung {
  readonly history: History;
  readonly batch: Batch;
  /** Groups of finished rows, best first. A group moves up as one. */
  readonly ranking: readonly (readonly number[])[];
  /** How many trials came from the rung below. Another service may have started some here. */
  readonly risen: number;
  /** Everything before this place in the ranking has moved up already. */
  next: number;
}

/** Asynchronous successive halving (Li et al. 2020, algorithm 2), read afresh from the history. */
export class Promotions {
  private readonly rungs: Rung[];
  private readonly eta: number;
  private readonly space: Space;

  constructor(space: Space, byRung: readonly History[], eta: number) {
    this.eta = eta;
    this.space = space;
    this.rungs = byRung.map((history, rung) => ({
      history,
      batch: new Batch(space, history),
      ranking: rankWithTwins(space, history),
      risen:
        rung === 0 ? 0 : history.rows.filter((row) => byRung[rung - 1].has(history.table.point(row))).length,
      next: 0,
    }));
  }

  /** A trial counts as soon as it is placed, whether it then runs, fails or succeeds. */
  record({ configuration, rung }: Placement): void {
    this.rungs[rung].batch.add(configuration);
  }

  /**
   * A trial among the best 1/eta of its rung that has not moved up yet, from the highest rung that has one.
   * It waits while the next rung already holds 1/eta as many trials (Li et al. 2022, "Hyper-Tune").
   * Otherwise a search that keeps improving would promote nearly every point.
   */
  due(): Placement | undefined {
    return this.fromHighest(({ history, ranking }, above) => {
      const quota = Math.floor((ranking.length + history.failed.length) / this.eta);
      return above.risen + above.batch.points.length < quota ? quota : 0;
    });
  }

  /** The best trial that has not moved up yet, however it ranks. */
  any(): Placement | undefined {
    return this.fromHighest(() => Infinity);
  }

  /** The best trial of the highest rung that has one not yet given the full budget. */
  finalist(): Placement | undefined {
    const top = this.rungs.length - 1;
    for (const { history, ranking } of this.rungs.slice(0, top).reverse()) {
      const group = ranking.find((candidate) => this.mayMove(history, candidate, top));
      if (group) return { configuration: history.table.point(group[0]), rung: top };
    }
    return undefined;
  }

  /** The highest rung at which some configuration is untried, and its batch. */
  highestOpen(): { rung: number; batch: Batch } {
    const open = this.rungs.findLastIndex(({ batch }) => !batch.exhausted);
    const rung = open < 0 ? this.rungs.length - 1 : open;
    return { rung, batch: this.rungs[rung].batch };
  }

  private mayMove({ table }: History, group: readonly number[], rung: number): boolean {
    const first = table.point(group[0]);
    const isOnGrid = this.space.parameters.every((parameter, i) => isValue(parameter, first[i]));
    const hasMoved = (row: number): boolean =>
      this.rungs.some(({ batch }, i) => i >= rung && batch.isTried(table.point(row)));
    return isOnGrid && !group.some(hasMoved);
  }

  private fromHighest(quotaOf: (rung: Rung, above: Rung) => number): Placement | undefined {
    for (let index = this.rungs.length - 2; index >= 0; index--) {
      const rung = this.rungs[index];
      const { history, ranking } = rung;
      for (
        const quota = Math.min(quotaOf(rung, this.rungs[index + 1]), ranking.length);
        rung.next < quota;
        rung.next++
      ) {
        const group = ranking[rung.next];
        if (this.mayMove(history, group, index + 1))
          return { configuration: history.table.point(group[0]), rung: index + 1 };
      }
    }
    return undefined;
  }
}
