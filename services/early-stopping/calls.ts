import { type handleUnaryCall, status } from "@grpc/grpc-js";
import { InputError } from "../../algorithms/input-error.js";
import { medianstop } from "../../algorithms/medianstop/index.js";
import { GetEarlyStoppingRulesReply } from "../../proto/generated/katib/v1beta1.js";
import { garbageMeter } from "../garbage.js";
import type { CallContext } from "../runtime/calls.js";
import type { MemoryPlan } from "../runtime/memory.js";
import type { Offer } from "../runtime/server.js";
import { asBuffer } from "../wire/buffer.js";
import { CallError, reasonOf } from "./call-error.js";
import { connectToCluster } from "./cluster.js";
import type { EarlyStoppingOptions } from "./options.js";
import { readRulesRequest, readSettingsRequest, readTrialName } from "./requests.js";
import { RuleMaker } from "./rules.js";
import { markEarlyStopped } from "./trial-status.js";

const SERVICE = "api.v1.beta1.EarlyStopping";
const EMPTY_REPLY = new Uint8Array();

interface Context extends Pick<CallContext, "log" | "observe"> {
  readonly options: EarlyStoppingOptions;
  readonly memory: MemoryPlan;
}

interface Call {
  readonly bytes: Uint8Array;
  readonly cancelled: AbortSignal;
  /** What the call's log line says of it. A method adds to this as it learns more. */
  readonly fields: Record<string, unknown>;
}

type Method = (call: Call) => Promise<Uint8Array>;

function methodsFor({ options, memory, log }: Context): Record<string, Method> {
  const names = [medianstop.name, `dowser-${medianstop.name}`, ...(options.alias ?? [])];
  const ruleMaker = new RuleMaker(memory.cacheBytes);
  return {
    async ValidateEarlyStoppingSettings({ bytes }): Promise<Uint8Array> {
      readSettingsRequest(bytes, names, (warning) => log.warn(warning));
      return EMPTY_REPLY;
    },
    async GetEarlyStoppingRules({ bytes, cancelled, fields }): Promise<Uint8Array> {
      const request = readRulesRequest(bytes, names);
      fields.experiment = request.experiment;
      const { rules, ...counts } = await ruleMaker.rulesFor(request, cancelled);
      Object.assign(fields, counts, { threshold: rules[0]?.value });
      return GetEarlyStoppingRulesReply.encode({ earlyStoppingRules: rules }).finish();
    },
    // The training has already been ended, so this goes on even if the caller has left.
    async SetTrialStatus({ bytes, fields }): Promise<Uint8Array> {
      const trial = readTrialName(bytes);
      fields.trial = trial;
      await markEarlyStopped(await connectToCluster(process.env, options.serviceAccountDir), trial);
      return EMPTY_REPLY;
    },
  };
}

function codeOf(error: unknown): keyof typeof status {
  if (error instanceof InputError) return "INVALID_ARGUMENT";
  return error instanceof CallError ? error.code : "INTERNAL";
}

export function earlyStoppingOffer(context: Context): Offer {
  const { options, memory, log, observe } = context;
  const requestDropped = garbageMeter(memory.garbageBytes, "all");
  // Counted by method, so that a slow DB manager cannot keep a trial from being marked.
  const underWay = new Map<string, number>();
  const count = (method: string, change: number): number => {
    const calls = (underWay.get(method) ?? 0) + change;
    underWay.set(method, calls);
    return calls;
  };

  const handlerFor =
    (method: string, answer: Method): handleUnaryCall<Uint8Array, Uint8Array> =>
    async (call, respond) => {
      const started = performance.now();
      const cancellation = new AbortController();
      call.on("cancelled", () => cancellation.abort(new CallError("CANCELLED", "The caller left")));
      const fields: Call["fields"] = { method };
      const finish = (code: keyof typeof status): Call["fields"] => {
        const milliseconds = performance.now() - started;
        observe?.(method, code, milliseconds / 1000);
        return { ...fields, code, milliseconds: Math.round(milliseconds * 10) / 10 };
      };
      try {
        if (count(method, 1) > options.queueLength + 1) {
          throw new CallError("RESOURCE_EXHAUSTED", "Too many calls are waiting. Try again shortly");
        }
        respond(null, await answer({ bytes: call.request, cancelled: cancellation.signal, fields }));
        log.info(finish("OK"), "answered");
      } catch (error) {
        const code = codeOf(error);
        const details = code === "INTERNAL" ? reasonOf(error) : (error as Error).message;
        respond({ code: status[code], details });
        if (code === "INTERNAL") log.error({ ...finish(code), stack: (error as Error).stack }, details);
        else log.warn(finish(code), details);
      } finally {
        count(method, -1);
        setImmediate(requestDropped, call.request.length);
      }
    };

  return {
    names: [SERVICE],
    addTo(server): void {
      for (const [method, answer] of Object.entries(methodsFor(context))) {
        const path = `/${SERVICE}/${method}`;
        server.register(path, handlerFor(method, answer), asBuffer, (bytes): Uint8Array => bytes, "unary");
      }
    },
    isBusy: () => [...underWay.values()].some((calls) => calls > 0),
  };
}
