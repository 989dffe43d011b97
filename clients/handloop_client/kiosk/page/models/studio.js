// Draws a model on a clear canvas, in white light that leaves its colours as they are.

import * as THREE from "../three/build/three.module.js";

const EYE = 4.5, NEAR = 3, FAR = 6; // in radii of the model

/** Brighter above than below. A surface that faces the visitor gets a light of 1 in all. */
function sky() {
  const width = 64, height = 32, texels = new Uint16Array(4 * width * height);
  for (let row = 0; row < height; row++) {
    const light = 0.66 - 0.45 * Math.cos((Math.PI * (row + 0.5)) / height);
    texels.fill(THREE.DataUtils.toHalfFloat(light), 4 * width * row);
  }
  const texture = new THREE.DataTexture(texels, width, height, THREE.RGBAFormat, THREE.HalfFloatType);
  const filters = { minFilter: THREE.LinearFilter, magFilter: THREE.LinearFilter };
  return Object.assign(texture, { ...filters, mapping: THREE.EquirectangularReflectionMapping, needsUpdate: true });
}

class Studio {
  renderer = new THREE.WebGLRenderer({ alpha: true, antialias: true });
  scene = new THREE.Scene();
  camera = new THREE.PerspectiveCamera();

  constructor() {
    const key = new THREE.DirectionalLight(0xffffff, 0.56 * Math.PI);
    key.position.set(-0.5, 0.6, 0.62);
    this.scene.add(key);
    this.scene.environment = sky();
    this.camera.position.z = EYE;
    this.renderer.toneMapping = THREE.NeutralToneMapping; // Khronos's, which keeps base colours
  }

  /** `x`, `y` and `radius` are in pixels of a canvas of `width` by `height`, which is returned. */
  render(object, { width, height, x, y, radius }) {
    const { renderer, scene, camera } = this, canvas = renderer.domElement, scale = NEAR / EYE / radius;
    if (canvas.width !== width || canvas.height !== height) renderer.setSize(width, height, false);
    camera.projectionMatrix.makePerspective(-x * scale, (width - x) * scale, y * scale, (y - height) * scale, NEAR, FAR);
    scene.add(object);
    renderer.render(scene, camera);
    scene.remove(object);
    return canvas;
  }
}

export const studio = new Studio();
