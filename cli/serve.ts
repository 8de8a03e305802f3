import type { Command } from "commander";
import { hintFor, quote } from "../algorithms/input-error.js";
import { algorithms } from "../algorithms/registry.js";
import { entryUrl } from "../services/entry-url.js";
import { settingsHelp } from "../services/runtime/command-line.js";
import { addServeOptions, type ServeOptions } from "../services/runtime/options.js";
import { serve } from "../services/runtime/serve.js";
import { UsageError } from "./usage-error.js";

export function defineCommand(command: Command): void {
  const names = algorithms.map(({ name }) => name);
  addServeOptions(command)
    .argument("<algorithm>", names.join(", "))
    .addHelpText("after", () => {
      const chosen = algorithms.find(({ name }) => command.args.includes(name));
      return chosen
        ? settingsHelp(chosen)
        : "\nName an algorithm to see its settings: dowser serve tpe --help";
    })
    .action((given: string, options: ServeOptions) => {
      const name = given.toLowerCase();
      if (!names.includes(name))
        throw new UsageError(`no algorithm is named ${quote(given)}; ${hintFor(given, names)}`);
      return serve(name, entryUrl(name), options);
    });
}
