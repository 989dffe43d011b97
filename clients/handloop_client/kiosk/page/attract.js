// What plays while nobody is there.

import { CYAN, ROSE, WHITE, clamp } from "./pen.js";
import { HAND, dust, plinth } from "./scenery.js";

const SECONDS_EACH = 10, FADE_S = 0.7;

export class Attract {
  constructor(pen, exhibits, title) {
    Object.assign(this, { pen, exhibits, title });
  }

  draw(time) {
    const { pen, exhibits } = this, wide = !pen.compact;
    const { mesh, image } = exhibits[Math.floor(time / SECONDS_EACH) % exhibits.length];
    const age = time % SECONDS_EACH, fade = clamp(Math.min(age, SECONDS_EACH - age) / FADE_S, 0, 1);
    const [x, y] = pen.at(wide ? [0.7, 0.45] : [0.5, 0.3]), radius = wide ? 34 : 24;
    dust(pen, time);
    plinth(pen, x, y + radius * 1.16, radius * 0.9, time * 0.4, time);
    const floating = y + Math.sin(time), size = radius * (0.9 + 0.1 * fade);
    if (mesh) pen.model(mesh, x, floating, size, [time * 0.4, 0.35, 0], fade);
    else pen.picture(image, x, floating, 2.2 * size, 1.8 * size, fade);
    if (wide) this.inviteBeside(time);
    else this.inviteBelow(time);
  }

  inviteBeside(time) {
    const { pen } = this, left = pen.width * 0.08, style = { align: "left", room: pen.width * 0.4 };
    const colour = pen.context.createLinearGradient(left * pen.unit, 0, (left + 60) * pen.unit, 0);
    colour.addColorStop(0, CYAN);
    colour.addColorStop(1, ROSE);
    pen.label(this.title, left, 25, { ...style, size: 2.8 });
    pen.text("Reach into", left, 37, { ...style, size: 13, weight: 700, spacing: -0.03 });
    pen.text("the light.", left, 51, { ...style, size: 13, weight: 700, spacing: -0.03, colour });
    this.wave(left + 6, 72, time);
    pen.text("Raise a hand to begin", left + 16, 70, { ...style, size: 4 });
    pen.label("No need to touch", left + 16, 75.2, { ...style, size: 2.1 });
  }

  inviteBelow(time) {
    const { pen } = this, x = pen.width / 2;
    this.wave(x, pen.height - 27, time);
    pen.text("Raise a hand", x, pen.height - 14, { size: 9, weight: 700, spacing: -0.02 });
    pen.label(this.title, x, pen.height - 5.5, { size: 2.8, colour: CYAN });
  }

  wave(x, y, time) {
    const ripple = (time / 2) % 1;
    this.pen.ring(x, y, 6, { width: 0.25 });
    this.pen.ring(x, y, 6 + 3 * ripple, { width: 0.2, alpha: 1 - ripple });
    this.pen.icon(HAND, x + 0.4, y, 4, { colour: WHITE, width: 0.32, angle: 12 * Math.sin(3 * time) });
  }
}
