// Which screen is on show, when a visit begins and ends, and one frame of it.

import { Attract } from "./attract.js";
import { Calibration } from "./calibration.js";
import { Debug } from "./debug.js";
import { drawCursors, drawEdge, drawOutage } from "./feedback.js";
import { Gallery } from "./gallery.js";
import { Game } from "./game.js";
import { Hands } from "./hands.js";
import { Lessons } from "./lessons.js";

const ALONE_S = 15, FADE_S = 0.4;
const LONGEST_STEP_S = 0.25; // a hidden tab must not finish the race in one frame
const KEYS = { c: "calibration", d: "debug", g: "game" };

/**
 * A screen has `draw`. It may have `enter`, `leave`, `advance`, `key`, what `Hands` asks for, and:
 *   plain     it is for the installer, so nothing lies over it and it never times out
 *   glow      how much its lines glow, which would spoil an exhibit's colours
 *   readingS  how much longer it waits for someone who has lowered their hand to read
 *   hints     the lessons that apply to it now
 *   steering  something of its own shows where the hand is
 *   messageY  where a message covers none of its own text
 */
export class Kiosk {
  time = 0;
  /** The kiosk's setup, with its exhibits loaded. The screens share it, so a restart reaches them all. */
  venue = { exhibits: [] };

  constructor(stage, warp, webcam) {
    const { pen } = stage, { venue } = this, lessons = new Lessons(pen, venue);
    const hands = new Hands(pen, venue, () => this.screen, (gesture) => lessons.learn(gesture));
    Object.assign(this, { stage, warp, webcam, hands, lessons });
    this.screens = {
      attract: new Attract(pen, venue),
      gallery: new Gallery(pen, venue, hands, () => this.show("game")),
      game: new Game(pen, venue, hands, (name) => this.show(name)),
      calibration: new Calibration(pen, venue, warp),
      debug: new Debug(pen, venue, hands),
    };
  }

  /** Nothing, until there is an exhibit to show. */
  get screen() {
    return this.venue.exhibits.length ? this.screens[this.name] : undefined;
  }

  /** Take the first setup, or that of a kiosk that was started again, and go on from where things were. */
  open(setup) {
    const { gallery, calibration } = this.screens, source = gallery.exhibit?.source;
    Object.assign(this.venue, setup);
    this.stage.pen.language = setup.language;
    this.stage.fit(this.warp.aspect);
    gallery.returnTo(source);
    calibration.reset();
    if (!this.name) this.show("attract");
  }

  show(name) {
    this.screen?.leave?.();
    if (name === "attract") this.endVisit();
    this.name = name;
    this.shownAt = this.seenAt = this.time;
    this.screen?.enter?.();
  }

  endVisit() {
    this.lessons.forget();
    this.screens.gallery.returnTo(null);
  }

  receive(message) {
    if (!this.screen) return;
    if (message.gestures?.cursors.length && this.name === "attract") this.show("gallery");
    this.hands.receive(message);
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || !this.screen) return;
    const key = event.key.toLowerCase(), name = KEYS[key];
    if (name || key === "escape") this.show(name && name !== this.name ? name : "gallery");
    else if (key === "f") document.documentElement.requestFullscreen();
    else this.screen.key?.(event);
  }

  advance(elapsed) {
    if (!this.screen) return;
    const dt = Math.min(elapsed, LONGEST_STEP_S), time = (this.time += dt);
    if (this.hands.primary || this.screen.plain) this.seenAt = time;
    if (time - this.seenAt > ALONE_S + (this.screen.readingS ?? 0) && this.name !== "attract") this.show("attract");
    this.hands.advance(dt);
    for (const button of this.screen.buttons ?? []) button.advance(dt);
    this.screen.advance?.(dt);
  }

  draw() {
    const { hands, stage, stage: { pen }, screen, time } = this;
    if (!this.name) return;
    stage.fit(this.warp.aspect);
    pen.clear();
    if (screen?.plain) screen.draw(time);
    else if (screen && hands.outage) drawOutage(pen, this.venue.phrases, hands.outage, this.webcam.advice, time);
    else if (screen) this.drawVisit();
    this.warp.draw(stage.compose(screen?.glow ?? 0));
  }

  /** There is one place for a message, so that two never overlap. */
  drawVisit() {
    const { hands, stage: { pen }, venue: { phrases }, screen, time } = this, { messageY } = screen;
    screen.draw(time);
    for (const button of screen.buttons ?? []) button.draw(phrases, hands.presses.progressOn(button));
    if (time - this.shownAt < FADE_S) pen.veil(1 - (time - this.shownAt) / FADE_S);
    if (hands.edge) drawEdge(pen, phrases, hands.edge, messageY, time);
    else this.lessons.draw(screen.hints ?? [], messageY, time);
    if (!screen.steering) drawCursors(pen, hands);
  }
}
