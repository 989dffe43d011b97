// What plays while nobody is there.

import { openHand } from "./lessons.js";
import { CYAN, ROSE, clamp } from "./pen.js";
import { dust, plinth } from "./scenery.js";

const SECONDS_EACH = 10, FADE_S = 0.7;

export class Attract {
  constructor(pen, venue) {
    Object.assign(this, { pen, venue });
  }

  draw(time) {
    dust(this.pen, time);
    if (this.pen.compact) this.drawStacked(time);
    else this.drawSideBySide(time);
  }

  drawSideBySide(time) {
    const { pen, venue: { phrases } } = this, left = pen.width * 0.08, style = { align: "left", room: pen.width * 0.4 };
    this.drawExhibit(...pen.at([0.72, 0.45]), Math.min(34, pen.width * 0.19), time);
    const title = this.fitTitle(style, 13, 42), top = 36 - title.depth / 2;
    title.style.colour = pen.context.createLinearGradient(left * pen.unit, 0, (left + 70) * pen.unit, 0);
    title.style.colour.addColorStop(0, CYAN);
    title.style.colour.addColorStop(1, ROSE);
    pen.text(phrases.tagline, left, pen.lines(title.lines, left, top, title.style) + 3.5, { ...style, size: 4.4, weight: 300 });
    this.wave(left + 6, 77, time);
    pen.text(phrases.begin, left + 16, 75, { ...style, size: 4, room: style.room - 14 });
    pen.label(phrases.no_touch, left + 16, 80.2, { ...style, size: 2.1, room: style.room - 14 });
  }

  drawStacked(time) {
    const { pen, venue: { phrases } } = this, x = pen.width / 2, margin = pen.tall ? 12 : 3;
    const title = this.fitTitle({ colour: CYAN, room: pen.width - 10 }, 12, pen.tall ? 42 : 22);
    let top = pen.lines(title.lines, x, margin, title.style);
    if (pen.tall) top = pen.lines([phrases.tagline], x, top, { size: 4.4, weight: 300 });
    const foot = pen.height - margin - 25;
    this.drawExhibit(x, (top + foot) / 2 - 2, Math.min((foot - top) / 2.6, pen.width * 0.38), time);
    this.wave(x, foot + 8, time);
    pen.text(phrases.begin, x, foot + 21, { size: 6.5, weight: 700 });
  }

  /** The title in the largest type, up to `size`, that keeps its words whole and fits in `headroom`. */
  fitTitle(look, size, headroom) {
    const { pen, venue: { title } } = this, style = { ...look, size, weight: 700 };
    const fits = () => pen.depth(pen.wrap(title, style).length, style) <= headroom
      && pen.words(title).every((word) => pen.measure(word, style) <= style.room);
    while (style.size > 5 && !fits()) style.size -= 1;
    const lines = pen.wrap(title, style, Math.floor(headroom / pen.depth(1, style)));
    return { lines, style, depth: pen.depth(lines.length, style) };
  }

  drawExhibit(x, y, radius, time) {
    const { pen, venue: { exhibits } } = this, { model, image } = exhibits[Math.floor(time / SECONDS_EACH) % exhibits.length];
    const age = time % SECONDS_EACH, fade = exhibits.length > 1 ? clamp(Math.min(age, SECONDS_EACH - age) / FADE_S, 0, 1) : 1;
    const floating = y + Math.sin(time), size = radius * (0.9 + 0.1 * fade);
    plinth(pen, x, y + radius * 1.16, radius * 0.9, time * 0.4, time);
    if (model) pen.model(model, x, floating, size, [time * 0.4, 0.35, 0], time, fade);
    else pen.picture(image, x, floating, 2.2 * size, 1.8 * size, fade);
  }

  wave(x, y, time) {
    const ripple = (time / 2) % 1;
    this.pen.ring(x, y, 6, { width: 0.25 });
    this.pen.ring(x, y, 6 + 3 * ripple, { width: 0.2, alpha: 1 - ripple });
    openHand(this.pen, x + 0.4, y, 12 * Math.sin(3 * time), 4);
  }
}
