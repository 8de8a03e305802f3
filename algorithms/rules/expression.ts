// The language of conditions and forbidden combinations. docs/rules.md gives its grammar.
import { hintFor, quote } from "../input-error.js";
import { readNumber } from "../number-text.js";
import { isValue, type Parameter } from "../space/parameter.js";
import type { Tokens } from "./tokens.js";

/** A point's codes, with NaN for each inactive parameter. */
export type Codes = Float64Array;
export type Test = (codes: Codes) => boolean;

interface Operand {
  /** NaN where an inactive parameter has a part in it. */
  readonly value: (codes: Codes) => number | string;
  readonly numeric: boolean;
  readonly parameter?: Parameter;
  /** The text of a number or of a list's entry. */
  readonly literal?: string;
}

const MOST_DEPTH = 32;
const MOST_REMEMBERED = 4096;

/** Rounds to 14 digits of the larger operand, so that 1 − 0.94 equals 0.06, as the user means it. Integers stay exact. */
function tidy(result: number, a: number, b: number): number {
  if (!Number.isFinite(result) || (Number.isInteger(a) && Number.isInteger(b) && Number.isInteger(result)))
    return result;
  const lost = Math.floor(Math.log10(Math.max(Math.abs(a), Math.abs(b)) / Math.abs(result)));
  return lost < 14 ? Number(result.toPrecision(14 - Math.max(lost, 0))) : 0;
}

function remainder(a: number, b: number): number {
  if (Number.isInteger(a) && Number.isInteger(b)) return a % b;
  const whole = Math.trunc(tidy(a / b, a / b, 0)) * b;
  return tidy(a - whole, a, whole);
}

const ARITHMETIC = {
  "+": (a: number, b: number): number => tidy(a + b, a, b),
  "-": (a: number, b: number): number => tidy(a - b, a, b),
  "*": (a: number, b: number): number => tidy(a * b, a * b, 0),
  "/": (a: number, b: number): number => tidy(a / b, a / b, 0),
  "%": remainder,
};
const ORDERS = {
  "<": (a: number, b: number): boolean => a < b,
  "<=": (a: number, b: number): boolean => a <= b,
  ">": (a: number, b: number): boolean => a > b,
  ">=": (a: number, b: number): boolean => a >= b,
};

function valuesOf({ levels, ordered, write }: Parameter): (code: number) => number | string {
  if (levels === Infinity) return (code) => code;
  const remembered: (number | string)[] = [];
  return (code) => {
    if (Number.isNaN(code)) return code;
    const value = remembered[code] ?? (ordered ? Number(write(code)) : write(code));
    if (code < MOST_REMEMBERED && Number.isInteger(code)) remembered[code] = value;
    return value;
  };
}

/** Reads tests by recursive descent, into closures. Nothing that the user wrote is run as code. */
export class ExpressionReader {
  /** The indices of the parameters met since this was last cleared. */
  readonly used = new Set<number>();
  private readonly tokens: Tokens;
  private readonly parameters: readonly Parameter[];

  constructor(tokens: Tokens, parameters: readonly Parameter[]) {
    this.tokens = tokens;
    this.parameters = parameters;
  }

  test(depth = 0): Test {
    const alternatives: Test[][] = [];
    do {
      const parts = [this.factor(depth)];
      while (this.tokens.accept("and")) parts.push(this.factor(depth));
      alternatives.push(parts);
    } while (this.tokens.accept("or"));
    return (codes) => alternatives.some((parts) => parts.every((part) => part(codes)));
  }

  indexOf(name: string): number {
    const index = this.parameters.findIndex((parameter) => parameter.name === name);
    if (index >= 0) return index;
    const hint = hintFor(
      name,
      this.parameters.map((parameter) => parameter.name),
    );
    return this.tokens.fail(`${quote(name)} is not a parameter that a rule may name; ${hint}`);
  }

