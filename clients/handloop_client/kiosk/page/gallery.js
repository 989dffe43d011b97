// Models and pictures to turn, zoom and swipe through.

import { Button } from "./button.js";
import { CYAN, MIST, ROSE, clamp, easing } from "./pen.js";
import { CHEVRON, dust, plinth } from "./scenery.js";

const RADIANS_A_SCREEN = 6, ZOOM_STEP = 1.3, LEAST_ZOOM = 0.5, MOST_ZOOM = 3;
const HINTS = ["Pinch to turn", "Two hands to zoom", "Swipe for more"], HINT_S = 3;
const HINTS_WITHOUT_PINCH = ["Move to turn", "Hold to click", "Swipe for more"];
const AT_REST = { yaw: 0, pitch: 0, roll: 0, zoom: 1 };

export class Gallery {
  index = 0;
  /** Where the hands have put the exhibit. `shown` follows it, which gives it weight. */
  pose = { ...AT_REST };
  shown = { ...AT_REST };
  slide = 0;

  constructor(pen, exhibits, hands, play) {
    Object.assign(this, { pen, exhibits, hands });
    const left = Math.max(10, pen.width * 0.09), right = pen.width - left;
    const middle = pen.height * 0.46, low = middle + 20;
    this.buttons = [
      new Button(pen, { place: [left, middle], icon: CHEVRON, angle: 180 }, () => this.step(-1)),
      new Button(pen, { place: [right, middle], icon: CHEVRON }, () => this.step(1)),
      new Button(pen, { place: [left, low], icon: "M-.7 0H.7" }, () => this.zoom(1 / ZOOM_STEP, 0)),
      new Button(pen, { place: [right, low], icon: "M-.7 0H.7M0 -.7V.7" }, () => this.zoom(ZOOM_STEP, 0)),
      new Button(pen, { place: [right, middle - 28], icon: "M-.45 -.7L.75 0L-.45 .7Z", label: "Race", colour: ROSE }, play),
    ];
  }

  /** The next visitor should not find the exhibit as the last one left it. */
  enter() {
    this.pose = { ...AT_REST };
    this.shown = { ...AT_REST };
  }

  step(by) {
    this.leaving = { exhibit: this.exhibits[this.index], pose: this.shown };
    this.index = (this.index + by + this.exhibits.length) % this.exhibits.length;
    this.enter();
    this.slide = by;
  }

  swipe(direction) {
    if (direction === "left" || direction === "right") this.step(direction === "left" ? 1 : -1);
  }

  drag(dx, dy) {
    this.pose.yaw += RADIANS_A_SCREEN * dx;
    this.pose.pitch = clamp(this.pose.pitch + 0.6 * RADIANS_A_SCREEN * dy, -1.5, 1.5);
  }

  zoom(factor, turn) {
    this.pose.zoom = clamp(this.pose.zoom * factor, LEAST_ZOOM, MOST_ZOOM);
    this.pose.roll += turn;
  }

  draw(time, dt) {
    const { pen, shown, exhibits, index } = this, x = pen.width / 2, foot = pen.height;
    for (const key in shown) shown[key] += easing(dt, 0.12) * (this.pose[key] - shown[key]);
    this.slide *= 1 - easing(dt, 0.16);
    dust(pen, time);
    const clear = clamp(3 - 2 * shown.zoom, 0, 1); // a large model would lie under the rings
    if (exhibits[index].mesh) plinth(pen, x, foot * 0.42 + 32, 27, shown.yaw, time, clear);
    if (Math.abs(this.slide) > 0.02) this.place(this.leaving, this.slide - Math.sign(this.slide), time);
    this.place({ exhibit: exhibits[index], pose: shown }, this.slide, time);
    pen.text(exhibits[index].name, x, foot - 14, { size: 6, weight: 700, spacing: -0.01 });
    const hints = this.hands.canPinch ? HINTS : HINTS_WITHOUT_PINCH;
    if (pen.compact) pen.label(hints[Math.floor(time / HINT_S) % hints.length], x, foot - 6, { size: 3.2 });
    else pen.label(hints.join(" · "), x, foot - 6.5);
    const pitch = Math.min(5, 60 / exhibits.length);
    exhibits.forEach((_, each) => {
      const left = x + pitch * (each - exhibits.length / 2 + 0.15), here = each === index;
      pen.line([[left, 6], [left + 0.7 * pitch, 6]], { colour: here ? CYAN : MIST, width: 0.5, alpha: here ? 1 : 0.35 });
    });
  }

  /** `offset` is -1 off to the left, 0 in the middle and 1 off to the right. */
  place({ exhibit, pose: { yaw, pitch, roll, zoom } }, offset, time) {
    const { pen } = this, [x, y] = pen.at([0.5 + 0.5 * offset, 0.42]), fade = 1 - Math.abs(offset);
    if (exhibit.mesh) {
      const angles = [yaw + 0.15 * Math.sin(0.6 * time) + offset, pitch + 0.3, roll];
      pen.model(exhibit.mesh, x, y + 0.6 * Math.sin(time), 29 * zoom, angles, fade);
    } else {
      // A picture is flat, so a drag moves about in it, as far as it has been enlarged.
      const [dx, dy] = [yaw, pitch].map((angle) => clamp(angle, -1.5, 1.5) * 25 * Math.max(zoom - 1, 0));
      pen.picture(exhibit.image, x + dx, y + 2 + dy, pen.width * 0.62 * zoom, pen.height * 0.66 * zoom, fade);
    }
  }
}
