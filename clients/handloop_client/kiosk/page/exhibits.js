// Fetches the exhibits. One that the browser cannot read goes to the kiosk's log, and the rest are shown.

import { post } from "./link.js";

async function read(exhibit, parts) {
  if (exhibit.kind === "picture") return { image: await createImageBitmap(parts[0]) };
  const { loadModel } = await import("./models/model.js"); // pictures alone need no three.js
  return { model: await loadModel(exhibit, parts) };
}

export async function loadExhibits(listed) {
  const exhibits = [];
  for (const [index, exhibit] of listed.entries()) {
    const fetchPart = async (_, part) => (await post(`/exhibits/${index}/${part}`)).blob();
    const parts = await Promise.all(Array.from({ length: exhibit.parts }, fetchPart));
    try {
      exhibits.push({ ...exhibit, ...(await read(exhibit, parts)) });
    } catch (error) {
      await post(`/exhibits/${index}/fault`, String(error?.message ?? error?.error ?? error));
    }
  }
  return exhibits;
}

export function closeExhibits(exhibits) {
  for (const { image, model } of exhibits) (image ?? model).close();
}
