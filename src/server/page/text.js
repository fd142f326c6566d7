// Text helpers. The API counts in UTF-8 bytes, while JavaScript's strings count in UTF-16 units.

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Stands for the gloss that a concept of the user's ontology lacks. */
export const OWN_TERM = "a term of this collection's vocabulary";

/** @typedef {{ start: number, end: number }} Span */

/**
 * Cuts a text at byte spans, and wraps each. A span that overlaps an earlier one is passed over.
 * @template {Span} S
 * @template Wrapped
 * @param {string} text
 * @param {S[]} spans In order.
 * @param {(piece: string, span: S) => Wrapped} wrap
 * @param {number} offset Where `text` starts in the text that the spans refer to.
 */
export function wrapSpans(text, spans, wrap, offset = 0) {
  const bytes = encoder.encode(text);
  /** @type {(string | Wrapped)[]} */
  const pieces = [];
  let done = 0;
  for (const span of spans) {
    const [start, end] = [span.start - offset, span.end - offset];
    if (start < done) continue;
    pieces.push(decoder.decode(bytes.subarray(done, start)), wrap(decoder.decode(bytes.subarray(start, end)), span));
    done = end;
  }
  pieces.push(decoder.decode(bytes.subarray(done)));
  return pieces;
}

/**
 * The `lang` of a text that is mostly Tamil, which gets it a Tamil font, voice and line height.
 * @param {string} text
 */
export function language(text) {
  const sample = text.slice(0, 400);
  const letters = (/** @type {RegExp} */ script) => sample.match(script)?.length ?? 0;
  return letters(/\p{Script=Tamil}/gu) > letters(/\p{Script=Latin}/gu) ? "ta" : undefined;
}

/**
 * "1 result", "1,200 results".
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** "41% likely", or nothing for a sense that is all but sure. */
export function likelihood(probability = 1) {
  const percent = Math.round(probability * 100);
  return percent < 100 ? `${percent}% likely` : "";
}

/**
 * A field's value on one line.
 * @param {unknown} value
 * @returns {string}
 */
export function display(value) {
  if (Array.isArray(value)) return value.map(display).join(", ");
  return typeof value === "string" ? value : JSON.stringify(value);
}
