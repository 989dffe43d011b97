// Lines the picture up with the glass. The service makes each new table.

import { post } from "./link.js";
import { AMBER, CYAN, MIST, ROSE, WHITE } from "./pen.js";

// A setting, its name on the screen, the keys that lower and raise it, how to show them, its step.
const SETTINGS = [
  ["offset_x_px", "Across", ["ArrowLeft", "ArrowRight"], "◄ ►", 1],
  ["offset_y_px", "Down", ["ArrowUp", "ArrowDown"], "▲ ▼", 1],
  ["rotation_deg", "Turn", ["q", "e"], "Q E", 0.25],
  ["scale", "Scale", ["z", "x"], "Z X", 0.005],
  ["brightness", "Light", ["b", "n"], "B N", 0.02],
];

export class Calibration {
  plain = true;
  note = "";

  constructor(pen, warp, saved) {
    Object.assign(this, { pen, warp, saved, values: { ...saved }, applied: saved });
  }

  key({ key, shiftKey }) {
    if (key === "Enter") return this.save();
    for (const [name, , keys, , step] of SETTINGS) {
      const which = keys.indexOf(key.length === 1 ? key.toLowerCase() : key);
      if (which < 0) continue;
      const value = this.values[name] + (2 * which - 1) * step * (shiftKey ? 10 : 1);
      this.change({ ...this.values, [name]: Number(value.toFixed(4)) }, "Not saved yet");
    }
    if (key === "Backspace") this.change(this.saved, "Back to what is saved");
  }

  /** One table is on its way at a time, so a held key skips those in between. */
  async change(values, note) {
    Object.assign(this, { values, note });
    if (this.loading) return;
    this.loading = true;
    try {
      while (this.applied !== this.values) {
        const wanted = this.values;
        await this.warp.load(wanted);
        this.applied = wanted;
      }
    } catch (error) {
      Object.assign(this, { values: this.applied, note: error.message });
    }
    this.loading = false;
  }

  async save() {
    const { values } = this;
    try {
      this.note = `Saved to ${await (await post("/calibration", values)).text()}`;
      this.saved = values;
    } catch (error) {
      this.note = error.message;
    }
  }

  draw() {
    const { pen } = this, { width, height } = pen, [x, y] = pen.at([0.5, 0.5]);
    for (let step = -20; step <= 20; step++) {
      const style = { colour: step ? CYAN : WHITE, width: 0.2, alpha: step ? 0.4 : 0.9 };
      pen.line([[x + 10 * step, 0], [x + 10 * step, height]], style);
      pen.line([[0, y + 10 * step], [width, y + 10 * step]], style);
    }
    pen.icon(`M.4 .4H${width - 0.4}V${height - 0.4}H.4Z`, 0, 0, 1, { colour: WHITE, width: 0.5 });
    for (const radius of [10, 40]) pen.ring(x, y, radius, { colour: ROSE, width: 0.4 });
    pen.icon("M-30 -7H30V7H-30Z", x, 18, 1, { colour: "#000", alpha: 0.9 });
    pen.text("Calibration", x, 16, { size: 6, weight: 700 });
    pen.label("The circles should look round", x, 22, { size: 2.2, room: 58 });
    pen.icon("M-46 0H46V30H-46Z", x, height - 35, 1, { colour: "#000", alpha: 0.9 });
    SETTINGS.forEach(([name, label, , keys], index) => {
      const column = x + 18 * (index - 2);
      pen.label(label, column, height - 31);
      pen.text(`${this.values[name]}`, column, height - 25.5, { size: 4.6, weight: 700, room: 17 });
      pen.label(keys, column, height - 20, { colour: CYAN });
    });
    pen.text("Shift: larger steps · Enter: save · Backspace: undo · C: close", x, height - 14, { size: 2.8, colour: MIST, room: 90 });
    pen.text(this.note, x, height - 9, { colour: AMBER });
  }
}
