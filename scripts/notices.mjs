import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";

/**
 * The licence texts of the packages inside a bundle, which their licences ask to travel with it.
 * A source folder that holds others' data has their licence in a file NOTICE.
 * @param {string[]} inputs The bundle's source files.
 * @returns {string}
 */
export function noticesFor(inputs) {
  const folders = inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  const ownNotices = [...new Set(inputs.map((path) => `${dirname(path)}/NOTICE`))]
    .filter((file) => !file.includes("node_modules/") && existsSync(file))
    .sort()
    .map((file) => readFileSync(file, "utf8").trim());
  return [...new Set(folders)]
    .sort()
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
      const texts = readdirSync(folder, { withFileTypes: true })
        .filter(({ name }) => /^(licen[cs]e|notice)/i.test(name))
        .flatMap((entry) =>
          entry.isDirectory()
            ? readdirSync(`${folder}/${entry.name}`).map((file) => `${entry.name}/${file}`)
            : entry.name,
        )
        .map((file) => readFileSync(`${folder}/${file}`, "utf8").trim());
      return [`${name} ${version} (${license})`, ...texts].join("\n\n");
    })
    .concat(ownNotices)
    .join(`\n\n${"-".repeat(80)}\n\n`);
}
