// The steering game's rules. Across the road is -1 to 1; along it is in metres.

import { clamp, easing } from "./pen.js";

export const ROUND_S = 30; // short, because a raised arm tires
export const HORIZON_M = 90;
const COUNT_IN_S = 5, SPACING_M = 14, HIT_WIDTH = 0.32, BARRIER_SHARE = 0.35;
const SLOWEST = 16, FASTEST = 42;

export class Race {
  clock = -COUNT_IN_S;
  x = 0;
  lean = 0;
  distance = 0;
  speed = SLOWEST;
  score = 0;
  streak = 0;
  things = [];
  nextAt = 30;

  get over() {
    return this.clock >= ROUND_S;
  }

  /** `aim` is the hand's place across the screen. The middle three fifths span the road. */
  advance(dt, aim) {
    this.lean = clamp((aim - 0.5) / 0.3, -1, 1) * 0.8 - this.x;
    this.x += easing(dt, 0.12) * this.lean;
    this.clock += dt;
    for (; this.nextAt < this.distance + HORIZON_M; this.nextAt += SPACING_M) {
      const x = 0.62 * (Math.floor(3 * Math.random()) - 1);
      this.things.push({ x, at: this.nextAt, barrier: Math.random() < BARRIER_SHARE });
    }
    if (this.clock < 0) return;
    this.speed = Math.min(this.speed + 1.5 * dt, FASTEST);
    this.distance += this.speed * dt;
    while (this.things[0]?.at <= this.distance) this.pass(this.things.shift());
  }

  pass({ x, barrier }) {
    if (Math.abs(x - this.x) > HIT_WIDTH) return;
    this.streak = barrier ? 0 : this.streak + 1;
    this.score += 10 * this.streak;
    if (barrier) this.speed = SLOWEST;
    this.hit = { barrier, clock: this.clock, points: 10 * this.streak };
  }
}
