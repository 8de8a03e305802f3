import type { status } from "@grpc/grpc-js";

/** A failure that is neither the request's fault nor a bug, with the status that the caller gets. */
export class CallError extends Error {
  readonly code: keyof typeof status;

  constructor(code: keyof typeof status, message: string) {
    super(message);
    this.code = code;
  }
}

const LONGEST_REASON = 400;

/** Why something failed, cut short, since gRPC carries messages in a header. */
export function reasonOf(error: unknown): string {
  // A host with several addresses fails with one error for each, and no message of its own.
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
  return (cause instanceof Error ? cause.message : String(cause)).slice(0, LONGEST_REASON);
}
