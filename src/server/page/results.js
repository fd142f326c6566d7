// The three views of a search: ranked, grouped by meaning, and beside keyword search.

import { get } from "./api.js";
import { h } from "./dom.js";
import { hitItem } from "./hit.js";
import { href, isTyping } from "./state.js";
import { count } from "./text.js";

/** @import { Hit, Results } from "porul-api" */
/** @import { Child } from "./dom.js" */
/** @import { State } from "./state.js" */
/** @typedef {{ results: Results, content: Child[] }} View */

const PAGE_SIZE = 10;
const GROUPED_HITS = 50;
/** The API's limit on `offset`, in pages. */
const LAST_PAGE = 1001;

const TIERS = {
  certain: ["Certain", "These are sure to meet the conditions, each to its degree."],
  possible: ["Possible", "These may meet the conditions; what is recorded does not settle it."],
  relaxed: ["The nearest things", "No document has every term, so the search was widened as little as possible."],
};

const VIEWS = [
  { key: "", name: "Ranked", load: ranked },
  { key: "grouped", name: "Grouped", load: grouped },
  { key: "compare", name: "Beside keywords", load: compared },
];

/** @param {State} state */
export function viewOf(state) {
  return VIEWS.find((view) => view.key === state.view) ?? { key: "", load: ranked };
}

/** @param {State} state */
export function viewLinks(state) {
  return VIEWS.map(({ key, name }) =>
    h("a", { href: href({ view: key }), "aria-current": key === viewOf(state).key && "page", "data-key": name }, name),
  );
}

/** @param {State} state */
function pageOf(state) {
  return Math.min(Math.max(Number.parseInt(state.page, 10) || 1, 1), LAST_PAGE);
}

/**
 * The API's parameters for a state.
 * @param {State} state
 */
export function parametersOf(state) {
  return {
    q: state.q,
    where: state.where ? [state.where] : undefined,
    about: state.about ? [state.about] : undefined,
    theme: state.theme || undefined,
    relax: Boolean(state.relax) || undefined,
    explain: Boolean(state.explain) || undefined,
    limit: PAGE_SIZE,
    offset: (pageOf(state) - 1) * PAGE_SIZE,
  };
}

/**
 * @param {State} state
 * @param {AbortSignal} signal
 * @returns {Promise<View>}
 */
async function ranked(state, signal) {
  const parameters = parametersOf(state);
  const results = await get("/api/search", parameters, signal);
  // Half a word matches nothing, and a list that blinks empty between letters is no help.
  if (results.total === 0 && isTyping() && document.activeElement?.id === "query") {
    const [guess] = (await get("/api/complete", { q: state.q, limit: 1 }, signal)).completions;
    const guessed = guess && (await get("/api/search", { ...parameters, q: guess.query }, signal));
    if (guess && guessed?.total) {
      const link = h("a", { href: href({ q: guess.query }) }, guess.query);
      return { results: guessed, content: [note("Showing results for ", link, "."), ...tiers(guessed.hits)] };
    }
  }
  const isUnmet = results.total === 0 || (pageOf(state) === 1 && results.hits[0]?.tier === "possible");
  // A search about individuals cannot be relaxed.
  const nearest = isUnmet && !state.relax && !state.about.trim() ? await suggestion(state, signal) : [];
  const list = nearest.length && !results.total ? [] : listing(state, results);
  return { results, content: [...notes(results), ...list, pager(state, results.total), ...nearest] };
}

/**
 * What the search would find if it were relaxed.
 * @param {State} state
 * @param {AbortSignal} signal
 */
async function suggestion(state, signal) {
  const { hits, total } = await get("/api/search", { ...parametersOf(state), relax: true, offset: 0 }, signal);
  if (!hits[0]?.relaxed) return [];
  const all =
    total > hits.length &&
    note(h("a", { href: href({ relax: "1" }) }, `See all ${count(total, "result")} of the wider search`));
  return [...tiers(hits), all];
}

/**
 * @param {State} state
 * @param {AbortSignal} signal
 * @returns {Promise<View>}
 */
