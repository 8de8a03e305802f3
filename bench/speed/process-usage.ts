// What Linux says of another process. Elsewhere these give NaN.
import { readFileSync } from "node:fs";

function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

/** Anonymous memory in MiB. It counts against a container's limit, while the pages of Node.js's own file can be dropped. */
export function anonymousMemory(pid: number): { now: number; peak: number } {
  const status = procFile(pid, "status");
  const field = (name: string): number =>
    Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(status)?.[1]) / 1024;
  // The kernel keeps a peak only for all resident memory, whose file-backed part hardly changes after the start.
  return { now: field("RssAnon"), peak: Math.max(field("RssAnon"), field("VmHWM") - field("RssFile")) };
}

const MS_PER_TICK = 10;

/** The time of all its threads, in user and system mode. */
export function cpuMilliseconds(pid: number): number {
  const fields = procFile(pid, "stat")
    .replace(/^.*\) /, "")
    .split(" ");
  return (Number(fields[11]) + Number(fields[12])) * MS_PER_TICK;
}
