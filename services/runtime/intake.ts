import type { EventEmitter } from "node:events";
import type { ServerInterceptingCall, ServerInterceptor } from "@grpc/grpc-js";
import { garbageMeter } from "../garbage.js";
import { type MemoryPlan, MIB } from "./memory.js";

/** The private fields of grpc-js's call that this file relies on. test/services/limits.test.ts guards them. */
interface RawCall {
  readonly stream: EventEmitter;
  decoder: { write(data: Buffer): Buffer[] };
}

/** A flag for compression, and the message's length. */
const HEADER = 5;

/** Gathers gRPC messages from a stream's chunks, each straight into one buffer of its final size. */
class MessageReader {
  private readonly header = Buffer.alloc(HEADER);
  private message: Buffer | undefined;
  private filled = 0;
  private readonly mostBytes: number;

  constructor(mostBytes: number) {
    this.mostBytes = mostBytes;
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
    if (length > this.mostBytes) {
      throw new Error(
        `The request takes ${length} bytes, over the ${this.mostBytes} allowed. Raise the memory limit, or --max-request-mib`,
      );
    }
    const message = Buffer.allocUnsafeSlow(HEADER + length);
    this.header.copy(message);
    return message;
  }
}

/**
 * Bounds the bytes of all requests together, from their first chunk to their end. grpc-js has no hook for
 * that: it bounds each message alone, and holds it twice over. It answers a thrown error with RESOURCE_EXHAUSTED.
 */
export function boundedIntake({ maxRequestBytes, heldBytes, garbageBytes }: MemoryPlan): ServerInterceptor {
  const chunksDropped = garbageMeter(4 * MIB, "young");
  const requestDropped = garbageMeter(garbageBytes, "all");
  let heldByAll = 0;
  return ({ path }, call) => {
    if (!path.startsWith("/api.")) return call as ServerInterceptingCall;
    const raw = call as unknown as RawCall;
    let reader: MessageReader | undefined = new MessageReader(maxRequestBytes);
    let [held, unfinished] = [0, 0];
    const release = (): void => {
      reader = undefined;
      heldByAll -= held;
      requestDropped(unfinished);
      held = unfinished = 0;
    };
    raw.stream.once("close", release);
    raw.decoder = {
      write(data: Buffer): Buffer[] {
        chunksDropped(data.length);
        if (reader === undefined) return [];
        held += data.length;
        unfinished += data.length;
        heldByAll += data.length;
        try {
          if (heldByAll > heldBytes)
            throw new Error("Other requests fill the service's memory. Try again shortly");
          const messages = reader.write(data);
          if (messages.length > 0) unfinished = 0;
          return messages;
        } catch (error) {
          release();
          throw error;
        }
      },
    };
    return call as ServerInterceptingCall;
  };
}
