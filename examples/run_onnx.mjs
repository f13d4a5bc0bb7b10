// Runs an exported model with no Python: node run_onnx.mjs lift.onnx
import * as ort from "onnxruntime-web";

function image(channels, height, width, valueAt) {
  const values = Float32Array.from({ length: channels * height * width }, (_, i) => valueAt(i % width));
  return new ort.Tensor("float32", values, [1, channels, height, width]);
}

// A dark wall at 1 m ends at column 28, halfway through a depth pixel. Behind it is a light one at 2 m.
const session = await ort.InferenceSession.create(process.argv[2]);
const { sharp } = await session.run({
  photo: image(3, 64, 64, (x) => (x < 28 ? 0.2 : 0.8)),
  depth: image(1, 8, 8, (x) => [1, 1, 1, 1.5][x] ?? 2),
  valid: image(1, 8, 8, () => 1),
  trust: image(1, 1, 1, () => 1),
});
console.log(JSON.stringify([...sharp.data.slice(32 * 64 + 24, 32 * 64 + 32)]));
