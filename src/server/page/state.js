// The page's state is its URL, so every view can be linked to, reloaded and gone back to.

const BLANK = { q: "", where: "", about: "", theme: "", view: "", relax: "", explain: "", page: "", doc: "" };
const KEYS = /** @type {(keyof State)[]} */ (Object.keys(BLANK));

/** @typedef {typeof BLANK} State */

export function current() {
  const parameters = new URLSearchParams(location.search);
  const state = { ...BLANK };
  for (const key of KEYS) state[key] = parameters.get(key) ?? "";
  return state;
}

/**
 * The link to the current state with some changes. A change to the search returns to its first page.
 * @param {Partial<State>} changes
 */
export function href(changes) {
  const state = { ...current(), ...("doc" in changes ? {} : { page: "", doc: "" }), ...changes };
  return `?${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
}

/**
 * Goes to a link of this page. One burst of typing makes one entry in the history.
 * @param {string} link
 */
export function go(link, { typing = false } = {}) {
  const replaces = isTyping() || new URL(link, location.href).search === location.search;
  history[replaces ? "replaceState" : "pushState"]({ typing }, "", link);
  dispatchEvent(new Event("navigated"));
}

/** Whether the query may end in an unfinished word. */
export function isTyping() {
  return history.state?.typing === true;
}

/**
 * Calls `render` now and after each change, and follows the page's own links without a reload.
 * @param {(state: State) => void} render
 */
export function watch(render) {
  for (const type of ["navigated", "popstate"]) addEventListener(type, () => render(current()));
  addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest('a[href^="?"]');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    // What was typed has proved useful, so Back should return to it.
    history.replaceState(null, "");
    go(link.getAttribute("href") ?? "?");
  });
  render(current());
}
