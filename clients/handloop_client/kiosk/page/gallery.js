// Models and pictures to turn, zoom and swipe through.

import { Button } from "./button.js";
import { CYAN, MIST, ROSE, clamp, easing } from "./pen.js";
import { CHEVRON, dust, plinth } from "./scenery.js";

const RADIANS_A_SCREEN = 6, ZOOM_STEP = 1.3, LEAST_ZOOM = 0.5, MOST_ZOOM = 3;
const AT_REST = { yaw: 0, pitch: 0, roll: 0, zoom: 1, panX: 0, panY: 0 };
const TOP = 17; // of the exhibit, under the message
const LETTERS_A_SECOND = 12, LEAST_PAGE_S = 5;

export class Gallery {
  index = 0;
  /** Where the hands have put the exhibit. `shown` follows it, which gives it weight. */
  pose = { ...AT_REST };
  shown = { ...AT_REST };
  slide = 0;
  /** Seconds since this exhibit came up. */
  age = 0;
  messageY = 8.5;

  constructor(pen, venue, hands, play) {
    Object.assign(this, { pen, venue, hands });
    const button = (column, row, look, action) => new Button(pen, { place: () => this.buttonPlace(column, row), ...look }, action);
    this.arrows = [
      button(-2, 0, { icon: CHEVRON, angle: 180 }, () => this.step(-1)),
      button(2, 0, { icon: CHEVRON }, () => this.step(1)),
    ];
    this.tools = [
      button(-1, 20, { icon: "M-.7 0H.7", repeats: true }, () => this.zoom(1 / ZOOM_STEP, 0)),
      button(1, 20, { icon: "M-.7 0H.7M0 -.7V.7", repeats: true }, () => this.zoom(ZOOM_STEP, 0)),
      button(0, -28, { icon: "M-.45 -.7L.75 0L-.45 .7Z", label: "race", colour: ROSE }, play),
    ];
  }

  get exhibit() {
    return this.venue.exhibits[this.index];
  }

  get several() {
    return this.venue.exhibits.length > 1;
  }

  get buttons() {
    return this.several ? [...this.arrows, ...this.tools] : this.tools;
  }

  get readingS() {
    return this.exhibit.description.length / LETTERS_A_SECOND;
  }

  get hints() {
    const { canPinch } = this.hands, how = canPinch ? "pinch" : "move", { model } = this.exhibit;
    return [
      (model || this.pose.zoom > 1) && { gesture: "drag", mime: how, phrase: `${how}_to_${model ? "turn" : "pan"}` },
      this.several && { gesture: "swipe", mime: "swipe", phrase: "swipe" },
      this.venue.dwell_s && { gesture: "hold", mime: "hold", phrase: "hold" },
      canPinch && { gesture: "zoom", mime: "zoom", phrase: "zoom" },
    ].filter(Boolean);
  }

  /** In `column` -2 to 2 of a row at the foot of a tall screen, or else at a side, `row` units under the middle. */
  buttonPlace(column, row) {
    const { width, height, tall } = this.pen, margin = Math.max(10, width * 0.09);
    if (tall) return [width / 2 + 19.5 * column, height - 17];
    return [column < 0 ? margin : width - margin, height * 0.46 + row];
  }

  /** To the exhibit from that source, or else to the first. */
  returnTo(source) {
    const index = this.venue.exhibits.findIndex((exhibit) => exhibit.source === source);
    Object.assign(this, { index: Math.max(index, 0), slide: 0 });
    if (index < 0) this.rest();
  }

  rest() {
    Object.assign(this, { pose: { ...AT_REST }, shown: { ...AT_REST }, age: 0 });
  }

  step(by) {
    const count = this.venue.exhibits.length;
    this.leaving = { exhibit: this.exhibit, pose: this.shown };
    this.index = (this.index + by + count) % count;
    this.rest();
    this.slide = by;
  }

  /** Like `drag`, it says whether it did anything. */
  swipe(direction) {
    const by = this.several && { left: 1, right: -1 }[direction];
    if (by) this.step(by);
    return Boolean(by);
  }

  /** A picture is flat, so a drag moves about in it, as far as it has been enlarged. */
  drag(dx, dy) {
    const { pose } = this, spare = pose.zoom - 1;
    if (this.exhibit.model) {
      pose.yaw += RADIANS_A_SCREEN * dx;
      pose.pitch = clamp(pose.pitch + 0.6 * RADIANS_A_SCREEN * dy, -1.5, 1.5);
    } else if (spare > 0) {
      pose.panX = clamp(pose.panX + (3 * dx) / spare, -1, 1);
      pose.panY = clamp(pose.panY + (3 * dy) / spare, -1, 1);
    }
    return Boolean(this.exhibit.model) || spare > 0;
  }

