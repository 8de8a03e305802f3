import { constants, type ServerHttp2Stream } from "node:http2";
import type { ServerInterceptingCall, ServerInterceptor } from "@grpc/grpc-js";
import { garbageMeter } from "../garbage.js";
import { type MemoryPlan, MIB } from "./memory.js";

/** The private fields of grpc-js's call that this file relies on. test/services/limits.test.ts guards them. */
interface RawCall {
  readonly stream: ServerHttp2Stream;
  decoder: { write(data: Buffer): Buffer[] };
}

/** A flag for compression, and the message's length. */
const HEADER = 5;
/** The most by which deflate can shrink anything. */
const MOST_COMPRESSION = 1032;
/** Katib's own deadline. A caller with none must not hold memory for ever. */
const UPLOAD_MS = 60_000;

/** Gathers gRPC messages from a stream's chunks, each straight into one buffer of its final size. */
class MessageReader {
  private readonly header = Buffer.alloc(HEADER);
  private message: Buffer | undefined;
  private filled = 0;
  private readonly admit: (length: number, compressed: boolean) => void;

  /** `admit` throws to refuse a message. */
  constructor(admit: (length: number, compressed: boolean) => void) {
    this.admit = admit;
  }

  write(data: Buffer): Buffer[] {
    const whole: Buffer[] = [];
    for (let read = 0; read < data.length; ) {
      const copied = data.copy(this.message ?? this.header, this.filled, read);
      read += copied;
      this.filled += copied;
      if (this.message === undefined && this.filled === HEADER) this.message = this.allocate();
      if (this.filled !== this.message?.length) continue;
      whole.push(this.message);
      [this.message, this.filled] = [undefined, 0];
    }
    return whole;
  }

  private allocate(): Buffer {
    const length = this.header.readUInt32BE(1);
    this.admit(length, this.header[0] !== 0);
    const message = Buffer.allocUnsafeSlow(HEADER + length);
    this.header.copy(message);
    return message;
  }
}

/**
 * Bounds the bytes of all requests together, from their header to their end. grpc-js has no hook for
 * that: it bounds each message alone, and holds it twice over. It answers a thrown error with RESOURCE_EXHAUSTED.
 */
export function boundedIntake({ maxRequestBytes, heldBytes, garbageBytes }: MemoryPlan): ServerInterceptor {
  const chunksDropped = garbageMeter(4 * MIB, "young");
  const requestDropped = garbageMeter(garbageBytes, "all");
  let heldByAll = 0;
  return ({ path }, call) => {
    if (!path.startsWith("/api.")) return call as ServerInterceptingCall;
    const raw = call as unknown as RawCall;
    let [held, dropped, refused] = [0, 0, false];
    const reader = new MessageReader((length, compressed) => {
      const size = compressed ? Math.min(length * MOST_COMPRESSION, maxRequestBytes) : length;
      refused = length > maxRequestBytes || heldByAll + size > heldBytes;
      if (length > maxRequestBytes) {
        throw new Error(
          `The request takes ${length} bytes, over the ${maxRequestBytes} allowed. Raise the memory limit, or --max-request-mib`,
        );
      }
      if (refused) throw new Error("Other requests fill the service's memory. Try again shortly");
      held += size;
      heldByAll += size;
      // A plain request that arrives whole passes to a worker. Any other is left behind in this thread.
      dropped = size;
    });
    const overdue = setTimeout(() => raw.stream.close(constants.NGHTTP2_CANCEL), UPLOAD_MS);
    raw.stream.once("end", () => clearTimeout(overdue));
    raw.stream.once("close", () => {
      clearTimeout(overdue);
      heldByAll -= held;
      if (dropped > 0) setImmediate(requestDropped, dropped);
    });
    raw.decoder = {
      write(data: Buffer): Buffer[] {
        chunksDropped(data.length);
        const messages = refused ? [] : reader.write(data);
        if (messages[0]?.[0] === 0) dropped = 0;
        return messages;
      },
    };
    return call as ServerInterceptingCall;
  };
}
