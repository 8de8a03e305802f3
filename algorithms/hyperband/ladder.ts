import { quote } from "../input-error.js";
import { readNumber } from "../number-text.js";
import { settingError } from "../settings.js";
import type { Parameter } from "../space/parameter.js";

const MOST_RUNGS = 64;
// Division leaves 81/3⁴ a hair under 1, and cutting that to an integer would lose a rung.
const SLACK = 1 + 1e-12;

/** r_l, r_l/eta, r_l/eta², … down to `least`. */
function divideDown(largest: number, eta: number, least: number): number[] {
  const budgets: number[] = [];
  for (let budget = largest; budget * SLACK >= least; budget /= eta) {
    if (budgets.push(budget) > MOST_RUNGS) {
      throw settingError("eta", `must give at most ${MOST_RUNGS} rungs below r_l (${largest}), got ${eta}`);
    }
  }
  return budgets;
}

/** The parameter's own value that is nearest below `budget`. Its values ascend with their codes. */
function valueAtMost(resource: Parameter, budget: number): string {
  if (resource.levels === Infinity) {
    const value = budget >= 1 ? Math.floor(budget * SLACK) : Number(budget.toPrecision(12));
    return resource.write(Math.max(value, resource.codeAt(0)));
  }
  let [low, high] = [0, resource.levels - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (Number(resource.write(middle)) <= budget * SLACK) low = middle;
    else high = middle - 1;
  }
  return resource.write(low);
}

/** The rungs' budgets as text, smallest first. docs/algorithms.md gives the rules. */
export function ladderOf(resource: Parameter, largest: number, eta: number): string[] {
  const valueAt = (position: number): number => Number(resource.write(resource.codeAt(position)));
  const smallest = valueAt(0);
  if (resource.ordered && smallest < largest && largest <= valueAt(1)) {
    const top = resource.levels === Infinity ? resource.write(largest) : valueAtMost(resource, largest);
    // A budget of 1 or less is a share, such as of the data set. Otherwise budgets start at 1, as in Katib.
    const leastShare = smallest > 0 ? smallest : largest / eta / eta / eta;
    const least = largest <= 1 ? leastShare : Math.min(Math.max(smallest, 1), largest);
    const lower = divideDown(Number(top), eta, least).slice(1);
    if (lower.length === 0) lower.push(least);
    const texts = [top, ...lower.map((budget) => valueAtMost(resource, budget))];
    if (Number(top) > 0) return [...new Set(texts.filter((text) => Number(text) > 0))].reverse();
  }
  if (largest < 1) {
    throw settingError(
      "r_l",
      `must be at least 1, or inside the range of ${quote(resource.name)} and above its least, got ${largest}`,
    );
  }
  const whole = divideDown(largest, eta, 1).map((budget) => (budget < 1e9 ? budget * SLACK : budget));
  return [...new Set(whole.map((budget) => BigInt(Math.floor(budget)).toString()))].reverse();
}

/** Stands in for the resource parameter. Its code is the rung. Any budget is read as the nearest rung. */
export function rungParameter(resource: Parameter, ladder: readonly string[]): Parameter {
  const logs = ladder.map((text) => Math.log(Number(text)));
  return {
    name: resource.name,
    spec: resource.spec,
    levels: ladder.length,
    ordered: true,
    read(text: string): number {
      const budget = readNumber(text);
      if (!(budget > 0)) return Number.NaN;
      const gaps = logs.map((log) => Math.abs(log - Math.log(budget)));
      return gaps.indexOf(Math.min(...gaps));
    },
    write: (rung) => ladder[rung],
    positionOf: (rung) => (rung + 0.5) / ladder.length,
    codeAt: (position) => Math.min(Math.floor(position * ladder.length), ladder.length - 1),
    quantile: (share) => share,
  };
}
