import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import type { BrowserContextOptions, Page } from "playwright-core";
import { bakery, Folder, launch } from "./support";

const [browser, shop, odd, blank] = [await launch(), bakery(), new Folder("odd"), new Folder("blank")];
const MARKUP = "</script><img src=x onerror=alert(1)>";
odd.write(
  "a.md",
  `---\ntitle: '${MARKUP}'\n---\n\n${MARKUP} okapi [x](javascript:alert(1)) ![y](http://127.0.0.1:9/y.png) [[b]]\n`,
);
odd.write("b.md", "# Bee\n\nA secret ingredient.\n");
odd.write("sums.csv", "name,amount\n=1+1,3\nZoë,4\n");
for (const folder of [odd, blank]) folder.brain("sync", ".");
const [{ url }, { url: oddUrl }] = [await shop.serve(), await odd.serve()];
after(async () => {
  await browser.close();
  for (const folder of [shop, odd, blank]) folder.remove();
});

/** Fails on any console error, dialog, or request that leaves the page's own server. */
async function visit(address: string, drive: (page: Page) => Promise<void>, options: BrowserContextOptions = {}) {
  const [page, faults] = [
    await browser.newPage({ viewport: { width: 1400, height: 900 }, ...options }),
    [] as string[],
  ];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url().startsWith(address.split("#")[0] ?? "") || faults.push(request.url()));
  await page.goto(address);
  await drive(page).finally(() => page.close());
  assert.deepEqual(faults, []);
}

const sees = (page: Page, selector: string, hasText: string | RegExp) =>
  page.locator(selector, { hasText }).first().waitFor();
const click = (page: Page, name: string | RegExp) => page.getByRole("link", { name }).first().click();

test("home shows sources, and follows a change to a file", () =>
  visit(url, async (page) => {
    await sees(page, "[aria-label=Sources]", "Its own folder");
    shop.write("notes/ovens.md", "# Ovens\n\nSee [[Nowhere]].\n");
    await sees(page, "[aria-label^=Changed]", "notes/ovens.md");
    await click(page, "Broken links");
    await sees(page, ".panel", "Nowhere");
  }));

test("search follows the keyboard, opens at the cited place, and Back returns", () =>
  visit(url, async (page) => {
    await sees(page, "h1", "bakery");
    await page.keyboard.press("/");
    await page.locator("#question").pressSequentially("notice peri");
    await sees(page, ".hits mark", "period");
    await sees(page, ".preview .cited", "The notice period is six months");
    await page.keyboard.press("Enter");
    await sees(page, "[aria-label=Outline] [aria-current]", "Ending the lease");
    await page.goBack();
    assert.equal(await page.locator("#question").inputValue(), "notice peri");
  }));

test("the map opens from communities down to a thing, and each line has its evidence", () =>
  visit(`${url}#/map`, async (page) => {
    await page.locator(".line").first().dispatchEvent("click");
    await page.locator("[aria-label=Evidence] .cite").first().click();
    await page.locator(".reader article").waitFor();
    await page.goto(`${url}#/map`);
    await page.locator("svg a:has(.community)").first().press("Enter");
    await page.locator(".trail a").nth(1).waitFor();
    const title = await page.locator(".contents a").first().innerText();
    await page.locator(".contents a").first().click();
    await sees(page, "aside h1", title);
    await page.locator("svg a[aria-current]").waitFor();
  }));

test("a filter takes things off the map and is part of the address", () =>
  visit(`${url}#/map`, async (page) => {
    const rows = page.locator("svg a[href*='deals.csv%23']");
    await rows.first().waitFor();
    await page.getByRole("button", { name: /^row/ }).click();
    await page.reload();
    await page.getByRole("button", { name: /^row/, pressed: false }).waitFor();
    assert.equal(await rows.count(), 0);
  }));

test("a company's card leads to its neighbours and along a path", () =>
  visit(`${url}#/card?id=Quayside+Hotel`, async (page) => {
    await sees(page, "[aria-label='Where the sources disagree']", "555-0170");
    await sees(page, "[aria-label='In payments']", "INV-3041");
    await click(page, "Neighbours");
    await sees(page, ".label", "Ingrid Solheim");
    await click(page, "Path to…");
    await page.getByLabel("To", { exact: true }).fill("Ingrid Solheim");
    await page.keyboard.press("Enter");
    await sees(page, ".way", /Quayside Hotel.*crm\/contacts.csv:2.*Ingrid Solheim/);
  }));

test("a symbol's card has its callers and commits, and opens its source", () =>
  visit(`${url}#/card?id=round_up`, async (page) => {
    await sees(page, "[aria-label=Commits]", "Round to five cents");
    await page.locator("[aria-label='Called by'] .cite").click();
    await sees(page, ".code .cited", "return round_up(sum(order))");
  }));

