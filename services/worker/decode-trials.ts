import type { Plan } from "../../algorithms/experiment.js";
import { TrialTable } from "../../algorithms/history/table.js";
import { readTrial, type TrialReport } from "../../algorithms/history/trial.js";
import { quote } from "../../algorithms/input-error.js";
import type { Codec } from "../wire/codecs.js";
import { TrialIndex } from "./trial-index.js";

export const MOST_TRIAL_BYTES: number = 2 ** 20;
const SKIPPED = -1;
/** Trials that kept their places are compared this many at a time. */
const RUN = 64;
/** Decoding a few changed trials costs less than indexing all the earlier ones. */
const MISSES_BEFORE_INDEXING = 16;

/** One request's trials. The next request of the experiment copies the rows whose bytes have not changed. */
export interface DecodedTrials {
  readonly table: TrialTable;
  readonly index: TrialIndex;
  /** The row of the trial at each place in the request. */
  readonly rows: Int32Array;
}

export interface TrialSource {
  readonly bytes: Uint8Array;
  readonly bounds: Int32Array;
  readonly codec: Codec;
  readonly plan: Plan;
  /** Rows to leave free in the table. */
  readonly spare: number;
}

/** Adds one trial to the table and gives its row, or gives the reason for skipping it. */
function addTrial(table: TrialTable, { codec, plan }: TrialSource, bytes: Uint8Array): number | string {
  if (bytes.length > MOST_TRIAL_BYTES)
    return `a trial takes ${bytes.length} bytes, over the ${MOST_TRIAL_BYTES} allowed`;
  let report: TrialReport;
  try {
    report = codec.readTrial(bytes);
  } catch {
    return "a trial's bytes cannot be decoded";
  }
  const trial = readTrial(plan.search.space, plan.objective, report, plan.search.metrics);
  return typeof trial === "string"
    ? `trial ${quote(report.name)}: ${trial}`
    : table.add(trial.point, trial.outcome);
}

export function decodeTrials(
  source: TrialSource,
  earlier: DecodedTrials | undefined,
  warn: (message: string) => void,
): DecodedTrials {
  const { bytes, bounds } = source;
  const { dimensions } = source.plan.search.space;
  const count = bounds.length / 2;
  // An assignment takes at least five bytes, so many tiny trials cannot claim a huge table.
  const usable = Math.min(count, Math.floor(bytes.length / (5 * dimensions)));
  const table = new TrialTable(dimensions, usable + source.spare, source.plan.search.metrics?.length);
  const index = new TrialIndex(bytes, bounds);
  const rows = new Int32Array(count);
  let [skipped, misses, firstReason] = [0, 0, ""];

  const rowOf = (place: number): number => {
    if (earlier !== undefined) {
      const known =
        misses > MISSES_BEFORE_INDEXING
          ? earlier.index.find(index, place)
          : index.matches(place, 1, earlier.index, place)
            ? place
            : -1;
      if (known >= 0)
        return earlier.rows[known] === SKIPPED ? SKIPPED : table.copy(earlier.table, earlier.rows[known]);
      if (place < earlier.index.count) misses++;
    }
    const row = addTrial(table, source, index.trial(place));
    if (typeof row === "string" && skipped++ === 0) firstReason = row;
    return typeof row === "string" ? SKIPPED : row;
  };

  for (let place = 0; place < count; ) {
    const end = Math.min(place + RUN, count);
    const noneSkipped =
      earlier !== undefined &&
      earlier.rows[place] >= 0 &&
      earlier.rows[end - 1] - earlier.rows[place] === end - 1 - place;
    if (noneSkipped && index.matches(place, end - place, earlier.index, place)) {
      let row = table.copyRows(earlier.table, earlier.rows[place], end - place);
      while (place < end) rows[place++] = row++;
    }
    for (; place < end; place++) rows[place] = rowOf(place);
  }
  if (skipped > 0)
    warn(
      `Skipped ${skipped} foreign or malformed ${skipped > 1 ? "trials, such as" : "trial:"} ${firstReason}`,
    );
  return { table, rows, index };
}
