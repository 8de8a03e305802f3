import { BinaryReader } from "@bufbuild/protobuf/wire";

const FIRST_FIELD = 10;
const LONGEST_NAME = 253;

/**
 * The experiment's name, if it opens the request as every encoder has it, and else "".
 * It only labels logs and picks a worker, so the main thread reads no further.
 */
export function peekExperimentName(bytes: Uint8Array): string {
  try {
    const reader = new BinaryReader(bytes);
    if (reader.uint32() !== FIRST_FIELD || reader.uint32() === 0 || reader.uint32() !== FIRST_FIELD)
      return "";
    return Buffer.from(reader.bytes().subarray(0, LONGEST_NAME)).toString();
  } catch {
    return "";
  }
}
