// What passes between the main thread and a worker.

export const protocols = ["v1beta1", "v1alpha3"] as const;
export type Protocol = (typeof protocols)[number];

export const methods = ["GetSuggestions", "ValidateAlgorithmSettings"] as const;
export type Method = (typeof methods)[number];

export function serviceName(protocol: Protocol): string {
  return `api.${protocol.replace("v1", "v1.")}.Suggestion`;
}

export interface Job {
  readonly protocol: Protocol;
  readonly method: Method;
  readonly bytes: Uint8Array;
}

export type FailureCode =
  "INVALID_ARGUMENT" | "RESOURCE_EXHAUSTED" | "UNAVAILABLE" | "CANCELLED" | "INTERNAL";

export type Answer =
  | { readonly code: "OK"; readonly bytes: Uint8Array; readonly warnings: readonly string[] }
  | { readonly code: FailureCode; readonly message: string; readonly stack?: string };

export interface ResponderOptions {
  /** Further algorithm names that the service answers to. */
  readonly aliases: readonly string[];
  readonly cacheBytes: number;
  /** The most suggestions times parameters for which there is memory. */
  readonly replyValues?: number;
  /** Where checkpoint folders go. Without it none is made. */
  readonly volume?: string;
}

export interface WorkerOptions extends ResponderOptions {
  /** How many bytes of requests may be dropped between collections of garbage. */
  readonly garbageBytes: number;
}
