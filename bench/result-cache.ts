import { createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Run } from "./simulate.js";

/** Raise this when a change to the simulation changes any result. */
const REVISION = 1;

export function digest(...parts: (string | Uint8Array)[]): string {
  return parts
    .reduce((hash, part) => hash.update(part), createHash("sha256"))
    .digest("hex")
    .slice(0, 20);
}

const keyOf = ({ task, seed, length, parallel }: Run): string =>
  digest(JSON.stringify([REVISION, task.name, task.revision(), seed, length, parallel]));

/** One contender's finished runs. Each is appended as a line when it ends, so an interruption loses one at most. */
export class ResultCache {
  private readonly path: string;
  private readonly regrets = new Map<string, number[]>();

  constructor(folder: string, identity: string) {
    mkdirSync(folder, { recursive: true });
    this.path = join(folder, `${identity}.jsonl`);
    for (const line of existsSync(this.path) ? readFileSync(this.path, "utf8").split("\n") : []) {
      try {
        const { key, regrets } = JSON.parse(line);
        this.regrets.set(key, regrets);
      } catch {
        // The line is empty, or an interruption cut it short. Its run is simply made again.
      }
    }
  }

  get(run: Run): number[] | undefined {
    return this.regrets.get(keyOf(run));
  }

  add(run: Run, regrets: number[]): void {
    this.regrets.set(keyOf(run), regrets);
    appendFileSync(this.path, `\n${JSON.stringify({ key: keyOf(run), regrets })}`);
  }

  discard(): void {
    rmSync(this.path, { force: true });
  }
}
