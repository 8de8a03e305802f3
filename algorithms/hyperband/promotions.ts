import type { History } from "../history/history.js";
import { Batch } from "../sampling/batch.js";
import type { Point, Space } from "../space/space.js";

export interface Placement {
  readonly configuration: Point;
  readonly rung: number;
}

interface Rung {
  readonly history: History;
  readonly batch: Batch;
  /** Finished rows, best first. */
  readonly ranking: readonly number[];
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
    this.rungs = byRung.map((history) => ({
      history,
      batch: new Batch(space, history),
      ranking: history.best(history.finished.length),
      next: 0,
    }));
  }

  /** A trial counts as soon as it is placed, whether it then runs, fails or succeeds. */
  record({ configuration, rung }: Placement): void {
    this.rungs[rung].batch.add(configuration);
  }

  /** A trial among the best 1/eta of its rung that has not moved up yet, from the highest rung that has one. */
  due(): Placement | undefined {
    return this.fromHighest(({ history }) =>
      Math.floor((history.finished.length + history.failed.length) / this.eta),
    );
  }

  /** The same, however it ranks. */
  any(): Placement | undefined {
    return this.fromHighest(() => Infinity);
  }

  /** The best trial of the highest rung that has one not yet given the full budget. */
  finalist(): Placement | undefined {
    const top = this.rungs.length - 1;
    for (const { history, ranking } of this.rungs.slice(0, top).reverse()) {
      const row = ranking.find((candidate) => this.mayMove(history.table.point(candidate), top));
      if (row !== undefined) return { configuration: history.table.point(row), rung: top };
    }
    return undefined;
  }

  /** The highest rung at which some configuration is untried, and its batch. */
  highestOpen(): { rung: number; batch: Batch } {
    const open = this.rungs.findLastIndex(({ batch }) => !batch.exhausted);
    const rung = open < 0 ? this.rungs.length - 1 : open;
    return { rung, batch: this.rungs[rung].batch };
  }

  private mayMove(configuration: Point, rung: number): boolean {
    const isOnGrid = this.space.parameters.every(
      ({ levels }, i) => levels === Infinity || Number.isInteger(configuration[i]),
    );
    return isOnGrid && !this.rungs.slice(rung).some(({ batch }) => batch.isTried(configuration));
  }

  private fromHighest(quotaOf: (rung: Rung) => number): Placement | undefined {
    for (let index = this.rungs.length - 2; index >= 0; index--) {
      const rung = this.rungs[index];
      for (const quota = Math.min(quotaOf(rung), rung.ranking.length); rung.next < quota; rung.next++) {
        const configuration = rung.history.table.point(rung.ranking[rung.next]);
        if (this.mayMove(configuration, index + 1)) return { configuration, rung: index + 1 };
      }
    }
    return undefined;
  }
}
