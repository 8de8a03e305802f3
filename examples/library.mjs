// Tunes a made-up loss from a Node.js program. After `npm ci`: node examples/library.mjs
import { createStudy } from "dowser";

const study = createStudy({
  space: {
    rate: { min: 1e-5, max: 1, distribution: "logUniform" },
    layers: { min: 1, max: 8, integer: true },
    optimizer: ["sgd", "adam"],
  },
  direction: "minimize",
  settings: { random_state: 1 },
});

for (let count = 0; count < 30; count++) {
  const trial = study.ask();
  const { rate, layers, optimizer } = trial.parameters;
  study.tell(trial, (Math.log10(rate) + 3) ** 2 + (layers - 3) ** 2 / 4 + (optimizer === "sgd" ? 0.5 : 0));
}
console.log(study.best);
