import type { Command } from "commander";
import { medianstop } from "../algorithms/medianstop/index.js";
import { algorithms } from "../algorithms/registry.js";
import {
  accountOption,
  EARLY_STOPPING_PORT,
  type EarlyStoppingOptions,
} from "../services/early-stopping/options.js";
import { entryUrl } from "../services/entry-url.js";
import { settingsHelp } from "../services/runtime/command-line.js";
import { addServeOptions, SUGGESTION_PORT } from "../services/runtime/options.js";
import { serve } from "../services/runtime/serve.js";
import { namedAmong } from "./algorithm-name.js";

export function defineCommand(command: Command): void {
  const served = [...algorithms, medianstop];
  const names = served.map(({ name }) => name);
  addServeOptions(command, SUGGESTION_PORT, [accountOption()])
    .argument("<algorithm>", names.join(", "))
    .addHelpText("after", () => {
      const chosen = served.find(({ name }) => command.args.includes(name));
      return chosen
        ? settingsHelp(chosen)
        : "\nName an algorithm to see its settings: dowser serve tpe --help";
    })
    .addHelpText("after", `\n${medianstop.name} listens on ${EARLY_STOPPING_PORT} by default.`)
    .action(async (given: string, options: EarlyStoppingOptions) => {
      const { name } = namedAmong(served, given);
      if (name !== medianstop.name) return serve(name, entryUrl(name), options);
      const port = command.getOptionValueSource("port") === "default" ? EARLY_STOPPING_PORT : options.port;
      const { serveEarlyStopping } = await import("../services/early-stopping/serve.js");
      return serveEarlyStopping({ ...options, port });
    });
}
