import { fieldName, hintFor, InputError, nearestName, quote } from "./input-error.js";
import { readNumber } from "./number-text.js";

export interface NamedText {
  readonly name: string;
  readonly value: string;
}

/** One row of an algorithm's table, which drives parsing, `--help` and the reference page. */
export interface Setting<Value> {
  /** Completes the sentence "must be …". */
  readonly rule: string;
  readonly help: string;
  readonly required: boolean;
  readonly default: Value;
  /** Gives undefined for text that breaks the rule. */
  parse(text: string): Value | undefined;
}

export type SettingsTable = Readonly<Record<string, Setting<unknown>>>;
export type SettingsOf<Table extends SettingsTable> = {
  readonly [Name in keyof Table]: Table[Name]["default"];
};

interface Bounds {
  readonly atLeast?: number;
  readonly above?: number;
  readonly below?: number;
}

function bounded(
  noun: string,
  { atLeast, above, below }: Bounds,
  read: (text: string) => number,
): Pick<Setting<number>, "rule" | "parse"> {
  const clauses = Object.entries({ "of at least": atLeast, above, below })
    .filter(([, bound]) => bound !== undefined)
    .map((clause) => clause.join(" "));
  return {
    rule: `${noun} ${clauses.join(" and ")}`.trim(),
    parse(text: string): number | undefined {
      const value = read(text);
      const fits =
        value >= (atLeast ?? -Infinity) && value > (above ?? -Infinity) && value < (below ?? Infinity);
      return fits ? value : undefined;
    },
  };
}

export function integer(help: string, bounds: Bounds): Setting<number | undefined> {
  const read = (text: string): number => (/^[+-]?\d+$/.test(text) ? readNumber(text) : Number.NaN);
  return { help, required: false, default: undefined, ...bounded("an integer", bounds, read) };
}

export function real(help: string, bounds: Bounds): Setting<number | undefined> {
  return { help, required: false, default: undefined, ...bounded("a number", bounds, readNumber) };
}

export function text(help: string): Setting<string | undefined> {
  return {
    help,
    required: false,
    default: undefined,
    rule: "some text",
    parse: (value) => value || undefined,
  };
}

/** One of a few words, in any letter case. The first is the default. */
export function oneOf<const Word extends string>(help: string, words: readonly Word[]): Setting<Word> {
  return {
    help,
    required: false,
    default: words[0],
    rule: `one of ${words.join(", ")}`,
    parse: (value) => words.find((word) => word.toLowerCase() === value.toLowerCase()),
  };
}

export function withDefault<Value>(value: Value, setting: Setting<Value | undefined>): Setting<Value> {
  return { ...setting, default: value };
}

export function required<Value>(setting: Setting<Value | undefined>): Setting<Value> {
  // Parsing fails before the missing default could be seen.
  return { ...setting, required: true } as Setting<Value>;
}

/** Kept as text, because seeds may have more digits than a double. */
export const randomState: Setting<string | undefined> = {
  help: "Seed. Without one, the service draws a seed and stores it under this name, so any run can be repeated.",
  required: false,
  default: undefined,
  rule: "an integer of at least 0",
  parse: (value) => (/^\+?\d{1,100}$/.test(value) ? BigInt(value).toString() : undefined),
};

export function settingError(name: string, problem: string): InputError {
  return new InputError(`algorithmSettings.${fieldName(name)}`, problem);
}

export interface SettingsOwner<Table extends SettingsTable> {
  readonly name: string;
  readonly settings: Table;
  /** Set where the stock service skips unknown names, so that existing files may hold some. */
  readonly skipsUnknownSettings?: boolean;
  /** Names that the stock service stores in a running experiment, and that mean nothing here. */
  readonly stockState?: readonly string[];
}

export function parseSettings<Table extends SettingsTable>(
  owner: SettingsOwner<Table>,
  given: readonly NamedText[],
  warn: (message: string) => void,
): SettingsOf<Table> {
  const table = new Map(Object.entries(owner.settings));
  const values = new Map<string, unknown>();
  const unknown: string[] = [];
  for (const entry of given) {
    const name = entry.name.trim();
    const setting = table.get(name);
    if (setting === undefined) {
      if (owner.stockState?.includes(name)) continue;
      const error = settingError(
        name,
        `${owner.name} has no such setting; ${hintFor(name, [...table.keys()])}`,
      );
      if (!owner.skipsUnknownSettings) throw error;
      warn(error.message);
      unknown.push(name);
      continue;
    }
    const value = setting.parse(entry.value.trim());
    if (value === undefined) throw settingError(name, `must be ${setting.rule}, got ${quote(entry.value)}`);
    if (values.has(name)) warn(settingError(name, "is given twice; the last value is used").message);
    values.set(name, value);
  }
  for (const [name, setting] of table) {
    if (values.has(name)) continue;
    if (setting.required) {
      const misspelt = nearestName(name, unknown);
      const hint = misspelt === undefined ? "" : `; is ${quote(misspelt)} a misspelling of it?`;
      throw settingError(name, `is required by ${owner.name}, and must be ${setting.rule}${hint}`);
    }
    values.set(name, setting.default);
  }
  return Object.fromEntries(values) as SettingsOf<Table>;
}
