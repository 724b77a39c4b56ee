// Draws the lines of EXPLAIN as stages, each with its tree of operators.

import { element } from "./dom.js";

/** @param {string[]} lines */
export function drawPlan(lines) {
  const [stages, notes] = [element("div", "stages"), element("div", "quiet")];
  /** The list that takes the next operator of each depth. @type {HTMLElement[]} */
  let lists = [];
  for (const line of lines) {
    const heading = line.match(/^(Stage \d+): (.*)/);
    const depth = Math.min(Math.floor(line.search(/\S|$/) / 2), lists.length);
    if (heading) {
      lists = [element("ul", "")];
      stages.append(element("article", "stage", element("h3", "", heading[1]), element("p", "quiet", heading[2]), lists[0]));
    } else if (depth > 0) {
      lists.splice(depth, lists.length, element("ul", ""));
      lists[depth - 1].append(element("li", "", drawOperator(line.trim()), lists[depth]));
    } else {
      notes.append(element("p", "", line));
    }
  }
  drawFlow([...stages.children]);
  return element("div", "plan", stages, notes);
}

/**
 * Says under each stage where its rows go, which need not be the next one.
 * @param {Element[]} stages
 */
function drawFlow(stages) {
  /** @param {Element} stage */
  const nameOf = (stage) => stage.querySelector("h3")?.textContent?.toLowerCase();
  for (const stage of stages) {
    const mention = new RegExp(`\\b${nameOf(stage)}\\b`);
    const readers = stages.filter((other) => [...other.querySelectorAll("code")].some((code) => mention.test(code.textContent)));
    if (readers.length > 0) stage.after(element("p", "flow", `↓ to ${readers.map(nameOf).join(" and ")}`));
  }
}

/** @param {string} text */
function drawOperator(text) {
  const [, name, detail, figures = ""] = text.match(/^(\S*)(.*?)(?: {2}\[([^[]*)\])?$/s) ?? [];
  return element("div", "operator", element("code", "", element("b", "", name), detail), element("span", "quiet", figures));
}
