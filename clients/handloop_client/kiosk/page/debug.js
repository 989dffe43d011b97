// The camera's picture with its tracks, for whoever aims the camera.

import { post } from "./link.js";
import { AMBER, CYAN, MIST, ROSE, WHITE } from "./pen.js";

const GREEN = "#50ff78";
const BONES = [[0, 1, 2, 3, 4], [0, 5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16], [0, 17, 18, 19, 20], [5, 9, 13, 17]];

export class Debug {
  plain = true;

  constructor(pen, venue, hands) {
    Object.assign(this, { pen, venue, hands });
  }

  /** Pictures are asked for one at a time, and only while this screen is on show. */
  async refresh() {
    this.loading = true;
    try {
      const { jpeg, result, zone } = await (await post("/camera")).json();
      const image = jpeg && Object.assign(new Image(), { src: `data:image/jpeg;base64,${jpeg}` });
      await image?.decode();
      this.view = result && { image, result, zone };
    } catch {
      this.view = null; // the heading says that the line is down
    }
    this.loading = false;
  }

  draw() {
    const { pen, venue: { phrases }, hands: { outage } } = this, [x, y] = pen.at([0.5, 0.51]);
    if (!this.loading) this.refresh();
    pen.label(phrases[outage ?? "camera"], x, 6, { colour: WHITE, size: 3 });
    if (!this.view) return pen.label(phrases.no_picture, x, y);
    const { image, zone, result: { width, height, hands, frame } } = this.view;
    const blank = () => Object.assign(document.createElement("canvas"), { width, height });
    const [left, top, scale] = pen.picture(image ?? blank(), x, y, pen.width - 8, pen.height - 24, 0.8);
    const at = ([u, v]) => [left + u * scale, top + v * scale];
    const outline = ([x0, y0, x1, y1]) => [[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]].map(at);
    pen.line(outline([0, 0, width, height]), { colour: MIST, width: 0.2 });
    if (zone) {
      const box = zone.map((share, side) => share * (side % 2 ? height : width)), [u, v] = at(box);
      pen.line(outline(box), { colour: GREEN, width: 0.5 });
      pen.label(phrases.zone, u + 1.5, v + 3, { colour: GREEN, align: "left" });
    }
    for (const { id, side, score, box, landmarks, contour, observed } of hands) {
      const colour = observed ? CYAN : AMBER, [u, v] = at(box);
      pen.line(outline(box), { colour, width: 0.3 });
      if (contour) pen.line(contour.map(at), { colour: ROSE, width: 0.2 });
      for (const bone of landmarks ? BONES : []) pen.line(bone.map((joint) => at(landmarks[joint])), { colour: WHITE, width: 0.25 });
      pen.line([[u + 1.2, v - 2], [u + 15, v - 2]], { colour: "#000", width: 3.6, alpha: 0.8 });
      pen.text(`${id} ${phrases[`${side}_hand`] ?? ""} ${score.toFixed(2)}`, u, v - 2, { colour, weight: 700, align: "left", size: 2.6 });
    }
    const note = image ? "" : ` · ${phrases.watched}`;
    pen.label(`${phrases.frame} ${frame} · ${width} × ${height} · ${phrases.hands}: ${hands.length}${note}`, x, pen.height - 6);
  }
}
