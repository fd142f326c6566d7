// The search box, its completions, the conditions, and the keys that move between them and the results.

import { get, latestOnly } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { current, go, href } from "./state.js";

/** @import { State } from "./state.js" */

/** In milliseconds. Conditions wait longer, because half of one is usually an error. */
const [QUERY_PAUSE, CONDITIONS_PAUSE] = [80, 500];
const COMPLETIONS_SHOWN = 3;

const query = byId("query", HTMLInputElement);
const where = byId("where", HTMLInputElement);
const about = byId("about", HTMLInputElement);
const conditions = byId("conditions", HTMLElement);
const conditionsSwitch = byId("show-conditions", HTMLButtonElement);
const explainSwitch = byId("explain", HTMLButtonElement);
const completions = byId("completions", HTMLElement);

let timer = 0;

/** @param {State} state */
export function showForm(state) {
  clearTimeout(timer);
  // Writing to a box, even its own value, would end an input method's composition of a Tamil letter.
  if (query.value !== state.q) query.value = state.q;
  if (where.value !== state.where) where.value = state.where;
  if (about.value !== state.about) about.value = state.about;
  if (state.where || state.about) showConditions(true);
  explainSwitch.ariaPressed = String(Boolean(state.explain));
}

export function listenToForm() {
  query.addEventListener("input", () => submitAfter(QUERY_PAUSE));
  conditions.addEventListener("input", () => submitAfter(CONDITIONS_PAUSE));
  byId("search", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    submit(false);
  });
  conditionsSwitch.addEventListener("click", () => {
    showConditions(Boolean(conditions.hidden));
    if (!conditions.hidden) where.focus();
    else if (where.value || about.value) go(href({ where: "", about: "" }));
  });
  explainSwitch.addEventListener("click", () => {
    const { explain, page } = current();
    go(href({ explain: explain ? "" : "1", page }));
  });
  completions.addEventListener("click", () => query.focus());
  for (const type of ["navigated", "popstate"]) addEventListener(type, () => complete(""));
  addEventListener("keydown", onKey);
  query.focus();
}

/** @param {number} pause */
function submitAfter(pause) {
  clearTimeout(timer);
  timer = window.setTimeout(() => submit(true), pause);
}

/** @param {boolean} typing */
function submit(typing) {
  // A new query is about something else, so the old one's theme would only hide its results.
  const theme = query.value === current().q ? current().theme : "";
  go(href({ q: query.value, where: where.value, about: about.value, theme, relax: "" }), { typing });
  if (typing && document.activeElement === query) complete(query.value);
}

/** @param {boolean} shown */
function showConditions(shown) {
  conditions.hidden = !shown;
  conditionsSwitch.ariaExpanded = String(shown);
}

const complete = latestOnly(
  async (/** @type {string} */ q, signal) => {
    const found = q ? (await get("/api/complete", { q, limit: COMPLETIONS_SHOWN }, signal)).completions : [];
    const longer = found.filter((completion) => completion.query.toLowerCase() !== q.toLowerCase());
    fill(
      completions,
      longer.map((completion) => h("a", { href: href({ q: completion.query }) }, completion.word)),
    );
  },
  () => fill(completions),
);

/** @param {KeyboardEvent} event */
function onKey(event) {
  // An input method uses the arrows, Enter and Escape to choose among its candidates.
  const isTaken = event.isComposing || event.ctrlKey || event.metaKey || event.altKey;
  if (isTaken || document.querySelector("dialog[open], :popover-open")) return;
  const isInBox = event.target instanceof HTMLInputElement;
  const stops = [query, ...document.querySelectorAll("#results .hit h3 a")];
  const at = stops.indexOf(isInBox ? query : /** @type {Element} */ (event.target));
  const targets = {
    "/": !isInBox && query,
    Escape: !isInBox && query,
    ArrowDown: at >= 0 && stops[at + 1],
    ArrowUp: stops[at - 1],
  };
  const target = new Map(Object.entries(targets)).get(event.key);
  if (!(target instanceof HTMLElement)) return;
  event.preventDefault();
  target.focus();
  if (event.key === "/") query.select();
}
