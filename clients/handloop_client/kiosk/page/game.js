// The steering game's screen. It waits whenever the hand is lost.

import { Button } from "./button.js";
import { AMBER, CYAN, ROSE, WHITE, clamp } from "./pen.js";
import { HORIZON_M, ROUND_S, Race } from "./race.js";
import { CHEVRON, dust } from "./scenery.js";

const EYE_M = 9, STRIPE_M = 5;

export class Game {
  best = 0;
  race = new Race();

  constructor(pen, hands, leave) {
    Object.assign(this, { pen, hands });
    const [x, y] = pen.at([0.5, 0.7]), back = { icon: CHEVRON, angle: 180, label: "Back" };
    const again = { icon: "M.7 0A.7 .7 0 1 1 .35 -.6M.45 -1L.45 -.5L-.05 -.4", label: "Again", colour: ROSE };
    this.whileRacing = [new Button(pen, { place: [10, 14], ...back }, leave)];
    this.afterwards = [
      new Button(pen, { place: [x - 14, y], ...back }, leave),
      new Button(pen, { place: [x + 14, y], ...again }, () => this.enter()),
    ];
  }

  get buttons() {
    return this.race.over ? this.afterwards : this.whileRacing;
  }

  enter() {
    this.race = new Race();
  }

  /** A point `ahead` metres before the car, as x, y and how large things are there. */
  project(across, ahead) {
    const { pen, race } = this, near = EYE_M / (EYE_M + ahead);
    const bend = 22 * Math.sin(race.distance / 70) * (1 - near) ** 3;
    const halfRoad = Math.min(pen.width * 0.36, 52);
    return [pen.width / 2 + bend + across * halfRoad * near, pen.height * (0.36 + 0.48 * near), near];
  }

  draw(time, dt) {
    const { pen, race } = this, hand = this.hands.primary;
    if (hand && !race.over) race.advance(dt, hand.position[0]);
    this.best = Math.max(this.best, race.score);
    dust(pen, time);
    this.drawSun();
    this.drawRoad();
    for (const thing of race.things.toReversed()) this.drawThing(thing, time);
    this.drawCar(time);
    if (race.over) this.drawResult();
    else this.drawScore(hand);
  }

  drawSun() {
    const { pen } = this, [x, y] = this.project(0, HORIZON_M);
    const colour = pen.wash(ROSE, [x, y - 19], [x, y + 3]);
    pen.ring(x, y - 1, 17, { colour, from: -0.25, to: 0.25 });
    for (let band = 0; band < 5; band++) {
      const level = y - 2.5 - 2.3 * band;
      pen.line([[x - 18, level], [x + 18, level]], { colour: "#000", width: 1 - 0.18 * band });
    }
  }

  drawRoad() {
    const { pen, race } = this, far = this.project(0, HORIZON_M)[1];
    const fading = (colour) => pen.wash(colour, [0, pen.height * 0.8], [0, far - 4]);
    const rail = (across) => Array.from({ length: 40 }, (_, step) => this.project(across, -3 + (HORIZON_M + 3) * (step / 39) ** 2));
    for (let ahead = -(race.distance % STRIPE_M); ahead < HORIZON_M; ahead += STRIPE_M) {
      pen.line([this.project(-20, ahead), this.project(20, ahead)], { colour: fading("#6a5cff"), width: 0.15, alpha: 0.7 });
      for (const lane of [-0.31, 0.31]) {
        const dash = [this.project(lane, ahead), this.project(lane, ahead + 1.6)];
        pen.line(dash, { colour: fading(WHITE), width: 0.45 * dash[0][2], alpha: 0.7 });
      }
    }
    pen.line([...rail(-1), ...rail(1).reverse()], { colour: fading(CYAN), alpha: 0.08 });
    for (const side of [-1, 1]) {
      pen.line(rail(side), { colour: fading(CYAN), width: 0.7 });
      for (const out of [1.7, 2.6, 3.8, 5.5, 8]) pen.line(rail(side * out), { colour: fading("#6a5cff"), width: 0.15, alpha: 0.7 });
    }
  }