async function grouped(state, signal) {
  const results = await get(
    "/api/search",
    { ...parametersOf(state), group: true, limit: GROUPED_HITS, offset: 0 },
    signal,
  );
  const sections = (results.groups ?? []).map((group) => {
    const hits = results.hits.filter((hit) => group.hits.includes(hit.id));
    return section(
      group.label,
      count(hits.length, "result"),
      hits.map((hit) => hitItem(hit)),
    );
  });
  const partial = results.total > results.hits.length && note(`The best ${results.hits.length} are grouped.`);
  return { results, content: [...notes(results), partial, ...(sections.length ? sections : listing(state, results))] };
}

/**
 * @param {State} state
 * @param {AbortSignal} signal
 * @returns {Promise<View>}
 */
async function compared(state, signal) {
  const search = (/** @type {"keyword" | "semantic"} */ mode) =>
    get("/api/search", { ...parametersOf(state), mode }, signal);
  const [keyword, semantic] = await Promise.all([search("keyword"), search("semantic")]);
  const side = (/** @type {string} */ name, /** @type {Results} */ own, /** @type {Results} */ other) => {
    const isShared = (/** @type {Hit} */ hit) => other.hits.some(({ id }) => id === hit.id);
    return section(
      name,
      count(own.total, "result"),
      own.hits.map((hit) => hitItem(hit, !isShared(hit) && "only here")),
    );
  };
  const sides = h(
    "div",
    { class: "sides" },
    side("By keyword", keyword, semantic),
    side("By meaning", semantic, keyword),
  );
  return {
    results: semantic,
    content: [...notes(semantic), sides, pager(state, Math.max(keyword.total, semantic.total))],
  };
}

/**
 * @param {State} state
 * @param {Results} results
 */
function listing(state, results) {
  if (results.total > 0) return tiers(results.hits);
  const cure = state.theme ? h("a", { href: href({ theme: "" }) }, "Look in every theme") : "Try other words, or fewer";
  return [h("div", { class: "nothing" }, h("h2", {}, "Nothing matched"), h("p", {}, cure, "."))];
}

/** @param {Hit[]} hits */
function tiers(hits) {
  return [...Map.groupBy(hits, (hit) => hit.tier)].map(([tier, members]) => {
    const items = members.map((hit) => hitItem(hit));
    if (!tier) return h("ol", { class: "hits" }, items);
    const [name, remark] = TIERS[tier];
    return section(name, remark, items, tier);
  });
}

/**
 * @param {Child} name
 * @param {Child} remark
 * @param {Node[]} items
 */
function section(name, remark, items, kind = "") {
  return h(
    "section",
    { class: `part ${kind}` },
    h("header", {}, h("h2", {}, name), h("p", {}, remark)),
    h("ol", { class: "hits" }, items),
  );
}

/** @param {Results} results */
function notes(results) {
  const corrections = results.corrections.map(({ typed, searched }) =>
    note("No document has ", h("b", {}, typed), "; searched for ", h("b", {}, searched), "."),
  );
  return [...corrections, ...(results.notes ?? []).map((text) => note(text)), subjects(results.about)];
}

/** @param {Results["about"]} about */
function subjects(about) {
  if (!about?.total) return null;
  const rest = about.total - about.individuals.length;
  return note("About ", h("b", {}, about.individuals.join(", ")), rest > 0 && ` and ${rest} more`, ".");
}

/** @param {...Child} content */
function note(...content) {
  return h("p", { class: "note" }, content);
}

/**
 * @param {State} state
 * @param {number} total
 */
function pager(state, total) {
  const [page, last] = [pageOf(state), Math.min(Math.ceil(total / PAGE_SIZE), LAST_PAGE)];
  const link = (/** @type {number} */ to, /** @type {string} */ rel, /** @type {string} */ name) =>
    to >= 1 && to <= last ? h("a", { href: href({ page: to > 1 ? String(to) : "" }), rel }, name) : h("span");
  return (
    last > 0 &&
    Math.max(page, last) > 1 &&
    h(
      "nav",
      { class: "pager", "aria-label": "Pages" },
      link(Math.min(page - 1, last), "prev", "← Previous"),
      h("span", {}, `Page ${page} of ${last.toLocaleString("en")}`),
      link(page + 1, "next", "Next →"),
    )
  );
}
