import { setTimeout as sleep } from "node:timers/promises";
import { quote } from "../../algorithms/input-error.js";
import { CallError, reasonOf } from "./call-error.js";
import type { ApiReply, Cluster } from "./cluster.js";

interface Trial {
  readonly metadata?: { readonly resourceVersion?: string };
  readonly status?: { readonly conditions?: readonly { readonly type: string; readonly status: string }[] };
}

// The collector calls once, and an error fails its job. So passing faults are retried here.
const MOST_ATTEMPTS = 8;
const FIRST_PAUSE_MS = 50;
/** Within the time that a stopping service gives its calls. */
const DEADLINE_MS = 20_000;

const EARLY_STOPPED = "EarlyStopped";

function messageIn(body: string): string {
  try {
    return reasonOf(JSON.parse(body).message ?? body);
  } catch {
    return reasonOf(body);
  }
}

/** Gives the body of a good reply. Only ABORTED and UNAVAILABLE are worth another attempt. */
function accepted({ status, body }: ApiReply): string {
  if (status === 200) return body;
  const said = `the API server answered ${status}: ${messageIn(body)}`;
  if (status === 401) throw new CallError("UNAUTHENTICATED", said);
  if (status === 403) {
    throw new CallError(
      "PERMISSION_DENIED",
      `${said}. The account needs get on trials, and patch on trials/status`,
    );
  }
  if (status === 404) throw new CallError("NOT_FOUND", said);
  if (status === 409) throw new CallError("ABORTED", said);
  throw new CallError(status === 429 || status >= 500 ? "UNAVAILABLE" : "FAILED_PRECONDITION", said);
}

async function markOnce(cluster: Cluster, path: string, signal: AbortSignal): Promise<void> {
  const trial: Trial = JSON.parse(accepted(await cluster.send(path, signal)));
  const conditions = trial.status?.conditions ?? [];
  if (conditions.some(({ type, status }) => type === EARLY_STOPPED && status === "True")) return;
  const resourceVersion = trial.metadata?.resourceVersion;
  if (!resourceVersion)
    throw new CallError("FAILED_PRECONDITION", "the API server's reply has no resourceVersion");

  const now = new Date().toISOString().replace(/\.\d+/, "");
  const stopped = {
    type: EARLY_STOPPED,
    status: "True",
    reason: "TrialEarlyStopped",
    message: "Trial is stopped early by the median rule",
    lastUpdateTime: now,
    lastTransitionTime: now,
  };
  const patch = {
    // A merge patch replaces the whole list. With the version, it is refused if the controller wrote meanwhile.
    metadata: { resourceVersion },
    // Katib takes the last condition for the trial's state, and the first of a type for that type's.
    status: { conditions: [...conditions.filter(({ type }) => type !== EARLY_STOPPED), stopped] },
  };
  accepted(await cluster.send(`${path}/status`, signal, patch));
}

/** Adds the condition EarlyStopped to a Trial, unless it has it. `name` must have passed isObjectName. */
export async function markEarlyStopped(cluster: Cluster, name: string): Promise<void> {
  const path = `/apis/kubeflow.org/v1beta1/namespaces/${cluster.namespace}/trials/${name}`;
  const signal = AbortSignal.timeout(DEADLINE_MS);
  for (let attempt = 1; ; attempt++) {
    try {
      return await markOnce(cluster, path, signal);
    } catch (error) {
      const { code, message } =
        error instanceof CallError
          ? error
          : new CallError("UNAVAILABLE", `no usable reply from the API server: ${reasonOf(error)}`);
      const mayPass = code === "ABORTED" || code === "UNAVAILABLE";
      if (!mayPass || attempt === MOST_ATTEMPTS || signal.aborted) {
        throw new CallError(
          code,
          `Cannot mark trial ${quote(name)} in ${cluster.namespace} as stopped: ${message}`,
        );
      }
    }
    // The random share keeps callers that failed together from returning together.
    await sleep(FIRST_PAUSE_MS * 2 ** (attempt - 1) * (1 - Math.random() / 2));
  }
}
