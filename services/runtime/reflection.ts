// @grpc/reflection reads .proto files from its own folder at start-up, which a bundle does not have.
// Our files import nothing and use no extensions, so a look-up in their descriptors is all it takes.
import { type handleBidiStreamingCall, type Server, status } from "@grpc/grpc-js";
import { protoFiles } from "../../proto/generated/descriptors.js";
import { ServerReflectionRequest, ServerReflectionResponse } from "../../proto/generated/grpc/reflection.js";
import { asBuffer } from "../wire/buffer.js";

function fileDefining(symbol: string): (typeof protoFiles)[number] | undefined {
  return protoFiles.find((file) =>
    [...file.services, ...file.types].some((name) => `${symbol}.`.startsWith(`${file.package}.${name}.`)),
  );
}

function reflect(request: ServerReflectionRequest, served: readonly string[]): ServerReflectionResponse {
  const { fileByFilename, fileContainingSymbol, allExtensionNumbersOfType: baseTypeName } = request;
  const echo = { validHost: request.host, originalRequest: request };
  if (request.listServices !== undefined) {
    // Katib's files also declare services that this process does not have.
    const service = protoFiles
      .flatMap((file) => file.services.map((name) => ({ name: `${file.package}.${name}` })))
      .filter(({ name }) => name.startsWith("grpc.") || served.includes(name));
    return { ...echo, listServicesResponse: { service } };
  }
  const file =
    protoFiles.find(({ name }) => name === fileByFilename) ??
    fileDefining(fileContainingSymbol ?? baseTypeName ?? "");
  if (file === undefined)
    return { ...echo, errorResponse: { errorCode: status.NOT_FOUND, errorMessage: "Not found" } };
  if (baseTypeName !== undefined)
    return { ...echo, allExtensionNumbersResponse: { baseTypeName, extensionNumber: [] } };
  return { ...echo, fileDescriptorResponse: { fileDescriptorProto: [Buffer.from(file.base64, "base64")] } };
}

export function addReflection(server: Server, served: readonly string[]): void {
  const handler: handleBidiStreamingCall<ServerReflectionRequest, ServerReflectionResponse> = (call) => {
    call.on("data", (request: ServerReflectionRequest) => {
      if (!call.write(reflect(request, served))) call.pause();
    });
    call.on("drain", () => call.resume());
    call.on("end", () => call.end());
  };
  const encode = (response: ServerReflectionResponse): Buffer =>
    asBuffer(ServerReflectionResponse.encode(response).finish());
  // The two versions differ in name alone.
  for (const version of ["v1", "v1alpha"]) {
    const path = `/grpc.reflection.${version}.ServerReflection/ServerReflectionInfo`;
    server.register(path, handler, encode, (bytes) => ServerReflectionRequest.decode(bytes), "bidi");
  }
}
