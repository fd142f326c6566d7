// Calls the server. The types are generated from openapi.json, so the page cannot drift from it.

import { byId } from "./dom.js";

/** @import { paths } from "porul-api" */

const TOKEN_KEY = "porul-token";

/**
 * @template {keyof paths} Path
 * @param {Path} path
 * @param {NonNullable<paths[Path]["get"]["parameters"]["query"]> | null} parameters
 * @param {AbortSignal} signal
 * @returns {Promise<paths[Path]["get"]["responses"][200]["content"]["application/json"]>}
 */
export async function get(path, parameters, signal) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters ?? {})) {
    for (const item of [value ?? []].flat()) query.append(name, String(item));
  }
  for (;;) {
    const token = sessionStorage.getItem(TOKEN_KEY);
    // A relative path keeps the page working under a proxy's prefix.
    const response = await fetch(`.${path}?${query}`, {
      signal,
      headers: token ? { authorization: `Bearer ${token}` } : {},
    }).catch((error) =>
      Promise.reject(signal.aborted ? error : new Error("the server does not answer; is it still running?")),
    );
    if (response.status === 401) {
      await askForToken(token !== null);
      continue;
    }
    const body = await response.json().catch(() => null);
    signal.throwIfAborted();
    if (response.ok && body) return body;
    throw new Error(body?.error ?? `the server answered ${response.status} ${response.statusText}`);
  }
}

/** @param {boolean} wasWrong */
async function askForToken(wasWrong) {
  const [dialog, input] = [byId("unlock", HTMLDialogElement), byId("token", HTMLInputElement)];
  byId("unlock-reason", HTMLElement).textContent = wasWrong
    ? "That token was refused. Try another."
    : "Enter the token that the server was started with.";
  if (!dialog.open) dialog.showModal();
  input.select();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (input.validity.valid) sessionStorage.setItem(TOKEN_KEY, input.value);
}

/**
 * Wraps a task so that starting it again cancels the run before: a slow reply never overwrites a later one.
 * @template Input
 * @param {(input: Input, signal: AbortSignal) => Promise<void>} task
 * @param {(message: string) => void} report Is told why a run failed.
 * @returns {(input: Input) => Promise<void>}
 */
export function latestOnly(task, report) {
  let controller = new AbortController();
  return async (input) => {
    controller.abort();
    controller = new AbortController();
    const { signal } = controller;
    try {
      await task(input, signal);
    } catch (error) {
      if (!signal.aborted) report(error instanceof Error ? error.message : String(error));
    }
  };
}
