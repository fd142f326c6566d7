// The query's words as chips: the sense that each was read in, and the others that it could have.

import { get, latestOnly } from "./api.js";
import { fill, h } from "./dom.js";
import { href } from "./state.js";
import { count, likelihood, OWN_TERM, wrapSpans } from "./text.js";

/** @import { QueryWord, Results, SenseUse } from "porul-api" */

const MOST_CHIPS = 8;
/** How many other senses stand beside the chips, in all; the rest are in their menus. */
const MOST_OFFERS = 3;
/** In pixels, between a menu and its chip or the window's edge. */
const MARGIN = 8;

/** @param {Results} results */
export function senseChips({ query, words }) {
  const offers = Math.min(MOST_OFFERS - 1, Math.floor(MOST_OFFERS / words.length));
  return words.slice(0, MOST_CHIPS).map((word) => chip(query, word, offers));
}

/**
 * @param {string} query
 * @param {QueryWord} word
 * @param {number} offers
 */
function chip(query, word, offers) {
  const [sense] = word.senses;
  const others = word.senses.filter((use) => use.name && use.documents && use.gloss !== sense?.gloss).slice(0, offers);
  const menu = h("div", { class: "menu", popover: "auto" });
  const remark = word.chosen ? "your choice" : likelihood(sense?.probability);
  // The gloss of a user's concept is its labels, and it may have only the one.
  const gloss = sense?.gloss.toLowerCase() === word.text.toLowerCase() ? OWN_TERM : sense?.gloss;
  const button = h(
    "button",
    { type: "button", class: "chip", title: gloss, "data-key": `word ${word.start}` },
    h("span", {}, h("b", {}, word.text), " ", h("small", {}, remark)),
    h("span", {}, gloss),
  );
  button.popoverTargetElement = menu;
  const load = latestOnly(
    async (_, signal) => fill(menu, await choices(query, word, signal)),
    (message) => fill(menu, h("p", { class: "problem" }, message)),
  );
  menu.addEventListener("beforetoggle", () => {
    placeUnder(menu, button);
    if (!menu.hasChildNodes()) load(null);
  });
  const offer = (/** @type {SenseUse} */ use) =>
    h(
      "a",
      { class: "other", href: choose(query, word, use.name), title: use.gloss },
      h("small", {}, `or, in ${count(use.documents ?? 0, "document")}`),
      h("span", {}, use.gloss),
    );
  return h("div", { class: word.chosen ? "word chosen" : "word" }, button, menu, others.map(offer));
}

/**
 * Every sense in the lexicon, led by those that the collection uses.
 * @param {string} query
 * @param {QueryWord} word
 * @param {AbortSignal} signal
 */
async function choices(query, word, signal) {
  const { senses } = await get("/api/lookup", { word: word.text }, signal);
  const counted = senses
    .filter((sense) => sense.definition)
    .map((sense) => ({
      ...sense,
      documents: word.senses.find((use) => use.gloss === sense.definition)?.documents ?? 0,
    }))
    .sort((a, b) => b.documents - a.documents);
  if (counted.length === 0) return [h("p", {}, OWN_TERM)];
  const links = counted.map(({ name, pos, definition, documents }) =>
    h(
      "a",
      { href: choose(query, word, name), "aria-current": definition === word.senses[0]?.gloss && "true" },
      h("b", {}, name),
      h("small", {}, documents ? `${pos}, in ${count(documents, "document")}` : pos),
      h("span", {}, definition),
    ),
  );
  return [word.chosen && h("a", { href: choose(query, word, null) }, h("b", {}, "Let the query decide")), ...links];
}

/**
 * The link to the query with a word in a named sense, or in no chosen sense.
 * @param {string} query
 * @param {QueryWord} word
 * @param {string | null} name
 */
function choose(query, word, name) {
  const [before, , after = ""] = wrapSpans(query, [word], () => "");
  const rest = word.chosen ? after.replace(/^#\w+/, "") : after;
  // A sense's name must be a word of its own, where the word may have been half of `river-bank`.
  const [opening, closing] = [
    /[\p{L}\p{N}\p{M}]\S*$/u.test(before ?? "") ? " " : "",
    /^\S*[\p{L}\p{N}]/u.test(rest) ? " " : "",
  ];
  const written = name ? opening + name + closing : word.text.replaceAll("_", " ");
  return href({ q: before + written + rest });
}

/**
 * @param {HTMLElement} menu
 * @param {HTMLElement} button
 */
function placeUnder(menu, button) {
  const { left, bottom } = button.getBoundingClientRect();
  menu.style.top = `${bottom + scrollY + MARGIN}px`;
  menu.style.left = `clamp(${MARGIN}px, ${left}px, 100% - var(--width) - ${MARGIN}px)`;
}
