// The models that a kiosk shows when it is given none.

import * as THREE from "../three/build/three.module.js";
import { ParametricGeometry } from "../three/examples/jsm/geometries/ParametricGeometry.js";
import { TURN, clamp } from "../pen.js";

const PALETTE = [0x28dcff, 0x466eff, 0xaa50ff, 0xff5fb8, 0xffbe6e].map((hex) => new THREE.Color(hex));

/** `share` gives each corner's place in the palette, from its position. */
function painted(geometry, share) {
  const { position } = geometry.attributes, colours = new THREE.Float32BufferAttribute(3 * position.count, 3);
  for (let index = 0; index < position.count; index++) {
    const place = clamp(share(new THREE.Vector3().fromBufferAttribute(position, index)), 0, 0.999) * (PALETTE.length - 1);
    const stop = Math.floor(place);
    colours.setXYZ(index, ...PALETTE[stop].clone().lerp(PALETTE[stop + 1], place - stop));
  }
  const material = new THREE.MeshStandardMaterial({ vertexColors: true, roughness: 0.25, metalness: 0.35, side: THREE.DoubleSide });
  return new THREE.Mesh(geometry.setAttribute("color", colours), material);
}

function trefoil() {
  return painted(new THREE.TorusKnotGeometry(1, 0.29, 220, 24).rotateZ(TURN / 4), ({ x, y }) => 0.42 + 0.17 * (x - y));
}

function gyroscope() {
  const rings = [[1, 0, 0], [0, 1, 0.4], [1, -1, 0], [1, 0.6, 0]].map((axis, index) => {
    const ring = painted(new THREE.TorusGeometry(1 - 0.17 * index, 0.055, 16, 96), () => index / 4);
    return ring.rotateOnAxis(new THREE.Vector3(...axis).normalize(), 0.4 * index);
  });
  return new THREE.Group().add(painted(new THREE.SphereGeometry(0.3), () => 1), ...rings);
}

function seashell() {
  const surface = (along, around, point) => {
    const angle = 5 * TURN * along + 3.3, tube = 0.85 * (1 + 0.035 * Math.cos(60 * TURN * along));
    const reach = 0.9 + tube * Math.cos(TURN * around), height = 1.3 * tube * Math.sin(TURN * around) - 2.6;
    point.set(reach * Math.cos(angle), height, reach * Math.sin(angle)).multiplyScalar(Math.exp(Math.PI * (along - 1)));
  };
  return painted(new ParametricGeometry(surface, 360, 28), ({ y }) => 1 + y / 3);
}

function crystal() {
  const { position } = new THREE.IcosahedronGeometry(0.85).attributes, corners = [];
  for (let face = 0; face < position.count; face += 3) {
    const [a, b, c] = [0, 1, 2].map((corner) => new THREE.Vector3().fromBufferAttribute(position, face + corner));
    const tip = a.clone().add(b).add(c).setLength(1.5);
    corners.push(a, b, tip, b, c, tip, c, a, tip);
  }
  const geometry = new THREE.BufferGeometry().setFromPoints(corners);
  geometry.computeVertexNormals();
  return painted(geometry, (point) => (point.length() < 1 ? 0.35 : 0.5 - point.y / 2.4));
}

export const SHAPES = { trefoil, gyroscope, seashell, crystal };
