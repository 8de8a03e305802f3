import type { Random } from "../sampling/random.js";
import type { Parameter } from "../space/parameter.js";
import type { Point, Space } from "../space/space.js";
import { coordinateOf, positionAt, spacingAt } from "./axes.js";
import { type Chances, drawEntries, updateChances } from "./categories.js";
import { MOST_CORRELATED } from "./covariance.js";
import {
  type Draw,
  drawCoordinates,
  type Gaussian,
  startGaussian,
  stdDevOf,
  updateGaussian,
} from "./gaussian.js";
import { defaultPopulation, ratesFor, sum } from "./rates.js";

/** The search between two updates. */
export interface State {
  readonly gaussian: Gaussian;
  readonly chances: Chances;
  readonly population: number;
  /** Generations in a row whose best loss equalled `lastBest`. */
  readonly stalled: number;
  readonly lastBest: number;
}

export interface Candidate {
  readonly coordinates: readonly number[];
  readonly entries: readonly number[];
  readonly point: Point;
}

export interface Scored extends Draw {
  readonly entries: readonly number[];
  readonly loss: number;
}

/** A spread, in ranges, below which the parabola at a bound maps different draws to one double. */
const FINEST = 1e-8;
/** Among this many likely points, a draw that equals a trial is no coincidence. */
const MANY_POINTS = 2 ** 20;

/** CMA-ES over one space: a Gaussian for the ordered parameters, and chances for the others. States never change. */
export class Strategy {
  readonly space: Space;
  readonly population: number;
  /** The work of drawing a candidate and learning from it, in units of about one normal number. */
  readonly candidateCost: number;
  private readonly ordered: number[] = [];
  private readonly unordered: number[] = [];
  private readonly axes: readonly Parameter[];

  constructor(space: Space) {
    this.space = space;
    for (const [i, { levels, ordered }] of space.parameters.entries()) {
      if (levels > 1) (ordered ? this.ordered : this.unordered).push(i);
    }
    this.axes = this.ordered.map((i) => space.parameters[i]);
    const d = this.axes.length;
    this.population = defaultPopulation(Math.max(1, d + this.unordered.length));
    const entries = sum(this.unordered.map((i) => space.parameters[i].levels));
    this.candidateCost = 100 + space.dimensions + (entries + (d > MOST_CORRELATED ? 0 : d * d)) / 32;
  }

  /** `place` gives each coordinate of the mean. */
  start(population: number, sigma: number, place: (axis: number) => number): State {
    return {
      gaussian: startGaussian(
        this.axes.map((_, i) => place(i)),
        sigma,
      ),
      chances: this.unordered.map((i) => {
        const { levels } = this.space.parameters[i];
        return new Array(levels).fill(1 / levels);
      }),
      population,
      stalled: 0,
      lastBest: Number.NaN,
    };
  }

  /** The same state, with its mean on the point. */
  movedTo(state: State, point: Point): State {
    const mean = this.axes.map((axis, i) => coordinateOf(axis, axis.positionOf(point[this.ordered[i]])));
    return { ...state, gaussian: { ...state.gaussian, mean } };
  }

  draw({ gaussian, chances }: State, random: Random): Candidate {
    const coordinates = drawCoordinates(gaussian, random);
    const entries = drawEntries(chances, random);
    const positions = new Array(this.space.dimensions).fill(0);
    for (let i = 0; i < coordinates.length; i++)
      positions[this.ordered[i]] = positionAt(this.axes[i], coordinates[i]);
    for (let i = 0; i < entries.length; i++) positions[this.unordered[i]] = entries[i];
    return { coordinates, entries, point: this.space.pointAt(positions) };
  }

  update(state: State, members: readonly Scored[]): State {
    const ranked = members.toSorted((a, b) => (a.loss === b.loss ? 0 : a.loss < b.loss ? -1 : 1));
    const d = this.axes.length;
    const rates = ratesFor(Math.max(d, 1), ranked.length, d > MOST_CORRELATED);
    const best = ranked[0].loss;
    const same = best === state.lastBest || Math.abs(best - state.lastBest) < 1e-12 * Math.abs(best);
    const gaussian = updateGaussian(state.gaussian, this.axes, ranked, rates);
    // Equal losses point nowhere, so look further afield.
    const flat = best === ranked[ranked.length - 1].loss;
    return {
      gaussian: flat ? { ...gaussian, sigma: 1.4 * gaussian.sigma } : gaussian,
      chances: updateChances(state.chances, ranked, rates),
      population: state.population,
      stalled: same ? state.stalled + 1 : 0,
      lastBest: best,
    };
  }

  hasConverged({ gaussian, stalled, population }: State): boolean {
    if (stalled >= 10 + (30 * this.axes.length) / population) return true;
    const spreads = this.axes.flatMap(({ levels }, i) => (levels === Infinity ? stdDevOf(gaussian, i) : []));
    // σ and C can drift in opposite directions for ever, and must stop short of overflow.
    return !(gaussian.sigma > 1e-40) || (spreads.length > 0 && !(Math.max(...spreads) > FINEST));
  }

  /** Whether draws are so varied that a point tells which draw it was. */
  drawsAreDistinct({ gaussian, chances }: State): boolean {
    let points = 1;
    for (const [i, axis] of this.axes.entries()) {
      const likely = (3 * stdDevOf(gaussian, i)) / spacingAt(axis, gaussian.mean[i]);
      points *= Math.max(1, Math.min(likely, axis.levels));
    }
    for (const list of chances) points /= sum(list.map((chance) => chance * chance));
    return points > MANY_POINTS;
  }
}
