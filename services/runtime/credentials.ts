import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { createSecureContext } from "node:tls";
import { ServerCredentials } from "@grpc/grpc-js";
import { UsageError } from "./command-line.js";
import type { ServeOptions } from "./options.js";

/** Reads a file and tries it at once, so that a fault names its flag and does not wait for a client. */
function readPem(flag: string, path: string, check: (pem: Buffer) => unknown): Buffer {
  try {
    const pem = readFileSync(path);
    check(pem);
    return pem;
  } catch (error) {
    throw new UsageError(`${flag}: cannot use ${JSON.stringify(path)}: ${(error as Error).message}`);
  }
}

export function credentialsFor({ tlsCert, tlsKey, tlsClientCa }: ServeOptions): ServerCredentials {
  if ((tlsCert ?? tlsKey ?? tlsClientCa) === undefined) return ServerCredentials.createInsecure();
  if (tlsCert === undefined || tlsKey === undefined) {
    throw new UsageError(
      `${tlsCert === undefined ? "--tls-cert" : "--tls-key"}: TLS needs both --tls-cert and --tls-key`,
    );
  }
  const isCertificate = (pem: Buffer): unknown => new X509Certificate(pem);
  const cert = readPem("--tls-cert", tlsCert, isCertificate);
  const key = readPem("--tls-key", tlsKey, (pem) => createSecureContext({ cert, key: pem }));
  const authorities =
    tlsClientCa === undefined ? null : readPem("--tls-client-ca", tlsClientCa, isCertificate);
  return ServerCredentials.createSsl(
    authorities,
    [{ cert_chain: cert, private_key: key }],
    authorities !== null,
  );
}
