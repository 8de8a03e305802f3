import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { UsageError } from "../../services/runtime/command-line.js";
import { digest } from "../result-cache.js";

/** A file of the package. The bundle that holds this code lies two folders below the package's root. */
export const packageFile = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const peerFile = (name: string): string => packageFile(`bench/peers/python/${name}`);

/** Changes with the pinned versions, and with the given files of the adapter. */
export const peerRevision = (...files: string[]): string =>
  digest(...["requirements.txt", ...files].map((name) => readFileSync(peerFile(name))));

/** One thread for each peer, as for each of our calls. It also makes their results repeat. */
export const peerVariables: NodeJS.ProcessEnv = {
  ...process.env,
  OMP_NUM_THREADS: "1",
  OPENBLAS_NUM_THREADS: "1",
  MKL_NUM_THREADS: "1",
  PYTHONDONTWRITEBYTECODE: "1",
};

/** The peers' virtual environment, inside the cache folder. */
export class PeerEnvironment {
  private readonly folder: string;
  private readonly stamp: string;

  constructor(cache: string) {
    this.folder = join(cache, "python");
    this.stamp = join(this.folder, `installed-${peerRevision()}`);
  }

  get installed(): boolean {
    return existsSync(this.stamp);
  }

  get python(): string {
    if (!this.installed) {
      throw new UsageError(
        "the peers are not installed; add --install-peers, which needs Python 3.11 or later and about 6 GB",
      );
    }
    return join(this.folder, "bin", "python");
  }

  install(): void {
    if (this.installed) return;
    for (const [program, ...args] of [
      ["python3", "-m", "venv", this.folder],
      [
        join(this.folder, "bin", "python"),
        "-m",
        "pip",
        "install",
        "--requirement",
        peerFile("requirements.txt"),
      ],
    ]) {
      const { status, error } = spawnSync(program, args, { stdio: ["ignore", 2, 2] });
      if (status !== 0)
        throw new Error(
          `could not install the peers: ${program} ${error?.message ?? `ended with status ${status}`}`,
        );
    }
    writeFileSync(this.stamp, "");
  }
}
