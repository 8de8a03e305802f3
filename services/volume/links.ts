import { posix } from "node:path";

/**
 * The target for the copy of a symbolic link that lies `depth` folders below the top of a checkpoint,
 * or undefined if the link could lead out of it. An absolute target is in the trial's own terms.
 */
export function confinedTarget(target: string, depth: number, trialDirectory: string): string | undefined {
  const top = posix.join(trialDirectory, "/");
  if (posix.isAbsolute(target) && !`${target}/`.startsWith(top)) return undefined;
  const relative = posix.isAbsolute(target) ? `${"../".repeat(depth)}./${target.slice(top.length)}` : target;
  const parts = relative.split("/").filter((part) => part !== "" && part !== ".");
  const climbs = parts.lastIndexOf("..") + 1;
  // After a name, which may itself be a link, there is no telling where ".." leads.
  if (climbs > depth || parts.slice(0, climbs).some((part) => part !== "..")) return undefined;
  return parts.join("/") || ".";
}
