// What the tracker's messages mean for a screen: where the hands are, drags, zooms and clicks.

import { easing } from "./pen.js";

export class Hands {
  cursors = [];
  /** False with a profile that has no fingertips. */
  canPinch = true;
  state = "reconnecting";

  /** `screen` gives the screen on show. It may have `buttons`, `drag`, `zoom` and `swipe`. */
  constructor(screen) {
    this.screen = screen;
    this.shown = new Map();
    this.forget();
  }

  get primary() {
    return this.cursors[0];
  }

  forget() {
    this.cursors = [];
    this.last = this.pressed = null;
  }

  receive(message) {
    if (message.type === "status") {
      this.state = message.state;
      if (this.state !== "live") this.forget();
      return;
    }
    const { gestures, events, hands } = message;
    this.state = "live";
    if (hands.length) this.canPinch = hands.some((hand) => hand.landmarks);
    // A missed event may have been a cancel, so a press does not outlive a gap.
    if (this.last?.last_event !== gestures.last_event - events.length) this.pressed = null;
    for (const event of events) this.act(event);
    if (this.last) this.follow(this.last, gestures);
    this.last = gestures;
    this.cursors = gestures.cursors;
  }

  buttonAt(position) {
    return this.screen().buttons?.find((button) => button.covers(position));
  }

  act({ kind, position, direction }) {
    const button = this.buttonAt(position);
    if (kind === "swipe") this.screen().swipe?.(direction);
    if (kind === "dwell" || (kind === "pinch_up" && button === this.pressed)) button?.click();
    if (kind === "pinch_down") this.pressed = button;
    else if (kind !== "pinch_move") this.pressed = null;
  }

  /** Drags and zooms come from the state, not from events, so a gap leaves nothing held. */
  follow(before, now) {
    const [was] = before.cursors, [is] = now.cursors;
    if (now.zooming && before.zooming) {
      this.screen().zoom?.(now.scale / before.scale, now.rotation - before.rotation);
    } else if (is && is.hand_id === was?.hand_id && !this.pressed && !now.zooming && !before.zooming) {
      const holding = this.canPinch ? is.pinching && was.pinching : !this.buttonAt(is.position);
      if (holding) this.screen().drag?.(is.position[0] - was.position[0], is.position[1] - was.position[1]);
    }
  }

  /** Ease what is drawn, since the panel is faster than the camera. */
  advance(dt) {
    const share = easing(dt, 0.04);
    this.shown = new Map(this.cursors.map((cursor) => {
      const old = this.shown.get(cursor.hand_id) ?? { ...cursor, grip: 0, trail: [] };
      const position = old.position.map((value, axis) => value + share * (cursor.position[axis] - value));
      const grip = old.grip + share * (cursor.pinching - old.grip);
      return [cursor.hand_id, { ...cursor, position, grip, trail: [position, ...old.trail.slice(0, 11)] }];
    }));
  }
}
