import { TrialState } from "../history/table.js";
import type { Stint } from "./census.js";

/** A checkpoint from which so many trials failed, and none succeeded, is taken to be broken. */
const FAILURES_OF_A_BROKEN_CHECKPOINT = 3;

function brokenCheckpoints(census: readonly Stint[]): Set<number> {
  const failures = new Map<number, number>();
  for (const { parent, state } of census) {
    if (parent !== undefined && state === TrialState.failed)
      failures.set(parent, (failures.get(parent) ?? 0) + 1);
  }
  for (const { parent, state } of census) {
    if (parent !== undefined && state === TrialState.finished) failures.delete(parent);
  }
  return new Set(
    [...failures].flatMap(([number, n]) => (n >= FAILURES_OF_A_BROKEN_CHECKPOINT ? number : [])),
  );
}

/** A failed trial has added nothing to its checkpoint. */
function progressOf({ generation, state }: Stint): number {
  return generation + (state === TrialState.finished ? 1 : 0);
}

/** Who is free to train, and how the members compare. */
export class Population {
  /** The highest generation with a result, or −1. */
  readonly frontier: number = -1;
  private readonly latest = new Map<number, Stint>();
  private readonly results = new Map<number, Stint[]>();
  private readonly rankings = new Map<number, Stint[]>();
  private readonly losses: Float64Array;

  constructor(census: readonly Stint[], losses: Float64Array) {
    this.losses = losses;
    const broken = brokenCheckpoints(census);
    for (const stint of census) {
      this.latest.set(stint.member, stint);
      if (stint.state !== TrialState.finished || broken.has(stint.number)) continue;
      const results = this.results.get(stint.member) ?? [];
      results.push(stint);
      this.results.set(stint.member, results);
      this.frontier = Math.max(this.frontier, stint.generation);
    }
  }

  /**
   * The members with no running trial, the least trained first, each with its last trial.
   * A reply cannot wait for a busy one, so members beyond `size` follow without end.
   */
  *idleMembers(size: number): Generator<{ member: number; last?: Stint }, never> {
    for (let member = 0; member < size; member++) if (!this.latest.has(member)) yield { member };
    const idle = [...this.latest.values()]
      .filter(({ member, state }) => member < size && state !== TrialState.running)
      .sort((a, b) => progressOf(a) - progressOf(b) || a.number - b.number);
    for (const last of idle) yield { member: last.member, last };
    for (let member = size; ; member++) {
      const last = this.latest.get(member);
      if (last?.state !== TrialState.running) yield { member, last };
    }
  }

  /**
   * Each member's last result up to a generation, best first. Later results are left out: with few slots,
   * the member whose turn it is has always trained least, and would always look weak.
   */
  ranking(generation: number): readonly Stint[] {
    const ranking =
      this.rankings.get(generation) ??
      [...this.results.values()]
        .flatMap((results) => results.findLast((stint) => stint.generation <= generation) ?? [])
        .sort((a, b) => this.lossOf(a) - this.lossOf(b) || a.number - b.number);
    this.rankings.set(generation, ranking);
    return ranking;
  }

  lossOf({ row, state }: Stint): number {
    return state === TrialState.finished ? this.losses[row] : Infinity;
  }
}
