import { ProbeFailure } from "./failure.js";

export interface ProbeOptions {
  /** Tried in turn. An IPv6 address keeps its brackets. */
  readonly hosts: readonly string[];
  readonly port: number;
  readonly service: string;
  readonly connectTimeoutMs: number;
  readonly rpcTimeoutMs: number;
}

const defaults = { addr: "", service: "", "connect-timeout": "1s", "rpc-timeout": "1s" };
type Flags = typeof defaults;

const millisecondsPer: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
/** Node.js fires a longer timer at once. */
const longestTimerMs = 2 ** 31 - 1;

export function parseArguments(args: readonly string[]): ProbeOptions {
  const flags = readFlags(args);
  const [, host, digits] = /^(\[[\da-f:.]+\]|[\w.-]*):(\d+)$/i.exec(flags.addr) ?? [];
  const port = Number(digits);
  if (!(port >= 1 && port <= 65535)) {
    throw new ProbeFailure("badArguments", `-addr: must be host:port or :port, got "${flags.addr}"`);
  }
  return {
    // Literal addresses need no /etc/hosts, and cover a service bound to either family alone.
    hosts: host ? [host] : ["127.0.0.1", "[::1]"],
    port,
    service: flags.service,
    connectTimeoutMs: readDuration(flags, "connect-timeout"),
    rpcTimeoutMs: readDuration(flags, "rpc-timeout"),
  };
}

/** Follows Go's flag package, which node:util cannot: one dash or two, and "=" or a separate value. */
function readFlags(args: readonly string[]): Flags {
  const flags = { ...defaults };
  const rest = [...args];
  for (let argument = rest.shift(); argument !== undefined; argument = rest.shift()) {
    const [, name = "", inline] = /^--?([^=]+)(?:=(.*))?$/s.exec(argument) ?? [];
    if (!Object.hasOwn(flags, name)) {
      const known = Object.keys(flags).join(", -");
      throw new ProbeFailure("badArguments", `unknown argument "${argument}"; the flags are -${known}`);
    }
    const value = inline ?? rest.shift();
    if (value === undefined) throw new ProbeFailure("badArguments", `-${name}: needs a value`);
    flags[name as keyof Flags] = value;
  }
  return flags;
}

function readDuration(flags: Flags, name: keyof Flags): number {
  const text = flags[name];
  let total = 0;
  let consumed = 0;
  for (const [term, amount, unit = ""] of text.matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h)/gy)) {
    total += Number(amount) * (millisecondsPer[unit] ?? 0);
    consumed += term.length;
  }
  if (consumed < text.length || total === 0) {
    throw new ProbeFailure(
      "badArguments",
      `-${name}: must be a positive duration such as 250ms or 2s, got "${text}"`,
    );
  }
  return Math.min(total, longestTimerMs);
}
