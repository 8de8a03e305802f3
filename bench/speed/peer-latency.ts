import { execFileSync } from "node:child_process";
import { isLogarithmic } from "../../algorithms/space/scale.js";
import { type PeerEnvironment, peerFile, peerVariables } from "../peers/environment.js";
import { type Spread, spreadOf } from "./latency.js";
import { lossAt, mixedSpace, randomPoints, type Size } from "./workload.js";

/** A slow peer stops early, once it has made three calls and they took this long in all. */
const PATIENCE_MS = 6000;

/** The peer's call in its own process, on the history that our services get. */
export function measurePeer(peer: string, size: Size, calls: number, { python }: PeerEnvironment): Spread {
  const space = mixedSpace(size.parameters);
  const parameters = space.parameters.map(({ spec: { name, type, min, max, list, distribution } }) => ({
    name,
    kind: type === "discrete" ? "ordered" : type,
    low: Number(min),
    high: Number(max),
    log: isLogarithmic(distribution),
    entries: list,
  }));
  const history = randomPoints(space, size.trials).map((point) => [
    space.parameters.map(({ spec, write }, i) => (spec.list.length > 0 ? point[i] : Number(write(point[i])))),
    lossAt(space, point),
  ]);
  const input = JSON.stringify({ peer, parameters, history, calls, patienceMs: PATIENCE_MS });
  return spreadOf(
    JSON.parse(execFileSync(python, [peerFile("speed.py")], { input, env: peerVariables, encoding: "utf8" })),
  );
}
