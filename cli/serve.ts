import type { Command } from "commander";
import { algorithms } from "../algorithms/registry.js";
import { entryUrl } from "../services/entry-url.js";
import { settingsHelp } from "../services/runtime/command-line.js";
import { addServeOptions, type ServeOptions } from "../services/runtime/options.js";
import { serve } from "../services/runtime/serve.js";
import { algorithmNamed } from "./algorithm-name.js";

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
      const { name } = algorithmNamed(given);
      return serve(name, entryUrl(name), options);
    });
}
