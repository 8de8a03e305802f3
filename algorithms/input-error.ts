import { distance } from "fastest-levenshtein";

/** A fault in what the user wrote. The message starts with the field. */
export class InputError extends Error {
  constructor(field: string, problem: string) {
    super(`${field}: ${problem}`);
    this.name = "InputError";
  }
}

const LONGEST_QUOTE = 80;

/** Users' text for a message: escaped, and cut short, since gRPC carries messages in a header. */
export function quote(text: string): string {
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}

/** A name as part of a field's path: bare if it is plain, and quoted if not. */
export function fieldName(name: string): string {
  return /^[\w-]{1,80}$/.test(name) ? name : quote(name);
}

/** The known name that `name` most likely misspells, if any is close. */
export function nearestName(name: string, known: readonly string[]): string | undefined {
  const fold = (text: string): string =>
    text
      .slice(0, LONGEST_QUOTE)
      .toLowerCase()
      .replace(/[-_\s]/g, "");
  const folded = fold(name);
  let nearest: string | undefined;
  let least = Math.max(2, folded.length / 2);
  for (const candidate of known) {
    const gap = distance(folded, fold(candidate));
    if (gap < least) [nearest, least] = [candidate, gap];
  }
  return nearest;
}

/** The end of a message about an unknown name: the likely one, or else some of the known ones. */
export function hintFor(name: string, known: readonly string[]): string {
  const nearest = nearestName(name, known);
  if (nearest !== undefined) return `did you mean ${quote(nearest)}?`;
  return `the choices are ${known.slice(0, 20).map(fieldName).join(", ")}${known.length > 20 ? ", …" : ""}`;
}
