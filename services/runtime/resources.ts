import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { clamp } from "../../algorithms/numerics/basics.js";

const MOST_DEFAULT_WORKERS = 8;

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** The container's CPU quota in cores, from cgroup v2 or v1. Infinity if it has none. */
export function cpuQuota(read: (path: string) => string = readOrEmpty): number {
  const v1 = (file: string): string => read(`/sys/fs/cgroup/cpu/cpu.cfs_${file}_us`);
  const [quota, period] = (read("/sys/fs/cgroup/cpu.max") || `${v1("quota")} ${v1("period")}`)
    .trim()
    .split(/\s+/);
  const cores = Number(quota) / Number(period);
  return cores > 0 ? cores : Infinity;
}

export function defaultWorkerCount(): number {
  return Math.max(1, Math.floor(Math.min(cpuQuota(), availableParallelism(), MOST_DEFAULT_WORKERS)));
}

export const LEAST_MEMORY_MIB = 90;

/** The container's limit in bytes is 0, undefined or huge where there is none. */
export function defaultMemoryMib(limit: number | undefined = process.constrainedMemory()): number {
  return Math.floor(clamp((limit || Infinity) / 2 ** 20, LEAST_MEMORY_MIB, 4096));
}