  zoom(factor, turn) {
    this.pose.zoom = clamp(this.pose.zoom * factor, LEAST_ZOOM, MOST_ZOOM);
    this.pose.roll += turn;
  }

  advance(dt) {
    const { shown, pose } = this;
    for (const key in shown) shown[key] += easing(dt, 0.12) * (pose[key] - shown[key]);
    this.slide *= 1 - easing(dt, 0.16);
    this.age += dt;
  }

  draw(time) {
    const { pen, exhibit, shown, slide } = this, words = this.layOutWords();
    const room = { width: pen.tall ? pen.width - 8 : pen.width - 2 * this.buttonPlace(-1, 0)[0] - 16, height: words.top - 1 - TOP };
    dust(pen, time);
    if (Math.abs(slide) > 0.02) this.place(this.leaving, slide - Math.sign(slide), room, time);
    this.place({ exhibit, pose: shown }, slide, room, time);
    this.drawWords(words);
    if (this.several) this.drawPlaces();
  }

  /** `offset` is -1 off to the left, 0 in the middle and 1 off to the right. */
  place({ exhibit: { model, image }, pose: { yaw, pitch, roll, zoom, panX, panY } }, offset, room, time) {
    const { pen } = this, x = pen.width * (0.5 + 0.5 * offset), y = TOP + room.height / 2, fade = 1 - Math.abs(offset);
    if (model) {
      const radius = Math.min(room.width / 2, room.height * 0.45), angles = [yaw + 0.15 * Math.sin(0.6 * time) + offset, pitch + 0.3, roll];
      plinth(pen, x, y + radius * 0.95, radius * 0.85, yaw, time, fade * clamp(3 - 2 * zoom, 0, 1));
      pen.model(model, x, y - 0.1 * radius + 0.6 * Math.sin(time), radius * zoom, angles, time, fade);
    } else {
      const spare = (Math.max(zoom - 1, 0) * Math.min(room.width / image.width, room.height / image.height)) / 2;
      pen.picture(image, x + panX * spare * image.width, y + panY * spare * image.height, room.width * zoom, room.height * zoom, fade);
    }
  }

  /** The caption and the description, which is cut into pages if it is long. */
  layOutWords() {
    const { pen, exhibit } = this, room = Math.min(pen.width - 12, 130);
    const heading = { size: 5.5, weight: 700, room }, body = { size: pen.compact && !pen.tall ? 3.6 : 3, colour: "#d5e2f2", room };
    const caption = pen.wrap(exhibit.caption, heading, 2), lines = pen.wrap(exhibit.description, body);
    const each = Math.min(lines.length, pen.tall ? 6 : 3), pages = each ? Math.ceil(lines.length / each) : 1;
    const page = Math.floor(this.age / Math.max(this.readingS / pages, LEAST_PAGE_S)) % pages;
    const height = pen.depth(caption.length, heading) + pen.depth(each, body), foot = pen.height - (pen.tall ? 28 : 7);
    return { caption, heading, body, lines: lines.slice(page * each, (page + 1) * each), top: foot - height, height };
  }

  drawWords({ caption, heading, body, lines, top, height }) {
    const { pen } = this, x = pen.width / 2;
    const widths = [...caption.map((line) => pen.measure(line, heading)), ...lines.map((line) => pen.measure(line, body))];
    if (widths.length) pen.plate(x, top + height / 2, Math.max(...widths) + 6, height + 1.5);
    pen.lines(lines, x, pen.lines(caption, x, top, heading), body);
  }

  drawPlaces() {
    const { pen, index } = this, { length } = this.venue.exhibits, pitch = Math.min(5, 60 / length), y = pen.height - 3;
    pen.plate(pen.width / 2, y, pitch * length + 2, 2.4);
    for (let each = 0; each < length; each++) {
      const left = pen.width / 2 + pitch * (each - length / 2 + 0.15), here = each === index;
      pen.line([[left, y], [left + 0.7 * pitch, y]], { colour: here ? CYAN : MIST, width: 0.5, alpha: here ? 1 : 0.35 });
    }
  }
}
