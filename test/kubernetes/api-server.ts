import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { vi } from "vitest";
import { loopbackCertificate } from "../support/early-stopping.js";

/** The servers end after this long, whatever becomes of the test. */
const LIFETIME_SECONDS = 180;

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Starts etcd and kube-apiserver on loopback, with RBAC and service accounts. `admin` calls it with every right. */
export async function startApiServer() {
  const folder = mkdtempSync(join(tmpdir(), "dowser-kubernetes-"));
  const { cert } = loopbackCertificate(folder);
  const token = randomUUID();
  writeFileSync(join(folder, "tokens.csv"), `${token},admin,admin,system:masters\n`);
  const [port, ...etcdPorts] = await freePorts(3);
  const [clientUrl, peerUrl] = etcdPorts.map((etcdPort) => `http://127.0.0.1:${etcdPort}`);

  let output = "";
  const start = (program, flags) => {
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    // Being detached makes timeout and its program a process group, which one signal ends.
    const child = spawn("timeout", ["--signal=KILL", `${LIFETIME_SECONDS}`, program, ...args], {
      cwd: folder,
      detached: true,
      stdio: ["ignore", "ignore", "pipe"],
    });
    child.stderr.on("data", (chunk) => {
      output = (output + chunk).slice(-4000);
    });
    return { child, closed: once(child, "close") };
  };
  const servers = [
    start("etcd", {
      "data-dir": "etcd",
      "listen-client-urls": clientUrl,
      "advertise-client-urls": clientUrl,
      "listen-peer-urls": peerUrl,
      "initial-advertise-peer-urls": peerUrl,
      "initial-cluster": `default=${peerUrl}`,
    }),
    start("kube-apiserver", {
      "etcd-servers": clientUrl,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "endpoint-reconciler-type": "none",
      "secure-port": port,
      "tls-cert-file": "tls.crt",
      "tls-private-key-file": "tls.key",
      "token-auth-file": "tokens.csv",
      "authorization-mode": "RBAC",
      "service-account-issuer": `https://127.0.0.1:${port}`,
      "service-account-key-file": "tls.crt",
      "service-account-signing-key-file": "tls.key",
      "service-cluster-ip-range": "10.0.0.0/24",
      // etcd 3.4 cannot serve this feature.
      "feature-gates": "WatchList=false",
    }),
  ];

  async function stop() {
    for (const { child } of servers) {
      if ((child.exitCode ?? child.signalCode) === null) process.kill(-child.pid, "SIGKILL");
    }
    await Promise.all(servers.map(({ closed }) => closed));
    rmSync(folder, { recursive: true, force: true });
  }

  async function admin(method, path, body) {
    const type = method === "PATCH" ? "application/json-patch+json" : "application/json";
    const headers = { authorization: `Bearer ${token}`, "content-type": type };
    const outgoing = request({ host: "127.0.0.1", port, method, path, headers, ca: cert });
    const [response] = await once(outgoing.end(body && JSON.stringify(body)), "response");
    const reply = await text(response);
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${response.statusCode} ${reply}`);
    return reply.startsWith("{") ? JSON.parse(reply) : reply;
  }

  try {
    await vi.waitFor(() => admin("GET", "/readyz"), { timeout: 60_000, interval: 250 });
  } catch (cause) {
    await stop();
    throw new Error(`The API server did not get ready:\n${output}`, { cause });
  }
  return { port, cert, admin, stop };
}
