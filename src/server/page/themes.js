// The panel of themes: those of the results, which narrow them, or the whole collection's.

import { get } from "./api.js";
import { COLOURS, themeCloud } from "./cloud.js";
import { h } from "./dom.js";
import { href } from "./state.js";

/** @import { Results, Theme } from "porul-api" */

/** How many of a theme's heaviest terms make the query that browses it. */
const BROWSING_TERMS = 3;

/**
 * Kept between searches, until a result names a theme that a later commit has learned.
 * @type {Theme[]}
 */
let known = [];

/**
 * @param {Results} results
 * @param {string} chosen
 * @param {AbortSignal} signal
 */
export async function resultThemes(results, chosen, signal) {
  const termsOf = (/** @type {string} */ name) => known.find((theme) => theme.name === name)?.terms;
  if (!results.themes.every(({ name }) => termsOf(name))) known = (await get("/api/themes", null, signal)).themes;
  const shown = results.themes.slice(0, COLOURS).map(({ name, share }) => {
    const isChosen = name === chosen;
    return { name, share, isChosen, terms: termsOf(name) ?? [], link: href({ theme: isChosen ? "" : name }) };
  });
  return shown.length ? [h("h2", {}, "Themes in these results"), ...themeCloud(shown)] : [];
}

/** @param {AbortSignal} signal */
export async function collectionThemes(signal) {
  known = (await get("/api/themes", null, signal)).themes;
  const shown = known.slice(0, COLOURS).map((theme) => {
    const q = theme.terms
      .slice(0, BROWSING_TERMS)
      .map(({ term }) => term)
      .join(" ");
    return { ...theme, isChosen: false, link: href({ q, theme: theme.name }) };
  });
  return shown.length ? [h("h2", {}, "Themes in this collection"), ...themeCloud(shown)] : [];
}
