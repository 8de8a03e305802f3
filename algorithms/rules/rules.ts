import { quote } from "../input-error.js";
import type { Rules } from "../space/census.js";
import { isValue, type Parameter } from "../space/parameter.js";
import { type Codes, ExpressionReader, type Test } from "./expression.js";
import { Tokens } from "./tokens.js";

interface Condition {
  readonly index: number;
  readonly isActive: Test;
  readonly parents: readonly number[];
  /** The code while it is inactive. */
  readonly fixed: number;
}

function readCondition(tokens: Tokens, parameters: readonly Parameter[]): Condition {
  const reader = new ExpressionReader(tokens, parameters);
  const index = reader.indexOf(tokens.atom("a parameter").text);
  const { name, ordered, read, codeAt } = parameters[index];
  tokens.expect("if");
  const isActive = reader.test();
  const given = tokens.accept("else") && tokens.atom("a value").text;
  const fixed = given === undefined ? codeAt(ordered ? 0.5 : 0) : read(given);
  if (!isValue(parameters[index], fixed)) {
    tokens.fail(`${quote(given ?? "")} is not a value of ${quote(name)}`);
  }
  return { index, isActive, parents: [...reader.used], fixed };
}

/** Each condition comes after those of the parameters that it names. */
function readConditions(text: string, parameters: readonly Parameter[]): Condition[] {
  const tokens = new Tokens("conditions", text);
  const waiting = new Map<number, Condition>();
  for (const condition of tokens.list(() => readCondition(tokens, parameters))) {
    if (waiting.has(condition.index))
      tokens.fail(
        `${quote(parameters[condition.index].name)} has two conditions; join them with "and" or "or"`,
      );
    waiting.set(condition.index, condition);
  }
  const ordered: Condition[] = [];
  while (waiting.size > 0) {
    const ready = [...waiting.values()].filter(
      ({ parents }) => !parents.some((parent) => waiting.has(parent)),
    );
    if (ready.length === 0)
      tokens.fail(
        `the condition of ${quote(parameters[[...waiting.keys()][0]].name)} rests on a circle of conditions`,
      );
    for (const { index } of ready) waiting.delete(index);
    ordered.push(...ready);
  }
  return ordered;
}

export function parseRules(
  texts: { conditions?: string; forbidden?: string },
  parameters: readonly Parameter[],
): Rules {
  const conditions = readConditions(texts.conditions ?? "", parameters);
  const tokens = new Tokens("forbidden", texts.forbidden ?? "");
  const bans = tokens.list(() => new ExpressionReader(tokens, parameters).test());
  const codes: Codes = new Float64Array(parameters.length);
  const load = (point: Float64Array): void => {
    codes.set(point);
    for (const { index, isActive } of conditions) if (!isActive(codes)) codes[index] = Number.NaN;
  };
  const conditional = new Set(conditions.map(({ index }) => index));
  return {
    order: [...parameters.keys()].filter((index) => !conditional.has(index)).concat([...conditional]),
    isActive(point: Float64Array, index: number): boolean {
      if (conditional.has(index)) load(point);
      return !conditional.has(index) || !Number.isNaN(codes[index]);
    },
    settle(point: Float64Array): void {
      load(point);
      for (const { index, fixed } of conditions) if (Number.isNaN(codes[index])) point[index] = fixed;
    },
    allows(point: Float64Array): boolean {
      if (bans.length > 0) load(point);
      return !bans.some((ban) => ban(codes));
    },
  };
}
