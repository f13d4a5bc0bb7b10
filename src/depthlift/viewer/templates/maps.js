// The maps that page.py packed, and pictures of them.

const DROPPED_BITS = 11, BIAS = 128, FILLED = 128;
const EDGE_STEP = 0.03;

const decoded = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

async function unpack({ width, height, bytes }) {
  const stream = new Blob([decoded(bytes)]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const count = width * height, values = new Uint32Array(count);
  for (let i = 0, sum = 0; i < count; i++) {
    const step = planes[i] | (planes[i + count] << 8) | (planes[i + 2 * count] << 16);
    values[i] = sum = (sum + step - BIAS) & 0xffffff;
  }
  return { width, height, values };
}

async function unpackDepth(packed) {
  const map = await unpack(packed);
  return { ...map, values: new Float32Array(map.values.map((bits) => bits << DROPPED_BITS).buffer) };
}

// x and y are shares of the width and the height.
function valueAt({ width, height, values }, x, y) {
  return values[Math.floor(y * height) * width + Math.floor(x * width)];
}

const opaque = ([red, green, blue]) => (0xff000000 | (blue << 16) | (green << 8) | red) >>> 0;

function paint({ width, height, values }, colourOf) {
  const pixels = new Uint8ClampedArray(new Uint32Array(values.length).map(colourOf).buffer);
  const picture = new OffscreenCanvas(width, height);
  picture.getContext("2d").putImageData(new ImageData(pixels, width), 0, 0);
  return picture;
}

function colourise(map, colours, shareOf) {
  const table = colours.map(opaque);
  return paint(map, (_, i) => {
    const share = Math.min(Math.max(shareOf(map.values[i]), 0), 1);
    return table[Math.round(255 * share)] ?? opaque([0, 0, 0]);
  });
}

function isEdge({ width, values }, i) {
  const steps = (a, b) => Math.abs(a - b) > EDGE_STEP * Math.abs(a);
  return (i % width > 0 && steps(values[i], values[i - 1])) || steps(values[i], values[i - width]);
}

function once(make) {
  let made;
  return () => (made ??= make());
}

// `given` is the input as it came, and `before` the same after any correction.
async function openFrame(packed) {
  const photo = Object.assign(new Image(), { src: packed.photo });
  const [before, given, after, confidence] = await Promise.all([
    unpackDepth(packed.before), unpackDepth(packed.given ?? packed.before), unpackDepth(packed.after),
    unpack(packed.confidence), photo.decode(),
  ]);
  return { ...packed, photo, before, given, after, confidence, memo: {} };
}

const depthText = (depth) => (Number.isNaN(depth) ? "hole" : `${+depth.toPrecision(4)} ${data.unit}`);

let frame = await openFrame(data.frames[0]);
const ofFrame = (name, make) => (frame.memo[name] ??= make(frame));
