// A model as an exhibit: centred, scaled to the unit sphere, and animated.

import * as THREE from "../three/build/three.module.js";
import { READERS } from "./readers.js";
import { SHAPES } from "./shapes.js";
import { studio } from "./studio.js";

const MOST_TRIANGLES = 1_000_000;
const POSES = 12, POINTS_A_POSE = 5000; // that an animated model is measured by

export async function loadModel({ kind, source }, parts) {
  return new Model(kind === "shape" ? { scene: SHAPES[source]() } : await READERS[kind](parts));
}

/** Clips that move different things play together. Those that compete, such as a walk and a run, take turns. */
function acts(clips) {
  const found = [];
  for (const clip of clips.filter(({ duration }) => duration > 0)) {
    const names = new Set(clip.tracks.map(({ name }) => name));
    const act = found.find((others) => !others.some(({ tracks }) => tracks.some(({ name }) => names.has(name))));
    if (act) act.push(clip);
    else found.push([clip]);
  }
  return found.map((clips) => ({ clips, seconds: Math.max(...clips.map(({ duration }) => duration)) }));
}

class Model {
  constructor({ scene, animations = [] }) {
    Object.assign(this, { scene, mixer: new THREE.AnimationMixer(scene), acts: acts(animations), meshes: [] });
    this.seconds = this.acts.reduce((sum, { seconds }) => sum + seconds, 0);
    scene.traverse((node) => {
      if (node.isLight) node.intensity = 0; // they were set for the model's own size
      if (node.geometry) this.meshes.push(node);
    });
    let triangles = 0;
    for (const mesh of this.meshes) {
      mesh.frustumCulled = false; // a skin's bounds are those of its first pose
      if (mesh.material.isMeshBasicMaterial) mesh.material.toneMapped = false;
      const { index, attributes: { position } } = mesh.geometry;
      if (index?.array.some((corner) => corner >= position.count)) throw Error("a triangle names a corner that it does not have");
      if (mesh.isMesh) triangles += (index ?? position).count / 3;
    }
    if (!(triangles >= 1 && triangles <= MOST_TRIANGLES)) {
      throw Error(`it must have from 1 to ${MOST_TRIANGLES} triangles, not ${triangles}`);
    }
    this.turntable = this.fitted();
  }

  fitted() {
    const box = new THREE.Box3(), centred = new THREE.Group(), turntable = new THREE.Group();
    this.visitPoints((point) => box.expandByPoint(point));
    const centre = box.getCenter(new THREE.Vector3());
    let radius = 0;
    this.visitPoints((point) => (radius = Math.max(radius, point.distanceTo(centre))));
    if (!(radius > 0 && radius < Infinity)) throw Error("its corners must be finite numbers, and not all in one place");
    centred.add(this.scene).position.sub(centre);
    turntable.add(centred).scale.setScalar(1 / radius);
    return turntable;
  }

  /** Its corners, all through its animation. */
  visitPoints(visit) {
    const poses = this.seconds ? POSES * this.acts.length : 1, point = new THREE.Vector3(), instance = new THREE.Matrix4();
    for (let pose = 0; pose < poses; pose++) {
      this.animate((this.seconds * pose) / poses);
      this.scene.updateMatrixWorld(true);
      for (const mesh of this.meshes.filter(({ isMesh }) => isMesh)) {
        const { count } = mesh.geometry.attributes.position, stride = pose ? Math.ceil(count / POINTS_A_POSE) : 1;
        for (let copy = 0; copy < (mesh.isInstancedMesh ? mesh.count : 1); copy++) {
          if (mesh.isInstancedMesh) mesh.getMatrixAt(copy, instance);
          const place = mesh.isInstancedMesh ? instance.premultiply(mesh.matrixWorld) : mesh.matrixWorld;
          for (let index = 0; index < count; index += stride) visit(mesh.getVertexPosition(index, point).applyMatrix4(place));
        }
      }
    }
  }

  animate(time) {
    if (!this.seconds) return;
    let age = time % this.seconds, index = 0;
    while (index < this.acts.length - 1 && age >= this.acts[index].seconds) age -= this.acts[index++].seconds;
    const act = this.acts[index];
    if (act !== this.playing) this.mixer.stopAllAction();
    this.playing = act;
    for (const clip of act.clips) this.mixer.clipAction(clip).play();
    this.mixer.setTime(age);
  }

  /** `view` is as for the studio. */
  render(view, [yaw, pitch, roll], time) {
    this.animate(time);
    this.turntable.rotation.set(pitch, yaw, -roll, "ZXY");
    return studio.render(this.turntable, view);
  }

  close() {
    for (const { geometry, material } of this.meshes) {
      geometry.dispose();
      for (const each of [material].flat()) {
        for (const value of Object.values(each)) if (value?.isTexture) value.dispose();
        each.dispose();
      }
    }
  }
}
