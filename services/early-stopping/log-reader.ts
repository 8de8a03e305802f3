import { BinaryReader } from "@bufbuild/protobuf/wire";
import { MetricLog } from "../../proto/generated/katib/v1beta1.js";

/** gRPC's flag for compression, and the message's length. */
export const FRAME_HEADER = 5;
/** Field 1 with a length: the log in a reply, and a row in a log. Encoders write it before any other field. */
const FIRST_FIELD = 10;
/** That tag, and the longest length. */
const FIELD_HEADER = 6;
/** Katib's column for a value holds 64 KiB. */
const LONGEST_ROW = 2 ** 17;

/** Takes a row's value, and tells whether more are wanted. */
export type RowTaker = (value: string) => boolean;

/** Decodes a GetObservationLogReply as it arrives. It holds one row at most, however long the log is. */
export class LogReader {
  private readonly take: RowTaker;
  private pending: Buffer = Buffer.alloc(0);
  /** Bytes of the log that are still to be decoded. Undefined until its header has come. */
  private left: number | undefined;

  constructor(take: RowTaker) {
    this.take = take;
  }

  /** Whether the log has ended, or has given all the rows that were wanted. */
  get isDone(): boolean {
    return this.left === 0;
  }

  write(chunk: Buffer): void {
    if (this.isDone) return;
    this.pending = this.pending.length === 0 ? chunk : Buffer.concat([this.pending, chunk]);
    this.left ??= this.open();
    while (this.left && this.pending.length >= Math.min(this.left, FIELD_HEADER)) {
      const { start, end } = this.fieldAt(0);
      if (end > Math.min(this.left, LONGEST_ROW)) throw new Error(`a row claims to take ${end} bytes`);
      if (end > this.pending.length) return;
      const wantsMore =
        end > 0 && this.take(MetricLog.decode(this.pending.subarray(start, end)).metric?.value ?? "");
      this.left = wantsMore ? this.left - end : 0;
      this.pending = this.pending.subarray(end);
    }
  }

  /** Gives the log's length, once enough has arrived to tell. */
  private open(): number | undefined {
    if (this.pending.length < FRAME_HEADER) return undefined;
    if (this.pending[0] !== 0) throw new Error("the reply is compressed, or is not gRPC");
    const length = this.pending.readUInt32BE(1);
    if (length === 0) return 0;
    if (this.pending.length < FRAME_HEADER + Math.min(length, FIELD_HEADER)) return undefined;
    const { start, end } = this.fieldAt(FRAME_HEADER);
    this.pending = this.pending.subarray(start);
    return end - start;
  }

  /** Where the content of field 1 lies. The span is empty if another field stands at `offset`. */
  private fieldAt(offset: number): { start: number; end: number } {
    if (this.pending[offset] !== FIRST_FIELD) return { start: offset, end: offset };
    const reader = new BinaryReader(this.pending);
    reader.pos = offset + 1;
    const length = reader.uint32();
    return { start: reader.pos, end: reader.pos + length };
  }
}
