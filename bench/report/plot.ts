import { LineChart } from "echarts/charts";
import { GridComponent, LegendComponent, TitleComponent } from "echarts/components";
import { init, use } from "echarts/core";
import { SVGRenderer } from "echarts/renderers";
import type { Section } from "./summary.js";

use([LineChart, GridComponent, LegendComponent, TitleComponent, SVGRenderer]);

/** Okabe and Ito's colours, which colour-blind readers can tell apart. */
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"];

/** Regret against effort, on a log scale. The baselines are dashed. */
export function regretPlot({ name, tasks, unit, standings }: Section, baselines: readonly string[]): string {
  const chart = init(null, null, { renderer: "svg", ssr: true, width: 760, height: 440 });
  const regrets = standings.flatMap(({ curve }) => curve);
  chart.setOption({
    animation: false,
    backgroundColor: "#ffffff",
    color: COLOURS,
    title: {
      text: `Regret on ${name} (${tasks.length} tasks); lower is better`,
      left: 56,
      top: 10,
      textStyle: { fontSize: 15 },
    },
    legend: { orient: "vertical", left: 580, top: "middle", icon: "rect", itemHeight: 4 },
    grid: { left: 64, right: 190, top: 48, bottom: 52 },
    xAxis: {
      type: "value",
      name: unit,
      nameLocation: "middle",
      nameGap: 28,
      min: 0,
      max: "dataMax",
      minInterval: 1,
    },
    yAxis: {
      type: "log",
      min: 0.8 * Math.min(...regrets),
      max: 1.1 * Math.max(...regrets),
      minorSplitLine: { show: true },
      axisLabel: { formatter: (value: number) => String(Number(value.toPrecision(2))) },
    },
    series: standings
      .toSorted((a, b) => b.regret - a.regret)
      .map(({ contender, curve }) => ({
        type: "line",
        name: contender,
        color: COLOURS[standings.findIndex((other) => other.contender === contender) % COLOURS.length],
        showSymbol: false,
        lineStyle: { width: 2, type: baselines.includes(contender) ? "dashed" : "solid" },
        data: curve.map((regret, i) => [i + 1, regret]),
      })),
  });
  const svg = chart.renderToSVGString();
  chart.dispose();
  return svg;
}
