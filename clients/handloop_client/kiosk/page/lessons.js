// Teaches by showing: a small hand makes each gesture in turn, until the visitor has made it once.

import { message } from "./feedback.js";
import { CYAN, ROSE, WHITE, clamp } from "./pen.js";
import { HAND } from "./scenery.js";

const CYCLE_S = 2, SECONDS_EACH = 2 * CYCLE_S;

/** From 0 to 1, smoothly, as `phase` goes from `from` to `to`. */
function ramp(phase, from, to) {
  const share = clamp((phase - from) / (to - from), 0, 1);
  return share * share * (3 - 2 * share);
}

export function openHand(pen, x, y, angle = 0, size = 3.6) {
  pen.icon(HAND, x, y, size, { colour: "#000", angle });
  pen.icon(HAND, x, y, size, { colour: WHITE, width: 0.3, angle });
}

/** A hand from the side, whose thumb and finger meet as `grip` reaches 1. `facing` is -1 for a left hand. */
function pinchingHand(pen, x, y, grip, facing = 1, size = 3.6) {
  const gap = 0.3 * (1 - grip), top = -0.2 - gap, low = -0.2 + gap;
  const outline = `M.6 .9C.8 .4 .75 -.2 .4 -.55Q0 ${top - 0.62} -.72 ${top - 0.16}A.1 .1 0 0 0 -.62 ${top}
    Q-.1 ${top - 0.3} .1 -.2Q.1 .25 -.2 ${low + 0.25}L-.62 ${low}A.11 .11 0 0 0 -.74 ${low + 0.18}Q-.3 ${low + 0.55} .05 .75V.9
    M.4 -.55Q.25 -.9 -.1 -1.05M.58 -.3Q.6 -.75 .35 -1.05`;
  pen.icon(outline, x, y, size, { colour: WHITE, width: 0.3, facing });
  pen.ring(x - 0.7 * size * facing, y - 0.2 * size, 0.8, { colour: ROSE, alpha: ramp(grip, 0.8, 1) });
}

/** Each draws its gesture about x and y, at a phase from 0 to 1. */
const MIMES = {
  pinch(pen, x, y, phase) {
    const grip = ramp(phase, 0.1, 0.25) - ramp(phase, 0.75, 0.85);
    pinchingHand(pen, x - 2 + 5 * (ramp(phase, 0.3, 0.7) - ramp(phase, 0.85, 1)), y, grip);
  },
  move(pen, x, y, phase) {
    openHand(pen, x + 3 * Math.sin(2 * Math.PI * phase), y);
  },
  hold(pen, x, y, phase) {
    pen.ring(x, y, 4.4, { colour: CYAN, width: 0.2, alpha: 0.6 });
    pen.ring(x, y, 4.4, { colour: CYAN, alpha: 0.6 * (ramp(phase, 0.8, 0.83) - ramp(phase, 0.85, 1)) });
    if (phase > 0.25) pen.ring(x, y, 4.4, { colour: WHITE, width: 0.6, to: ramp(phase, 0.25, 0.8) });
    openHand(pen, x + 0.3 + 3 * (1 - ramp(phase, 0, 0.2)), y, 0, 3);
  },
  swipe(pen, x, y, phase) {
    const gone = ramp(phase, 0.25, 0.6), alpha = gone * (1 - ramp(phase, 0.6, 0.9));
    for (const row of [-1.5, 0, 1.5]) pen.line([[x + 4, y + row], [x + 5 - 5 * gone, y + row]], { width: 0.25, alpha });
    openHand(pen, x + 3 - 6 * gone, y, 25 - 55 * gone);
  },
  zoom(pen, x, y, phase) {
    const grip = ramp(phase, 0.1, 0.25) - ramp(phase, 0.75, 0.85), apart = 2.7 + 2 * (ramp(phase, 0.3, 0.7) - ramp(phase, 0.85, 1));
    for (const facing of [-1, 1]) pinchingHand(pen, x + facing * apart, y, grip, facing, 2.8);
  },
};

export class Lessons {
  learned = new Set();

  constructor(pen, venue) {
    Object.assign(this, { pen, venue });
  }

  learn(gesture) {
    this.learned.add(gesture);
  }

  forget() {
    this.learned.clear();
    this.current = null;
  }

  /** Each of `hints` has a `gesture`, a `mime` and a `phrase`. */
  draw(hints, y, time) {
    const due = hints.filter(({ gesture }) => !this.learned.has(gesture));
    if (!due.length) return;
    let index = due.findIndex(({ gesture }) => gesture === this.current);
    if (index < 0 || time - this.begunAt >= SECONDS_EACH) {
      index = (index + 1) % due.length;
      Object.assign(this, { current: due[index].gesture, begunAt: time });
    }
    const { mime, phrase } = due[index], phase = ((time - this.begunAt) / CYCLE_S) % 1;
    message(this.pen, this.venue.phrases[phrase], y, CYAN, (x) => MIMES[mime](this.pen, x, y, phase));
  }
}
