// The maps that page.py packed, and pictures of them.

const DROPPED_BITS = 11, BIAS = 128, FILLED = 128;
const EDGE_STEP = 0.03;

async function unpack({ width, height, bytes }) {
  const deflated = new Blob([Uint8Array.from(atob(bytes), (letter) => letter.charCodeAt(0))]);
  const stream = deflated.stream().pipeThrough(new DecompressionStream("deflate"));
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

function outline(map) {
  const { width, values } = map, red = opaque([255, 40, 40]);
  const steps = (a, b) => Math.abs(a - b) > EDGE_STEP * Math.abs(a);
  return paint(map, (_, i) => {
    const across = i % width > 0 && steps(values[i], values[i - 1]);
    return across || steps(values[i], values[i - width]) ? red : 0;
  });
}

function once(make) {
  let made;
  return () => (made ??= make());
}

const photo = document.querySelector("#photo");
const [before, after, confidence] = await Promise.all([
  unpackDepth(data.before), unpackDepth(data.after), unpack(data.confidence), photo.decode(),
]);
