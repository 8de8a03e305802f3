import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { InputError } from "../../algorithms/input-error.js";
import { limits } from "../../algorithms/limits.js";

/** A request's top level, which all releases lay out alike. The trials are found, but not decoded. */
export interface Envelope {
  readonly experiment: Uint8Array;
  /** Trial i lies from `trialBounds[2i]` up to `trialBounds[2i + 1]`. */
  readonly trialBounds: Int32Array;
  readonly count: number;
  readonly total: number | undefined;
}

export const MOST_EXPERIMENT_BYTES: number = 4 * 2 ** 20;

const EXPERIMENT = 1;
const TRIAL = 2;

function doubled(values: Int32Array): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(2 * values.length);
  larger.set(values);
  return larger;
}

export function openEnvelope(bytes: Uint8Array): Envelope {
  const reader = new BinaryReader(bytes);
  let bounds = new Int32Array(2 * Math.min(16 + (bytes.length >> 8), limits.trials));
  let filled = 0;
  const numbers = [0, 0, 0, 0, 0, 0];
  let experiment = bytes.subarray(0, 0);
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    const field = tag >>> 3;
    const type: WireType = tag & 7;
    if (field === 0) throw new Error("a field has the number 0");
    if (field === EXPERIMENT && type === WireType.LengthDelimited) {
      experiment = reader.bytes();
    } else if (field === TRIAL && type === WireType.LengthDelimited) {
      const length = reader.uint32();
      if (length > reader.len - reader.pos) throw new Error("a trial is cut short");
      if (filled === 2 * limits.trials)
        throw new InputError("trials", `may have ${limits.trials} entries, got more`);
      if (filled === bounds.length) bounds = doubled(bounds);
      bounds[filled++] = reader.pos;
      bounds[filled++] = reader.pos + length;
      reader.pos += length;
    } else if (field < numbers.length && type === WireType.Varint) {
      numbers[field] = reader.int32();
    } else {
      reader.skip(type, field);
    }
  }
  if (experiment.length > MOST_EXPERIMENT_BYTES) {
    throw new InputError("experiment", `may take ${MOST_EXPERIMENT_BYTES} bytes, got ${experiment.length}`);
  }
  // Field 3 is the count up to v0.14, and field 4 from v0.13 on. Only v0.12 has the total in field 4.
  const [third, fourth, fifth] = numbers.slice(3);
  const total = fifth || (third === 0 ? 0 : fourth);
  return {
    experiment,
    trialBounds: bounds.subarray(0, filled),
    count: third || fourth,
    total: total > 0 ? total : undefined,
  };
}
