// Drives the search page in headless Chromium, against the real binary.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { serveSample } from "./server.js";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
const sample = await serveSample();
after(() => Promise.all([browser.close(), sample.stop()]));

/**
 * A test that starts at a state of the page. Any script error, breach of the content security
 * policy, alert or request to another host fails it.
 * @param {string} name
 * @param {Record<string, string>} state
 * @param {(page: Page) => Promise<void>} body
 * @param {BrowserContextOptions} options
 */
function pageTest(name, state, body, options = {}) {
  test(name, async (context) => {
    const page = await browser.newPage(options);
    context.after(() => page.close());
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => new URL(request.url()).hostname === "127.0.0.1" || faults.push(request.url()));
    page.on(
      "console",
      (message) => /Content.Security.Policy|Trusted/i.test(message.text()) && faults.push(message.text()),
    );
    await page.goto(`${sample.url}/?${new URLSearchParams(state)}`);
    await settled(page);
    await body(page);
    assert.deepEqual(faults, []);
  });
}

const settled = (/** @type {Page} */ page) => page.locator("main[aria-busy=false]").waitFor();
const texts = (/** @type {Page} */ page, /** @type {string} */ selector) => page.locator(selector).allTextContents();
const ids = (/** @type {Page} */ page, within = "#results") => texts(page, `${within} .hit .id`);
const focused = (/** @type {Page} */ page) => page.locator(":focus").textContent();
const parameter = (/** @type {Page} */ page, /** @type {string} */ name) => new URL(page.url()).searchParams.get(name);

/**
 * @param {Page} page
 * @param {string} selector
 */
async function follow(page, selector) {
  await page.locator(selector).first().click();
  await settled(page);
}

pageTest("results come as you type, with literal and related words told apart", {}, async (page) => {
  assert.match(await page.locator("#size").innerText(), /^\d+ documents$/);
  await page.keyboard.type("sofa");
  await page.locator("mark.related", { hasText: "couch" }).waitFor();
  assert.deepEqual(await texts(page, "#results mark.literal"), ["sofa"]);
  assert.ok((await texts(page, ".reasons li")).includes("couch is a synonym of sofa"));
  await page.goBack();
  await page.locator("#welcome").waitFor();
  assert.equal(await page.inputValue("#query"), "");
});

pageTest("half a word shows its completion's results, and Tab reaches the completion", {}, async (page) => {
  await page.keyboard.type("hyperte");
  await page.getByText("Showing results for hypertension").waitFor();
  await page.locator("#completions a", { hasText: "hypertension" }).waitFor();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal(await page.inputValue("#query"), "hypertension");
});

pageTest("a slow reply does not overwrite a later one", {}, async (page) => {
  const held = new Promise((resolve) => page.route("**/api/search?q=violin&*", resolve));
  await page.fill("#query", "violin");
  const route = await held;
  await page.fill("#query", "cheddar");
  await page.getByText("is aged").waitFor();
  await route.continue();
  await page.evaluate(() => fetch("api/search?q=violin"));
  assert.equal((await ids(page))[0], "cheddar");
});

