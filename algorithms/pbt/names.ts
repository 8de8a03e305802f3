// Trial names are all of a lineage that Katib brings back. Their format is a promise: see docs/pbt.md.
import { createHash } from "node:crypto";

/** A trial's place in the family tree. */
export interface Place {
  readonly member: number;
  readonly generation: number;
  /** Counts the experiment's trials, from 0. */
  readonly number: number;
  /** The number of the trial whose checkpoint it starts from. */
  readonly parent: number | undefined;
}

/** The longest label value, which a trial's name must also be. */
const LONGEST_NAME = 63;
const TAG_LENGTH = 6;
const STEM = String.raw`m(\d{1,10})-g(\d{1,10})-t(\d{1,10})(?:-p(\d{1,10}))?`;
const WHOLE_STEM = new RegExp(`^${STEM}$`);
const STEM_IN_NAME = new RegExp(`-${STEM}-[0-9a-f]{${TAG_LENGTH}}$`);

function placeIn(match: RegExpExecArray | null): Place | undefined {
  if (match === null) return undefined;
  const [, member, generation, number, parent] = match;
  return {
    member: Number(member),
    generation: Number(generation),
    number: Number(number),
    parent: parent === undefined ? undefined : Number(parent),
  };
}

export function writeStem({ member, generation, number, parent }: Place): string {
  return `m${member}-g${generation}-t${number}${parent === undefined ? "" : `-p${parent}`}`;
}

export function readStem(stem: string): Place | undefined {
  return placeIn(WHOLE_STEM.exec(stem));
}

/** The names of one run. The tag tells them from a namesake experiment's, and keeps shortened ones apart. */
export class TrialNames {
  private readonly prefix: string;
  private readonly key: string;

  constructor(experiment: string, seed: string) {
    this.prefix = experiment.replaceAll(".", "-");
    this.key = `${experiment}/${seed}/`;
  }

  write(place: Place): string {
    const stem = writeStem(place);
    const hash = createHash("sha256").update(`${this.key}${stem}`).digest("hex");
    const suffix = `-${stem}-${hash.slice(0, TAG_LENGTH)}`;
    return this.prefix.slice(0, LONGEST_NAME - suffix.length) + suffix;
  }

  /** Undefined for any name that `write` does not give. */
  read(name: string): Place | undefined {
    const place = name.length <= LONGEST_NAME ? placeIn(STEM_IN_NAME.exec(name)) : undefined;
    return place !== undefined && this.write(place) === name ? place : undefined;
  }
}
