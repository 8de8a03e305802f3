import { randomInt } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Algorithm } from "../../algorithms/algorithm.js";
import { checkSuggestionCount, type Plan, planExperiment } from "../../algorithms/experiment.js";
import { History } from "../../algorithms/history/history.js";
import { InputError, quote } from "../../algorithms/input-error.js";
import { Batch } from "../../algorithms/sampling/batch.js";
import type { NamedText } from "../../algorithms/settings.js";
import type { Experiment } from "../../proto/generated/katib/v1beta1.js";
import type { Answer, Job, ResponderOptions } from "../job.js";
import { checkMounted, VolumeError } from "../volume/checkpoints.js";
import { codecs, writeReply } from "../wire/codecs.js";
import { type Envelope, openEnvelope } from "../wire/envelope.js";
import { specOf } from "../wire/spec.js";
import { type DecodedTrials, decodeTrials } from "./decode-trials.js";
import { breedTrials, checkNaming, namingOf, UNSETTLED_SETTING } from "./named-trials.js";
import { PENDING_SETTING, readPending, reconcilePending, writePending } from "./pending.js";

interface Request {
  readonly job: Job;
  readonly envelope: Envelope;
  readonly experimentName: string;
  readonly algorithmName: string;
  readonly plan: Plan;
  /** The trials of this experiment's last request. */
  readonly earlier: DecodedTrials | undefined;
  readonly pendingText: string;
  readonly unsettledText: string;
  /** All that the plan and the reading of a trial depend on. */
  readonly cacheKey: string;
}

// Small experiments weigh more than their arrays, in objects.
const ENTRY_OVERHEAD = 4096;
// The key spells the whole plan, whose objects and closures weigh this much more.
const PLAN_BYTES_PER_CHARACTER = 24;

function decode(job: Job): { envelope: Envelope; experiment: Experiment } {
  try {
    const envelope = openEnvelope(job.bytes);
    return { envelope, experiment: codecs[job.protocol].readExperiment(envelope.experiment) };
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      "request",
      `is not a ${job.protocol} ${job.method}Request: ${(error as Error).message}`,
    );
  }
}

/** Turns a request's bytes into the reply's. Its cache changes the time that takes, and never the reply. */
export class Responder {
  private readonly algorithm: Algorithm;
  private readonly replyValues: number;
  private readonly volume: string | undefined;
  private readonly release: (buffer: ArrayBufferLike) => void;
  /** The bytes that the cache took last. */
  private kept: Uint8Array | undefined;
  private readonly names: readonly string[];
  private readonly cache: LRUCache<string, { plan: Plan; trials: DecodedTrials }>;

  /** `release` is told of each request's buffer, and other large ones, once they are no longer needed. */
  constructor(
    algorithm: Algorithm,
    { aliases, cacheBytes, replyValues = Infinity, volume }: ResponderOptions,
    release: (buffer: ArrayBufferLike) => void = () => {},
  ) {
    this.replyValues = replyValues;
    this.volume = volume;
    this.algorithm = algorithm;
    this.release = release;
    this.names = [algorithm.name, `dowser-${algorithm.name}`, ...aliases];
    this.cache = new LRUCache({
      maxSize: cacheBytes,
      dispose: ({ trials }) => {
        release(trials.index.buffer);
        release(trials.table.codes.buffer);
      },
      sizeCalculation: ({ trials: { table, index, rows } }, key) =>
        table.byteLength +
        index.byteLength +
        rows.byteLength +
        PLAN_BYTES_PER_CHARACTER * key.length +
        ENTRY_OVERHEAD,
    });
  }

  /** May keep the job's bytes, so the caller must not change them afterwards. */
  answer(job: Job): Answer {
    try {
      const request = this.read(job);
      const { search } = request.plan;
      if (search.lineage) checkNaming(job.protocol, request.experimentName);
      if (job.method === "GetSuggestions") return this.suggest(request);
      search.checkStart?.();
      const warnings = [...request.plan.warnings];
      if (search.lineage && this.volume !== undefined)
        checkMounted(this.volume, (text) => warnings.push(text));
      return { code: "OK", bytes: new Uint8Array(), warnings };
    } catch (error) {
      if (error instanceof InputError) return { code: "INVALID_ARGUMENT", message: error.message };
      if (error instanceof VolumeError) return { code: "UNAVAILABLE", message: error.message };
      return { code: "INTERNAL", message: String(error), stack: (error as Error).stack };
    } finally {
      if (this.kept !== job.bytes) this.release(job.bytes.buffer);
      this.kept = undefined;
    }
  }

