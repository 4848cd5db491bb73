// The browser's part of `bench view`. It takes a synced brain and a question.

import { Folder, launch } from "./support";

const [root = "", question = ""] = process.argv.slice(2);
const [folder, browser] = [new Folder(root), await launch()];
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
const row = (label: string, ms = NaN) => console.log(label.padEnd(28), `${ms.toFixed(0).padStart(6)} ms`);
page.setDefaultTimeout(120_000);

// From starting `brain view` to names on the screen. The first time, the communities are not yet worked out.
for (const label of ["map, first time", "map, later"]) {
  await page.goto("about:blank");
  const start = performance.now();
  const { url } = await folder.serve();
  await page.goto(`${url}#/map`);
  await page.locator(".label.main").first().waitFor();
  row(label, performance.now() - start);
}

// From each keystroke to its results being in the document, by the page's own clock.
await page.keyboard.press("/");
await page.locator("#question").waitFor();
const times: number[] = [];
for (const key of question) {
  const watch = await page.evaluateHandle(() => ({
    time: new Promise<number>((resolve) => {
      addEventListener(
        "keydown",
        ({ timeStamp }) => {
          new MutationObserver((_, observer) => {
            if (!document.querySelector(".hits[aria-busy=false]")) return;
            observer.disconnect();
            resolve(performance.now() - timeStamp);
          }).observe(document.querySelector(".results") as Element, {
            subtree: true,
            childList: true,
            attributeFilter: ["aria-busy"],
          });
        },
        { once: true },
      );
    }),
  }));
  await page.keyboard.type(key);
  times.push(await watch.evaluate(({ time }) => time));
}
times.sort((a, b) => a - b);
row("keystroke, median", times[times.length >> 1]);
row("keystroke, 95th percentile", times[Math.floor(times.length * 0.95)]);
await browser.close();
folder.remove();
