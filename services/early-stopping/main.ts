import { Command } from "commander";
import { medianstop } from "../../algorithms/medianstop/index.js";
import { runCommand, settingsHelp } from "../runtime/command-line.js";
import { addServeOptions } from "../runtime/options.js";
import { accountOption, EARLY_STOPPING_PORT, type EarlyStoppingOptions } from "./options.js";
import { serveEarlyStopping } from "./serve.js";

/** The command line of the service's own entry. */
export async function main(): Promise<void> {
  const command = new Command(`dowser-${medianstop.name}`).exitOverride();
  addServeOptions(command, EARLY_STOPPING_PORT, [accountOption()])
    .addHelpText("after", () => settingsHelp(medianstop))
    .action((options: EarlyStoppingOptions) => serveEarlyStopping(options));
  await runCommand(command);
}
