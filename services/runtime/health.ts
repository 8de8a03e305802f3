import { type handleUnaryCall, type Server, status } from "@grpc/grpc-js";
import { quote } from "../../algorithms/input-error.js";
import {
  HealthCheckRequest,
  HealthCheckResponse,
  HealthCheckResponse_ServingStatus,
} from "../../proto/generated/grpc/health.js";
import { asBuffer } from "../wire/buffer.js";

export function addHealth(server: Server, served: readonly string[]): void {
  // Katib's probes ask for "manager.v1beta1.Suggestion", where the real name is "api.v1.beta1.Suggestion".
  const known = new Set(["", ...served, ...served.map((name) => name.replace("api.v1.", "manager.v1"))]);
  const check: handleUnaryCall<HealthCheckRequest, HealthCheckResponse> = ({ request }, respond) => {
    if (known.has(request.service)) respond(null, { status: HealthCheckResponse_ServingStatus.SERVING });
    else respond({ code: status.NOT_FOUND, details: `service: none is named ${quote(request.service)}` });
  };
  const encode = (response: HealthCheckResponse): Buffer =>
    asBuffer(HealthCheckResponse.encode(response).finish());
  server.register(
    "/grpc.health.v1.Health/Check",
    check,
    encode,
    (bytes) => HealthCheckRequest.decode(bytes),
    "unary",
  );
}
