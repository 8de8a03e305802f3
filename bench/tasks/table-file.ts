// Reads the two files of a table task. docs/benchmark.md gives the format.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { z } from "zod";
import { quote } from "../../algorithms/input-error.js";
import { readNumber } from "../../algorithms/number-text.js";
import { decodeText } from "../../algorithms/text-file.js";
import { UsageError } from "../../services/runtime/command-line.js";

const MOST_TABLE_BYTES = 2 ** 28;

const text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const number = z.preprocess(
  (given) => (typeof given === "string" && !Number.isNaN(readNumber(given)) ? readNumber(given) : given),
  z.number({ error: ({ input }) => `must be a number, got ${quote(String(input))}` }),
);
const word = <const Word extends string>(...words: Word[]): z.ZodType<Word> =>
  z.preprocess(
    (given) => words.find((known) => known.toLowerCase() === String(given).toLowerCase()) ?? given,
    z.enum(words),
  );

const parameter = z
  .object({
    name: z.string(),
    parameterType: word("double", "int", "discrete", "categorical"),
    feasibleSpace: z.object({
      min: text.default(""),
      max: text.default(""),
      step: text.default(""),
      list: z.array(text).default([]),
      distribution: word("uniform", "logUniform", "normal", "logNormal").default("uniform"),
    }),
  })
  .transform(({ name, parameterType, feasibleSpace }) => ({ name, type: parameterType, ...feasibleSpace }));

const description = z.object({
  name: z.string().min(1),
  family: z.string().min(1),
  goal: word("minimize", "maximize"),
  parameters: z.array(parameter),
  fidelity: z.object({ max: number.pipe(z.int().min(1).max(100_000)) }).nullish(),
  lookup: word("exact", "nearest"),
  bestValue: number,
  medianValue: number,
});
export type Description = z.infer<typeof description>;

/** Runs `read`, and blames the file for any fault. */
export function inFile<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    const cause =
      error instanceof z.ZodError
        ? `${z.core.toDotPath(error.issues[0].path)}: ${error.issues[0].message}`
        : (error as Error).message;
    throw new UsageError(`${path}: ${cause}`);
  }
}

export function readDescription(path: string): Description {
  return inFile(path, () => description.parse(JSON.parse(decodeText(readFileSync(path)))));
}

export function tablePath(folder: string): string {
  const plain = join(folder, "table.csv");
  return existsSync(plain) ? plain : `${plain}.gz`;
}

/** The header, then the rows. */
export function readCells(path: string): string[][] {
  const stored = readFileSync(path);
  const bytes = path.endsWith(".gz") ? gunzipSync(stored, { maxOutputLength: MOST_TABLE_BYTES }) : stored;
  if (bytes.length > MOST_TABLE_BYTES) throw new Error(`is larger than ${MOST_TABLE_BYTES} bytes`);
  const content = decodeText(bytes).replace(/^sep=.\s*/, "");
  return parse(content, {
    delimiter: /[,;\t]/.exec(content)?.[0] ?? ",",
    trim: true,
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
    record_delimiter: ["\r\n", "\n", "\r"],
  });
}
