import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

type Collect = (options?: { type: "minor" }) => void;
let collect: Collect | undefined;

/**
 * Counts dropped bytes, and collects garbage each time they pass `threshold`. Left alone, V8 lets some
 * 64 MiB of dead buffers pile up in each thread, which is more than Katib's default pod can spare.
 */
export function garbageMeter(threshold: number, generation: "young" | "all"): (bytes: number) => void {
  let dropped = 0;
  return (bytes) => {
    dropped += bytes;
    if (dropped < threshold) return;
    dropped = 0;
    if (collect === undefined) {
      setFlagsFromString("--expose-gc");
      collect = runInNewContext("gc") as Collect;
    }
    if (generation === "young") collect({ type: "minor" });
    else collect();
  };
}
