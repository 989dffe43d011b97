// The browser's own camera, sent to the kiosk as JPEG.

import { persist } from "./link.js";

const WIDTH = 640, FPS = 30, QUALITY = 0.8, LONGEST_WAIT_MS = 250;
const ADVICE = { NotAllowedError: "webcam_refused", SecurityError: "webcam_refused", NotReadableError: "webcam_busy", AbortError: "webcam_busy" };

/** A hidden page is told of no frames, and nor is one whose camera has gone, so time ends the wait too. */
function nextFrame(video) {
  let request, timer;
  return new Promise((resolve) => {
    request = video.requestVideoFrameCallback(resolve);
    timer = setTimeout(resolve, document.hidden ? 1000 / FPS : LONGEST_WAIT_MS);
  }).then(() => {
    video.cancelVideoFrameCallback(request);
    clearTimeout(timer);
  });
}

export class Webcam {
  /** The name of the phrase that says what to do, while there is no picture. */
  advice = null;

  constructor(link) {
    this.link = link;
  }

  /** While it is wanted, a camera that is refused or unplugged is asked for again. */
  want(wanted) {
    this.wanted = wanted;
    this.running ??= persist(() => this.film(), (error) => (this.advice = ADVICE[error.name] ?? "webcam_missing"))
      .then(() => (this.running = this.advice = null));
  }

  async film() {
    if (!this.wanted) return;
    this.advice ??= "webcam_refused"; // the browser may be waiting for an answer
    const stream = await navigator.mediaDevices.getUserMedia({ video: { width: WIDTH, frameRate: FPS } });
    const [track] = stream.getVideoTracks();
    try {
      const video = Object.assign(document.createElement("video"), { srcObject: stream, muted: true });
      await video.play();
      this.advice = null;
      const height = Math.round((WIDTH * video.videoHeight) / video.videoWidth);
      const canvas = Object.assign(document.createElement("canvas"), { width: WIDTH, height });
      const context = canvas.getContext("2d", { willReadFrequently: true });
      while (this.wanted) {
        if (track.readyState !== "live") throw Error("The camera was unplugged");
        context.drawImage(video, 0, 0, WIDTH, height);
        // `toBlob` waits for an idle moment, which a page that always draws may not have.
        this.link.offer(canvas.toDataURL("image/jpeg", QUALITY).split(",")[1]);
        await nextFrame(video);
      }
    } finally {
      track.stop();
    }
  }
}
