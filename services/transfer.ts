const GRPC_FRAME_HEADER = 5;

/** The bytes in a buffer that can be handed to another thread. Only those that share theirs are copied. */
export function transferable(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  const isAlone =
    bytes.length > Buffer.poolSize && bytes.buffer.byteLength - bytes.length <= GRPC_FRAME_HEADER;
  return isAlone ? (bytes as Uint8Array<ArrayBuffer>) : new Uint8Array(bytes);
}