  drawThing({ x: across, at, barrier }, time) {
    const ahead = at - this.race.distance, [x, y, near] = this.project(across, ahead);
    const alpha = clamp((HORIZON_M - ahead) / 25, 0, 1), width = 0.15 + 0.7 * near;
    if (barrier) {
      const shape = "M-1 0V-.8H1V0ZM-1 0L-.35 -.8M-.35 0L.35 -.8M.35 0L1 -.8";
      this.pen.icon(shape, x, y, 10 * near, { colour: "#30081e", alpha });
      this.pen.icon(shape, x, y, 10 * near, { colour: ROSE, width, alpha });
    } else {
      const lift = (8 + Math.sin(4 * time + at)) * near;
      this.pen.ring(x, y - lift, 6 * near, { colour: AMBER, width: 1.5 * width, alpha });
      this.pen.ring(x, y, 5 * near, { colour: AMBER, squash: 0.2, alpha: 0.25 * alpha });
    }
  }

  drawCar(time) {
    const { pen, race } = this, [x, y] = this.project(race.x, 0), angle = clamp(50 * race.lean, -25, 25);
    const hull = "M0 -1L.3 -.3L1 .3L.35 .22L0 .42L-.35 .22L-1 .3L-.3 -.3Z";
    const flame = pen.wash(CYAN, [x, y + 2], [x, y + 12 + Math.sin(40 * time)]);
    pen.icon("M-.3 .25L-.16 1.4H.16L.3 .25Z", x, y, 9, { colour: flame, angle });
    pen.icon(hull, x, y, 9, { colour: "#0b3550", angle });
    pen.icon("M0 -1L.3 -.3L.35 .22L0 .42Z", x, y, 9, { colour: CYAN, alpha: 0.7, angle });
    pen.icon(`${hull}M0 -1V.42`, x, y, 9, { colour: WHITE, width: 0.35, angle });
    const age = (race.clock - race.hit?.clock) / 0.6;
    if (age < 1) {
      const colour = race.hit.barrier ? ROSE : AMBER, alpha = 1 - age;
      pen.ring(x, y, 8 + 14 * age, { colour, width: 0.8, squash: 0.5, alpha });
      if (race.hit.points) pen.text(`+${race.hit.points}`, x, y - 14 - 8 * age, { colour, size: 5, weight: 700, alpha });
    }
  }

  drawScore(hand) {
    const { pen, race } = this, [x, y] = pen.at([0.5, 0.5]), right = pen.width - 10;
    const left = clamp(ROUND_S - race.clock, 0, ROUND_S);
    pen.text(`${race.score}`, x, 14, { size: 10, weight: 700 });
    pen.label("Score", x, 6);
    pen.ring(right, 14, 5.5, { width: 0.2, alpha: 0.4 });
    pen.ring(right, 14, 5.5, { width: 0.7, to: left / ROUND_S });
    pen.text(`${Math.ceil(left)}`, right, 14.2, { size: 4.4, weight: 700 });
    if (hand && race.clock >= 0) return;
    pen.veil(0.55);
    pen.text(hand ? `${Math.ceil(-race.clock)}` : "Paused", x, y, { size: hand ? 22 : 12, weight: 700 });
    pen.label(hand ? "Move to steer · Catch the rings" : "Raise a hand to go on", x, y + 14, { colour: WHITE, size: 3 });
  }

  drawResult() {
    const { pen, race } = this, [x, y] = pen.at([0.5, 0.38]);
    pen.veil(0.92);
    pen.label(race.score && race.score === this.best ? "A new best" : "Your score", x, y - 17, { colour: AMBER, size: 3.2 });
    pen.text(`${race.score}`, x, y, { size: 26, weight: 700, spacing: -0.03 });
    pen.label(`Best so far: ${this.best}`, x, y + 16);
  }
}
