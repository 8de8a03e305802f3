import { readdirSync, readFileSync } from "node:fs";

/**
 * The licence texts of the packages inside a bundle, which their licences ask to travel with it.
 * @param {string[]} inputs The bundle's source files.
 * @returns {string}
 */
export function noticesFor(inputs) {
  const folders = inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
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
    .join(`\n\n${"-".repeat(80)}\n\n`);
}