test("a query gives a table and a chart, and a wrong one a hint", () =>
  visit(`${url}#/tables`, async (page) => {
    const run = (sql: string) =>
      page
        .getByLabel("SQL")
        .fill(sql)
        .then(() => page.keyboard.press("Control+Enter"));
    await run("SELECT stage, count(*) AS deals FROM deals GROUP BY 1");
    await sees(page, ".bars", "Won");
    await run("SELECT paid_on, amount FROM payments");
    await sees(page, ".series", "2026-08-03");
    await run("DELETE FROM deals");
    await page.getByRole("alert").waitFor();
    await run("SELECT * FROM deal");
    await sees(page, "[role=alert]", "did you mean deals?");
  }));

test("sprints, brainstorms and decisions show where they stand", () =>
  visit(`${url}#/sprints`, async (page) => {
    await sees(page, ".stages .current", "Planning");
    await sees(page, ".stages .ahead", "commits traced");
    await click(page, "Brainstorms");
    await sees(page, "[aria-label=Forks]", /Who bakes on Sundays\?open/);
    await click(page, "Decisions");
    await sees(page, ".panel", /Round prices up.*flagged.*round_up.*changed/);
    await click(page, "Report");
    await sees(page, "[aria-label='Flagged decisions']", "Round prices up");
  }));

test("a canvas pans and zooms", () =>
  visit(`${url}#/canvases`, async (page) => {
    const picture = page.locator(".zoomable img");
    await picture.evaluate((image: HTMLImageElement) => image.decode());
    const before = await picture.boundingBox();
    await page.getByLabel("Zoom in").click();
    const zoomed = await picture.boundingBox();
    await page.keyboard.press("ArrowLeft");
    const panned = await picture.boundingBox();
    assert.ok(before && zoomed && panned && zoomed.width > before.width && panned.x > zoomed.x);
  }));

test("no view is wider than a phone, and the theme follows the system until it is chosen", () =>
  visit(
    url,
    async (page) => {
      for (const view of [
        "",
        "search?q=flour",
        "map",
        "report",
        "tables",
        "sprints",
        "brainstorms",
        "decisions",
        "card?id=Staff",
        "read?id=README.md",
      ]) {
        await page.goto(`${url}#/${view}`);
        await page.locator(".panel, .hits li, .prose").first().waitFor();
        assert.equal(await page.locator("main").evaluate((main) => main.scrollWidth), 380, view);
      }
      await page.getByTitle("Use the light theme").click();
      await page.locator("[data-theme=light]").waitFor();
      await page.reload();
      await page.getByTitle("Use the dark theme").waitFor();
    },
    { viewport: { width: 380, height: 760 }, colorScheme: "dark" },
  ));

test("users' text is never markup or a formula", () =>
  visit(`${oddUrl}#/search?q=okapi`, async (page) => {
    await sees(page, ".hits strong", MARKUP);
    await sees(page, ".prose", "okapi");
    assert.equal(await page.locator("main img, a[href^=javascript]").count(), 0);
    await click(page, "Tables");
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download CSV").click()]);
    assert.match(readFileSync(await download.path(), "utf8"), /^\ufeffname,amount,_id\n'=1\+1,3,.*\nZoë,4/);
  }));

test("an empty brain says what to do in each view", async () => {
  const { url } = await blank.serve();
  await visit(url, async (page) => {
    const states = {
      "": "is empty",
      map: "Nothing to draw",
      tables: "No tables",
      sprints: "No sprints",
      brainstorms: "No brainstorms",
      decisions: "No decisions",
      canvases: "No canvases",
      "card?id=x": "nothing in this brain",
      nowhere: "no such view",
    };
    for (const [view, words] of Object.entries(states)) {
      await page.goto(`${url}#/${view}`);
      await sees(page, ".state", words);
    }
  });
});

test("the page says so when its server stops", async () => {
  const [{ url, stop }, page] = [await blank.serve(), await browser.newPage()];
  await Promise.all([page.waitForResponse(/version$/), page.goto(url)]);
  stop();
  await sees(page, ".toast", "brain has stopped");
});

test("a saved page works from a file, and holds text only when asked to", async () => {
  const file = join(odd.scratch, "saved.html");
  assert.match(odd.brain("view", "--export", file), /holds no other text/);
  assert.doesNotMatch(readFileSync(file, "utf8"), /secret ingredient/);
  await visit(`${pathToFileURL(file)}#/map`, async (page) => {
    await page.locator(".line").first().dispatchEvent("click");
    await sees(page, "[aria-label=Evidence]", `${MARKUP} links to Bee`);
  });
  assert.match(odd.brain("view", "--export", file, "--with-text"), /whole text/);
  await visit(`${pathToFileURL(file)}#/search?q=ingredient`, (page) => sees(page, ".preview", "A secret ingredient."));
});
