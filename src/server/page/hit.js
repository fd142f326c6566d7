// One result: its title and passage with highlights, and the reasons beside them.

import { bar, h } from "./dom.js";
import { href } from "./state.js";
import { display, language, wrapSpans } from "./text.js";

/** @import { Hit, Match, Relation, Share, Widening } from "porul-api" */

const REASONS_SHOWN = 4;
const FIELDS_SHOWN = 5;
const SHARES_SHOWN = 6;
const SUBSTITUTES_SHOWN = 4;

/** @type {Record<Relation, string>} */
const PHRASES = {
  literal: "is a form of",
  compound: "is another way to write",
  spelling: "is the nearest spelling to",
  synonym: "is a synonym of",
  translation: "is a translation of",
  narrower: "is a kind of",
  derived: "is a related form of",
  sound: "sounds like",
  added: "is the nearest term to",
  gloss: "is defined much like",
  collection: "is used here together with",
  broader: "is broader than",
  related: "is related to",
};

/**
 * @param {Hit} hit
 * @param {string | false} badge
 */
export function hitItem(hit, badge = false) {
  const { title, snippet } = hit;
  const marked = (/** @type {Match["field"]} */ field, /** @type {string} */ text, offset = 0) =>
    wrapSpans(
      text,
      hit.highlights.filter((match) => match.field === field),
      highlight,
      offset,
    );
  const passage = [snippet.start > 0 && "… ", ...marked("text", snippet.text, snippet.start), snippet.more && " …"];
  // Short texts often have no title, and then the text is the thing to click.
  const link = h(
    "a",
    { href: href({ doc: hit.id }), "data-key": `hit ${hit.id}` },
    title ? marked("title", title) : snippet.text ? passage : hit.id,
  );
  return h(
    "li",
    { class: "hit" },
    h(
      "div",
      {},
      h("h3", { class: !title && "untitled", lang: language(title || snippet.text), dir: "auto" }, link),
      title && snippet.text && h("p", { class: "passage", lang: language(snippet.text), dir: "auto" }, passage),
      h(
        "p",
        { class: "facts" },
        badge && h("span", { class: "badge" }, badge),
        h("span", { class: "id" }, hit.id),
        facts(hit.fields),
      ),
    ),
    h(
      "ul",
      { class: "reasons", "aria-label": "Why it matched" },
      reasons(hit),
      grades(hit),
      hit.explanation && shares(hit.score, hit.explanation),
    ),
  );
}

/**
 * @param {Node | string} content
 * @param {Match} match
 */
export function highlight(content, match) {
  return h("mark", { class: match.relation === "literal" ? "literal" : "related" }, content);
}

/**
 * What follows a document's word to say how it answers the query.
 * @param {Match} match
 */
export function relationTo(match) {
  return [` ${PHRASES[match.relation]} `, h("b", {}, match.query)];
}

/** @param {Hit["fields"]} fields */
function facts(fields) {
  const filled = Object.entries(fields).filter(([, value]) => value !== null && !["", "{}"].includes(display(value)));
  return filled.slice(0, FIELDS_SHOWN).map(([name, value]) => h("span", {}, h("i", {}, name), " ", display(value)));
}

/** @param {Hit} hit */
function reasons(hit) {
  const related = hit.matches.filter((match) => match.relation !== "literal").slice(0, REASONS_SHOWN);
  const shared = hit.shared?.length ? [h("li", {}, "shares ", h("em", {}, hit.shared.join(", ")))] : [];
  return [...related.map((match) => h("li", {}, h("em", {}, match.text), relationTo(match))), ...shared];
}

/** @param {Hit} hit */
function grades(hit) {
  if (hit.relaxed) return hit.relaxed.widened.map((widening) => h("li", {}, advice(widening)));
  if (!hit.tier) return [];
  return [
    h(
      "li",
      { class: "measures" },
      measure("necessity", hit.necessity, hit.necessity),
      measure("possibility", hit.possibility, hit.possibility),
      hit.weakest && h("p", {}, "weakest: ", h("b", {}, hit.weakest)),
    ),
  ];
}

/** @param {Widening} widening */
function advice({ term, class: kind, dropped, replace }) {
  const lacks = ["no ", h("b", {}, term)];
  if (!kind || dropped) return [...lacks, ", nor anything like it"];
  if (replace.length === 0) return [...lacks, `; widened to ${kind}`];
  const verb = replace.length === 1 ? "is also a kind" : "are also kinds";
  return [...lacks, ", but ", h("em", {}, replace.slice(0, SUBSTITUTES_SHOWN).join(", ")), ` ${verb} of ${kind}`];
}

/**
 * @param {number} score
 * @param {Share[]} parts
 */
function shares(score, parts) {
  const rest = parts.slice(SHARES_SHOWN).reduce((sum, part) => sum + part.share, 0);
  const shown = [...parts.slice(0, SHARES_SHOWN), ...(rest ? [{ signal: "others", share: rest }] : [])];
  return h(
    "li",
    { class: "measures" },
    h("p", {}, "score ", h("b", {}, score.toFixed(2))),
    shown.map(({ signal, share }) => measure(signal?.replaceAll("_", " ") ?? "first stage", share, share / score)),
  );
}

/**
 * @param {string} name
 * @param {number} value
 * @param {number} share
 */
function measure(name, value, share) {
  return h("div", {}, h("span", {}, name), bar(share), h("span", {}, value.toFixed(2)));
}
