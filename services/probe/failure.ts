/** The exit statuses of grpc-ecosystem's grpc_health_probe, for which this program stands in. */
export const exitStatus = {
  badArguments: 1,
  noConnection: 2,
  callFailed: 3,
  notServing: 4,
} as const;

export class ProbeFailure extends Error {
  readonly exitStatus: number;

  constructor(kind: keyof typeof exitStatus, message: string) {
    super(message);
    this.exitStatus = exitStatus[kind];
  }
}
