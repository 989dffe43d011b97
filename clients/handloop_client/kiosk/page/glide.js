// Where to draw a cursor between two results, since the panel is faster than the camera.

import { clamp, easing } from "./pen.js";

const LONGEST_GUESS_S = 0.05, EASE_S = 0.012;

/** It carries the cursor on at its speed, since easing alone would leave it behind the hand. */
export class Glide {
  step = [0, 0];
  velocity = [0, 0];
  ageS = 0;
  stepS = 0;

  constructor(position) {
    this.position = this.known = position;
  }

  /** Take a result, which was filmed `stepS` after the last. */
  take(known, stepS) {
    const step = known.map((value, axis) => value - this.known[axis]);
    // The smaller of the last two steps, or none if they disagree: a jump or a tremor is not carried on.
    const agreed = step.map((now, axis) => clamp(now, Math.min(this.step[axis], 0), Math.max(this.step[axis], 0)));
    Object.assign(this, { known, step, stepS, ageS: 0, velocity: agreed.map((length) => (stepS ? length / stepS : 0)) });
  }

  advance(dt) {
    const aheadS = Math.min((this.ageS += dt), this.stepS, LONGEST_GUESS_S), share = easing(dt, EASE_S);
    this.position = this.position.map((value, axis) => {
      const goal = clamp(this.known[axis] + aheadS * this.velocity[axis], 0, 1);
      return value + share * (goal - value);
    });
    return this.position;
  }
}
