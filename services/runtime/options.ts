import { type Command, InvalidArgumentError, Option } from "commander";
import { defaultMemoryMib, defaultWorkerCount, LEAST_MEMORY_MIB } from "./resources.js";

export const SUGGESTION_PORT = 6789;

export interface ServeOptions {
  readonly host: string;
  readonly port: number;
  readonly workers: number;
  readonly queueLength: number;
  readonly memoryMib: number;
  readonly maxRequestMib?: number;
  readonly alias?: readonly string[];
  readonly volume: string;
  readonly logLevel: string;
  readonly metricsPort?: number;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly tlsClientCa?: string;
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = /^\s*\d+\s*$/.test(text) ? Number(text) : Number.NaN;
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"];

function logLevel(text: string): string {
  const level = text.trim().toLowerCase();
  if (LOG_LEVELS.includes(level)) return level;
  throw new InvalidArgumentError(`It must be one of ${LOG_LEVELS.join(", ")}.`);
}

function names(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").flatMap((name) => name.trim().toLowerCase() || [])];
}

export function addServeOptions(
  command: Command,
  defaultPort = SUGGESTION_PORT,
  more: readonly Option[] = [],
): Command {
  const port = wholeNumber(0, 65_535);
  const options = [
    new Option("--host <address>", "address to listen on").default("127.0.0.1"),
    new Option("--port <number>", "gRPC port; 0 picks a free one").argParser(port).default(defaultPort),
    new Option("--workers <count>", "most sampling threads")
      .argParser(wholeNumber(1, 256))
      .default(defaultWorkerCount(), "the CPU quota, up to 8"),
    new Option("--queue-length <count>", "most calls that wait for a thread")
      .argParser(wholeNumber(0, 100_000))
      .default(256),
    new Option("--memory-mib <size>", "memory to stay within")
      .argParser(wholeNumber(LEAST_MEMORY_MIB, 2 ** 20))
      .default(defaultMemoryMib(), "the container's limit, up to 4096"),
    new Option(
      "--max-request-mib <size>",
      "largest request (default: what the memory allows, up to 256)",
    ).argParser(wholeNumber(1, 2047)),
    new Option("--alias <names>", "further algorithm names to answer to, with commas between").argParser(
      names,
    ),
    new Option("--volume <folder>", 'where pbt keeps checkpoints, or "none"').default("/opt/katib/data"),
    new Option("--log-level <level>", LOG_LEVELS.join(", ")).argParser(logLevel).default("info"),
    new Option("--metrics-port <number>", "serve Prometheus metrics at /metrics on this port").argParser(
      port,
    ),
    new Option("--tls-cert <file>", "PEM certificate chain; turns TLS on"),
    new Option("--tls-key <file>", "PEM private key"),
    new Option("--tls-client-ca <file>", "PEM authorities; clients must then show a certificate"),
    ...more,
  ];
  for (const option of options) {
    const variable = `DOWSER_${option.name().toUpperCase().replaceAll("-", "_")}`;
    // An empty variable is how manifests say "unset". Kubernetes sets DOWSER_PORT=tcp://… itself if a
    // Service is named "dowser".
    const isUnset = /^(\s*$|tcp:\/\/)/.test(process.env[variable] ?? "set");
    command.addOption(isUnset ? option : option.env(variable));
  }
  return command;
}
