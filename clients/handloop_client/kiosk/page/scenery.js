// Ornaments that several screens share.

import { CYAN, ROSE, TURN, WHITE } from "./pen.js";

export const CHEVRON = "M-.3 -.7L.4 0L-.3 .7";
export const HAND = `M-.36 .12V-.62a.11 .11 0 0 1 .22 0V-.1V-.8a.11 .11 0 0 1 .22 0V-.1V-.68a.11 .11 0 0 1 .22 0V-.05
V-.44a.11 .11 0 0 1 .22 0V.3C.52 .66 .3 .86 0 .86C-.26 .86 -.4 .74 -.52 .54L-.8 .06a.12 .12 0 0 1 .2 -.13L-.36 .26Z`;

const MOTES = Array.from({ length: 90 }, () => [Math.random(), Math.random(), Math.random()]);

/** Specks that rise at several depths. */
export function dust(pen, time) {
  MOTES.forEach(([x, y, near], index) => {
    const up = (y + time * (0.006 + 0.02 * near)) % 1;
    const place = pen.at([x + 0.01 * Math.sin(time * 0.4 + index), 1 - up]);
    const colour = [CYAN, WHITE, CYAN, ROSE][index % 4];
    pen.ring(...place, 0.08 + 0.2 * near ** 2, { colour, alpha: Math.sin(Math.PI * up) * (0.15 + 0.5 * near) });
  });
}

/** The rings that a model floats over. They turn with it. */
export function plinth(pen, x, y, radius, yaw, time, alpha = 1) {
  const squash = 0.13, turns = -yaw / TURN;
  for (let step = 1; step <= 12; step++) pen.ring(x, y, (radius * step) / 14, { squash, alpha: 0.025 * alpha });
  pen.ring(x, y, radius, { squash, width: 0.25, alpha: 0.85 * alpha });
  const ripple = (time / 3) % 1;
  pen.ring(x, y, radius * (1 + 0.5 * ripple), { squash, width: 0.15, alpha: 0.5 * (1 - ripple) * alpha });
  for (let tick = 0; tick < 36; tick++) {
    const from = turns + tick / 36, colour = tick % 12 ? CYAN : ROSE;
    pen.ring(x, y, radius * 1.18, { squash, from, to: from + 0.01, colour, width: 0.3, alpha: (tick % 12 ? 0.45 : 1) * alpha });
  }
}
