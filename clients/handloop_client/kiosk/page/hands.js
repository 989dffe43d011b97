// What the tracker's messages mean for a screen: where the visitor's hands are, drags, zooms and presses.
// Only a hand with a cursor is a visitor's.

import { Glide } from "./glide.js";
import { clamp, easing } from "./pen.js";
import { Presses } from "./presses.js";

const LONGEST_STEP_S = 0.5; // time out of sight is not time held
const DRAGGED = 0.1, ZOOMED = 0.15; // enough to show that a visitor has understood

export class Hands {
  cursors = [];
  shown = new Map();
  glides = new Map();
  /** False with a profile that has no fingertips. */
  canPinch = true;
  /** "live", "reconnecting", "no_camera" or "no_session", once the kiosk has said. */
  state = null;
  dragged = 0;

  /** `screen` gives the screen on show, which may have `buttons`, `drag`, `zoom` and `swipe`. `onDone` hears of each gesture. */
  constructor(pen, venue, screen, onDone) {
    Object.assign(this, { pen, screen, onDone, presses: new Presses(venue, () => onDone("hold")) });
  }

  get primary() {
    return this.cursors[0];
  }

  get outage() {
    return this.state === "live" ? null : this.state;
  }

  /** An edge of the camera's view that a hand in use is near. The other hand may just be hanging. */
  get edge() {
    return this.cursors.filter((cursor, rank) => !rank || cursor.pinching).flatMap(({ edges }) => edges)[0];
  }

  receive(message) {
    if (message.type === "status") return this.takeStatus(message);
    const { gestures, events, hands, time_s } = message, { presses, last } = this, [cursor] = gestures.cursors;
    const dt = clamp(time_s - (this.timeS ?? time_s), 0, LONGEST_STEP_S);
    if (hands.length) this.canPinch = hands.some((hand) => hand.landmarks);
    // A missed event may have been a cancel, so a press does not outlive a gap.
    if (last?.last_event !== gestures.last_event - events.length) presses.letGo(true);
    if (cursor) presses.aim(this.screen().buttons ?? [], this.pen.at(cursor.position));
    else presses.release();
    for (const event of events) this.act(event);
    if (last) this.follow(last, gestures);
    this.glides = new Map(gestures.cursors.map(({ hand_id, position }) => {
      const glide = (last && this.glides.get(hand_id)) || new Glide(position);
      glide.take(position, dt);
      return [hand_id, glide];
    }));
    const seen = hands.some(({ id, observed }) => observed && id === cursor?.hand_id);
    if (seen) presses.hold(dt, gestures.zooming || (cursor.pinching && presses.pinched !== presses.over));
    Object.assign(this, { state: "live", last: gestures, cursors: gestures.cursors, timeS: time_s });
  }

  takeStatus({ state, missing }) {
    this.state = missing && state === "no_camera" ? "no_session" : state;
    if (!this.outage) return;
    Object.assign(this, { cursors: [], last: null, timeS: null });
    this.presses.release();
  }

  /** The tracker's `dwell` is for apps that do not time a hold themselves. */
  act({ kind, direction }) {
    if (kind === "pinch_down") this.presses.pinch();
    if (kind === "pinch_up" || kind === "pinch_cancel") this.presses.letGo(kind === "pinch_cancel");
    if (kind === "swipe" && this.screen().swipe?.(direction)) this.onDone("swipe");
  }

  /** Drags and zooms come from the state, not from events, so a gap leaves nothing held. */
  follow(before, now) {
    const [was] = before.cursors, [is] = now.cursors, { pinched, over } = this.presses;
    const same = is && is.hand_id === was?.hand_id && !pinched && !now.zooming && !before.zooming;
    if (now.zooming && before.zooming) {
      this.screen().zoom?.(now.scale / before.scale, now.rotation - before.rotation);
      if (this.screen().zoom && Math.abs(Math.log(now.scale)) > ZOOMED) this.onDone("zoom");
    } else if (same && (this.canPinch ? is.pinching && was.pinching : !over)) {
      const [dx, dy] = is.position.map((value, axis) => value - was.position[axis]);
      if (this.screen().drag?.(dx, dy)) this.dragged += Math.hypot(dx, dy);
      if (this.dragged > DRAGGED) this.onDone("drag");
    } else {
      this.dragged = 0;
    }
  }

  advance(dt) {
    this.shown = new Map(this.cursors.map((cursor) => {
      const old = this.shown.get(cursor.hand_id) ?? { grip: 0, trail: [] };
      const position = this.glides.get(cursor.hand_id).advance(dt);
      const grip = old.grip + easing(dt, 0.04) * (cursor.pinching - old.grip);
      return [cursor.hand_id, { ...cursor, position, grip, trail: [position, ...old.trail.slice(0, 11)] }];
    }));
  }
}
