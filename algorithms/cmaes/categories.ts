import type { Random } from "../sampling/random.js";
import { type Rates, sum } from "./rates.js";

/** For each unordered parameter, the chance of each entry. */
export type Chances = readonly (readonly number[])[];

/** However sure the search is, about this share of draws tries another entry of some list. */
const EXPLORING = 0.27;

export function drawEntries(chances: Chances, random: Random): number[] {
  return chances.map((list) => {
    let entry = 0;
    for (let rest = random.uniform() - list[0]; rest >= 0 && entry < list.length - 1; ) rest -= list[++entry];
    return entry;
  });
}

/**
 * Moves the chances towards the entries of the better draws, by the weights that move the mean, and keeps
 * each above a margin. That is the scheme of CatCMA (Hamano et al. 2024), with a fixed rate: the more
 * parents there are for the number of chances to learn, the further they are trusted.
 */
export function updateChances(
  chances: Chances,
  ranked: readonly { readonly entries: readonly number[] }[],
  { weights, muEff }: Rates,
): Chances {
  const rate = muEff / (muEff + 2 * Math.sqrt(sum(chances.map((list) => list.length - 1))));
  return chances.map((list, i) => {
    const moved = list.map((chance) => (1 - rate) * chance);
    for (let rank = 0; weights[rank] > 0; rank++) moved[ranked[rank].entries[i]] += rate * weights[rank];
    const margin = EXPLORING / (chances.length * (list.length - 1));
    const excess = moved.map((chance) => Math.max(chance - margin, 0));
    const scale = (1 - margin * list.length) / sum(excess);
    return excess.map((part) => margin + scale * part);
  });
}
