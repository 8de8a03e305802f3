import { alignColumns } from "../report/columns.js";
import type { Case, Survey } from "./survey.js";

export const figure = (value: number): string =>
  Number.isNaN(value) ? "unknown" : value >= 100 ? value.toFixed(0) : value.toPrecision(3);

const times = (ratio: number): string => `${figure(ratio)}×`;
const nameOf = ({ algorithm, parameters, trials }: Case): string[] => [
  algorithm,
  String(parameters),
  String(trials),
];
const NAME = ["", "parameters", "trials"];

function table(title: string, header: readonly string[], rows: readonly string[][]): string[] {
  return rows.length > 0 ? [`${title}\n${alignColumns([header, ...rows])}\n`] : [];
}

export function surveyText({ cases, services }: Survey): string {
  return [
    ...table(
      "A call, in milliseconds, and the service's peak anonymous memory",
      [...NAME, "mean", "median", "p99", "floor", "in process", "cold median", "cold p99", "cold CPU", "MiB"],
      cases.map((entry) => {
        const { warm, floor, inProcess, cold, coldCpuMs, peakMib } = entry;
        const figures = [
          warm.mean,
          warm.median,
          warm.p99,
          floor.mean,
          inProcess.mean,
          cold.median,
          cold.p99,
          coldCpuMs,
          peakMib,
        ];
        return [...nameOf(entry), ...figures.map(figure)];
      }),
    ),
    ...table(
      "The peers' calls in process, in milliseconds, and how many times faster ours is on average",
      [...NAME, "peer", "mean", "median", "p99", "ours over gRPC", "ours in process"],
      cases.flatMap((entry) =>
        Object.entries(entry.peers).map(([peer, { mean, median, p99 }]) => [
          ...nameOf(entry),
          peer,
          ...[mean, median, p99].map(figure),
          times(mean / entry.warm.mean),
          times(mean / entry.inProcess.mean),
        ]),
      ),
    ),
    ...table(
      "Milliseconds from the start to the first answer, and calls a second",
      ["", "start", "empty server", "ratio", "one worker", "two workers", "ratio"],
      services.map(({ algorithm, startMs: { ours, floor }, callsPerSecond: [one, two] }) => [
        algorithm,
        ...[figure(ours), figure(floor), times(ours / floor)],
        ...[figure(one), figure(two), times(two / one)],
      ]),
    ),
  ].join("\n");
}
