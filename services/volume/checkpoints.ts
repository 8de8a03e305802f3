// A folder per trial, <volume>/<experiment>/<trial>, which Katib mounts in the trial's container.
import { randomUUID } from "node:crypto";
import { existsSync, lstatSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { quote } from "../../algorithms/input-error.js";
import type { Offspring } from "../../algorithms/lineage.js";
import { copyContents, makeOpenFolder } from "./copy.js";

/** The volume is there but cannot be used. The same call may succeed once that is put right. */
export class VolumeError extends Error {}

export interface Folders {
  readonly volume: string;
  /** A checked name: one part of a path, as the trials' names are. */
  readonly experiment: string;
  readonly trialDirectory: string;
  warn(message: string): void;
}

/** Copies are made here and then renamed, so a trial's folder is either whole or absent. */
const STAGING = ".staging";
/** Twice Katib's deadline for a call. Any longer, and the retries of a slow copy could fill the volume. */
const ABANDONED_AFTER_MS = 120_000;

/** Says what to do if the volume is not mounted. It is never created: no trial could see it. */
export function checkMounted(volume: string, warn: (message: string) => void): boolean {
  if (existsSync(volume)) return true;
  warn(
    `There is no volume at ${volume}, so no checkpoint is handed on and every trial trains from scratch. ` +
      'Set "resumePolicy: FromVolume" in the Experiment, or name the folder with --volume',
  );
  return false;
}

/** A link to a folder does not count. */
const isFolder = (path: string): boolean =>
  lstatSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** Runs `make` unless the folder is there. Losing a race to another replica is no failure. */
function ensureFolder(path: string, make: (path: string) => void): void {
  if (isFolder(path)) return;
  try {
    if (lstatSync(path, { throwIfNoEntry: false }))
      throw new Error(`${path} is a link or file, not a folder`);
    make(path);
  } catch (error) {
    if (!isFolder(path)) throw error;
  }
}

/** Removes the copies of calls that were killed. */
function sweep(staging: string): void {
  for (const name of readdirSync(staging)) {
    const [path, doomed] = [join(staging, name), join(staging, randomUUID())];
    try {
      if (Date.now() - lstatSync(path).mtimeMs < ABANDONED_AFTER_MS) continue;
      // Moved first, so that a very slow owner fails, and cannot publish a half-removed copy.
      renameSync(path, doomed);
      rmSync(doomed, { recursive: true, force: true });
    } catch {
      // Another replica got there first, or the next call will.
    }
  }
}

function fillFolder({ trialDirectory, warn }: Folders, home: string, { name, parent }: Offspring): void {
  const source = parent === undefined ? undefined : join(home, parent);
  if (source === undefined || !isFolder(source)) {
    if (source !== undefined) warn(`Trial ${name} starts from scratch, because ${source} is not a folder`);
    makeOpenFolder(join(home, name));
    return;
  }
  const draft = join(home, STAGING, randomUUID());
  try {
    makeOpenFolder(draft);
    const leftOut = copyContents(source, draft, trialDirectory);
    if (leftOut.length > 0) {
      const what = `${leftOut.length} special files or links that lead out of it, such as ${quote(leftOut[0])}`;
      warn(`The copy of ${source} lacks ${what}`);
    }
    if (readdirSync(draft).length === 0 && leftOut.length === 0)
      warn(`Trial ${name} starts from scratch, because ${parent} saved nothing in ${trialDirectory}`);
    renameSync(draft, join(home, name));
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/**
 * Gives each trial its folder: empty, or a copy of its parent's. One that exists is left alone, since its
 * trial may be running. A name spells its parent, so a repeated request never needs other contents under it.
 */
export function prepareFolders(folders: Folders, trials: readonly Offspring[]): void {
  if (!checkMounted(folders.volume, folders.warn)) return;
  const home = join(folders.volume, folders.experiment);
  try {
    ensureFolder(home, makeOpenFolder);
    ensureFolder(join(home, STAGING), makeOpenFolder);
    sweep(join(home, STAGING));
    for (const trial of trials) ensureFolder(join(home, trial.name), () => fillFolder(folders, home, trial));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const hint =
      code === "EACCES" || code === "EPERM"
        ? `; the service runs as user ${process.getuid?.()}, which must be able to write to the volume and read the trials' files`
        : "";
    throw new VolumeError(`Cannot prepare the checkpoint folders: ${message}${hint}`);
  }
}
