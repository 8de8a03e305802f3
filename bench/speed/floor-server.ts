// An empty grpc-js server: it takes a request's bytes, ignores them, and answers with none.
import { type handleUnaryCall, Server, ServerCredentials } from "@grpc/grpc-js";
import { serviceName } from "../../services/job.js";

const server = new Server({
  "grpc.max_receive_message_length": -1,
  "grpc.enable_channelz": 0,
  "grpc-node.flow_control_window": 2 ** 22,
});
const same = (bytes: Buffer): Buffer => bytes;
const ignore: handleUnaryCall<Buffer, Buffer> = (_call, respond) => respond(null, Buffer.alloc(0));
server.register(`/${serviceName("v1beta1")}/GetSuggestions`, ignore, same, same, "unary");
server.bindAsync("127.0.0.1:0", ServerCredentials.createInsecure(), (error, port) => {
  if (error) throw error;
  console.error(JSON.stringify({ msg: "listening", port }));
});
