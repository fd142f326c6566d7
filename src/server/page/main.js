// Starts the page, and redraws it when its state changes.

import { get, latestOnly } from "./api.js";
import { senseChips } from "./chips.js";
import { byId, fill, h } from "./dom.js";
import { listenToForm, showForm } from "./form.js";
import { viewLinks, viewOf } from "./results.js";
import { listenToSheet, showDocument } from "./sheet.js";
import { href, isTyping, watch } from "./state.js";
import { count } from "./text.js";
import { collectionThemes, resultThemes } from "./themes.js";

/** @import { Match } from "porul-api" */
/** @import { State } from "./state.js" */

const part = (/** @type {string} */ id) => byId(id, HTMLElement);

/**
 * How each document that is listed matched, for its own view.
 * @type {Map<string, Match[]>}
 */
let matches = new Map();

/**
 * @param {State} state
 * @param {AbortSignal} signal
 */
async function showResults(state, signal) {
  const view = viewOf(state);
  const { results, content } = await view.load(state, signal);
  const themes = view.key === "compare" ? [] : await resultThemes(results, state.theme, signal);
  matches = new Map(results.hits.map((hit) => [hit.id, hit.matches]));
  const filter =
    state.theme && h("a", { class: "filter", href: href({ theme: "" }), title: "Look in every theme" }, state.theme);
  fill(part("status"), count(results.total, "result"), filter && [" in ", filter]);
  fill(part("views"), viewLinks(state));
  fill(part("senses"), senseChips(results));
  fill(part("results"), content);
  fill(part("themes"), themes);
}

/** @param {AbortSignal} signal */
async function showWelcome(signal) {
  const [info, themes] = await Promise.all([get("/api/info", null, signal), collectionThemes(signal)]);
  fill(part("size"), count(info.documents, "document"));
  fill(part("senses"));
  fill(part("results"));
  fill(part("themes"), themes);
}

const showSearch = latestOnly(
  async (/** @type {State} */ state, signal) => {
    const isSearch = Boolean(state.q.trim() || state.where.trim() || state.about.trim());
    part("main").ariaBusy = "true";
    await (isSearch ? showResults(state, signal) : showWelcome(signal));
    part("toolbar").hidden = !isSearch;
    part("welcome").hidden = isSearch;
    settle("");
    // The link that was followed is gone, and the keyboard should not start again from the top.
    if (document.activeElement === document.body) part("main").focus({ preventScroll: true });
    scrollTo({ top: 0 });
  },
  (message) => {
    for (const id of ["senses", "results", "themes", "status"]) fill(part(id));
    settle(message);
  },
);

/** @param {string} problem */
function settle(problem) {
  fill(part("problem"), problem);
  part("main").ariaBusy = "false";
}

let [lastSearch, lastDocument, searched] = ["", "", Promise.resolve()];

listenToForm();
listenToSheet();
watch(async (state) => {
  showForm(state);
  document.title = state.q.trim() ? `${state.q} · Porul` : "Porul";
  // Opening or closing a document leaves the list under it, and its place, as they are.
  const search = JSON.stringify({ ...state, doc: "" });
  if (search !== lastSearch || (state.doc === lastDocument && !isTyping())) searched = showSearch(state);
  [lastSearch, lastDocument] = [search, state.doc];
  if (state.doc) await searched;
  if (state.doc === lastDocument) showDocument({ id: state.doc, matches: matches.get(state.doc) ?? [] });
});
