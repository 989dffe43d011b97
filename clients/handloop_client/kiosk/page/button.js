// A round button, clicked by a pinch or by holding still over it.

import { CYAN, WHITE } from "./pen.js";

const RADIUS = 5.5, REACH = 9; // a hand in the air is less exact than a finger on glass

export class Button {
  flash = 0;

  /** `place` gives its centre in the pen's units. */
  constructor(pen, { place, icon, angle = 0, label = "", colour = CYAN }, action) {
    Object.assign(this, { pen, place, icon, angle, label, colour, action });
  }

  covers(position) {
    const [x, y] = this.pen.at(position);
    return Math.hypot(x - this.place[0], y - this.place[1]) < REACH;
  }

  click() {
    this.flash = 1;
    this.action();
  }

  draw(cursor, dt) {
    const { pen, colour, angle, place: [x, y] } = this;
    const over = cursor && this.covers(cursor.position), radius = RADIUS * (over ? 1.15 : 1);
    this.flash = Math.max(this.flash - 2.5 * dt, 0);
    pen.ring(x, y, radius, { colour: "#000", alpha: 0.7 });
    pen.ring(x, y, radius, { colour, alpha: (over ? 0.25 : 0.08) + 0.5 * this.flash });
    pen.ring(x, y, radius, { colour, width: 0.25, alpha: over ? 1 : 0.7 });
    pen.ring(x, y, radius + 5 * (1 - this.flash), { colour, width: 0.3, alpha: this.flash });
    if (over && cursor.dwell) pen.ring(x, y, radius + 1.2, { colour: WHITE, width: 0.7, to: cursor.dwell });
    pen.icon(this.icon, x, y, 2.4, { colour: WHITE, width: 0.5, angle });
    pen.label(this.label, x, y + RADIUS + 3.6, { size: 2.2 });
  }
}
