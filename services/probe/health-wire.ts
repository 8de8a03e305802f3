// The two messages of grpc.health.v1 have one field each. Coding them here keeps a protobuf library
// out of a program that Kubernetes starts every ten seconds and gives one second to answer.
import { ProbeFailure } from "./failure.js";

/** A gRPC frame starts with a compression flag and a 32-bit length. */
const frameHeaderBytes = 5;
const serviceTag = 0x0a;
const statusTag = 0x08;
const statusNames: readonly string[] = ["UNKNOWN", "SERVING", "NOT_SERVING", "SERVICE_UNKNOWN"];

export function encodeCheckRequest(service: string): Buffer {
  const name = Buffer.from(service);
  const message = Buffer.concat([Buffer.from([serviceTag, ...varint(name.length)]), name]);
  const header = Buffer.alloc(frameHeaderBytes);
  header.writeUInt32BE(message.length, 1);
  return Buffer.concat([header, message]);
}

/** Gives the name of the serving status in a framed HealthCheckResponse. */
export function decodeCheckResponse(frame: Buffer): string {
  const message = frame.subarray(frameHeaderBytes);
  const whole =
    frame.length >= frameHeaderBytes && frame[0] === 0 && frame.readUInt32BE(1) === message.length;
  // proto3 omits a field that holds its default, so UNKNOWN arrives as an empty message.
  const [tag = statusTag, status = message.length === 0 ? 0 : undefined] = message;
  if (!whole || tag !== statusTag || status === undefined) {
    throw new ProbeFailure("callFailed", "the reply is not a HealthCheckResponse");
  }
  return statusNames[status] ?? `status ${status}`;
}

function varint(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...varint(value >>> 7)];
}
