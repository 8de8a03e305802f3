import { SingleBar } from "cli-progress";

export interface Progress {
  show(done: number, total: number, label: string): void;
  stop(): void;
}

/** A bar on standard error. Where that is no terminal, it writes a line every ten seconds. */
export function progressBar(): Progress {
  const bar = new SingleBar({
    format: "{bar} {value}/{total} | {eta_formatted} left | {label}",
    noTTYOutput: true,
    notTTYSchedule: 10_000,
    etaBuffer: 100,
    barsize: 24,
  });
  return {
    show(done: number, total: number, label: string): void {
      if (!bar.isActive) bar.start(total, done, { label });
      else bar.update(done, { label });
    },
    stop: () => bar.stop(),
  };
}
