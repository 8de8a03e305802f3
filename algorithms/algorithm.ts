import type { Objective } from "./experiment.js";
import type { History } from "./history/history.js";
import type { Lineage } from "./lineage.js";
import type { randomState, SettingsOf, SettingsOwner, SettingsTable } from "./settings.js";
import type { Point, Space } from "./space/space.js";

/** What an algorithm knows of an experiment, apart from its trials. */
export interface Problem<Settings> {
  readonly space: Space;
  readonly settings: Settings;
  readonly objective: Objective;
  /** Infinity when there is no limit. */
  readonly maxTrials: number;
  readonly parallelTrials: number;
  warn(message: string): void;
}

export interface Ask {
  readonly history: History;
  readonly count: number;
  /** How many suggestions came before this call, which is also the number of its first one. */
  readonly issued: number;
  /** How many suggestions `maxTrialCount` still allows, this call's included. Infinity if there is no limit. */
  readonly remaining: number;
  readonly seed: string;
}

export interface Search {
  /** The space in which trials are read and points are written. */
  readonly space: Space;
  /** The metrics to read from each trial besides its loss, in the order of the table's columns. */
  readonly metrics?: readonly string[];
  /** Throws if the experiment should not begin. Once it has begun it is served all the same. */
  checkStart?(): void;
  /** Gives exactly `count` points, which depend on the argument alone. */
  suggest(ask: Ask): Point[];
  /** Set if trials go on from each other's checkpoints. A service then calls this, and not `suggest`. */
  readonly lineage?: Lineage;
}

type SeededTable = SettingsTable & { readonly random_state: typeof randomState };

export interface Algorithm<Table extends SeededTable = SeededTable> extends SettingsOwner<Table> {
  readonly summary: string;
  /** Set where the stock service ignores them, so that existing files may hold one that does not fit its range. */
  readonly ignoresDistributions?: boolean;
  /** Throws an InputError for a problem that the algorithm cannot serve. */
  plan(problem: Problem<SettingsOf<Table>>): Search;
}

/** Infers the types of the settings from the table. */
export function defineAlgorithm<Table extends SeededTable>(algorithm: Algorithm<Table>): Algorithm<Table> {
  return algorithm;
}
