// Turns holding and pinching into presses of the buttons on show.

const MOVED = 4; // units; a hand that is held still strays less
const REPEAT_S = 0.5;
const SAME_PRESS_S = 1; // a pinch so soon after a hold has clicked was meant for the same press

export class Presses {
  /** The button under the hand, and how long it has been held. */
  over = null;
  heldS = 0;
  /** The button that a pinch began on, and whether letting go will click it. */
  pinched = null;
  armed = false;
  /** Where the hand must move from before it can hold again, and whether a pinch must wait too. */
  rest = null;
  sinceHoldS = Infinity;
  buttons = [];

  /** `onHold` hears of each click by holding. */
  constructor(venue, onHold) {
    Object.assign(this, { venue, onHold });
  }

  /** From 0 to 1 for the button under the hand, and null for any other. */
  progressOn(button) {
    return button === this.over ? this.heldS / this.holdS : null;
  }

  get holdS() {
    return this.repeating ? Math.min(REPEAT_S, this.venue.dwell_s) : this.venue.dwell_s || Infinity;
  }

  release() {
    Object.assign(this, { over: null, heldS: 0, pinched: null, armed: false, rest: null, point: null, repeating: false });
  }

  /** The hand is at `point`, in the pen's units, among `buttons`. */
  aim(buttons, point) {
    if (this.rest && Math.hypot(point[0] - this.rest.point[0], point[1] - this.rest.point[1]) > MOVED) this.rest = null;
    const stays = buttons.includes(this.over) && this.over.covers(point, true);
    const over = stays ? this.over : buttons.find((button) => button.covers(point)) ?? null;
    if (over !== this.over) Object.assign(this, { heldS: 0, repeating: false, rest: null });
    // A hand that has only just been raised has moved already.
    if (over && this.point && !this.buttons.includes(over)) this.rest = { point, appeared: true };
    Object.assign(this, { over, buttons, point });
  }

  pinch() {
    this.pinched = this.over;
    this.armed = this.sinceHoldS > SAME_PRESS_S && !this.rest?.appeared;
    if (this.repeating) this.spend();
  }

  letGo(cancelled) {
    if (this.armed && !cancelled && this.pinched && this.pinched === this.over) {
      this.spend();
      this.over.click();
    }
    Object.assign(this, { pinched: null, armed: false });
  }

  /** Count `dt` seconds in which the hand was seen. One that is `busy` with a drag only passes over buttons. */
  hold(dt, busy) {
    this.sinceHoldS += dt;
    if (!this.over || this.rest || busy) return void (this.heldS = 0);
    this.heldS += dt;
    if (this.heldS < this.holdS) return;
    Object.assign(this, { heldS: 0, sinceHoldS: 0, armed: false, repeating: this.over.repeats });
    if (!this.repeating) this.spend();
    this.over.click();
    this.onHold();
  }

  spend() {
    Object.assign(this, { heldS: 0, repeating: false, rest: { point: this.point } });
  }
}
