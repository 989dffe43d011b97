// Lines the picture up with the glass. The service makes each new table.

import { persist, post } from "./link.js";
import { AMBER, CYAN, MIST, ROSE, WHITE } from "./pen.js";

// A setting, its phrase, the keys that lower and raise it, how to show them, its step.
const SETTINGS = [
  ["offset_x_px", "across", ["ArrowLeft", "ArrowRight"], "◄ ►", 1],
  ["offset_y_px", "down", ["ArrowUp", "ArrowDown"], "▲ ▼", 1],
  ["rotation_deg", "turn", ["q", "e"], "Q E", 0.25],
  ["scale", "scale", ["z", "x"], "Z X", 0.005],
  ["brightness", "light", ["b", "n"], "B N", 0.02],
];

export class Calibration {
  plain = true;
  note = "";

  constructor(pen, venue, warp) {
    Object.assign(this, { pen, venue, warp });
  }

  /** The warp has just been given what is saved. */
  reset() {
    const saved = this.venue.calibration;
    Object.assign(this, { saved, values: saved, applied: saved, note: "" });
  }

  /** A profile may have been written too dark to read this screen by. */
  enter() {
    this.note = "";
    if (this.saved.brightness < this.venue.least_brightness) this.change({ ...this.saved, brightness: 1 }, this.venue.phrases.unsaved);
  }

  /** What visitors see is what the next start will show. */
  leave() {
    this.change(this.saved, "");
  }

  key({ key, shiftKey }) {
    const { phrases, least_brightness } = this.venue;
    if (key === "Enter") return this.save();
    for (const [name, , keys, , step] of SETTINGS) {
      const which = keys.indexOf(key.length === 1 ? key.toLowerCase() : key);
      if (which < 0) continue;
      const value = this.values[name] + (2 * which - 1) * step * (shiftKey ? 10 : 1);
      const least = name === "brightness" ? least_brightness : -Infinity;
      this.change({ ...this.values, [name]: Math.max(Number(value.toFixed(4)), least) }, phrases.unsaved);
    }
    if (key === "Backspace") this.change(this.saved, phrases.undone);
  }

  /** One table is on its way at a time, so a held key skips those in between. */
  async change(values, note) {
    Object.assign(this, { values, note });
    if (this.loading) return;
    this.loading = true;
    while (this.applied !== this.values) {
      const wanted = this.values, undoing = wanted === this.saved;
      try {
        await (undoing ? persist(() => this.warp.load(wanted)) : this.warp.load(wanted));
        this.applied = wanted;
      } catch (error) {
        if (this.values === wanted) this.values = this.applied;
        this.note = this.explain(error);
      }
    }
    this.loading = false;
  }

  async save() {
    const { values, saved } = this;
    this.saved = values; // closing at once must not undo them
    try {
      this.note = `${this.venue.phrases.saved} ${await (await post("/calibration", values)).text()}`;
    } catch (error) {
      Object.assign(this, { saved, note: this.explain(error) });
    }
  }

  explain(error) {
    return error.status ? error.message : this.venue.phrases.reconnecting;
  }

  draw() {
    const { pen, venue: { phrases } } = this, { width, height } = pen, [x, y] = pen.at([0.5, 0.5]);
    for (let step = -20; step <= 20; step++) {
      const style = { colour: step ? CYAN : WHITE, width: 0.2, alpha: step ? 0.4 : 0.9 };
      pen.line([[x + 10 * step, 0], [x + 10 * step, height]], style);
      pen.line([[0, y + 10 * step], [width, y + 10 * step]], style);
    }
    pen.icon(`M.4 .4H${width - 0.4}V${height - 0.4}H.4Z`, 0, 0, 1, { colour: WHITE, width: 0.5 });
    for (const radius of [10, 40]) pen.ring(x, y, radius, { colour: ROSE, width: 0.4 });
    pen.plate(x, 18, 60, 14);
    pen.text(phrases.calibration, x, 16, { size: 6, weight: 700, room: 58 });
    pen.label(phrases.circles, x, 22, { size: 2.2, room: 58 });
    const style = { size: 3, colour: AMBER, room: 88 }, note = pen.wrap(this.note, style);
    const depth = 25 + pen.depth(Math.max(note.length, 1), style), top = height - 5 - depth;
    pen.plate(x, top + depth / 2, 92, depth);
    SETTINGS.forEach(([name, label, , keys], index) => {
      const column = x + 18 * (index - 2);
      pen.label(phrases[label], column, top + 4, { room: 17 });
      pen.text(`${this.values[name]}`, column, top + 9.5, { size: 4.6, weight: 700, room: 17 });
      pen.label(keys, column, top + 15, { colour: CYAN });
    });
    pen.text(phrases.calibration_keys, x, top + 20.5, { size: 2.8, colour: MIST, room: 90 });
    pen.lines(note, x, top + 23.5, style);
  }
}