  private factor(depth: number): Test {
    if (depth > MOST_DEPTH) this.tokens.fail(`may nest ${MOST_DEPTH} deep, got more`);
    if (this.tokens.accept("not")) {
      const test = this.factor(depth + 1);
      return (codes) => !test(codes);
    }
    if (!this.tokens.accept("(")) return this.comparison();
    const test = this.test(depth + 1);
    this.tokens.expect(")");
    return test;
  }

  private comparison(): Test {
    const { tokens } = this;
    const left = this.sum();
    const order = tokens.accept("<", "<=", ">", ">=");
    if (order) {
      const [a, b] = [this.number(left), this.number(this.sum())];
      return (codes) => ORDERS[order](a(codes), b(codes));
    }
    const relation = tokens.accept("==", "!=", "in", "not") ?? tokens.expected("a comparison");
    if (relation === "not") tokens.expect("in");
    const others = relation.endsWith("=") ? [this.sum()] : this.set();
    const pairs = others.map((other) => [this.comparable(left, other), this.comparable(other, left)]);
    const wantsEqual = relation === "==" || relation === "in";
    return (codes) =>
      !pairs.some((pair) => pair.some((side) => Number.isNaN(side(codes)))) &&
      pairs.some(([a, b]) => a(codes) === b(codes)) === wantsEqual;
  }

  private set(): Operand[] {
    this.tokens.expect("[");
    const members = [this.operand()];
    while (this.tokens.accept(",")) members.push(this.operand());
    this.tokens.expect("]");
    return members;
  }

  private sum(): Operand {
    return this.chain(["+", "-"], () => this.chain(["*", "/", "%"], () => this.operand()));
  }

  private chain(symbols: (keyof typeof ARITHMETIC)[], read: () => Operand): Operand {
    const first = read();
    const rest: { symbol: keyof typeof ARITHMETIC; term: (codes: Codes) => number }[] = [];
    for (let symbol = this.tokens.accept(...symbols); symbol; symbol = this.tokens.accept(...symbols)) {
      rest.push({ symbol, term: this.number(read()) });
    }
    if (rest.length === 0) return first;
    const start = this.number(first);
    const exact = (codes: Codes): number =>
      rest.reduce((total, { symbol, term }) => ARITHMETIC[symbol](total, term(codes)), start(codes));
    return { numeric: true, value: exact };
  }

  private operand(): Operand {
    const { kind, text } = this.tokens.atom("a parameter or a value");
    if (kind === "name" || (kind === "word" && this.parameters.some(({ name }) => name === text))) {
      const index = this.indexOf(text);
      const parameter = this.parameters[index];
      const valueAt = valuesOf(parameter);
      this.used.add(index);
      return { parameter, numeric: parameter.ordered, value: (codes) => valueAt(codes[index]) };
    }
    const number = readNumber(text);
    return { literal: text, numeric: !Number.isNaN(number), value: () => number };
  }

  private number({ numeric, literal, parameter, value }: Operand): (codes: Codes) => number {
    if (numeric) return value as (codes: Codes) => number;
    if (literal !== undefined && !this.parameters.some(({ name }) => name === literal)) this.indexOf(literal);
    return this.tokens.fail(
      `${quote(parameter?.name ?? literal ?? "")} is not a number, so it takes only ==, != and in`,
    );
  }

  /** A literal beside a parameter must be one of its values: a misspelt one would silently never match. */
  private comparable(operand: Operand, { parameter }: Operand): Operand["value"] {
    const name = operand.parameter?.name;
    if (name !== undefined && parameter?.spec.list.includes(name)) {
      this.tokens.fail(
        `${quote(name)} is both a parameter and a value of ${quote(parameter.name)}; put the value in quotes`,
      );
    }
    if (operand.literal === undefined) return operand.value;
    if (parameter === undefined) return this.number(operand);
    const code = parameter.read(operand.literal);
    if (!isValue(parameter, code)) {
      const hint = parameter.spec.list.length > 0 ? `; ${hintFor(operand.literal, parameter.spec.list)}` : "";
      this.tokens.fail(`${quote(operand.literal)} is not a value of ${quote(parameter.name)}${hint}`);
    }
    const value = valuesOf(parameter)(code);
    return () => value;
  }
}
