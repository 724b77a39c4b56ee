// Draws the last minute of a few series as lines.

import { element, shape } from "./dom.js";

const [width, height, top, bottom] = [400, 140, 16, 122];
const spanMillis = 60_000;

export class Chart {
  /** A value is NaN where nothing was measured. @type {{at: number, values: number[]}[]} */
  #samples = [];

  /**
   * @param {string} title
   * @param {string[]} names
   * @param {(value: number) => string} format
   */
  constructor(title, names, format) {
    this.title = title;
    this.names = names;
    this.format = format;
    this.card = element("article", "card chart");
    this.add(names.map(() => Number.NaN));
  }

  /** @param {number[]} values */
  add(values) {
    const now = performance.now();
    this.#samples = [...this.#samples.filter((sample) => now - sample.at <= spanMillis), { at: now, values }];
    const figures = this.names.map((name, i) =>
      element(
        "div",
        `series-${i}`,
        element("b", "", Number.isNaN(values[i]) ? "–" : this.format(values[i])),
        element("span", "", name),
      ),
    );
    this.card.replaceChildren(element("h2", "", this.title), element("div", "figures", ...figures), this.#plot(now));
  }

  /** @param {number} now */
  #plot(now) {
    const highest = Math.max(0, ...this.#samples.flatMap((sample) => sample.values.filter(Number.isFinite)));
    const ceiling = 2 ** Math.ceil(Math.log2(highest || 1));
    const lines = this.names.map((_, i) => {
      const points = this.#samples
        .filter((sample) => Number.isFinite(sample.values[i]))
        .map((sample) => [width * (1 - (now - sample.at) / spanMillis), bottom - ((bottom - top) * sample.values[i]) / ceiling]);
      return shape("polyline", { class: `series-${i}`, points: points.join(" ") });
    });
    return shape(
      "svg",
      { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${this.title}, over the last minute` },
      ...[top, (top + bottom) / 2, bottom].map((y) => shape("line", { x1: 0, x2: width, y1: y, y2: y })),
      shape("text", { x: 0, y: top - 5 }, highest > 0 ? this.format(ceiling) : ""),
      shape("text", { x: 0, y: height - 3 }, "a minute ago"),
      shape("text", { x: width, y: height - 3, "text-anchor": "end" }, "now"),
      ...lines,
    );
  }
}
