import { createServer } from "node:net";

/** "::" means all addresses, but a kernel booted without IPv6 cannot bind it. */
export function usableHost(host: string): Promise<string> {
  if (host !== "::") return Promise.resolve(host);
  return new Promise((resolve) => {
    const trial = createServer().once("error", () => resolve("0.0.0.0"));
    trial.listen(0, host, () => trial.close(() => resolve(host)));
  });
}
