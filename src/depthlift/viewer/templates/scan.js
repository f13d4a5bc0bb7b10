// A whole capture: its points, and the cameras among them.

const distance = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));

class ScanView extends OrbitView {
  cloud = once(() => {
    const places = new Float32Array(decoded(data.scan.places).buffer);
    const colours = new Uint32Array(decoded(data.scan.colours).buffer);
    return { places, colours, gaps: new Float32Array(colours.length).fill(data.scan.gap) };
  });

  mustShow() {
    return data.scan.cameras.map(([place]) => place);
  }

  start(points) {
    const away = (point) => distance(point, this.pivot);
    const reach = Math.max(quantile(points.map(away), 0.9), ...this.mustShow().map(away));
    Object.assign(this, { yaw: 0.3, pitch: 0.45, offset: [0, 0, 2.5 * reach] });
  }

  draw(pen) {
    super.draw(pen, 1);
    pen.lineWidth = devicePixelRatio;
    data.scan.cameras.forEach((corners) => this.drawCamera(pen, corners, "cyan"));
    pen.lineWidth = 2.5 * devicePixelRatio;
    if (frame.corners) this.drawCamera(pen, frame.corners, "yellow");
  }

  // The first corner is the camera's place.
  drawCamera(pen, corners, colour) {
    const seen = corners.map((corner) => this.project(corner));
    if (seen.some(([, , depth]) => depth <= 0)) return;
    const places = seen.map(([x, y]) => `${this.left + this.scale * x} ${this.top + this.scale * y}`);
    pen.strokeStyle = colour;
    pen.stroke(new Path2D(`M ${[0, 1, 2, 0, 3, 4, 1, 4, 0, 2, 3].map((i) => places[i]).join(" L ")}`));
  }

  describe(x, y) {
    const point = this.shownAt(x, y), from = frame.corners?.[0];
    if (!point || !from) return "";
    return `${depthText(distance(point, from))} from this frame's camera`;
  }
}
