import { type Command, CommanderError } from "commander";
import type { Algorithm } from "../../algorithms/algorithm.js";
import { featureSettings, honouredBy } from "../../algorithms/features.js";
import type { SettingsOwner, SettingsTable } from "../../algorithms/settings.js";

/** A fault in the arguments, the environment or a file that they name. */
export class UsageError extends Error {}

/** Runs a command, and sets the exit status: 1 if the work failed, 2 for bad input. */
export async function runCommand(command: Command): Promise<void> {
  try {
    await command.parseAsync();
  } catch (error) {
    // Commander has already printed its own errors, and its help.
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
      return;
    }
    process.stderr.write(`error: ${error instanceof Error ? error.message : error}\n`);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}

export function settingsHelp({
  name,
  summary,
  settings,
}: SettingsOwner<SettingsTable> & Pick<Algorithm, "summary">): string {
  const features = Object.entries(featureSettings).filter(([key]) => honouredBy[key].includes(name));
  const rows = [...Object.entries(settings), ...features].map(([key, setting]) => {
    const fallback = setting.required
      ? "; required"
      : setting.default === undefined
        ? ""
        : `; default ${setting.default}`;
    return `  ${key} (${setting.rule}${fallback})\n      ${setting.help}`;
  });
  return `\n${name}: ${summary}\nIts algorithmSettings:\n${rows.join("\n")}`;
}
