// Loads what the page needs, however long that takes, and again in place when the kiosk restarts.

import { closeExhibits, loadExhibits } from "./exhibits.js";
import { Kiosk } from "./kiosk.js";
import { Link, persist, post } from "./link.js";
import { Stage } from "./stage.js";
import { Warp } from "./warp.js";
import { Webcam } from "./webcam.js";

const SETTLE_MS = 200; // a window that is being dragged changes its size many times a second

const canvas = document.getElementById("panel"), fault = document.getElementById("fault");
const fetchSetup = () => persist(async () => (await post("/setup")).json());

let setup = await fetchSetup(), loading = null;
const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
if (!gl) throw Error((fault.textContent = setup.phrases.no_webgl));
canvas.addEventListener("webglcontextlost", () => location.reload());

const warp = new Warp(gl);
const link = new Link((message) => {
  if (message.run && message.run !== setup.run) loading ??= load();
  kiosk.receive(message);
});
const webcam = new Webcam(link);
export const kiosk = new Kiosk(new Stage(gl), warp, webcam);

/** A reload would leave full screen, so only new code for the page is worth one. */
async function load() {
  await persist(async () => {
    const { version } = setup, before = kiosk.venue.exhibits;
    setup = await fetchSetup();
    if (setup.version !== version) location.reload();
    Object.assign(document, { title: setup.title }).documentElement.lang = setup.language;
    const calibration = await (await post("/saved")).json();
    await warp.load(calibration);
    kiosk.open({ ...setup, calibration, exhibits: await loadExhibits(setup.exhibits) });
    closeExhibits(before);
  }, (error) => {
    const { reconnecting, no_display } = setup.phrases;
    if (!kiosk.screen) fault.textContent = error.status === 400 ? no_display : reconnecting;
  });
  fault.textContent = kiosk.screen ? "" : setup.phrases.no_exhibits;
  webcam.want(setup.webcam);
  loading = null;
}

let resizing, lastMs;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(() => persist(() => warp.refit()), SETTLE_MS);
});
addEventListener("keydown", (event) => kiosk.key(event));
addEventListener("click", () => document.documentElement.requestFullscreen());
await (loading ??= load());

requestAnimationFrame(function frame(nowMs) {
  requestAnimationFrame(frame);
  kiosk.advance((nowMs - (lastMs ?? nowMs)) / 1000);
  kiosk.draw();
  lastMs = nowMs;
});
