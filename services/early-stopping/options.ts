import { Option } from "commander";
import type { ServeOptions } from "../runtime/options.js";

export const EARLY_STOPPING_PORT = 6788;

export interface EarlyStoppingOptions extends ServeOptions {
  readonly serviceAccountDir: string;
}

export function accountOption(): Option {
  return new Option(
    "--service-account-dir <folder>",
    "for medianstop: holds the files token, ca.crt and namespace",
  ).default("/var/run/secrets/kubernetes.io/serviceaccount");
}
