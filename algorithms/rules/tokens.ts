import { quote } from "../input-error.js";
import { settingError } from "../settings.js";

export interface Token {
  readonly kind: "symbol" | "word" | "text" | "name" | "end";
  readonly text: string;
}

const MOST_TOKENS = 10_000;
// A word may hold "-" and ".", as parameters' names do, so a minus needs spaces around it.
const TOKEN = /\s*(?:([<>=!]=|[<>=()[\],;*/%])|"([^"]*)"|'([^']*)'|`([^`]*)`|([^\s<>=!()[\],;*/%"'`]+))/y;
const KEYWORDS = ["and", "or", "not", "in", "if", "else", "+", "-"];

/** The tokens of one setting, with a cursor. */
export class Tokens {
  private readonly setting: string;
  private readonly tokens: Token[] = [];
  private place = 0;

  constructor(setting: string, given: string) {
    this.setting = setting;
    const source = given.trim();
    for (let at = 0; at < source.length; at = TOKEN.lastIndex) {
      TOKEN.lastIndex = at;
      const [, symbol, double, single, name, word] =
        TOKEN.exec(source) ?? this.fail(`cannot be read from ${quote(source.slice(at).trim())} on`);
      const keyword = KEYWORDS.find((known) => known === word?.toLowerCase());
      const kind = symbol || keyword ? "symbol" : word ? "word" : name === undefined ? "text" : "name";
      const text = symbol === "=" ? "==" : (symbol ?? keyword ?? word ?? name ?? double ?? single);
      if (this.tokens.push({ kind, text }) > MOST_TOKENS)
        this.fail(`may have ${MOST_TOKENS} words and symbols, got more`);
    }
  }

  get next(): Token {
    return this.tokens[this.place] ?? { kind: "end", text: "" };
  }

  /** Takes the next token if it is one of these symbols. */
  accept<Symbol extends string>(...symbols: Symbol[]): Symbol | undefined {
    const found = symbols.find((symbol) => this.next.kind === "symbol" && this.next.text === symbol);
    if (found) this.place++;
    return found;
  }

  expect(symbol: string): void {
    if (!this.accept(symbol)) this.expected(quote(symbol));
  }

  /** Takes a word, or quoted text. */
  atom(wanted: string): Token {
    if (this.next.kind === "symbol" || this.next.kind === "end") this.expected(wanted);
    return this.tokens[this.place++];
  }

  /** Reads the whole setting as a list with semicolons between. */
  list<Item>(read: () => Item): Item[] {
    const items: Item[] = [];
    while (this.next.kind !== "end") {
      if (this.accept(";")) continue;
      items.push(read());
      if (this.place < this.tokens.length) this.expect(";");
    }
    return items;
  }

  expected(wanted: string): never {
    const after = this.place > 0 ? ` after ${quote(this.tokens[this.place - 1].text)}` : "";
    return this.fail(
      `expected ${wanted}${after}, got ${this.next.kind === "end" ? "the end" : quote(this.next.text)}`,
    );
  }

  fail(problem: string): never {
    throw settingError(this.setting, problem);
  }
}
