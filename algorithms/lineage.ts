// What an algorithm needs if its trials go on from each other's checkpoints.
import type { History } from "./history/history.js";
import type { Point } from "./space/space.js";

export interface LineageAsk {
  readonly history: History;
  readonly count: number;
  /** How many suggestions the caller has had, by its own count. 0 if it does not say. */
  readonly issued: number;
  readonly seed: string;
  readonly experiment: string;
  /** The name of the trial in a row of the history, or undefined if the request does not list it. */
  nameOf(row: number): string | undefined;
  /** The last reply's `unsettled`, or empty. */
  readonly unsettled: string;
  warn(message: string): void;
}

export interface Offspring {
  readonly point: Point;
  readonly name: string;
  /** How many trials have trained its checkpoint before. */
  readonly generation: number;
  /** The name of the trial whose checkpoint it starts from. */
  readonly parent: string | undefined;
}

export interface Brood {
  readonly trials: readonly Offspring[];
  /** The trials handed out and not yet seen to end, as text for the caller to bring back. */
  readonly unsettled: string;
}

export interface Lineage {
  /** Where a trial finds its checkpoint folder, in its own container. */
  readonly trialDirectory: string;
  /** Gives exactly `count` trials, which depend on the argument alone. */
  breed(ask: LineageAsk): Brood;
}
