// Keeps the canvas up to date without holding up the page. A new picture is drawn in short slices, and until it is
// done the last one is moved and stretched to stand in for it.

class Painter {
  /** @type {Layer[]} */
  layers = [];
  /** @type {Lens | undefined} what the reader should see */
  wanted;
  /** @type {Lens | undefined} what the canvas holds */
  shown;
  /** @type {{lens: Lens, ratio: number, steps: Generator<void, ImageData>} | undefined} */
  job;
  busy = false;

  /**
   * @param {HTMLElement} stage
   * @param {HTMLCanvasElement} canvas
   */
  constructor(stage, canvas) {
    this.stage = stage;
    this.canvas = canvas;
    // A message comes back at once, where a timer would wait 4 ms.
    this.channel = new MessageChannel();
    this.channel.port1.onmessage = () => this.work();
  }

  /** @param {Layer[]} layers to draw at the next look */
  replace(layers) {
    this.layers = layers;
    this.job = this.shown = undefined;
  }

  /**
   * Lets a picture that is under way finish, so that a long drag still gets new ones.
   * @param {Lens} lens
   */
  look(lens) {
    this.wanted = lens;
    this.stretch();
    if (!this.busy) this.carryOn(true);
  }

  /** @param {boolean} busy */
  carryOn(busy) {
    this.busy = busy;
    this.stage.setAttribute("aria-busy", String(busy));
    if (busy) this.channel.port2.postMessage(null);
  }

  work() {
    const sliceMillis = 8, mostPixels = 4e6, lens = /** @type {Lens} */ (this.wanted);
    const ratio = Math.min(devicePixelRatio, 2, Math.sqrt(mostPixels / (lens.width * lens.height)));
    const job = this.job ??= { lens, ratio, steps: rasterise(this.layers, lens, ratio) };
    for (const deadline = performance.now() + sliceMillis; this.job && performance.now() < deadline;) {
      const step = job.steps.next();
      if (step.done) this.show(step.value, job.lens, job.ratio);
    }
    this.carryOn(this.shown !== this.wanted);
  }

  /**
   * @param {ImageData} image
   * @param {Lens} lens
   * @param {number} ratio
   */
  show(image, lens, ratio) {
    const { canvas } = this, { width, height } = image;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    Object.assign(canvas.style, { width: `${width / ratio}px`, height: `${height / ratio}px` });
    canvas.getContext("2d", { alpha: false })?.putImageData(image, 0, 0);
    this.job = undefined;
    this.shown = lens;
    this.stretch();
  }

  stretch() {
    const { shown, wanted } = this;
    if (!shown || !wanted) return;
    const x = wanted.sx / shown.sx, y = wanted.sy / shown.sy;
    this.canvas.style.transform = `matrix(${x}, 0, 0, ${y}, ${wanted.tx - x * shown.tx}, ${wanted.ty - y * shown.ty})`;
  }
}
