// The Kubernetes API, reached as a pod reaches it.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { join } from "node:path";
import { quote } from "../../algorithms/input-error.js";
import { CallError, reasonOf } from "./call-error.js";
import { isObjectName } from "./requests.js";

export interface ApiReply {
  readonly status: number;
  readonly body: string;
}

export interface Cluster {
  readonly namespace: string;
  /** Sends a GET, or with `patch` a merge patch. Rejects only if no whole reply came. */
  send(path: string, signal: AbortSignal, patch?: object): Promise<ApiReply>;
}

/** The API server takes no object over 3 MiB. */
const MOST_REPLY_BYTES = 4 * 2 ** 20;
const SILENCE_SECONDS = 5;

const agent = new Agent({ maxSockets: 8 });

async function readAccountFile(folder: string, name: string): Promise<string> {
  try {
    return (await readFile(join(folder, name), "utf8")).trim();
  } catch (error) {
    throw new CallError("FAILED_PRECONDITION", `Cannot read the pod's service account: ${reasonOf(error)}`);
  }
}

async function bodyOf(response: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of response) {
    length += chunk.length;
    if (length > MOST_REPLY_BYTES) throw new Error(`the reply takes over ${MOST_REPLY_BYTES} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** Reads the account anew each time, since the kubelet replaces the token before it expires. */
export async function connectToCluster(
  environment: NodeJS.ProcessEnv,
  accountFolder: string,
): Promise<Cluster> {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = environment;
  if (!host || !port) {
    const message = "KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT must be set, as they are in a pod";
    throw new CallError("FAILED_PRECONDITION", message);
  }
  const [token, ca, namespace] = await Promise.all(
    ["token", "ca.crt", "namespace"].map((name) => readAccountFile(accountFolder, name)),
  );
  if (!isObjectName(namespace)) {
    const message = `The service account's namespace must be a Kubernetes name, got ${quote(namespace)}`;
    throw new CallError("FAILED_PRECONDITION", message);
  }
  const headers = {
    authorization: `Bearer ${token}`,
    accept: "application/json",
    "content-type": "application/merge-patch+json",
    "user-agent": "dowser-medianstop",
  };
  return {
    namespace,
    async send(path, signal, patch): Promise<ApiReply> {
      const method = patch ? "PATCH" : "GET";
      const timeout = SILENCE_SECONDS * 1000;
      const outgoing = request({ host, port, path, method, headers, ca, agent, signal, timeout });
      outgoing.on("timeout", () => outgoing.destroy(new Error(`no answer in ${SILENCE_SECONDS} s`)));
      // An error that follows the headers also ends the body, which reports it.
      outgoing.on("error", () => {}).end(patch && JSON.stringify(patch));
      const [response] = (await once(outgoing, "response")) as [IncomingMessage];
      return { status: response.statusCode ?? 0, body: await bodyOf(response) };
    },
  };
}
