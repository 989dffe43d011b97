// From the blobs of a model to a scene. The first is the model, which names the rest by their places.

import * as THREE from "../three/build/three.module.js";
import { MeshoptDecoder } from "../three/examples/jsm/libs/meshopt_decoder.module.js";
import { DRACOLoader, DRACO_GLTF_CONFIG } from "../three/examples/jsm/loaders/DRACOLoader.js";
import { GLTFLoader } from "../three/examples/jsm/loaders/GLTFLoader.js";
import { MTLLoader } from "../three/examples/jsm/loaders/MTLLoader.js";
import { OBJLoader } from "../three/examples/jsm/loaders/OBJLoader.js";
import { STLLoader } from "../three/examples/jsm/loaders/STLLoader.js";
import { toCreasedNormals } from "../three/examples/jsm/utils/BufferGeometryUtils.js";

const CREASE = THREE.MathUtils.degToRad(30); // faces that meet at more keep a sharp edge
const UNPAINTED = 0xd0d0d0;

const draco = new DRACOLoader().setDecoderPath(DRACO_GLTF_CONFIG).setWorkerLimit(1);

/** Run `read` with a manager that knows the parts, and wait for all that it asks for. */
async function withParts(parts, read) {
  const urls = parts.map((part) => URL.createObjectURL(part)), manager = new THREE.LoadingManager();
  const settled = new Promise((resolve) => (manager.onLoad = resolve));
  manager.setURLModifier((name) => urls[name] ?? name).itemStart("model");
  try {
    const model = await read(manager);
    manager.itemEnd("model");
    await settled;
    return model;
  } finally {
    urls.forEach((url) => URL.revokeObjectURL(url));
  }
}

function smoothed(geometry) {
  geometry.computeBoundingSphere();
  return toCreasedNormals(geometry, CREASE, 1e-6 * geometry.boundingSphere.radius);
}

/** An MTL material, lit as glTF's are. */
function modernised({ color, map, alphaMap, opacity, emissive, emissiveMap, normalMap, bumpMap, bumpScale }, geometry, isNamed) {
  const vertexColors = geometry.hasAttribute("color");
  const material = new THREE.MeshStandardMaterial({ roughness: 0.7, side: THREE.DoubleSide, vertexColors });
  const usable = (texture) => (texture?.image ? texture : null);
  // Exporters leave any value in Kd beside a texture, and write Tr 1 for a solid as well as for glass.
  material.color.set(usable(map) || vertexColors ? 0xffffff : isNamed ? color : UNPAINTED);
  Object.assign(material, { map: usable(map), emissive, emissiveMap: usable(emissiveMap), normalMap: usable(normalMap) });
  Object.assign(material, { bumpMap: usable(bumpMap), bumpScale, opacity: opacity || 1, alphaTest: 0.01 });
  if (alphaMap?.image?.src !== map?.image?.src) material.alphaMap = usable(alphaMap); // else it means the map's own alpha
  material.transparent = material.opacity < 1 || Boolean(alphaMap);
  return material;
}

async function gltf(parts) {
  return withParts(parts, async (manager) => {
    const loader = new GLTFLoader(manager).setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder);
    const { scene, animations, parser } = await loader.parseAsync(await parts[0].text(), "");
    if (scene) return { scene, animations };
    const roots = (await parser.getDependencies("node")).filter(({ parent }) => !parent);
    return { scene: new THREE.Group().add(...roots), animations };
  });
}

async function obj(parts) {
  const [text, library] = await Promise.all([parts[0].text(), parts.at(-1).text()]);
  const { scene, materialsInfo } = await withParts(parts, (manager) => {
    const materials = new MTLLoader(manager).parse(library, "");
    return { scene: new OBJLoader().setMaterials(materials).parse(text), materialsInfo: materials.materialsInfo };
  });
  const hasNormals = /^\s*vn\s/m.test(text);
  for (const mesh of scene.children.filter(({ isMesh }) => isMesh)) {
    const convert = (material) => modernised(material, mesh.geometry, material.name in materialsInfo);
    mesh.material = Array.isArray(mesh.material) ? mesh.material.map(convert) : convert(mesh.material);
    if (!hasNormals) mesh.geometry = smoothed(mesh.geometry);
  }
  return { scene };
}

async function stl([part]) {
  const geometry = new STLLoader().parse(await part.arrayBuffer());
  const material = modernised(new THREE.MeshPhongMaterial(), geometry, false);
  return { scene: new THREE.Mesh(smoothed(geometry), material) };
}

export const READERS = { gltf, obj, stl };
