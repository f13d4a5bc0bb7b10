// Point clouds, drawn through a z-buffer in plain JavaScript, so that they need no GPU.

const CLOUD_POINTS = 350_000, ASSUMED_HALF_VIEW = Math.PI / 6, LARGEST_DOT = 60;

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const pointAt = ({ places }, i) => [...places.subarray(3 * i, 3 * i + 3)];
const quantile = (numbers, share) => Float32Array.from(numbers).sort()[Math.floor(share * (numbers.length - 1))];
const someOf = (cloud) => Array.from({ length: 2000 }, (_, i) => pointAt(cloud, Math.floor(((i * 0.618) % 1) * cloud.colours.length)));

// A camera that orbits. It projects to the plane at a depth of 1, which the view pans and zooms.
class OrbitView extends View {
  greatestZoom = 25;

  reset(canvas) {
    const points = someOf(this.cloud(1));
    this.pivot = [0, 1, 2].map((axis) => quantile(points.map((point) => point[axis]), 0.5));
    this.start(points);
    const seen = points.map((point) => this.project(point)).filter(([, , depth]) => depth > 0);
    const kept = this.mustShow().map((point) => this.project(point)).filter(([, , depth]) => depth > 0);
    const corner = (share, extreme) => [0, 1].map((axis) => (
      extreme(quantile(seen.map((place) => place[axis]), share), ...kept.map((place) => place[axis]))
    ));
    this.fitTo(canvas, [...corner(0.02, Math.min), ...corner(0.98, Math.max)], 0.9);
  }

  mustShow() {
    return [];
  }

  // The camera's right, down and ahead. The pivot lies at `offset` along them.
  get axes() {
    const [cosYaw, sinYaw, cosPitch, sinPitch] = [this.yaw, this.pitch].flatMap((a) => [Math.cos(a), Math.sin(a)]);
    return [
      [cosYaw, 0, sinYaw],
      [sinYaw * sinPitch, cosPitch, -cosYaw * sinPitch],
      [-sinYaw * cosPitch, sinPitch, cosYaw * cosPitch],
    ];
  }

  inCamera(point) {
    const away = point.map((value, axis) => value - this.pivot[axis]);
    return this.axes.map((direction, axis) => dot(direction, away) + this.offset[axis]);
  }

  project(point) {
    const [x, y, depth] = this.inCamera(point);
    return [x / depth, y / depth, depth];
  }

  // From now on it orbits what is in the middle of the view.
  grab() {
    const point = this.shownAt(canvas.width / 2, canvas.height / 2);
    if (point) [this.offset, this.pivot] = [this.inCamera(point), point];
  }

  drag(right, down) {
    this.yaw -= right / 300 / devicePixelRatio;
    this.pitch = Math.min(Math.max(this.pitch + down / 300 / devicePixelRatio, -1.57), 1.57);
  }

  shownAt(x, y) {
    const { width, height } = canvas, side = +(x >= divider());
    if (x < 0 || y < 0 || x >= width || y >= height) return undefined;
    const index = this.shown?.[side]?.[Math.floor(y) * width + Math.floor(x)];
    return index > 0 ? pointAt(this.cloud(side), index - 1) : undefined;
  }

  draw(pen, side) {
    const { width, height } = pen.canvas, { places, colours, gaps } = this.cloud(side);
    const [right, down, ahead] = this.axes, [x0, y0, z0] = this.inCamera([0, 0, 0]), { scale } = this;
    const shown = new Uint32Array(width * height), nearest = new Float32Array(width * height).fill(Infinity);
    for (let i = 0; i < colours.length; i++) {
      const x = places[3 * i], y = places[3 * i + 1], z = places[3 * i + 2];
      const depth = z0 + ahead[0] * x + ahead[1] * y + ahead[2] * z, zoom = scale / depth;
      if (depth <= 0) continue;
      const size = Math.min(Math.ceil(1.4 * gaps[i] * zoom), LARGEST_DOT);
      const left = Math.round(this.left + zoom * (x0 + right[0] * x + right[2] * z) - size / 2);
      const top = Math.round(this.top + zoom * (y0 + down[0] * x + down[1] * y + down[2] * z) - size / 2);
      const first = Math.max(left, 0), last = Math.min(left + size, width);
      for (let row = Math.max(top, 0); first < last && row < Math.min(top + size, height); row++) {
        for (let at = row * width + first; at < row * width + last; at++) {
          if (depth >= nearest[at]) continue;
          nearest[at] = depth;
          shown[at] = i + 1;
        }
      }
    }
    (this.shown ??= [])[side] = shown;
    pen.drawImage(paint({ width, height, values: shown }, (_, i) => colours[shown[i] - 1] ?? 0), 0, 0);
  }
}

// `gaps` are the distances to the next points. `edges` are the points on a step in depth.
function pointsOf(map, { photo, after, camera }) {
  const { width, height } = after, assumed = width / 2 / Math.tan(ASSUMED_HALF_VIEW);
  const [fx, fy, cx, cy] = camera ?? [assumed, assumed, width / 2, height / 2];
  const spacing = Math.ceil(Math.sqrt((width * height) / CLOUD_POINTS));
  const pen = new OffscreenCanvas(width, height).getContext("2d");
  pen.drawImage(photo, 0, 0);
  const pixels = new Uint32Array(pen.getImageData(0, 0, width, height).data.buffer);
  const places = [], colours = [], gaps = [], edges = [];
  for (let row = 0; row < height; row += spacing) {
    for (let column = 0; column < width; column += spacing) {
      const value = valueAt(map, (column + 0.5) / width, (row + 0.5) / height);
      const x = (column - cx) / fx, y = (row - cy) / fy;
      const z = data.kind === "disparity" ? 1 / value : data.kind === "range" ? value / Math.hypot(x, y, 1) : value;
      if (!(z > 0 && z < Infinity)) continue;
      places.push(x * z, y * z, z);
      colours.push(pixels[row * width + column]);
      gaps.push((spacing * z) / fx);
      if (isEdge(after, row * width + column)) edges.push([x * z, y * z, z]);
    }
  }
  return { places: new Float32Array(places), colours: new Uint32Array(colours), gaps, edges };
}

class CloudView extends OrbitView {
  cloud(side) {
    return ofFrame("clouds", () => [frame.before, frame.after].map((map) => pointsOf(map, frame)))[side];
  }

  start() {
    Object.assign(this, { yaw: 0.25, pitch: 0.15, offset: this.pivot });
  }

  // The divider starts among the edges, where input and result differ.
  reset(canvas) {
    super.reset(canvas);
    const middle = quantile(this.cloud(1).edges.map((point) => this.project(point)[0]), 0.4);
    this.split = Math.min(Math.max((this.left + this.scale * middle) / canvas.width || 0.5, 0.2), 0.8);
  }

  describe(x, y) {
    const point = this.shownAt(x, y);
    if (!point) return "";
    const value = { depth: point[2], disparity: 1 / point[2], range: Math.hypot(...point) }[data.kind];
    return `${x < divider() ? "input" : "result"} ${depthText(value)}`;
  }
}
