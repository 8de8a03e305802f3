// Number() alone would also take "", "0x10" and "Infinity".
const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,4})?$/i;
const LONGEST_NUMBER = 400;

/** The finite number that decimal text spells, or NaN. */
export function readNumber(text: string): number {
  if (text.length > LONGEST_NUMBER) return Number.NaN;
  const value = DECIMAL.test(text.trim()) ? Number(text) : Number.NaN;
  return Number.isFinite(value) ? value : Number.NaN;
}
