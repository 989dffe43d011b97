// The steering game's screen. It has no button while the hand steers, since that hand goes everywhere.

import { Button } from "./button.js";
import { openHand } from "./lessons.js";
import { AMBER, CYAN, ROSE, WHITE, clamp } from "./pen.js";
import { HORIZON_M, ROUND_S, Race } from "./race.js";
import { CHEVRON, dust } from "./scenery.js";

const EYE_M = 9, STRIPE_M = 5;
const PAUSE_S = 3; // any longer with no hand, and the next hand may be somebody else's
const BUTTONS_AFTER_S = 3, SCORE_S = 10; // the least time that a score is shown, with a hand and without
const BARRIER = "M-1 0V-.8H1V0ZM-1 0L-.35 -.8M-.35 0L.35 -.8M.35 0L1 -.8";

export class Game {
  glow = 0.75;
  best = 0;
  race = new Race();

  /** `show` goes to the screen of a name. */
  constructor(pen, venue, hands, show) {
    Object.assign(this, { pen, venue, hands, show });
    const place = (side) => () => [pen.width / 2 + 14 * side, pen.height / 2 + 24];
    const again = { icon: "M.7 0A.7 .7 0 1 1 .35 -.6M.45 -1L.45 -.5L-.05 -.4", label: "again", colour: ROSE };
    this.afterwards = [
      new Button(pen, { place: place(-1), icon: CHEVRON, angle: 180, label: "back" }, () => show("gallery")),
      new Button(pen, { place: place(1), ...again }, () => this.enter()),
    ];
  }

  get buttons() {
    return this.overS >= BUTTONS_AFTER_S ? this.afterwards : [];
  }

  get steering() {
    return !this.race.over;
  }

  get messageY() {
    return this.race.over || this.race.clock < 0 ? 8.5 : 27;
  }

  enter() {
    Object.assign(this, { race: new Race(), aloneS: 0, overS: 0, record: this.best, steered: false });
  }

  advance(dt) {
    const { race, hands: { primary, outage } } = this;
    if (outage) return; // the visitor is not to blame
    this.aloneS = primary ? 0 : this.aloneS + dt;
    if (race.over) this.overS += dt;
    else if (primary) race.advance(dt, primary.position[0]);
    if (race.over) this.best = Math.max(this.best, race.score);
    this.steered ||= Boolean(primary);
    if (this.steered && this.aloneS > PAUSE_S && (!race.over || this.overS > SCORE_S)) this.show("attract");
  }

  /** A point `ahead` metres before the car, as x, y and how large things are there. */
  project(across, ahead) {
    const { pen, race } = this, near = EYE_M / (EYE_M + ahead);
    const bend = 22 * Math.sin(race.distance / 70) * (1 - near) ** 3;
    const halfRoad = Math.min(pen.width * 0.36, 52);
    return [pen.width / 2 + bend + across * halfRoad * near, pen.height * (0.36 + 0.48 * near), near];
  }

  draw(time) {
    const { pen, race } = this;
    dust(pen, time);
    this.drawSun();
    this.drawRoad();
    for (const thing of race.things.toReversed()) this.drawThing(thing, time);
    this.drawCar(time);
    if (race.over) this.drawResult();
    else if (!this.hands.primary) this.drawPause();
    else if (race.clock < 0) this.drawRules(time);
    else this.drawScore();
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
      this.pen.icon(BARRIER, x, y, 10 * near, { colour: "#30081e", alpha });
      this.pen.icon(BARRIER, x, y, 10 * near, { colour: ROSE, width, alpha });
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

  drawScore() {
    const { pen, race } = this, x = pen.width / 2, right = pen.width - 10, left = clamp(ROUND_S - race.clock, 0, ROUND_S);
    pen.text(`${race.score}`, x, 14, { size: 10, weight: 700 });
    pen.label(this.venue.phrases.score, x, 6);
    pen.ring(right, 14, 5.5, { width: 0.2, alpha: 0.4 });
    pen.ring(right, 14, 5.5, { width: 0.7, to: left / ROUND_S });
    pen.text(`${Math.ceil(left)}`, right, 14.2, { size: 4.4, weight: 700 });
  }

  drawPause() {
    const { pen, venue: { phrases } } = this, [x, y] = pen.at([0.5, 0.5]);
    pen.veil(0.8);
    pen.text(phrases.paused, x, y, { size: 12, weight: 700 });
    pen.text(phrases.go_on, x, y + 12, { size: 4.4 });
  }

  /** The car steers already, under the rules, so the visitor can try it. */
  drawRules(time) {
    const { pen, race, venue: { phrases } } = this, x = pen.width / 2, top = pen.height * 0.4 - 22, icons = x - 32;
    pen.plate(x, top + 26, 88, 52, CYAN);
    pen.text(`${Math.ceil(-race.clock)}`, x, top + 9, { size: 12, weight: 700 });
    openHand(pen, icons + 3 * Math.sin(3 * time), top + 22);
    pen.ring(icons, top + 33, 3.2, { colour: AMBER, width: 0.8 });
    pen.icon(BARRIER, icons, top + 46, 5, { colour: ROSE, width: 0.5 });
    [phrases.steer, phrases.rings, phrases.barriers].forEach((rule, row) => {
      pen.text(rule, x - 22, top + 22 + 11 * row, { size: 4.4, align: "left", room: 63 });
    });
  }

  drawResult() {
    const { pen, race, venue: { phrases } } = this, x = pen.width / 2, y = pen.height / 2 - 10;
    pen.veil(0.92);
    pen.label(race.score > this.record ? phrases.new_best : phrases.your_score, x, y - 17, { colour: AMBER, size: 3.2 });
    pen.text(`${race.score}`, x, y, { size: 26, weight: 700, spacing: -0.03 });
    pen.label(`${phrases.best}: ${this.best}`, x, y + 16);
  }
}
