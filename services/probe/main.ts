#!/usr/bin/env node
// Installed in the images as /bin/grpc_health_probe, which Katib up to v0.15 executes as its probe.
import { parseArguments } from "./arguments.js";
import { checkHealth } from "./check.js";
import { exitStatus, ProbeFailure } from "./failure.js";

async function probe(args: readonly string[]): Promise<void> {
  const status = await checkHealth(parseArguments(args));
  if (status !== "SERVING") throw new ProbeFailure("notServing", `the service answered ${status}`);
  process.stderr.write(`status: ${status}\n`);
}

// The bundle is CommonJS, since it is installed without a file extension; so no top-level await.
probe(process.argv.slice(2)).catch((error: unknown) => {
  const status = error instanceof ProbeFailure ? error.exitStatus : exitStatus.callFailed;
  // Exit outright, or a connection attempt or name lookup still under way would keep the probe alive.
  process.stderr.write(`error: ${error instanceof Error ? error.message : error}\n`, () =>
    process.exit(status),
  );
});
