import { hintFor, quote } from "../../algorithms/input-error.js";
import { UsageError } from "../../services/runtime/command-line.js";
import { builtInTasks } from "./built-in.js";
import { tableTasks } from "./table.js";
import { groupOf, partOf, type Task } from "./task.js";

const namesOf = (task: Task): string[] =>
  [groupOf(task), partOf(task), task.family, task.name].map((name) => name.toLowerCase());

/** The built-in tasks and those of the folders. Each filter is a list of names, one of which must fit. */
export function selectTasks(folders: readonly string[], filters: readonly string[]): Task[] {
  const all = [...builtInTasks, ...folders.flatMap(tableTasks)];
  const twice = all.find((task, i) => all.findIndex(({ name }) => name === task.name) < i);
  if (twice) throw new UsageError(`--tasks: two tasks are named ${quote(twice.name)}`);
  const known = [...new Set(all.flatMap(namesOf))];
  const choices = filters.map((filter) => filter.split(",").map((name) => name.trim().toLowerCase()));
  const unknown = choices.flat().find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new UsageError(
      `--only: no task, family or group is named ${quote(unknown)}; ${hintFor(unknown, known)}`,
    );
  }
  const tasks = all.filter((task) =>
    choices.every((names) => namesOf(task).some((name) => names.includes(name))),
  );
  if (tasks.length === 0) throw new UsageError("--only: no task fits all of these at once");
  return tasks;
}
