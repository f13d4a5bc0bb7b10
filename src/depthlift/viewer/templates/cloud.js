// The point cloud, drawn through a z-buffer in plain JavaScript, so that it needs no GPU.

const CLOUD_POINTS = 350_000, ASSUMED_HALF_VIEW = Math.PI / 6;
const assumedFocal = after.width / 2 / Math.tan(ASSUMED_HALF_VIEW);
const [fx, fy, cx, cy] = data.camera ?? [assumedFocal, assumedFocal, after.width / 2, after.height / 2];
const spacing = Math.ceil(Math.sqrt((after.width * after.height) / CLOUD_POINTS));

function pointsOf(map) {
  const pen = new OffscreenCanvas(after.width, after.height).getContext("2d");
  pen.drawImage(photo, 0, 0);
  const pixels = new Uint32Array(pen.getImageData(0, 0, after.width, after.height).data.buffer);
  const places = [], colours = [];
  for (let row = 0; row < after.height; row += spacing) {
    for (let column = 0; column < after.width; column += spacing) {
      const value = valueAt(map, (column + 0.5) / after.width, (row + 0.5) / after.height);
      const x = (column - cx) / fx, y = (row - cy) / fy;
      const z = { depth: value, disparity: 1 / value, range: value / Math.hypot(x, y, 1) }[data.kind];
      if (!(z > 0 && z < Infinity)) continue;
      places.push(x * z, y * z, z);
      colours.push(pixels[row * after.width + column]);
    }
  }
  return { places: new Float32Array(places), colours: new Uint32Array(colours) };
}

const clouds = once(() => [before, after].map(pointsOf));
const medianDepth = once(() => {
  const depths = clouds()[1].places.filter((_, i) => i % 3 === 2).sort();
  return depths[depths.length >> 1];
});

class CloudView {
  reset({ width, height }) {
    this.scale = 0.9 * Math.min(width / after.width, height / after.height);
    this.yaw = 0.25;
    this.pitch = 0.15;
  }

  drag(right, down) {
    this.yaw -= right / 300;
    this.pitch += down / 300;
  }

  zoom(factor) {
    this.scale *= factor;
  }

  draw(pen, side) {
    const { width, height } = pen.canvas, { places, colours } = clouds()[side];
    const pivot = medianDepth(), focal = fx * this.scale;
    const [cosYaw, sinYaw, cosPitch, sinPitch] = [this.yaw, this.pitch]
      .flatMap((angle) => [Math.cos(angle), Math.sin(angle)]);
    const dot = Math.min(Math.ceil(1.4 * spacing * this.scale), 5);
    const values = new Uint32Array(width * height);
    const nearest = new Float32Array(width * height).fill(Infinity);
    for (let i = 0; i < colours.length; i++) {
      const x = places[3 * i], y = places[3 * i + 1], z = places[3 * i + 2] - pivot;
      const ahead = z * cosYaw - x * sinYaw, depth = pivot + ahead * cosPitch + y * sinPitch;
      const left = Math.round(width / 2 + (focal * (x * cosYaw + z * sinYaw)) / depth);
      const top = Math.round(height / 2 + (focal * (y * cosPitch - ahead * sinPitch)) / depth);
      if (depth <= 0 || left < 0 || top < 0 || left + dot > width || top + dot > height) continue;
      for (let row = top; row < top + dot; row++) {
        for (let at = row * width + left, end = at + dot; at < end; at++) {
          if (depth >= nearest[at]) continue;
          nearest[at] = depth;
          values[at] = colours[i];
        }
      }
    }
    pen.drawImage(paint({ width, height, values }, (_, i) => values[i]), 0, 0);
  }

  describe() {
    return "";
  }
}
