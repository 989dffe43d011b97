// The browser's own camera, sent to the kiosk as JPEG.

import { persist } from "./link.js";

const WIDTH = 640, FPS = 30, QUALITY = 0.8;

/** Never ends: a camera that is refused or unplugged is asked for again. */
export function sendWebcam(link, report) {
  persist(async () => {
    const stream = await navigator.mediaDevices.getUserMedia({ video: { width: WIDTH, frameRate: FPS } });
    const [track] = stream.getVideoTracks();
    try {
      const video = Object.assign(document.createElement("video"), { srcObject: stream, muted: true });
      await video.play();
      report("");
      const height = Math.round((WIDTH * video.videoHeight) / video.videoWidth);
      const canvas = Object.assign(document.createElement("canvas"), { width: WIDTH, height });
      const context = canvas.getContext("2d", { willReadFrequently: true });
      while (track.readyState === "live") {
        const due = new Promise((resolve) => setTimeout(resolve, 1000 / FPS));
        context.drawImage(video, 0, 0, WIDTH, height);
        // `toBlob` waits for an idle moment, which a page that always draws may not have.
        link.offer(canvas.toDataURL("image/jpeg", QUALITY).split(",")[1]);
        await due;
      }
    } finally {
      track.stop();
    }
    throw Error("The camera was unplugged");
  }, (error) => report(error.message));
}
