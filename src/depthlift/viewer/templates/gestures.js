// The mouse, fingers and keys. Lengths are in CSS pixels until they meet the canvas.

const GRIP = { mouse: 10, touch: 22 }, TAP = 8, KEY_STEP = 24, KEY_ZOOM = 1.3, WHEEL_STEP = 400;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOM_KEYS = { "+": KEY_ZOOM, "=": KEY_ZOOM, "-": 1 / KEY_ZOOM };

function place({ clientX, clientY }) {
  const { left, top } = canvas.getBoundingClientRect();
  return [(clientX - left) * devicePixelRatio, (clientY - top) * devicePixelRatio];
}

function onDivider(event) {
  const grip = (GRIP[event.pointerType] ?? GRIP.mouse) * devicePixelRatio;
  return compares() && Math.abs(place(event)[0] - divider()) < grip;
}

// The place of each pointer that is down.
const pointers = new Map();
let holdsDivider = false, travelled = 0;

function hand() {
  const [first, second = first] = pointers.values();
  const [x, y] = [0, 1].map((axis) => (first[axis] + second[axis]) / 2);
  return { x, y, spread: Math.hypot(first[0] - second[0], first[1] - second[1]) };
}

canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, place(event));
  holdsDivider = pointers.size === 1 && onDivider(event);
  travelled = pointers.size === 1 ? 0 : Infinity;
  current().grab();
};

canvas.onpointermove = (event) => {
  if (pointers.has(event.pointerId)) {
    const from = hand();
    pointers.set(event.pointerId, place(event));
    follow(from, hand(), event.shiftKey || event.buttons > 1);
  }
  if (event.pointerType === "touch") return;
  if (mark) redraw();
  mark = undefined;
  canvas.style.cursor = onDivider(event) ? "ew-resize" : "";
  readout.value = current().describe(...place(event));
};

function follow(from, to, pans) {
  const step = [to.x - from.x, to.y - from.y];
  travelled += Math.hypot(...step) / devicePixelRatio;
  if (holdsDivider) {
    current().split = Math.min(Math.max(to.x / canvas.width, 0), 1);
    redraw();
  } else if (pans || pointers.size > 1) {
    moving().pan(...step);
    if (from.spread && to.spread) moving().zoom(to.spread / from.spread, to.x, to.y);
  } else {
    moving().drag(...step);
  }
}

canvas.onpointerup = canvas.onpointercancel = (event) => {
  pointers.delete(event.pointerId);
  if (event.pointerType !== "touch") return;
  mark = travelled < TAP ? place(event) : undefined;
  readout.value = "";
  redraw();
};

canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  moving().zoom(Math.exp(-event.deltaY / WHEEL_STEP), ...place(event));
}, { passive: false });

canvas.ondblclick = resetView;
canvas.oncontextmenu = (event) => event.preventDefault();

canvas.onkeydown = (event) => {
  const { key } = event, middle = [canvas.width / 2, canvas.height / 2];
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (key in ARROWS) {
    const step = ARROWS[key].map((sign) => sign * KEY_STEP * devicePixelRatio);
    if (!event.repeat) current().grab();
    moving()[event.shiftKey ? "pan" : "drag"](...step);
  } else if (key in ZOOM_KEYS) moving().zoom(ZOOM_KEYS[key], ...middle);
  else if (key === "0") resetView();
  else return;
  mark = middle;
  event.preventDefault();
};
