// What lies over every screen: the cursors, warnings at the camera's edge, and a lost connection.

import { AMBER, CYAN, MIST, ROSE, WHITE } from "./pen.js";
import { CHEVRON } from "./scenery.js";

// The middle of each edge, and the way back from it as an angle and a word.
const EDGES = {
  left: [[0, 0.5], 0, "right"],
  up: [[0.5, 0], 90, "down"],
  right: [[1, 0.5], 180, "left"],
  down: [[0.5, 1], 270, "up"],
};
const OUTAGES = {
  reconnecting: ["Reconnecting", "Back in a moment"],
  no_camera: ["Waiting for the camera", "Check that it is connected and allowed"],
};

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

export function drawEdges(pen, hands, time) {
  for (const edge of new Set(hands.cursors.flatMap((cursor) => cursor.edges))) {
    const [middle, angle, way] = EDGES[edge], [x, y] = pen.at(middle), radians = (angle * Math.PI) / 180;
    const inwards = (depth) => [x + depth * Math.cos(radians), y + depth * Math.sin(radians)];
    const colour = pen.wash(AMBER, [x, y], inwards(9)), pulse = 0.5 + 0.5 * Math.sin(6 * time);
    pen.icon(`M0 0H${pen.width}V${pen.height}H0Z`, 0, 0, 1, { colour, alpha: 0.35 + 0.2 * pulse });
    pen.icon(CHEVRON, ...inwards(2.5 + pulse), 2.6, { colour: WHITE, width: 0.7, angle });
    const row = angle % 180 ? 16 : 7, pill = [[pen.width / 2 - 25, row], [pen.width / 2 + 25, row]];
    pen.line(pill, { colour: AMBER, width: 8 });
    pen.line(pill, { colour: "#1a1103", width: 7.5 });
    pen.label(`Move your hand ${way}`, pen.width / 2, row + 0.2, { colour: AMBER, size: 3, room: 52 });
  }
}

export function drawOutage(pen, state, detail, time) {
  const [title, advice] = OUTAGES[state], [x, y] = pen.at([0.5, 0.42]);
  pen.veil(0.88);
  pen.ring(x, y, 9, { colour: AMBER, width: 0.2, alpha: 0.35 });
  pen.ring(x, y, 9, { colour: AMBER, width: 0.7, from: time * 0.7, to: time * 0.7 + 0.28 });
  pen.ring(x, y, 6, { colour: WHITE, width: 0.3, from: -time * 0.5, to: 0.2 - time * 0.5 });
  pen.text(title, x, y + 19, { size: 7, weight: 300 });
  pen.label(detail || advice, x, y + 27);
}
