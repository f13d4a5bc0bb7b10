// The maps over the photo, to zoom and pan.

const [low, high] = data.span;
const depthShare = (depth) => (depth - low) / (high - low || 1);
const layers = {
  depth: once(() => [before, after].map((map) => colourise(map, data.colours.depth, depthShare))),
  confidence: once(() => {
    const picture = colourise(confidence, data.colours.share, (level) => (level % FILLED) / 100);
    return [picture, picture];
  }),
  alignment: once(() => [before, after].map(outline)),
};

class FlatView {
  // Screen pixels per pixel of the result, and where its corner lies.
  reset({ width, height }) {
    this.fit = this.scale = Math.min(width / after.width, height / after.height);
    this.left = (width - this.scale * after.width) / 2;
    this.top = (height - this.scale * after.height) / 2;
  }

  drag(right, down) {
    this.left += right;
    this.top += down;
  }

  zoom(factor, x, y) {
    const scale = Math.min(Math.max(this.scale * factor, this.fit / 2), 64 * Math.max(this.fit, 1));
    this.left = x + (this.left - x) * (scale / this.scale);
    this.top = y + (this.top - y) * (scale / this.scale);
    this.scale = scale;
  }

  // Side 0 is the input and 1 the result.
  draw(pen, side, view, opacity) {
    pen.transform(this.scale, 0, 0, this.scale, this.left, this.top);
    pen.drawImage(photo, 0, 0);
    const layer = layers[view]()[side];
    pen.globalAlpha = view === "alignment" ? 1 : opacity;
    pen.imageSmoothingEnabled = layer.width > this.scale * after.width;
    pen.drawImage(layer, 0, 0, after.width, after.height);
    if (view === "alignment") this.drawMoves(pen);
  }

  drawMoves(pen) {
    pen.strokeStyle = pen.fillStyle = "yellow";
    pen.lineWidth = 1.5 / this.scale;
    for (const [startX, startY, endX, endY] of data.moves) {
      pen.stroke(new Path2D(`M ${startX} ${startY} L ${endX} ${endY}`));
      pen.beginPath();
      pen.arc(endX, endY, 2 * pen.lineWidth, 0, 2 * Math.PI);
      pen.fill();
    }
  }

  describe(screenX, screenY) {
    const column = (screenX - this.left) / this.scale, row = (screenY - this.top) / this.scale;
    const x = column / after.width, y = row / after.height;
    if (x < 0 || x >= 1 || y < 0 || y >= 1) return "";
    const text = (depth) => (Number.isNaN(depth) ? "hole" : `${+depth.toPrecision(4)} ${data.unit}`);
    const level = valueAt(confidence, x, y);
    return [
      `pixel ${Math.floor(column)}, ${Math.floor(row)}`,
      `input ${text(valueAt(before, x, y))}`,
      `result ${text(valueAt(after, x, y))}${level >= FILLED ? " (filled)" : ""}`,
      `confidence ${level % FILLED}%`,
    ].join(" · ");
  }
}
