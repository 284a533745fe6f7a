// Turns the mouse, the wheel, fingers and keys into what the reader means by them.

/**
 * @typedef {{x: number, y: number}} Point in CSS pixels from the stage's corner
 *
 * @typedef {object} Intents
 * @property {(from: Point, to: Point, factor: number) => void} move
 * @property {(point: Point | undefined, reach: number) => void} point
 * @property {(loop: Point[]) => void} select
 * @property {() => void} reset
 */

/**
 * @param {HTMLElement} stage
 * @param {Intents} intents
 */
function watchGestures(stage, intents) {
  const mouseReach = 10, fingerReach = 24, tapSlack = 6;
  /** @type {Map<number, Point>} */
  const pressed = new Map();
  /** @type {Point[]} empty unless a lasso is being drawn */
  let loop = [];
  let travelled = 0;

  /** @param {MouseEvent} event */
  const place = (event) => {
    const box = stage.getBoundingClientRect();
    return { x: event.clientX - box.left, y: event.clientY - box.top };
  };
  /** @param {Point[]} points */
  const trace = (points) => {
    loop = points;
    byId("loop").setAttribute("points", loop.map((p) => `${p.x},${p.y}`).join(" "));
  };
  /** Returns the middle of the first two pointers, and the gap between them. */
  const grip = () => {
    const [a, b = a] = pressed.values();
    return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, gap: Math.hypot(a.x - b.x, a.y - b.y) };
  };

  stage.onpointerdown = (event) => {
    if (event.button !== 0) return;
    stage.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, place(event));
    const alone = pressed.size === 1;
    travelled = alone ? 0 : Infinity;
    trace(alone && (event.shiftKey || stage.classList.contains("lasso")) ? [place(event)] : []);
    intents.point(undefined, 0);
  };
  stage.onpointermove = (event) => {
    if (!pressed.has(event.pointerId)) return intents.point(place(event), mouseReach);
    const from = grip();
    pressed.set(event.pointerId, place(event));
    const to = grip();
    travelled += Math.hypot(to.x - from.x, to.y - from.y);
    if (loop.length) trace([...loop, to]);
    else intents.move(from, to, from.gap && to.gap ? to.gap / from.gap : 1);
  };
  stage.onpointerup = stage.onpointercancel = (event) => {
    if (pressed.delete(event.pointerId) && event.type === "pointerup") {
      if (travelled < tapSlack) intents.point(place(event), event.pointerType === "mouse" ? mouseReach : fingerReach);
      else if (loop.length > 2) intents.select(loop);
    }
    trace([]);
  };
  stage.onpointerleave = (event) => {
    if (event.pointerType === "mouse") intents.point(undefined, 0);
  };
  stage.addEventListener("wheel", (event) => {
    event.preventDefault();
    if (loop.length) return;
    // A pinch on a trackpad comes as small turns of the wheel with Ctrl held.
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32) * (event.ctrlKey ? 4 : 1);
    intents.move(place(event), place(event), 2 ** Math.min(Math.max(-pixels / 300, -1), 1));
  }, { passive: false });

  /** @type {(x: number, y: number, factor: number) => () => void} */
  const nudge = (x, y, factor) => () => {
    const middle = { x: stage.clientWidth / 2, y: stage.clientHeight / 2 };
    intents.move(middle, { x: middle.x + x, y: middle.y + y }, factor);
  };
  const zoomIn = nudge(0, 0, 1.6), zoomOut = nudge(0, 0, 1 / 1.6);
  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    ArrowLeft: nudge(60, 0, 1), ArrowRight: nudge(-60, 0, 1), ArrowUp: nudge(0, 60, 1), ArrowDown: nudge(0, -60, 1),
    "+": zoomIn, "=": zoomIn, "-": zoomOut, "0": intents.reset,
  };
  stage.onkeydown = (event) => {
    const act = keys[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  };
  byId("in").onclick = zoomIn;
  byId("out").onclick = zoomOut;
  byId("reset").onclick = intents.reset;
  for (const tool of ["pan", "lasso"]) {
    byId(tool).onclick = () => {
      const lasso = stage.classList.toggle("lasso", tool === "lasso");
      byId("lasso").setAttribute("aria-pressed", String(lasso));
      byId("pan").setAttribute("aria-pressed", String(!lasso));
    };
  }
}
