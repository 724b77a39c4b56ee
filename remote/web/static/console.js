// Switches between the pages, and keeps each part of the overview fresh.

import { refreshCluster, showVerdict } from "./cluster.js";
import { find, messageOf } from "./dom.js";
import { startEditor } from "./editor.js";
import { refreshLoad } from "./load.js";
import { refreshRunning } from "./running.js";
import { refreshTables } from "./tables.js";

function showPage() {
  const shown = location.hash === "#query" ? "query" : "overview";
  for (const page of ["overview", "query"]) {
    find(`#${page}-page`).hidden = page !== shown;
    find(`a[href="#${page}"]`).ariaCurrent = page === shown ? "page" : null;
  }
}

/**
 * Each part has its own loop, so that one which waits for a dead node does not hold up the others.
 * @param {string} section
 * @param {number} millis
 * @param {() => Promise<void>} refresh
 * @param {() => void} [onFailure]
 */
async function keepFresh(section, millis, refresh, onFailure) {
  const problem = find(`${section} .problem`);
  for (;;) {
    try {
      if (!document.hidden) await refresh();
      problem.textContent = "";
    } catch (error) {
      problem.textContent = messageOf(error);
      onFailure?.();
    }
    await new Promise((resolve) => setTimeout(resolve, millis));
  }
}

addEventListener("hashchange", showPage);
showPage();
startEditor();
keepFresh("#cluster", 500, refreshCluster, () => showVerdict("bad", "No answer"));
keepFresh("#load", 1000, refreshLoad);
keepFresh("#running", 1000, refreshRunning);
keepFresh("#tables", 3000, refreshTables);
