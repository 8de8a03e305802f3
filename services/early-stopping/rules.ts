import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { EarlyMean, threshold } from "../../algorithms/medianstop/index.js";
import { ComparisonType, type EarlyStoppingRule } from "../../proto/generated/katib/v1beta1.js";
import { CallError } from "./call-error.js";
import { DbManager } from "./db-manager.js";
import type { RulesRequest, SucceededTrial } from "./requests.js";

export interface Outcome {
  readonly rules: EarlyStoppingRule[];
  /** Trials whose means were known, and trials whose logs were read. */
  readonly cached: number;
  readonly read: number;
}

interface Unread {
  readonly name: string;
  readonly key: string | undefined;
}

/** The DB manager serves the whole cluster, and each read takes one of its database connections. */
const CONCURRENT_READS = 8;
/** Just under Katib's own deadline, so that its log shows the cause. */
const DEADLINE_SECONDS = 55;
/** A generous figure for a key, a number, and their places in the cache's tables. */
const ENTRY_BYTES = 160;

/**
 * A succeeded trial's log is final. Its times tell it from an earlier trial of the same name, so one
 * without a completion time has no key.
 */
function keyOf(
  request: RulesRequest,
  { name, startTime, completionTime }: SucceededTrial,
): string | undefined {
  if (completionTime === "") return undefined;
  const { dbManagerAddress, experiment, objective, settings } = request;
  const parts = [
    dbManagerAddress,
    experiment,
    objective.metric,
    settings.start_step,
    name,
    startTime,
    completionTime,
  ];
  return hash("sha256", JSON.stringify(parts), "base64");
}

/** Makes rules from the DB manager's logs. Its cache changes the number of reads, and never a rule. */
export class RuleMaker {
  private readonly cache: LRUCache<string, number>;
  private lastTurn: Promise<unknown> = Promise.resolve();

  constructor(cacheBytes: number) {
    this.cache = new LRUCache({ maxSize: cacheBytes, sizeCalculation: () => ENTRY_BYTES });
  }

  /** Calls take turns. That bounds the reads of all together, and a repeated call finds the first one's means. */
  rulesFor(request: RulesRequest, cancelled: AbortSignal): Promise<Outcome> {
    const stop = new AbortController();
    const message = `The DB manager at ${request.dbManagerAddress} did not give all logs in ${DEADLINE_SECONDS} s`;
    const timer = setTimeout(
      () => stop.abort(new CallError("DEADLINE_EXCEEDED", message)),
      DEADLINE_SECONDS * 1000,
    );
    cancelled.addEventListener("abort", () => stop.abort(cancelled.reason));
    const outcome = this.lastTurn
      .then(() => this.make(request, stop.signal))
      .finally(() => clearTimeout(timer));
    this.lastTurn = outcome.catch(() => {});
    return outcome;
  }

  private async make(request: RulesRequest, signal: AbortSignal): Promise<Outcome> {
    signal.throwIfAborted();
    const { objective, settings } = request;
    const means: number[] = [];
    const unread: Unread[] = [];
    // Every look-up comes before any insertion, or a history larger than the cache would evict its own hits.
    for (const trial of request.succeeded()) {
      const key = keyOf(request, trial);
      const mean = key === undefined ? undefined : this.cache.get(key);
      if (mean === undefined) unread.push({ name: trial.name, key });
      else means.push(mean);
    }
    const cached = means.length;
    if (cached + unread.length < settings.min_trials_required) return { rules: [], cached, read: 0 };

    const value = threshold(means.concat(await this.readMeans(request, unread, signal)), settings);
    const comparison = objective.direction === "maximize" ? ComparisonType.LESS : ComparisonType.GREATER;
    const rule = { name: objective.metric, value: String(value), comparison, startStep: settings.start_step };
    return { rules: value === undefined ? [] : [rule], cached, read: unread.length };
  }

  /** Fails if any read does: a median of whichever logs arrived would differ from call to call. */
  private async readMeans(
    request: RulesRequest,
    unread: readonly Unread[],
    signal: AbortSignal,
  ): Promise<number[]> {
    const means: number[] = [];
    if (unread.length === 0) return means;
    const database = new DbManager(request.dbManagerAddress);
    const close = (): void => database.close();
    const queue = unread.values();
    const readInTurn = async (): Promise<void> => {
      for (const { name, key } of queue) {
        const mean = new EarlyMean(request.settings.start_step);
        await database.readLog(name, request.objective.metric, (text) => mean.add(text));
        // The lack of a value is not cached, since it may be the database's passing fault.
        if (mean.value === undefined) continue;
        means.push(mean.value);
        if (key !== undefined) this.cache.set(key, mean.value);
      }
    };
    signal.addEventListener("abort", close);
    try {
      await Promise.all(Array.from({ length: CONCURRENT_READS }, readInTurn));
      return means;
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      close();
    }
  }
}
