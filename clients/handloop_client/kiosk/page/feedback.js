// What lies over every screen: the cursors, messages, warnings at the camera's edge, and a lost connection.

import { AMBER, CYAN, MIST, ROSE, WHITE } from "./pen.js";
import { CHEVRON } from "./scenery.js";

// The middle of each edge, and the way back from it as an angle and a word.
const EDGES = {
  left: [[0, 0.5], 0, "right"],
  up: [[0.5, 0], 90, "down"],
  right: [[1, 0.5], 180, "left"],
  down: [[0.5, 1], 270, "up"],
};
const MIME_WIDTH = 17;

export function drawCursors(pen, hands) {
  const cursors = [...hands.shown.values()];
  if (cursors.length === 2 && hands.last?.zooming) {
    pen.line(cursors.map(({ position }) => pen.at(position)), { colour: ROSE, width: 0.25, alpha: 0.7 });
  }
  cursors.forEach(({ position, grip, pinching, trail }, rank) => {
    const [x, y] = pen.at(position), colour = pinching ? ROSE : rank ? MIST : CYAN;
    trail.slice(1).forEach((point, age) => {
      const left = 1 - age / trail.length;
      pen.line([pen.at(trail[age]), pen.at(point)], { colour, width: 1.1 * left, alpha: 0.5 * left });
    });
    const radius = 3.2 - 1.2 * grip;
    pen.ring(x, y, radius, { colour: "#000", width: 1.1, alpha: 0.5 });
    pen.ring(x, y, radius, { colour, alpha: 0.15 + 0.6 * grip });
    pen.ring(x, y, radius, { colour, width: 0.45 });
    pen.ring(x, y, 0.7, { colour: WHITE });
  });
}

/** A line or two in a frame. `mime` may draw a picture beside them, about the x that it is given. */
export function message(pen, words, y, colour, mime) {
  // A screen that is not tall has a button in its top corner.
  const inset = mime ? MIME_WIDTH : 3, widest = pen.tall ? pen.width - 8 : Math.min(pen.width * 0.82 - 19, 110);
  const style = { size: 3.6, weight: 600, colour: mime ? WHITE : colour, room: widest - inset - 3 };
  const lines = pen.wrap(words, style, 2);
  if (!lines.length) return;
  const width = Math.min(Math.max(...lines.map((line) => pen.measure(line, style))), style.room);
  const left = (pen.width - width - inset - 3) / 2;
  pen.plate(pen.width / 2, y, width + inset + 3, 12, colour);
  mime?.(left + inset / 2);
  pen.lines(lines, left + inset + width / 2, y - pen.depth(lines.length, style) / 2, style);
}

export function drawEdge(pen, phrases, edge, messageY, time) {
  const [middle, angle, way] = EDGES[edge], [x, y] = pen.at(middle), radians = (angle * Math.PI) / 180;
  const inwards = (depth) => [x + depth * Math.cos(radians), y + depth * Math.sin(radians)];
  const colour = pen.wash(AMBER, [x, y], inwards(9)), pulse = 0.5 + 0.5 * Math.sin(6 * time);
  pen.icon(`M0 0H${pen.width}V${pen.height}H0Z`, 0, 0, 1, { colour, alpha: 0.35 + 0.2 * pulse });
  pen.icon(CHEVRON, ...inwards(2.5 + pulse), 2.6, { colour: WHITE, width: 0.7, angle });
  message(pen, phrases[`move_${way}`], messageY, AMBER);
}

/** `webcamAdvice` names the phrase for what ails the browser's own camera, if anything does. */
export function drawOutage(pen, phrases, state, webcamAdvice, time) {
  const advice = phrases[(state === "no_camera" && webcamAdvice) || `${state}_advice`], [x, y] = pen.at([0.5, 0.4]);
  const style = { size: 3.6, colour: MIST, room: pen.width - 12 };
  pen.ring(x, y, 9, { colour: AMBER, width: 0.2, alpha: 0.35 });
  pen.ring(x, y, 9, { colour: AMBER, width: 0.7, from: time * 0.7, to: time * 0.7 + 0.28 });
  pen.ring(x, y, 6, { colour: WHITE, width: 0.3, from: -time * 0.5, to: 0.2 - time * 0.5 });
  pen.text(phrases[state], x, y + 19, { size: 7, weight: 300 });
  pen.lines(pen.wrap(advice, style), x, y + 25, style);
}
