// A history says nothing of the order of its trials. But each generation draws from a stream that the seed
// and its number decide, so its draws can be made again and looked up. Their results give the next state,
// and so on up to the generation that still lacks some. An update rests only on trials that have ended,
// chosen without regard to when they did, so every later call arrives at the same states.
import type { Ask } from "../algorithm.js";
import type { History } from "../history/history.js";
import { FAILED, type Outcome, TrialState } from "../history/table.js";
import type { Batch } from "../sampling/batch.js";
import { Random } from "../sampling/random.js";
import type { Point } from "../space/space.js";
import { Ledger } from "./ledger.js";
import { type Options, Restarts } from "./restarts.js";
import type { Candidate, Scored, State, Strategy } from "./strategy.js";

/** Where the search stands. */
export interface Frontier {
  readonly state: State;
  /** Draws to hand out first, in order. */
  readonly waiting: readonly Point[];
  /** The stream of further draws, if a later replay could tell them from others. */
  readonly stream?: Random;
}

interface Entry {
  readonly candidate: Candidate;
  /** Undefined if no trial has the point. */
  outcome: Outcome | undefined;
  /** Set on a draw that waits for a later generation: the least size of that one. */
  readonly cohort?: number;
}

/** This many untried draws in a row are the end of those handed out. Fewer are trials that went missing. */
const LOOKAHEAD = 4;
/** In the units of `Strategy.candidateCost`. */
const MOST_WORK = 1.5e7;
/** In a finite space, generations can pass on known results alone. */
const MOST_DRAWS_PER_TRIAL = 50;
const SPARE_DRAWS = 2000;
/** The extra draws of one state fill at most this many generations, which grow to hold them. */
const COHORTS = 3;

function scored({ candidate: { coordinates, entries }, outcome, cohort }: Entry): Scored {
  return { coordinates, entries, stale: cohort !== undefined, loss: outcome?.loss ?? Infinity };
}

export class Replay {
  private readonly strategy: Strategy;
  private readonly history: History;
  private readonly seed: string;
  private readonly ledger: Ledger;
  private readonly restarts: Restarts;
  private drawsLeft: number;
  private generation = 0;
  /** Once draws coincide, the search's own extra trials cannot be told from strangers. */
  private knowsItsTrials = true;

  constructor(strategy: Strategy, options: Options, { history, seed }: Ask, batch: Batch) {
    this.strategy = strategy;
    this.history = history;
    this.seed = seed;
    this.ledger = new Ledger(history, batch);
    this.restarts = new Restarts(strategy, options, seed);
    this.drawsLeft = Math.min(
      MOST_WORK / strategy.candidateCost,
      MOST_DRAWS_PER_TRIAL * history.table.size + SPARE_DRAWS,
    );
  }

  run(): Frontier {
    const { strategy } = this;
    let state = this.restarts.first();
    // Draws handed out while a generation waited for its results. They come first in the following ones.
    let carried: Entry[] = [];
    for (let runDraws = 0; this.drawsLeft > 0; this.generation++) {
      const distinct = strategy.drawsAreDistinct(state);
      this.knowsItsTrials &&= distinct;
      const needed = Math.max(0, state.population - carried.length);
      if (this.knowsItsTrials && needed > 0) state = this.followStranger(state);

      const stream = this.streamOf(this.generation);
      const fresh = this.lookUp(state, stream, needed, distinct);
      const size = Math.max(state.population, carried[0]?.cohort ?? 0);
      const members = [...carried.splice(0, size), ...fresh.slice(0, needed)];
      const next = this.close(state, members, distinct);
      if (next === undefined) {
        const waiting = fresh.filter(({ outcome }) => !outcome).map(({ candidate }) => candidate.point);
        return { state, waiting, stream: distinct ? stream : undefined };
      }

      runDraws += members.length;
      const extra = fresh.slice(needed).filter(({ outcome }) => outcome);
      const cohort = Math.ceil(extra.length / COHORTS);
      for (const { candidate, outcome } of extra) carried.push({ candidate, outcome, cohort });
      state = next;
      if (strategy.hasConverged(state)) {
        state = this.restarts.next(state, runDraws);
        [carried, runDraws] = [[], 0];
      }
    }
    const [best] = this.history.best(1);
    if (best !== undefined) state = strategy.movedTo(state, this.history.table.point(best));
    return { state, waiting: [] };
  }

  private streamOf(generation: number): Random {
    return new Random(this.seed, "generation", generation);
  }

  private draw(state: State, stream: Random): Candidate {
    this.drawsLeft--;
    return this.strategy.draw(state, stream);
  }

  /** The draws that the generation needs and, if they are distinct, those handed out beyond them. */
  private lookUp(state: State, stream: Random, needed: number, distinct: boolean): Entry[] {
    const entries: Entry[] = [];
    let [handedOut, misses] = [0, 0];
    while (entries.length < needed || (distinct && misses < LOOKAHEAD && this.drawsLeft > 0)) {
      const candidate = this.draw(state, stream);
      const claim = this.ledger.claim(candidate.point);
      entries.push({ candidate, outcome: claim?.outcome });
      if (claim?.first) [handedOut, misses] = [entries.length, 0];
      // A draw that could not be handed out says little of whether later ones were.
      else misses += claim ? 1 / 16 : 1;
    }
    if (!distinct) return entries;
    for (let i = 0; i < handedOut; i++) entries[i].outcome ??= FAILED;
    return entries.filter(({ outcome }, i) => i < Math.max(needed, handedOut) || !outcome);
  }

  /** The next state, or undefined while a result is still to come. */
  private close(state: State, members: readonly Entry[], distinct: boolean): State | undefined {
    if (members.some(({ outcome }) => outcome?.state === TrialState.running)) return undefined;
    const complete = members.every(({ outcome }) => outcome);
    if (!complete && !distinct) return undefined;
    const next = this.strategy.update(state, members.map(scored));
    // Katib hides a trial that ended with no metric. If the search went on, the missing ones were such.
    return complete || this.wasUsed(next, this.generation + 1, LOOKAHEAD) ? next : undefined;
  }

  /** Whether a trial came from one of the state's first draws. */
  private wasUsed(state: State, generation: number, draws: number): boolean {
    const stream = this.streamOf(generation);
    for (let i = 0; i < draws; i++) if (this.ledger.isUnclaimed(this.draw(state, stream).point)) return true;
    return false;
  }

  /**
   * A stranger is a trial that no draw accounts for: another service's, or one that followed a result since
   * deleted. A generation that has not begun moves its mean to a stranger that beats all its own trials.
   * Later calls find that stranger again as the one from which the generation's first draws were made.
   */
  private followStranger(state: State): State {
    if (this.wasUsed(state, this.generation, LOOKAHEAD)) return state;
    const { ledger, strategy } = this;
    let leader: Point | undefined;
    // The search for an earlier leader must leave enough work for the rest of the replay.
    const reserve = this.drawsLeft / 2;
    for (const { point, loss } of ledger.strangers()) {
      if (loss < ledger.bestLoss) leader ??= point;
      if (this.drawsLeft < reserve) break;
      if (this.wasUsed(strategy.movedTo(state, point), this.generation, 2)) {
        leader = point;
        break;
      }
    }
    if (leader === undefined) return state;
    ledger.claim(leader);
    return strategy.movedTo(state, leader);
  }
}
