// Plays the lists of drawing operations that the Go package canvas records.
"use strict";

globalThis.Painter = class {
  #sheets = [];
  #bytes = new Uint8Array(0);
  #pixels = 0; // the element's width on the screen

  constructor(element, width, height) {
    Object.assign(this, { element, width, height });
    new ResizeObserver(() => (this.#pixels = element.clientWidth * Math.min(devicePixelRatio, 2))).observe(element);
  }

  reserve(length) {
    if (this.#bytes.length < length) this.#bytes = new Uint8Array(2 * length);
    return this.#bytes;
  }

  paint(length) {
    const { element } = this;
    const pixels = Math.round(this.#pixels) || this.width;
    if (element.width !== pixels) {
      element.width = pixels;
      element.height = Math.round((pixels * this.height) / this.width);
    }
    const screen = element.getContext("2d");
    screen.setTransform(element.width / this.width, 0, 0, element.height / this.height, 0, 0);
    screen.clearRect(0, 0, this.width, this.height);

    const floats = new Float32Array(this.#bytes.buffer);
    const words = new Uint32Array(this.#bytes.buffer);
    let at = 0;
    let g = screen;
    const n = () => floats[at++];
    const color = () => css(words[at++]);
    const gradient = (made, from, to) => {
      made.addColorStop(0, from);
      made.addColorStop(1, to);
      g.fillStyle = made;
    };

    // In the order of the constants in canvas_js.go.
    const operations = Object.values({
      save: () => g.save(),
      restore: () => g.restore(),
      place() {
        g.translate(n(), n());
        g.rotate(n());
        const scale = n();
        g.scale(scale, scale);
      },
      opacity: () => (g.globalAlpha *= n()),
      light: () => (g.globalCompositeOperation = "lighter"),
      moveTo: () => g.moveTo(n(), n()),
      lineTo: () => g.lineTo(n(), n()),
      arc() {
        const x = n(), y = n(), radius = n(), from = n();
        g.moveTo(x + radius * Math.cos(from), y + radius * Math.sin(from));
        g.arc(x, y, radius, from, n());
      },
      roundRect: () => g.roundRect(n(), n(), n(), n(), n()),
      close: () => g.closePath(),
      fill() {
        g.fillStyle = color();
        g.fill();
        g.beginPath();
      },
      stroke() {
        g.lineCap = g.lineJoin = "round";
        g.lineWidth = n();
        g.strokeStyle = color();
        g.stroke();
        g.beginPath();
      },
      box() {
        const x = n(), y = n(), w = n(), h = n();
        g.fillStyle = color();
        g.fillRect(x, y, w, h);
      },
      gradient() {
        const x = n(), y = n(), w = n(), h = n();
        gradient(g.createLinearGradient(0, y, 0, y + h), color(), color());
        g.fillRect(x, y, w, h);
      },
      glow() {
        const x = n(), y = n(), r = n(), rgba = words[at++];
        gradient(g.createRadialGradient(x, y, 0, x, y, r), css(rgba), css(rgba - (rgba & 0xff)));
        g.fillRect(x - r, y - r, 2 * r, 2 * r);
      },
      text: () => {
        const x = n(), y = n();
        g.font = `700 ${n()}px system-ui, sans-serif`;
        g.textAlign = ["left", "center", "right"][n()];
        g.textBaseline = "middle";
        const size = n();
        g.fillStyle = color();
        g.fillText(utf8.decode(this.#bytes.subarray(4 * at, 4 * at + size)), x, y);
        at += Math.ceil(size / 4);
      },
      beginSheet: () => (g = (this.#sheets[n()] = new OffscreenCanvas(n(), n())).getContext("2d")),
      endSheet: () => {
        this.#sheets[this.#sheets.indexOf(g.canvas)] = g.canvas.transferToImageBitmap();
        g = screen;
      },
      stamp: () => g.drawImage(this.#sheets[n()], n(), n(), n(), n(), n(), n(), n(), n()),
    });
    while (4 * at < length) operations[words[at++]]();
  }
};

const utf8 = new TextDecoder();
const css = (rgba) => "#" + rgba.toString(16).padStart(8, "0");
