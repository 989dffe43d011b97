// A round button, pressed by a pinch or by holding still over it.

import { CYAN, WHITE } from "./pen.js";

const RADIUS = 5.5, REACH = 9; // a hand in the air is less exact than a finger on glass
const GRIP = 2; // more reach for a hand that is on it already, so that a tremor at the rim does not restart a hold

export class Button {
  flash = 0;

  /** `place` gives its centre in the pen's units, and `label` names a phrase. One that `repeats` clicks on while it is held. */
  constructor(pen, { place, icon, angle = 0, label, colour = CYAN, repeats = false }, action) {
    Object.assign(this, { pen, place, icon, angle, label, colour, repeats, action });
  }

  covers([x, y], held = false) {
    const [across, down] = this.place();
    return Math.hypot(x - across, y - down) < REACH + (held ? GRIP : 0);
  }

  click() {
    this.flash = 1;
    this.action();
  }

  advance(dt) {
    this.flash = Math.max(this.flash - 2.5 * dt, 0);
  }

  /** `progress` is that of a hold, or null if no hand is over it. */
  draw(phrases, progress) {
    const { pen, colour, angle } = this, [x, y] = this.place();
    const over = progress !== null, radius = RADIUS * (over ? 1.15 : 1);
    pen.ring(x, y, radius + (over ? 2 : 0), { colour: "#000", alpha: 0.85 });
    pen.ring(x, y, radius, { colour, alpha: (over ? 0.25 : 0.08) + 0.5 * this.flash });
    pen.ring(x, y, radius, { colour, width: 0.25, alpha: over ? 1 : 0.7 });
    pen.ring(x, y, radius + 5 * (1 - this.flash), { colour, width: 0.3, alpha: this.flash });
    if (progress) pen.ring(x, y, radius + 1.2, { colour: WHITE, width: 0.7, to: progress });
    pen.icon(this.icon, x, y, 2.4, { colour: WHITE, width: 0.5, angle });
    if (this.label) pen.label(phrases[this.label], x, y + RADIUS + 4.4, { size: 2.2, room: 17, backed: true });
  }
}