pageTest("one click picks another sense, and one more goes back", { q: "½ bank" }, async (page) => {
  const [before, offered] = [
    await page.locator(".chip").last().getAttribute("title"),
    await page.locator(".other").first().getAttribute("title"),
  ];
  await follow(page, ".other");
  assert.match(await page.inputValue("#query"), /^½ bank#\w+$/);
  assert.equal(await page.locator(".chosen .chip").getAttribute("title"), offered);
  await follow(page, `.other[title="${before}"]`);
  assert.equal(await page.locator(".chosen .chip").getAttribute("title"), before);
});

pageTest("a chip's menu has every sense, of a phrase too", { q: "bank hot dog" }, async (page) => {
  await page.locator(".chip", { hasText: "hot dog" }).click();
  await follow(page, '.menu:popover-open a:has-text("stunts")');
  assert.match(await page.locator(".chosen .chip").innerText(), /stunts/);
  await page.locator(".chip").first().click();
  await follow(page, '.menu:popover-open a:has-text("sloping land")');
  assert.match(await page.inputValue("#query"), /^bank#1 /);
  await page.locator(".chip").first().click();
  await follow(page, "text=Let the query decide");
  assert.match(await page.inputValue("#query"), /^bank hot_dog#1$/);
});

pageTest("a click in the cloud narrows the results to a theme", { q: "bank" }, async (page) => {
  const all = await ids(page);
  await follow(page, '.cloud text:text-is("river")');
  const narrowed = await ids(page);
  assert.ok(narrowed.includes("otter") && all.includes("account") && !narrowed.includes("account"));
  await page.reload();
  await settled(page);
  assert.deepEqual(await ids(page), narrowed);
  await follow(page, ".filter");
  assert.deepEqual(await ids(page), all);
});

pageTest("groups part the senses of a word", { q: "bank" }, async (page) => {
  await follow(page, "text=Grouped");
  const withOtter = await ids(page, '.part:has(.id:text-is("otter"))');
  assert.ok(withOtter.includes("otter") && !withOtter.includes("account"));
  assert.ok((await ids(page)).includes("account"));
});

pageTest("keyword and semantic results stand side by side", { q: "sofa", view: "compare" }, async (page) => {
  assert.deepEqual(await ids(page, ".part:first-child"), ["sofa-bed"]);
  assert.ok((await ids(page, ".part:last-child")).includes("couch"));
  assert.equal(await page.locator('.hit:has(.id:text-is("couch")) .badge').innerText(), "only here");
});

pageTest("conditions give tiers, and a mistake in them is explained", {}, async (page) => {
  await page.click("#show-conditions");
  await page.keyboard.type("lodging: inn");
  await page.locator(".part.possible").waitFor();
  assert.ok((await ids(page, ".certain")).includes("fleece"));
  assert.ok((await ids(page, ".possible")).includes("thalassa"));
  await page.fill("#where", "lodgin: inn");
  await page.locator("#problem", { hasText: "lodging" }).waitFor();
});

pageTest("what nothing meets gets a relaxed suggestion", { where: "area: Italy; facilities: sauna" }, async (page) => {
  assert.ok(
    (await texts(page, ".relaxed .reasons li")).includes("no sauna, but steam room is also a kind of spa facility"),
  );
});

pageTest("a constraint finds the documents about its individuals", { q: "retailers" }, async (page) => {
  await page.click("#show-conditions");
  await page.fill("#about", "type: tablet");
  await page.locator(".note", { hasText: "About Slate 7." }).waitFor();
  assert.equal((await ids(page))[0], "slate");
  assert.equal(parameter(page, "about"), "type: tablet");
});

pageTest("pages continue one list", { q: "water money dog room bank" }, async (page) => {
  const first = await ids(page);
  await follow(page, "[rel=next]");
  const second = await ids(page);
  assert.equal(first.length, 10);
  assert.ok(second.length > 0 && second.every((id) => !first.includes(id)));
  await page.click("#explain");
  await page.locator(".measures").first().waitFor();
  assert.deepEqual(await ids(page), second);
});

pageTest("the keyboard alone opens a document, reads its senses and returns", { q: "oak dining" }, async (page) => {
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.locator("#document h2").waitFor();
  for (const key of ["Tab", "ArrowRight"]) await page.keyboard.press(key);
  assert.equal(await focused(page), "dining table");
  assert.match(await page.locator("#tip").innerText(), /meals/);
  await page.keyboard.press("Escape");
  await page.waitForURL((url) => !url.searchParams.has("doc"));
  assert.equal(await focused(page), "Oak dining table");
  await page.keyboard.press("/");
  assert.equal(await page.locator(":focus").inputValue(), "oak dining");
});

pageTest("a linked document shows senses on hover, and leads to similar ones", { doc: "account" }, async (page) => {
  await page.locator(".sense", { hasText: "money" }).hover();
  assert.match(await page.locator("#tip").innerText(), /noun/);
  await page.locator("#similar h3", { hasText: "lending rate" }).locator("a").click();
  await page.locator("#document h2", { hasText: "lending rate" }).waitFor();
  assert.equal(parameter(page, "doc"), "lending-rate");
});

pageTest(
  "markup in a document or a query stays text",
  { q: "<b>walrus</b> <img src=x onerror=alert(4)>" },
  async (page) => {
    const title = "<img src=x onerror=alert(1)> <b>Walrus</b> &amp; co";
    assert.equal((await texts(page, ".hit h3"))[0], title);
    await page.locator(".hit h3 a").first().click();
    assert.equal(await page.locator("#document h2").textContent(), title);
    assert.equal(await page.locator("#document dd").textContent(), "<a href=javascript:alert(3)>tusk</a>");
    assert.equal(await page.locator(":is(main, dialog) :is(img, script, u, [href^=javascript])").count(), 0);
  },
);

pageTest("highlights fall on the right letters after wide characters", { q: "cafe teapot" }, async (page) => {
  assert.deepEqual(await texts(page, '.hit:has(.id:text-is("offsets")) mark'), ["café", "teapot"]);
});

pageTest("Tamil can be composed with an input method while results arrive", {}, async (page) => {
  const session = await page.context().newCDPSession(page);
  for (const text of ["ம", "மழ", "மழை"]) {
    await session.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
    await page.waitForURL((url) => url.searchParams.get("q") === text);
    await settled(page);
  }
  await session.send("Input.insertText", { text: "மழை" });
  assert.equal(await page.inputValue("#query"), "மழை");
  assert.ok((await texts(page, "[lang=ta] mark.literal")).includes("மழை"));
});

pageTest(
  "a dark phone gets a dark page that does not scroll sideways",
  {},
  async (page) => {
    const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.ok(
      background.match(/\d+/g)?.every((channel) => Number(channel) < 50),
      background,
    );
    for (const search of ["", "q=bank+lighthouse+sofa&explain=1", "q=வங்கி&view=compare", "where=lodging:inn"]) {
      await page.goto(`${sample.url}/?${search}`);
      await settled(page);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 320), search);
    }
  },
  { viewport: { width: 320, height: 640 }, colorScheme: "dark" },
);

pageTest("a private server asks for its token, and a stopped one is reported", {}, async (page) => {
  const guarded = await serveSample(["--token", "sesame"]);
  try {
    await page.goto(`${guarded.url}/?q=violin`);
    for (const [prompt, token] of Object.entries({ "Enter the token": "wrong", "was refused": "sesame" })) {
      await page.getByText(prompt).waitFor();
      await page.fill("#token", token);
      await page.keyboard.press("Enter");
    }
    await page.getByText("Buying a first").waitFor();
  } finally {
    await guarded.stop();
  }
  await page.fill("#query", "cheddar");
  await page.locator("#problem", { hasText: "does not answer" }).waitFor();
});
