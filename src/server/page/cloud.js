// Draws themes as one word cloud. Each theme has a colour, and its words gather round its heaviest.

import { bar, h, svg } from "./dom.js";
import { language } from "./text.js";

/** @import { Theme } from "porul-api" */
/** @typedef {Theme & { share?: number, link: string, isChosen: boolean }} Shown */
/** @typedef {{ x: number, y: number, width: number, height: number }} Box */
/** @typedef {Box & { term: string, size: number }} Word */

const [WIDTH, HEIGHT] = [300, 260];
const [LEAST_SIZE, MOST_SIZE] = [11, 30];
const MOST_WORDS = 36;
const MOST_WORDS_OF_A_THEME = 12;
/** As many as meaning.css has. */
export const COLOURS = 8;

const ruler = document.createElement("canvas").getContext("2d");

/**
 * The cloud is for the eye and the pointer. The list under it has the same links for the keyboard.
 * @param {Shown[]} themes
 */
export function themeCloud(themes) {
  const placed = layOut(themes);
  const drawn = themes.map((theme, place) =>
    svg(
      "a",
      { href: theme.link, tabindex: -1, class: `colour-${place}` },
      svg("title", {}, theme.name),
      placed[place]?.map(({ x, y, size, term }) =>
        svg("text", { x, y, "font-size": size, lang: language(term) }, term),
      ),
    ),
  );
  const words = placed.flat();
  const top = Math.min(0, ...words.map((word) => word.y - word.height / 2));
  const bottom = Math.max(0, ...words.map((word) => word.y + word.height / 2));
  const viewBox = [-WIDTH / 2, top - 4, WIDTH, bottom - top + 8].join(" ");
  return [
    svg("svg", { class: "cloud", viewBox, "aria-hidden": "true" }, drawn),
    h("ul", { class: "legend" }, themes.map(legendItem)),
  ];
}

/**
 * @param {Shown} theme
 * @param {number} place
 */
function legendItem({ name, share, link, isChosen }, place) {
  const amount = share === undefined ? [] : [bar(share), h("span", { class: "amount" }, `${Math.round(share * 100)}%`)];
  const attributes = {
    href: link,
    class: `colour-${place}`,
    "aria-current": isChosen && "true",
    "data-key": name,
    title: name,
  };
  return h("li", {}, h("a", attributes, h("span", { class: "name" }, name), amount));
}

/**
 * Each theme's words with their places. Themes take turns, so that all get their heaviest word in.
 * @param {Shown[]} themes
 */
function layOut(themes) {
  const strongest = Math.max(...themes.map((theme) => theme.share ?? 1));
  const family = getComputedStyle(document.documentElement).getPropertyValue("--serif");
  const placed = themes.map(() => /** @type {Word[]} */ ([]));
  for (let rank = 0; rank < MOST_WORDS_OF_A_THEME; rank++) {
    themes.forEach(({ terms, share = 1 }, place) => {
      const [entry, taken] = [terms[rank], placed.flat()];
      if (!entry || !ruler || taken.length >= MOST_WORDS || taken.some((word) => word.term === entry.term)) return;
      const weight = (entry.weight * Math.sqrt(share / strongest)) / (1 + rank * 0.55);
      const size = Math.round(LEAST_SIZE + (MOST_SIZE - LEAST_SIZE) * weight);
      ruler.font = `${size}px ${family}`;
      const extent = {
        width: ruler.measureText(entry.term).width + 7,
        height: size * (language(entry.term) ? 1.4 : 1.15),
      };
      const box = findRoom({ ...centreOf(place, themes.length), ...extent }, taken);
      if (box) placed[place]?.push({ ...box, size, term: entry.term });
    });
  }
  return placed;
}

/**
 * Themes stand in a ring, which widens with their number.
 * @param {number} place
 * @param {number} total
 */
function centreOf(place, total) {
  const [angle, reach] = [(2 * Math.PI * place) / total, 0.36 * (1 - 1 / total)];
  return { x: Math.sin(angle) * WIDTH * reach * 0.8, y: -Math.cos(angle) * HEIGHT * reach };
}

/**
 * The first free place on a spiral that starts at the box.
 * @param {Box} box
 * @param {Box[]} taken
 */
function findRoom(box, taken) {
  for (let angle = 0; angle < 130; angle += 0.2) {
    const [x, y] = [box.x + angle * Math.cos(angle) * 1.1, box.y + angle * Math.sin(angle) * 0.8];
    const isInside = 2 * Math.abs(x) + box.width <= WIDTH && 2 * Math.abs(y) + box.height <= HEIGHT;
    const touches = (/** @type {Box} */ other) =>
      2 * Math.abs(x - other.x) < box.width + other.width && 2 * Math.abs(y - other.y) < box.height + other.height;
    if (isInside && !taken.some(touches)) return { ...box, x, y };
  }
  return null;
}
