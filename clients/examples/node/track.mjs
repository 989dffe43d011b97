// Track JPEG frames with nothing but the protos. Usage: node track.mjs PROTOS ADDRESS FRAME.jpg...
import { readFileSync } from "node:fs";
import grpc from "@grpc/grpc-js";
import loader from "@grpc/proto-loader";

const [protos, address, ...frames] = process.argv.slice(2);
const options = { includeDirs: [protos], longs: Number, enums: String, defaults: true };
const definition = loader.loadSync("handloop_protos/v1/tracking.proto", options);
const { TrackingService } = grpc.loadPackageDefinition(definition).handloop_protos.v1;

const stream = new TrackingService(address, grpc.credentials.createInsecure()).track();
stream.on("data", ({ result, error }) => {
  if (error) console.error(error.message);
  for (const { id, side, box } of result?.hands ?? []) {
    const which = side.replace("SIDE_", "").toLowerCase();
    console.log(`frame ${result.frame}: hand ${id} is a ${which} hand at`, Object.values(box).join());
  }
});
stream.write({ open: {} });
frames.forEach((path, index) => {
  stream.write({ frame: { image: { jpeg: readFileSync(path) }, timeS: index / 30 } });
});
stream.end();
