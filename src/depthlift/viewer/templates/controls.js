// Ties the form to the views. The input is drawn left of the divider.

const COMPARING = ["depth", "alignment", "cloud"], SEE_THROUGH = ["depth", "confidence", "filled"];
const canvas = document.querySelector("canvas"), pen = canvas.getContext("2d");
const form = document.querySelector("#controls"), readout = document.querySelector("output");
const flat = new FlatView(), orbits = { cloud: new CloudView(), scan: new ScanView() };
const compares = () => COMPARING.includes(form.view.value);
const divider = () => (compares() ? current().split * canvas.width : 0);

// A view is fitted when first shown, and again on a resize unless the user has moved it.
const fitted = new Set(), moved = new Set();
function current() {
  const view = orbits[form.view.value] ?? flat;
  if (!fitted.has(view)) {
    fitted.add(view);
    view.reset(canvas);
  }
  return view;
}

function moving() {
  moved.add(current());
  redraw();
  return current();
}

function resetView() {
  for (const views of [moved, fitted]) views.delete(orbits[form.view.value] ?? flat);
  redraw();
}

// Where a finger or the keys read a depth. A mouse has its own pointer.
let mark;

function draw() {
  const view = form.view.value, split = divider(), { width, height } = canvas;
  for (const part of document.querySelectorAll("[data-view], [data-frame]")) {
    part.classList.toggle("away", part.dataset.view !== view && part.dataset.frame !== form.frame.value);
  }
  Object.assign(form.split, { disabled: !compares(), value: current().split });
  form.opacity.disabled = !SEE_THROUGH.includes(view);
  pen.clearRect(0, 0, width, height);
  [[0, split], [split, width]].forEach(([start, end], side) => {
    if (start === end) return;
    pen.save();
    pen.clip(new Path2D(`M ${start} 0 H ${end} V ${height} H ${start} Z`));
    current().draw(pen, side, view, +form.opacity.value);
    pen.restore();
  });
  if (compares()) overlay(split, 0, drawDivider);
  if (mark) {
    overlay(...mark, drawMark);
    readout.value = current().describe(...mark);
  }
  document.body.dataset.drawn = view;
}

function overlay(x, y, drawing) {
  pen.save();
  pen.transform(devicePixelRatio, 0, 0, devicePixelRatio, x, y);
  drawing();
  pen.restore();
}

function drawDivider() {
  Object.assign(pen, { fillStyle: "#000a", font: "15px system-ui", textAlign: "center" });
  pen.fillRect(-60, 0, 120, 26);
  pen.fillStyle = "white";
  pen.fillRect(-1, 0, 2, canvas.height);
  pen.fillText("input", -30, 18);
  pen.fillText("result", 30, 18);
}

function drawMark() {
  for (const [strokeStyle, lineWidth] of [["black", 4], ["white", 2]]) {
    Object.assign(pen, { strokeStyle, lineWidth });
    pen.stroke(new Path2D("M -14 0 h 9 M 5 0 h 9 M 0 -14 v 9 M 0 5 v 9"));
  }
}

let request;
function redraw() {
  cancelAnimationFrame(request);
  request = requestAnimationFrame(draw);
}

form.oninput = async ({ target }) => {
  readout.value = "";
  if (target === form.split) current().split = +target.value;
  if (target === form.frame) {
    const wanted = target.value, opened = await openFrame(data.frames[wanted]);
    if (wanted !== target.value) return;
    frame = opened;
    if (!moved.has(orbits.cloud)) fitted.delete(orbits.cloud);
  }
  redraw();
};

new ResizeObserver(() => {
  canvas.width = Math.max(1, canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.max(1, canvas.clientHeight * devicePixelRatio);
  for (const view of fitted) if (!moved.has(view)) fitted.delete(view);
  redraw();
}).observe(canvas);
