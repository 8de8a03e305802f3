import { expect, test } from "vitest";
import { featureSettings, honouredBy } from "../../algorithms/features.js";
import { algorithms } from "../../algorithms/registry.js";

function section({ name, summary, settings, skipsUnknownSettings }) {
  const rows = Object.entries(settings).map(
    ([key, setting]) =>
      `| \`${key}\` | ${setting.rule} | ${setting.required ? "required" : (setting.default ?? "none")} | ${setting.help} |`,
  );
  const unknown = skipsUnknownSettings
    ? "\nOther names are skipped with a warning in the log, since Katib's own service skips them.\n"
    : "";
  return `## ${name}\n\n${summary}\n\n| Setting | Must be | Default | Meaning |\n|---|---|---|---|\n${rows.join("\n")}\n${unknown}`;
}

const shared = section({
  name: "Features",
  summary: `[Starting points](starting-points.md) and [Rules](rules.md) describe these.\n\n${Object.keys(
    featureSettings,
  )
    .map((name) => `- \`${name}\`: ${honouredBy[name].join(", ")}`)
    .join("\n")}`,
  settings: featureSettings,
});

test("docs/settings.md matches the settings tables (npx vitest run -u settings-page rewrites it)", async () => {
  const head = `# Settings

These go under \`spec.algorithm.algorithmSettings\` of an Experiment. \`dowser serve <algorithm> --help\` prints the same.
An unknown name is refused, with the nearest known one. Integers are written without a decimal point, and words
may be in any letter case. [Algorithms](algorithms.md) says how each method works.
`;
  await expect([head, ...algorithms.map(section), shared].join("\n")).toMatchFileSnapshot(
    "../../docs/settings.md",
  );
});
