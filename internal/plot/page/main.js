// The reader's choices, and what each of them changes. page.go joins the scripts of this folder into one.

class Viewer {
  map = 0;
  pair = 0;
  camera = new Camera();
  /** @type {Set<number>} */
  isolated = new Set();
  /** @type {Uint8Array | undefined} by row, 1 within the last lasso */
  lassoed;
  /** @type {Uint8Array | undefined} by row, 1 if both the lasso and the legend keep it */
  chosen;
  chosenRows = 0;

  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    this.stage = byId("stage");
    this.painter = new Painter(this.stage, /** @type {HTMLCanvasElement} */ (byId("cloud")));
    /** @type {Label | undefined} */
    this.label = data.labels[data.colour];
    this.shades = rowShades(this.label, data.rows);
    this.plane = this.project();
  }

  start() {
    const { data } = this;
    menu("map", data.maps.length > 1 ? data.maps.map((m) => m.title) : [], 0, (map) => this.showMap(map, this.pair));
    menu("colour", data.labels.map((l) => l.name), data.colour, (i) => this.colourBy(data.labels[i]));
    watchGestures(this.stage, {
      move: (from, to, factor) => {
        this.camera.move(() => this.lens(), from, to, factor);
        this.look();
      },
      reset: () => {
        this.camera = new Camera();
        this.look();
      },
      point: (point, reach) => this.tip(point ? nearest(this.plane.dots, this.lens(), this.chosen, point, reach) : -1),
      select: (loop) => {
        this.lassoed = enclosed(this.plane.dots, this.lens(), this.inLegend(), loop);
        this.choose();
      },
    });
    byId("clear").onclick = () => {
      this.lassoed = undefined;
      this.colourBy(this.label);
    };
    showLegend(this.label, this.isolated, () => this.choose());
    this.showMap(0, 0);
    new ResizeObserver(() => this.look()).observe(this.stage);
  }

  project() {
    return newPlane(this.data.maps[this.map], this.pair, this.label, this.shades);
  }

  lens() {
    return this.camera.lens(this.plane, this.stage.clientWidth, this.stage.clientHeight);
  }

  /**
   * @param {number} index
   * @param {number} pair
   */
  showMap(index, pair) {
    const map = this.data.maps[index];
    const views = map.dims === 3 ? axisPairs.map(([across, up]) => `${"xyz"[across]} across, ${"xyz"[up]} up`) : [];
    this.map = index;
    this.pair = views.length ? pair : 0;
    menu("axes", views, this.pair, (other) => this.showMap(index, other));
    showFacts(map);
    this.plane = this.project();
    this.camera = new Camera();
    this.paint();
  }

  /** @param {Label | undefined} label */
  colourBy(label) {
    this.label = label;
    this.shades = rowShades(label, this.data.rows);
    this.plane = this.project();
    this.isolated.clear();
    showLegend(label, this.isolated, () => this.choose());
    this.choose();
  }

  /** Returns a mask of the rows in the isolated groups, if there are any. */
  inLegend() {
    if (this.isolated.size === 0) return undefined;
    const { shades } = this, kept = new Uint8Array(256), mask = new Uint8Array(shades.length);
    for (const shade of this.isolated) kept[shade] = 1;
    for (let row = 0; row < mask.length; row++) mask[row] = kept[shades[row]];
    return mask;
  }

  choose() {
    const { lassoed } = this, mask = this.inLegend();
    if (mask && lassoed) for (let row = 0; row < mask.length; row++) mask[row] &= lassoed[row];
    this.chosen = mask ?? lassoed;
    this.chosenRows = this.chosen?.reduce((sum, kept) => sum + kept, 0) ?? 0;
    showSelection(this.data, this.chosen, this.chosenRows);
    this.paint();
  }

  paint() {
    const { data, shades, chosen: mask, plane: { dots, backdrop, joins } } = this;
    /** @type {Layer[]} */
    const layers = [];
    if (backdrop) layers.push({ dots: backdrop, colours: [data.pale] });
    if (mask) layers.push({ dots, colours: [data.pale], mask, wanted: 0 });
    const share = mask ? this.chosenRows / data.rows : 1;
    layers.push({ dots, colours: this.label?.colours ?? [data.plain], shades, mask, wanted: 1, share, joins });
    this.painter.replace(layers);
    this.look();
  }

  look() {
    const lens = this.lens();
    this.tip(-1);
    showStrips(this.plane, lens);
    this.painter.look(lens);
  }

  /** @param {number} row */
  tip(row) {
    showTip(this.data, row, this.plane.dots, this.lens(), this.label);
  }
}

addEventListener("DOMContentLoaded", () => {
  const source = byId("data");
  new Viewer(JSON.parse(source.textContent ?? "")).start();
  source.remove();
});
