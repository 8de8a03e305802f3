import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

// These check that the commands work. Figures belong to the benchmark, and no test judges them.
const bench = async (args) =>
  (await promisify(execFile)(process.execPath, ["dist/cli/dowser.js", "bench", ...args.split(" ")])).stdout;

test.each(["--shuffle", "--bare-client"])(
  "bench speed %s measures each case that it is asked for",
  async (flag) => {
    const output = await bench(
      `speed tpe --no-peers --parameters 3 --trials 20,50 --calls 3 --restarts 1 --json ${flag}`,
    );
    const { cases, services } = JSON.parse(output);
    expect(cases.map(({ parameters, trials }) => [parameters, trials])).toEqual([
      [3, 20],
      [3, 50],
    ]);
    for (const { warm, floor, cold, inProcess } of cases) {
      for (const { median } of [warm, floor, cold, inProcess]) expect(median).toBeGreaterThan(0);
    }
    expect(services).toMatchObject([
      { algorithm: "tpe", callsPerSecond: [expect.any(Number), expect.any(Number)] },
    ]);
  },
);

test("a short soak on two workers gives no wrong reply", async () => {
  expect(await bench("soak tpe --experiments 6 --calls 500 --workers 2 --memory-mib 200")).toMatch(
    /^0 wrong replies in 500 calls$/m,
  );
});
