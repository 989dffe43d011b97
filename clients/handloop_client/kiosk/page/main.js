// Loads what the page needs, however long that takes, and starts it.

import { Kiosk } from "./kiosk.js";
import { Link, persist, post } from "./link.js";
import { Models } from "./models.js";
import { Stage } from "./stage.js";
import { Warp } from "./warp.js";
import { sendWebcam } from "./webcam.js";

const canvas = document.getElementById("panel"), fault = document.getElementById("fault");
const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
if (!gl) throw Error((fault.textContent = "This page needs WebGL2. Turn it on in the browser."));
canvas.addEventListener("webglcontextlost", () => location.reload());

const warp = new Warp(gl), models = new Models(gl);

async function loadExhibit({ name, kind }, index) {
  const response = await post(`/exhibits/${index}`);
  if (kind === "model") return { name, mesh: models.upload(await response.arrayBuffer()) };
  return { name, image: await createImageBitmap(await response.blob()) };
}

const [setup, exhibits] = await persist(async () => {
  const setup = await (await post("/setup")).json();
  await warp.load(setup.calibration);
  return [setup, await Promise.all(setup.exhibits.map(loadExhibit))];
}, (error) => (fault.textContent = `Reconnecting: ${error.message}`));
fault.textContent = "";

export const kiosk = new Kiosk(new Stage(gl, models, warp.aspect), warp, exhibits, setup);

const link = new Link((message) => {
  // A kiosk that was started again may have another display or other exhibits.
  if (message.run && message.run !== setup.run) location.reload();
  kiosk.receive(message);
});
if (setup.webcam) sendWebcam(link, (text) => (kiosk.cameraFault = text));
addEventListener("keydown", (event) => kiosk.key(event));
addEventListener("click", () => document.documentElement.requestFullscreen());

let lastMs;
requestAnimationFrame(function frame(nowMs) {
  requestAnimationFrame(frame);
  kiosk.draw((nowMs - (lastMs ?? nowMs)) / 1000);
  lastMs = nowMs;
});
