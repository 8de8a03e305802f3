import { type handleUnaryCall, type Server, status } from "@grpc/grpc-js";
import { quote } from "../../algorithms/input-error.js";
import {
  HealthCheckRequest,
  HealthCheckResponse,
  HealthCheckResponse_ServingStatus,
} from "../../proto/generated/grpc/health.js";
import { protocols, serviceName } from "../job.js";
import { asBuffer } from "../wire/buffer.js";

// Katib's probes ask for "manager.<version>.Suggestion", which is not the service's real name.
const KNOWN = new Set([
  "",
  ...protocols.flatMap((protocol) => [`manager.${protocol}.Suggestion`, serviceName(protocol)]),
]);

const check: handleUnaryCall<HealthCheckRequest, HealthCheckResponse> = ({ request }, respond) => {
  if (KNOWN.has(request.service)) respond(null, { status: HealthCheckResponse_ServingStatus.SERVING });
  else respond({ code: status.NOT_FOUND, details: `service: none is named ${quote(request.service)}` });
};

export function addHealth(server: Server): void {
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
