// The maps over the photo, to zoom and pan.

const [low, high] = data.span;
const depthShare = (depth) => (depth - low) / (high - low || 1);
const [BLACK, RED, MAGENTA] = [[0, 0, 0], [255, 40, 40], [255, 0, 255]].map(opaque);

// Each gives a picture for the input's side and one for the result's, or one for both.
const layers = {
  depth: ({ before, after }) => [before, after].map((map) => colourise(map, data.colours.depth, depthShare)),
  confidence: ({ confidence }) => [colourise(confidence, data.colours.share, (level) => (level % FILLED) / 100)],
  filled: ({ after, confidence }) => [
    paint(after, (_, i) => (Number.isNaN(after.values[i]) ? BLACK : confidence.values[i] >= FILLED ? MAGENTA : 0)),
  ],
  alignment: ({ given, after }) => [given, after].map((map) => paint(map, (_, i) => (isEdge(map, i) ? RED : 0))),
};

// What all views share: a picture that lies at `left` and `top`, `scale` screen pixels to its one.
class View {
  split = 0.5;
  greatestZoom = 64;

  fitTo({ width, height }, [left, top, right, bottom], margin = 1) {
    this.fit = this.scale = margin * Math.min(width / (right - left || 1), height / (bottom - top || 1));
    this.left = (width - this.scale * (left + right)) / 2;
    this.top = (height - this.scale * (top + bottom)) / 2;
  }

  pan(right, down) {
    this.left += right;
    this.top += down;
  }

  zoom(factor, x, y) {
    const scale = Math.min(Math.max(this.scale * factor, this.fit / 2), this.greatestZoom * this.fit);
    this.left = x + (this.left - x) * (scale / this.scale);
    this.top = y + (this.top - y) * (scale / this.scale);
    this.scale = scale;
  }

  grab() {}

  drag(right, down) {
    this.pan(right, down);
  }
}

class FlatView extends View {
  greatestZoom = 128;

  reset(canvas) {
    this.fitTo(canvas, [0, 0, frame.after.width, frame.after.height]);
  }

  // Side 0 is the input and 1 the result.
  draw(pen, side, view, opacity) {
    const { photo, after } = frame, pictures = ofFrame(view, layers[view]), layer = pictures[side] ?? pictures[0];
    pen.transform(this.scale, 0, 0, this.scale, this.left, this.top);
    pen.drawImage(photo, 0, 0);
    pen.globalAlpha = view === "alignment" ? 1 : opacity;
    pen.imageSmoothingEnabled = layer.width > this.scale * after.width;
    pen.drawImage(layer, 0, 0, after.width, after.height);
    if (view === "alignment") this.drawMoves(pen);
  }

  drawMoves(pen) {
    pen.strokeStyle = pen.fillStyle = "yellow";
    pen.lineWidth = (1.5 * devicePixelRatio) / this.scale;
    for (const [startX, startY, endX, endY] of frame.moves) {
      pen.stroke(new Path2D(`M ${startX} ${startY} L ${endX} ${endY}`));
      pen.beginPath();
      pen.arc(endX, endY, 2 * pen.lineWidth, 0, 2 * Math.PI);
      pen.fill();
    }
  }

  describe(screenX, screenY) {
    const { before, after, confidence } = frame;
    const column = (screenX - this.left) / this.scale, row = (screenY - this.top) / this.scale;
    const x = column / after.width, y = row / after.height;
    if (x < 0 || x >= 1 || y < 0 || y >= 1) return "";
    const level = valueAt(confidence, x, y);
    return [
      `pixel ${Math.floor(column)}, ${Math.floor(row)}`,
      `input ${depthText(valueAt(before, x, y))}`,
      `result ${depthText(valueAt(after, x, y))}${level >= FILLED ? " (filled)" : ""}`,
      `confidence ${level % FILLED}%`,
    ].join(" · ");
  }
}
