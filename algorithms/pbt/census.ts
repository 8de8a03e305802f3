import { TrialState } from "../history/table.js";
import { quote } from "../input-error.js";
import type { LineageAsk } from "../lineage.js";
import { type Place, readStem, type TrialNames, writeStem } from "./names.js";

/** One trial: a stretch of one member's training. */
export interface Stint extends Place {
  /** Its row of the history, or HIDDEN. */
  readonly row: number;
  state: TrialState;
}

const HIDDEN = -1;
/** About 50 KB, since assignments and stored settings share one Kubernetes object. */
const MOST_UNSETTLED = 2000;

function stintAt({ member, generation, number, parent }: Place, row: number, state: TrialState): Stint {
  return { member, generation, number, parent, row, state };
}

function listedStints({ history, nameOf, warn }: LineageAsk, names: TrialNames): Stint[] {
  const stints: Stint[] = [];
  let [strangers, example] = [0, ""];
  for (const row of history.rows) {
    const name = nameOf(row);
    if (name === undefined) continue;
    const place = names.read(name);
    if (place !== undefined) stints.push(stintAt(place, row, history.table.outcome(row).state));
    else if (strangers++ === 0) example = name;
  }
  if (strangers > 0)
    warn(`Left out ${strangers} of the trials, such as ${quote(example)}, which this run did not name`);
  return stints;
}

function hiddenStints({ unsettled, warn }: LineageAsk, listed: readonly Stint[]): Stint[] {
  const places = unsettled === "" ? [] : unsettled.split(" ", MOST_UNSETTLED).map(readStem);
  if (!places.every((place) => place !== undefined)) {
    warn("Ignored the stored list of unsettled trials, which this service did not write");
    return [];
  }
  const byNumber = new Map(places.map((place) => [place.number, place]));
  for (const { number } of listed) byNumber.delete(number);
  return [...byNumber.values()].map((place) => stintAt(place, HIDDEN, TrialState.failed));
}

/** Namesake experiments with one seed share names. Of such twins a running one goes last, and so counts. */
function byAge(a: Stint, b: Stint): number {
  return (
    a.number - b.number ||
    b.state - a.state ||
    a.member - b.member ||
    a.generation - b.generation ||
    (a.parent ?? -1) - (b.parent ?? -1)
  );
}

/** This run's trials, oldest first, with those that Katib hides. */
export function takeCensus(ask: LineageAsk, names: TrialNames, parallelTrials: number): Stint[] {
  const listed = listedStints(ask, names);
  const hidden = hiddenStints(ask, listed).sort(byAge);
  // A slot that is neither asked for nor seen in use holds a trial that is yet to be created.
  // The other hidden ones have ended with no result.
  const running = listed.filter(({ state }) => state === TrialState.running).length;
  const starting = parallelTrials - ask.count - running;
  for (const stint of starting > 0 ? hidden.slice(-starting) : []) stint.state = TrialState.running;
  return listed.concat(hidden).sort(byAge);
}

export function writeUnsettled(census: readonly Stint[], added: readonly Place[]): string {
  const open = census.filter(({ row, state }) => row === HIDDEN || state === TrialState.running);
  return [...open, ...added].slice(-MOST_UNSETTLED).map(writeStem).join(" ");
}
