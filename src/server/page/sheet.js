// The document view: the whole text with each word's sense on hover or focus, and similar documents.

import { get, latestOnly } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { highlight, hitItem, relationTo } from "./hit.js";
import { current, go, href } from "./state.js";
import { display, language, likelihood, OWN_TERM, wrapSpans } from "./text.js";

/** @import { Document, Match, Token } from "porul-api" */

const SIMILAR_SHOWN = 5;
/** In pixels, between the tip and its word or the window's edge. */
const MARGIN = 8;
const PARTS_OF_SPEECH = new Map(Object.entries({ n: "noun", v: "verb", a: "adjective", r: "adverb" }));

const sheet = byId("sheet", HTMLDialogElement);
const article = byId("document", HTMLElement);
const similar = byId("similar", HTMLElement);
const tip = byId("tip", HTMLElement);

/** @type {WeakMap<EventTarget, { token: Token, match: Match | undefined }>} */
const readings = new WeakMap();

export const showDocument = latestOnly(
  async (/** @type {{ id: string, matches: Match[] }} */ { id, matches }, signal) => {
    if (!id) return sheet.close();
    open(body(await get("/api/document", { id, senses: true }, signal), matches));
    const { hits } = await get("/api/similar", { id, limit: SIMILAR_SHOWN }, signal);
    // They are listed for what they share with this document, not for the words that found them.
    const items = hits.map((hit) => hitItem({ ...hit, highlights: [], matches: [] }));
    if (items.length) fill(similar, h("h2", {}, "Similar documents"), h("ol", { class: "hits" }, items));
  },
  (message) => open([h("p", { class: "problem", role: "alert" }, message)]),
);

export function listenToSheet() {
  sheet.addEventListener("close", () => current().doc && go(href({ doc: "" })));
  // The sheet's content fills it, so only a click on the backdrop has the sheet as its target.
  sheet.addEventListener("click", (event) => event.target === sheet && sheet.close());
  for (const type of ["pointerover", "focusin"]) sheet.addEventListener(type, (event) => showTip(event.target));
  sheet.addEventListener("scroll", () => showTip(document.activeElement));
  article.addEventListener("keydown", moveAmongWords);
}

/** @param {import("./dom.js").Child[]} content */
function open(content) {
  fill(article, content);
  fill(similar);
  showTip(null);
  // One word is a tab stop and the arrows reach the rest, or a long text would trap the Tab key.
  article.querySelector(".sense")?.setAttribute("tabindex", "0");
  if (!sheet.open) sheet.showModal();
  sheet.querySelector("button")?.focus();
  sheet.scrollTo(0, 0);
}

/**
 * @param {Document} document
 * @param {Match[]} matches
 */
function body({ id, title, text, fields, tokens = [] }, matches) {
  const byText = new Map(matches.map((match) => [match.text.toLowerCase(), match]));
  const word = (/** @type {string} */ written, /** @type {Token} */ token) => {
    const match = [token, ...(token.parts ?? [])].map((part) => byText.get(part.text.toLowerCase())).find(Boolean);
    const element = token.concept
      ? h("span", { class: "sense", tabindex: -1, "aria-describedby": "tip" }, written)
      : written;
    if (element instanceof Element) readings.set(element, { token, match });
    return match ? highlight(element, match) : element;
  };
  const annotated = (/** @type {Token["field"]} */ field, /** @type {string} */ part) =>
    wrapSpans(
      part,
      tokens.filter((token) => token.field === field),
      word,
    );
  const rows = Object.entries(fields).flatMap(([name, value]) => [
    h("dt", {}, name),
    h("dd", { dir: "auto" }, display(value)),
  ]);
  return [
    h("p", { class: "id" }, id),
    title && h("h2", { lang: language(title), dir: "auto" }, annotated("title", title)),
    h("p", { class: "text", lang: language(text), dir: "auto" }, annotated("text", text)),
    rows.length > 0 && h("dl", {}, rows),
  ];
}

/** @param {EventTarget | null} target */
function showTip(target) {
  const reading = target && readings.get(target);
  tip.hidden = !reading;
  if (!reading || !(target instanceof Element)) return;
  const { token, match } = reading;
  const facts = [PARTS_OF_SPEECH.get(token.pos ?? ""), likelihood(token.probability)];
  fill(
    tip,
    h("p", {}, h("b", {}, token.name), h("small", {}, facts.filter(Boolean).join(", "))),
    h("p", {}, token.gloss ?? OWN_TERM),
    match && match.relation !== "literal" && h("p", { class: "why" }, match.text, relationTo(match)),
  );
  const word = target.getBoundingClientRect();
  const fitsBelow = word.bottom + tip.offsetHeight + 2 * MARGIN < innerHeight;
  tip.style.top = `${fitsBelow ? word.bottom + MARGIN : word.top - tip.offsetHeight - MARGIN}px`;
  tip.style.left = `${Math.min(word.left, document.documentElement.clientWidth - tip.offsetWidth - MARGIN)}px`;
}

/** @param {KeyboardEvent} event */
function moveAmongWords(event) {
  const step = Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft");
  if (!step || event.altKey || !(event.target instanceof HTMLElement)) return;
  const words = [...article.querySelectorAll(".sense")];
  const next = words[words.indexOf(event.target) + step];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  event.target.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}
