// Which screen is on show, and one frame of it.

import { Attract } from "./attract.js";
import { Calibration } from "./calibration.js";
import { Debug } from "./debug.js";
import { drawCursors, drawEdges, drawOutage } from "./feedback.js";
import { Gallery } from "./gallery.js";
import { Game } from "./game.js";
import { Hands } from "./hands.js";

const ALONE_S = 15, FADE_S = 0.4, GLOW = 0.75;
const LONGEST_STEP_S = 0.25; // a hidden tab must not finish the race in one frame
const KEYS = { c: "calibration", d: "debug", g: "game" };

export class Kiosk {
  time = 0;
  cameraFault = "";

  constructor(stage, warp, exhibits, { title, calibration }) {
    const { pen } = stage, hands = new Hands(() => this.screen);
    Object.assign(this, { stage, warp, hands });
    this.screens = {
      attract: new Attract(pen, exhibits, title),
      gallery: new Gallery(pen, exhibits, hands, () => this.show("game")),
      game: new Game(pen, hands, () => this.show("gallery")),
      calibration: new Calibration(pen, warp, calibration),
      debug: new Debug(pen, hands),
    };
    this.show("attract");
  }

  get screen() {
    return this.screens[this.name];
  }

  show(name) {
    this.name = name;
    this.shownAt = this.seenAt = this.time;
    this.screen.enter?.();
  }

  receive(message) {
    this.hands.receive(message);
    if (this.hands.primary && this.name === "attract") this.show("gallery");
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const name = KEYS[event.key.toLowerCase()];
    if (name || event.key === "Escape") this.show(name && name !== this.name ? name : "gallery");
    else if (event.key === "f") document.documentElement.requestFullscreen();
    else this.screen.key?.(event);
  }

  draw(elapsed) {
    const { hands, stage, stage: { pen } } = this, dt = Math.min(elapsed, LONGEST_STEP_S);
    const time = (this.time += dt);
    if (hands.primary || this.screen.plain) this.seenAt = time;
    if (time - this.seenAt > ALONE_S && this.name !== "attract") this.show("attract");
    const { screen } = this;
    hands.advance(dt);
    pen.clear();
    screen.draw(time, dt);
    if (!screen.plain) {
      for (const button of screen.buttons ?? []) button.draw(hands.primary, dt);
      if (time - this.shownAt < FADE_S) pen.veil(1 - (time - this.shownAt) / FADE_S);
      drawEdges(pen, hands, time);
      drawCursors(pen, hands);
      if (hands.state !== "live") drawOutage(pen, hands.state, this.cameraFault, time);
    }
    this.warp.draw(stage.compose(screen.plain ? 0 : GLOW));
  }
}
