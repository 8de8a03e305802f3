import type { Algorithm } from "../algorithms/algorithm.js";
import { hintFor, quote } from "../algorithms/input-error.js";
import { algorithms } from "../algorithms/registry.js";
import { UsageError } from "./usage-error.js";

export function algorithmNamed(given: string): Algorithm {
  const algorithm = algorithms.find(({ name }) => name === given.toLowerCase());
  if (algorithm) return algorithm;
  const hint = hintFor(
    given,
    algorithms.map(({ name }) => name),
  );
  throw new UsageError(`no algorithm is named ${quote(given)}; ${hint}`);
}
