import type { Ask } from "../algorithm.js";
import { fingerprint } from "../history/fingerprint.js";
import type { History } from "../history/history.js";
import type { Point, Space } from "../space/space.js";
import { perturb } from "./neighbours.js";
import { Random } from "./random.js";
import { tourOf } from "./tour.js";

const DRAWS_BEFORE_TOURING = 32;
const RULED_DRAWS = 512;

/** Positions drawn from the distributions that the user gave. */
export function drawPositions(space: Space, random: Random): Float64Array {
  const positions = new Float64Array(space.dimensions);
  for (let i = 0; i < positions.length; i++) positions[i] = space.parameters[i].quantile(random.uniform());
  return positions;
}

/** The points of one reply. It keeps them apart from each other and from the history. */
export class Batch {
  readonly points: Point[] = [];
  private readonly space: Space;
  private readonly history: History;
  private readonly byFingerprint = new Map<number, Point[]>();
  private distinctInHistory: number | undefined;
  private distinctAdded = 0;
  /** Parameters times points that this reply may still look at, in search of allowed ones. */
  private spareWork = 2 ** 21;
  private tour: ((stop: number) => Point) | undefined;

  constructor(space: Space, history: History) {
    this.space = space;
    this.history = history;
  }

  /** Whether every point of the space has been tried. */
  get exhausted(): boolean {
    if (this.space.size > this.history.table.size + this.distinctAdded) return false;
    this.distinctInHistory ??= this.history.distinctPoints();
    return this.distinctInHistory + this.distinctAdded >= this.space.size;
  }

  /** How many of the points had been tried before. */
  get repeats(): number {
    return this.points.length - this.distinctAdded;
  }

  /** A forbidden point counts as tried, so that no method offers it. */
  isTried(point: Point): boolean {
    if (!this.space.allows(point)) return true;
    const namesakes = this.byFingerprint.get(fingerprint(point, 0, point.length));
    return namesakes?.some((other) => other.every((code, i) => code === point[i])) || this.history.has(point);
  }

  add(point: Point): void {
    this.points.push(point);
    if (this.isTried(point)) return;
    const hash = fingerprint(point, 0, point.length);
    this.byFingerprint.set(hash, [...(this.byFingerprint.get(hash) ?? []), point]);
    this.distinctAdded++;
  }

  /** A random point, which is an untried one as long as any remains. */
  draw(random: Random): Point {
    const { space } = this;
    let point = space.pointAt(drawPositions(space, random));
    if (space.witnesses.length > 0) return this.drawUnderRules(point, random);
    if (this.exhausted) return point;
    for (let draws = 1; draws < DRAWS_BEFORE_TOURING && this.isTried(point); draws++) {
      point = space.pointAt(drawPositions(space, random));
    }
    if (space.size === Infinity) return point;
    // Few points are left, or the distributions rarely reach them.
    for (let stop = random.below(Math.min(space.size, 2 ** 48)); this.isTried(point); stop++) {
      this.tour ??= tourOf(space, "");
      point = this.tour(stop);
    }
    return point;
  }

  /** Rules may leave few points, and how few may be unknown. So this search is bounded, and ends on a repeat. */
  private drawUnderRules(first: Point, random: Random): Point {
    const { space, history } = this;
    const known = [
      ...space.witnesses,
      ...this.points.slice(-64),
      ...history.finished.slice(0, 64).map((row) => history.table.point(row)),
    ];
    const anyKnown = (): Point => known[random.below(known.length)];
    const start = random.below(2 ** 48);
    let point = first;
    for (let attempt = 0; this.isTried(point); attempt++) {
      if (this.exhausted || (attempt >= DRAWS_BEFORE_TOURING && this.spareWork < 0))
        return space.allows(first) ? first : anyKnown();
      this.spareWork -= space.dimensions;
      if (attempt < RULED_DRAWS && this.spareWork > 0) point = space.pointAt(drawPositions(space, random));
      else if (attempt % 4 === 0 || space.size === Infinity)
        point = space.pointAt(perturb(space, space.positionsOf(anyKnown()), random));
      else {
        this.tour ??= tourOf(space, "");
        point = this.tour(start + attempt - (attempt >> 2));
      }
    }
    return point;
  }
}

/** Offers a point for suggestion `number`. The batch holds those chosen earlier in the same call. */
export type Proposer = (batch: Batch, random: Random, number: number) => Point | undefined;

/** The offered point if it is new, and else a random one that is. */
export function choosePoint(batch: Batch, propose: Proposer, random: Random, number: number): Point {
  const offer = batch.exhausted ? undefined : propose(batch, random, number);
  return offer === undefined || batch.isTried(offer) ? batch.draw(random) : offer;
}

/** Builds a reply point by point, each from the random stream of its own number. */
export function fillBatch(space: Space, { history, count, issued, seed }: Ask, propose: Proposer): Point[] {
  const batch = new Batch(space, history);
  for (let number = issued; number < issued + count; number++) {
    batch.add(choosePoint(batch, propose, new Random(seed, number), number));
  }
  return batch.points;
}
