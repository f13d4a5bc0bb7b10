// Ties the form and the pointer to the two views. The input is drawn left of the divider.

const GRIP = 10;
const canvas = document.querySelector("canvas"), pen = canvas.getContext("2d");
const form = document.querySelector("#controls"), readout = document.querySelector("output");
const flat = new FlatView(), cloud = new CloudView();
const current = () => (form.view.value === "cloud" ? cloud : flat);
const divider = () => (form.view.value === "confidence" ? 0 : form.split.value * canvas.width);
const place = (event) => [event.offsetX * devicePixelRatio, event.offsetY * devicePixelRatio];
const onDivider = (x) => Math.abs(x - divider()) < GRIP * devicePixelRatio;

function draw() {
  const view = form.view.value, split = divider(), { width, height } = canvas;
  for (const part of document.querySelectorAll("[data-views]")) {
    part.hidden = !part.dataset.views.includes(view);
  }
  pen.clearRect(0, 0, width, height);
  [[0, split], [split, width]].forEach(([start, end], side) => {
    pen.save();
    pen.clip(new Path2D(`M ${start} 0 H ${end} V ${height} H ${start} Z`));
    current().draw(pen, side, view, +form.opacity.value);
    pen.restore();
  });
  if (view !== "confidence") drawDivider(split);
  document.body.dataset.drawn = view;
}

function drawDivider(split) {
  pen.save();
  pen.translate(split, 0);
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { fillStyle: "#000a", font: "15px system-ui", textAlign: "center" });
  pen.fillRect(-60, 0, 120, 26);
  pen.fillStyle = "white";
  pen.fillRect(-1, 0, 2, canvas.height);
  pen.fillText("input", -30, 18);
  pen.fillText("result", 30, 18);
  pen.restore();
}

let frame;
function redraw() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(draw);
}

// A view that the user has moved is not fitted to the window again.
const moved = new Set();
function moving() {
  moved.add(current());
  return current();
}

let holdsDivider = false, last;
canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  last = place(event);
  holdsDivider = onDivider(last[0]);
};
canvas.onpointermove = (event) => {
  const [x, y] = place(event);
  if (canvas.hasPointerCapture(event.pointerId)) {
    if (holdsDivider) form.split.value = x / canvas.width;
    else moving().drag(x - last[0], y - last[1]);
    redraw();
  }
  last = [x, y];
  canvas.style.cursor = onDivider(x) ? "ew-resize" : "";
  readout.value = current().describe(x, y);
};
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  moving().zoom(Math.exp(-event.deltaY / 400), ...place(event));
  redraw();
}, { passive: false });
canvas.ondblclick = () => {
  moved.delete(current());
  current().reset(canvas);
  redraw();
};
form.oninput = () => {
  readout.value = "";
  redraw();
};

new ResizeObserver(() => {
  canvas.width = Math.max(1, canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.max(1, canvas.clientHeight * devicePixelRatio);
  for (const view of [flat, cloud]) if (!moved.has(view)) view.reset(canvas);
  redraw();
}).observe(canvas);
