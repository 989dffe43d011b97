// The camera's picture with its tracks, for whoever aims the camera.

import { post } from "./link.js";
import { AMBER, CYAN, MIST, ROSE, WHITE } from "./pen.js";

const BONES = [[0, 1, 2, 3, 4], [0, 5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16], [0, 17, 18, 19, 20], [5, 9, 13, 17]];

export class Debug {
  plain = true;

  constructor(pen, hands) {
    Object.assign(this, { pen, hands });
  }

  /** Pictures are asked for one at a time, and only while this screen is on show. */
  async refresh() {
    this.loading = true;
    try {
      const { jpeg, result } = await (await post("/camera")).json();
      const image = jpeg && Object.assign(new Image(), { src: `data:image/jpeg;base64,${jpeg}` });
      await image?.decode();
      this.view = result && { image, result };
    } catch {
      this.view = null; // the heading says that the line is down
    }
    this.loading = false;
  }

  draw() {
    const { pen } = this, [x, y] = pen.at([0.5, 0.51]);
    if (!this.loading) this.refresh();
    pen.label(`Camera · ${this.hands.state.replace("_", " ")}`, x, 6, { colour: WHITE, size: 3 });
    if (!this.view) return pen.label("No picture yet", x, y);
    const { image, result: { width, height, hands, frame } } = this.view;
    const blank = () => Object.assign(document.createElement("canvas"), { width, height });
    const [left, top, scale] = pen.picture(image ?? blank(), x, y, pen.width - 8, pen.height - 24, 0.8);
    const at = ([u, v]) => [left + u * scale, top + v * scale];
    const outline = ([x0, y0, x1, y1]) => [[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]].map(at);
    pen.line(outline([0, 0, width, height]), { colour: MIST, width: 0.2 });
    for (const { id, side, score, box, landmarks, contour, observed } of hands) {
      const colour = observed ? CYAN : AMBER, [u, v] = at(box);
      pen.line(outline(box), { colour, width: 0.3 });
      if (contour) pen.line(contour.map(at), { colour: ROSE, width: 0.2 });
      for (const bone of landmarks ? BONES : []) pen.line(bone.map((joint) => at(landmarks[joint])), { colour: WHITE, width: 0.25 });
      pen.line([[u + 1.2, v - 2], [u + 15, v - 2]], { colour: "#000", width: 3.6, alpha: 0.8 });
      pen.text(`${id} ${side ?? ""} ${score.toFixed(2)}`, u, v - 2, { colour, weight: 700, align: "left", size: 2.6 });
    }
    const note = image ? "" : " · A watched session sends no picture";
    pen.label(`Frame ${frame} · ${width} × ${height} · Hands: ${hands.length}${note}`, x, pen.height - 6);
  }
}
