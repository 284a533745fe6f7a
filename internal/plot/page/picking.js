// Which rows lie under the pointer, or within a lasso. Both look only at rows that a mask keeps, if there is one.

/**
 * Returns the nearest row within reach of a point, or -1.
 * @param {Dots} dots
 * @param {Lens} lens
 * @param {Uint8Array | undefined} mask
 * @param {Point} point
 * @param {number} reach
 */
function nearest({ xs, ys }, { sx, sy, tx, ty }, mask, { x, y }, reach) {
  let best = -1, least = reach * reach;
  for (let row = 0; row < xs.length; row++) {
    const dx = xs[row] * sx + tx - x, dy = ys[row] * sy + ty - y, squared = dx * dx + dy * dy;
    if (squared < least && (!mask || mask[row])) {
      best = row;
      least = squared;
    }
  }
  return best;
}

/**
 * Returns a mask of the rows from which a ray crosses the loop an odd number of times.
 * @param {Dots} dots
 * @param {Lens} lens
 * @param {Uint8Array | undefined} mask
 * @param {Point[]} loop
 */
function enclosed({ xs, ys }, { sx, sy, tx, ty }, mask, loop) {
  // Filing the edges by line of pixels leaves each row two or so to try.
  const top = Math.floor(loop.reduce((least, p) => Math.min(least, p.y), Infinity));
  /** @type {{a: Point, b: Point}[][]} */
  const lines = [];
  loop.forEach((a, i) => {
    const b = loop[(i + 1) % loop.length];
    for (let y = Math.floor(Math.min(a.y, b.y)); y <= Math.max(a.y, b.y); y++) (lines[y - top] ??= []).push({ a, b });
  });
  const inside = new Uint8Array(xs.length);
  for (let row = 0; row < xs.length; row++) {
    const x = xs[row] * sx + tx, y = ys[row] * sy + ty, line = Math.floor(y) - top;
    if (line < 0 || line >= lines.length || (mask && !mask[row])) continue;
    for (const { a, b } of lines[line]) {
      if (a.y > y !== b.y > y && x < a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x)) inside[row] ^= 1;
    }
  }
  return inside;
}
