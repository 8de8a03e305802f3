// Puts Dowser's entries into an operator's existing Katib config.
import { type Document, isMap, isSeq, parseAllDocuments, parseDocument, type YAMLSeq } from "yaml";
import { UsageError } from "./usage-error.js";

export interface Entry {
  /** The list under `runtime` that it belongs in. */
  readonly list: "suggestions" | "earlyStoppings";
  readonly algorithmName: string;
  readonly image: string;
  readonly resources: { readonly limits: { readonly memory: string } };
  readonly persistentVolumeClaimSpec?: object;
}

/** What the "restricted" Pod Security Standard asks of a container, plus a read-only root. */
const securityContext = {
  runAsNonRoot: true,
  readOnlyRootFilesystem: true,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ["ALL"] },
  seccompProfile: { type: "RuntimeDefault" },
};

const bytesPer: Readonly<Record<string, number>> = { M: 1e6, G: 1e9, Mi: 2 ** 20, Gi: 2 ** 30 };

/** NaN for anything but a quantity in Mi, Gi, M or G. */
export function bytesOf(quantity: unknown): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)([MG]i?)$/.exec(String(quantity)) ?? [];
  return Number(amount) * bytesPer[unit];
}

/** Keys that were written for the image that is being replaced. */
const IMAGE_KEYS = ["command", "args", "workingDir", "livenessProbe", "readinessProbe", "startupProbe"];

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const objectOf = (value: unknown): Record<string, unknown> => (isObject(value) ? value : {});

/** The operator's own choices, such as an account or a larger memory limit, outlive the change of image. */
function carryOver(old: unknown, { list: _list, ...entry }: Entry): Record<string, unknown> {
  const kept = Object.entries(objectOf(old)).filter(([key]) => !IMAGE_KEYS.includes(key));
  const resources = objectOf(objectOf(old).resources);
  const limits = objectOf(resources.limits);
  const memory = [limits.memory, objectOf(resources.requests).memory].reduce(
    (most, other) => (bytesOf(other) > bytesOf(most) ? other : most),
    entry.resources.limits.memory,
  );
  return {
    ...Object.fromEntries(kept),
    ...entry,
    // The operator's claim may name a storage class or another size.
    ...Object.fromEntries(kept.filter(([key]) => key === "persistentVolumeClaimSpec")),
    resources: { ...resources, limits: { ...limits, memory } },
  };
}

function listIn(config: Document, name: Entry["list"]): YAMLSeq {
  const path = ["runtime", name];
  if (!config.get("runtime")) config.set("runtime", config.createNode({}));
  if (isMap(config.get("runtime")) && !config.getIn(path)) config.setIn(path, config.createNode([]));
  const list = config.getIn(path);
  if (!isSeq(list)) throw new UsageError(`--merge: runtime.${name} must be a list`);
  return list;
}

/** Edits the document and not its data, so that the operator's comments and order survive. */
export function mergeYaml(existing: string, entries: readonly Entry[]): string {
  const documents = parseAllDocuments(existing).filter(
    (document) => document.errors.length > 0 || document.toJS() !== null,
  );
  if (documents.length > 1)
    throw new UsageError(`--merge: the file must hold one YAML document, got ${documents.length}`);
  const config = documents[0] ?? parseDocument("");
  const [error] = config.errors;
  if (error) throw new UsageError(`--merge: the file is not valid YAML: ${error.message}`);
  if (config.get("kind") !== "KatibConfig") {
    throw new UsageError(
      '--merge: the file must have "kind: KatibConfig", as the key katib-config.yaml of the ConfigMap does; ' +
        "for Katib up to v0.15, pass --format json",
    );
  }
  for (const entry of entries) {
    const list = listIn(config, entry.list);
    const isReplaced = (item: unknown): boolean =>
      isMap(item) && item.get("algorithmName") === entry.algorithmName;
    // Of several entries with one name, Katib uses the last.
    const old: unknown = list.items.findLast(isReplaced);
    const merged = carryOver(isMap(old) ? old.toJS(config) : {}, entry);
    // Katib has no such key for an early-stopping container.
    if (entry.list === "suggestions") merged.securityContext = securityContext;
    list.items = [...list.items.filter((item) => !isReplaced(item)), config.createNode(merged)];
  }
  try {
    return config.toString({ lineWidth: 0 });
  } catch (cause: unknown) {
    // A replaced entry may have held an anchor that another entry refers to.
    throw new UsageError(
      `--merge: cannot rewrite the file: ${cause instanceof Error ? cause.message : cause}`,
    );
  }
}

/** No securityContext here: before v0.15 an entry cannot hold one. */
export function mergeJson(existing: string, entries: readonly Entry[]): string {
  const config = parseJsonEntries(existing);
  for (const entry of entries) {
    config[entry.algorithmName] = {
      ...carryOver(config[entry.algorithmName], entry),
      algorithmName: undefined,
    };
  }
  return `${JSON.stringify(config, null, 2)}\n`;
}

function parseJsonEntries(text: string): Record<string, unknown> {
  const rule =
    '--merge: with --format json, the file must hold the key "suggestion" or "early-stopping" of the ConfigMap';
  let config: unknown;
  try {
    config = JSON.parse(text);
  } catch (error: unknown) {
    throw new UsageError(`${rule}, which is JSON: ${error instanceof Error ? error.message : error}`);
  }
  if (!isObject(config) || !Object.values(config).every(isObject)) {
    throw new UsageError(`${rule}: an object from algorithm name to entry`);
  }
  return config;
}
