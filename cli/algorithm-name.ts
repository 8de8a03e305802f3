import type { Algorithm } from "../algorithms/algorithm.js";
import { hintFor, quote } from "../algorithms/input-error.js";
import { algorithms } from "../algorithms/registry.js";
import { UsageError } from "./usage-error.js";

export function algorithmNamed(given: string): Algorithm {
  return namedAmong(algorithms, given);
}

export function namedAmong<Named extends { readonly name: string }>(
  known: readonly Named[],
  given: string,
): Named {
  const algorithm = known.find(({ name }) => name === given.toLowerCase());
  if (algorithm) return algorithm;
  const hint = hintFor(
    given,
    known.map(({ name }) => name),
  );
  throw new UsageError(`no algorithm is named ${quote(given)}; ${hint}`);
}
