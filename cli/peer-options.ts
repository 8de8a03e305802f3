import { homedir } from "node:os";
import { join } from "node:path";
import type { Command } from "commander";
import { PeerEnvironment } from "../bench/peers/environment.js";

export interface PeerOptions {
  readonly installPeers?: boolean;
  readonly cache: string;
}

export function addPeerOptions(command: Command): Command {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "dowser");
  return command
    .option("--install-peers", "install the Python peers into the cache folder, if they are not there")
    .option("--cache <folder>", "where the peers and finished runs are kept", cache);
}

export function peersFor({ cache, installPeers }: PeerOptions): PeerEnvironment {
  const peers = new PeerEnvironment(cache);
  if (installPeers) peers.install();
  return peers;
}
