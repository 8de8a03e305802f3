// The DB manager can only send a trial's whole log, of which a few rows are needed. grpc-js would hold all
// of it in memory, so this one call is made over plain HTTP/2, and decoded as it arrives.
import { type ClientHttp2Session, connect, type IncomingHttpHeaders } from "node:http2";
import { unescape as decodePercents } from "node:querystring";
import { status } from "@grpc/grpc-js";
import { quote } from "../../algorithms/input-error.js";
import { GetObservationLogRequest } from "../../proto/generated/katib/v1beta1.js";
import { garbageMeter } from "../garbage.js";
import { MIB } from "../runtime/memory.js";
import { CallError, reasonOf } from "./call-error.js";
import { FRAME_HEADER, LogReader, type RowTaker } from "./log-reader.js";

const HEADERS = {
  ":method": "POST",
  ":path": "/api.v1.beta1.DBManager/GetObservationLog",
  "content-type": "application/grpc",
  te: "trailers",
};

/** About what a finished stream leaves behind, apart from its data. Only a full collection frees it. */
const STREAM_BYTES = 4096;
const streamDropped = garbageMeter(12 * MIB, "all");
const chunkDropped = garbageMeter(2 * MIB, "young");

function framed(request: GetObservationLogRequest): Buffer {
  const message = GetObservationLogRequest.encode(request).finish();
  const frame = Buffer.concat([Buffer.alloc(FRAME_HEADER), message]);
  frame.writeUInt32BE(message.length, 1);
  return frame;
}

function faultIn(headers: IncomingHttpHeaders, reader: LogReader): string | undefined {
  const code = headers["grpc-status"];
  if (code === undefined) return "the reply ended without a gRPC status";
  if (code !== "0")
    return `${status[Number(code)]}: ${decodePercents(String(headers["grpc-message"] ?? ""))}`;
  return reader.isDone ? undefined : "the reply is cut short";
}

/** One connection to Katib's DB manager. */
export class DbManager {
  private readonly address: string;
  private readonly session: ClientHttp2Session;

  constructor(address: string) {
    this.address = address;
    // Each stream gets the connection's error too, and reports it.
    this.session = connect(`http://${address}`).on("error", () => {});
  }

  /** Hands `take` the trial's values of one metric, oldest first, for as long as it wants them. */
  async readLog(trialName: string, metricName: string, take: RowTaker): Promise<void> {
    try {
      await this.call({ trialName, metricName, startTime: "", endTime: "" }, new LogReader(take));
    } catch (error) {
      const reason = reasonOf((error as Error).cause ?? error);
      const task = `read the log of trial ${quote(trialName)} from the DB manager at ${this.address}`;
      throw new CallError("UNAVAILABLE", `Cannot ${task}: ${reason}`);
    }
  }

  /** Fails the reads under way. */
  close(): void {
    this.session.destroy();
  }

  private call(request: GetObservationLogRequest, reader: LogReader): Promise<void> {
    return new Promise((resolve, reject) => {
      const stream = this.session.request(HEADERS);
      let lastHeaders: IncomingHttpHeaders = {};
      const keep = (headers: IncomingHttpHeaders): void => {
        lastHeaders = headers;
      };
      // The rest of a log is received and dropped. Servers take many reset streams for an attack.
      stream.on("data", (chunk: Buffer) => {
        try {
          reader.write(chunk);
        } catch (error) {
          stream.destroy(error as Error);
        }
        chunkDropped(chunk.length);
      });
      stream.on("response", keep).on("trailers", keep).on("error", reject);
      stream.on("close", () => {
        const fault = faultIn(lastHeaders, reader);
        if (fault === undefined) resolve();
        else reject(new Error(fault));
        streamDropped(STREAM_BYTES);
      });
      stream.end(framed(request));
    });
  }
}