  private read(job: Job): Request {
    const { envelope, experiment } = decode(job);
    if (experiment.spec === undefined) throw new InputError("experiment.spec", "is required, got none");
    const algorithmName = experiment.spec.algorithm?.algorithmName ?? "";
    if (!this.names.includes(algorithmName.trim().toLowerCase())) {
      const problem = `must be ${this.names.map(quote).join(" or ")} for this service, got ${quote(algorithmName)}`;
      throw new InputError("algorithm.algorithmName", `${problem}; --alias adds a name`);
    }
    const given = specOf(experiment.spec);
    const stored = (setting: string): string | undefined =>
      given.settings.findLast(({ name }) => name === setting)?.value;
    const settings = given.settings.filter(
      ({ name }) => name !== PENDING_SETTING && name !== UNSETTLED_SETTING,
    );
    const spec = { ...given, settings };
    const cacheKey = JSON.stringify([job.protocol, experiment.name, spec]);
    const cached = this.cache.get(cacheKey);
    return {
      job,
      envelope,
      experimentName: experiment.name,
      algorithmName,
      plan: cached?.plan ?? planExperiment(this.algorithm, spec),
      earlier: cached?.trials,
      pendingText: stored(PENDING_SETTING) ?? "[]",
      unsettledText: stored(UNSETTLED_SETTING) ?? "",
      cacheKey,
    };
  }

  private suggest(request: Request): Answer {
    const { job, envelope, algorithmName, plan, earlier, pendingText, cacheKey } = request;
    const { search, parallelTrials } = plan;
    const { space } = search;
    const { count, total, trialBounds: bounds } = envelope;
    checkSuggestionCount("currentRequestNumber", count, space.dimensions);
    if (count * space.dimensions > this.replyValues) {
      const message = `currentRequestNumber: ${count} suggestions of ${space.dimensions} parameters are over the ${this.replyValues} values that fit the memory limit`;
      return { code: "RESOURCE_EXHAUSTED", message };
    }

    const warnings = earlier ? [] : [...plan.warnings];
    const read = readPending(space, pendingText);
    if (read === undefined)
      warnings.push(`Ignored the stored setting ${PENDING_SETTING}, which is not of this experiment`);
    const pending = read ?? [];
    const source = { bytes: job.bytes, bounds, codec: codecs[job.protocol], plan, spare: pending.length };
    const trials = decodeTrials(source, earlier, (message) => warnings.push(message));
    this.cache.set(cacheKey, { plan, trials });
    if (this.cache.has(cacheKey)) this.kept = job.bytes;

    const issued =
      total === undefined
        ? Math.max(bounds.length / 2, (pending.at(-1)?.number ?? -1) + 1)
        : Math.max(total - count, trials.table.size);
    if (issued === 0) search.checkStart?.();
    const { history, stillPending } = reconcilePending(new History(trials.table), pending, {
      issued,
      parallelTrials,
      spaceSize: space.size,
    });

    const seed = plan.seed ?? String(randomInt(2 ** 31));
    // A namesake experiment's trials may be listed too, so only the caller's total says how far this one is.
    const remaining = plan.maxTrials - (total === undefined ? issued : total - count);
    const brood =
      search.lineage &&
      breedTrials(search.lineage, {
        history,
        count,
        seed,
        trials,
        issued: (total ?? count) - count,
        experiment: request.experimentName,
        unsettled: request.unsettledText,
        volume: this.volume,
        warn: (message) => warnings.push(message),
      });
    const points =
      brood?.trials.map(({ point }) => point) ?? search.suggest({ history, count, issued, remaining, seed });

    const check = new Batch(space, history);
    // A trial that goes on from a checkpoint may well keep its point.
    const starts = brood ? points.filter((_, i) => brood.trials[i].parent === undefined) : points;
    for (const point of space.size < history.table.size + count ? starts : []) check.add(point);
    if (check.repeats > 0)
      warnings.push(`All ${space.size} points of the space have been tried, so points now repeat`);

    const added = points.map((point, i) => ({ number: issued + i, point }));
    const stored: NamedText[] = [
      { name: PENDING_SETTING, value: writePending(space, [...stillPending, ...added]) },
    ];
    if (brood) stored.push({ name: UNSETTLED_SETTING, value: brood.unsettled });
    if (plan.seed === undefined) stored.unshift({ name: "random_state", value: seed });
    return {
      code: "OK",
      bytes: writeReply(
        count,
        (i) => space.write(points[i]),
        algorithmName,
        stored,
        brood && ((i) => namingOf(brood.trials[i])),
      ),
      warnings,
    };
  }
}
