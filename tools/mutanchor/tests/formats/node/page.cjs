// Uses a report of 5,000 mutants in Chromium, as a reader would.
const assert = require("node:assert");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

async function use(page, url) {
  const requests = [];
  const problems = [];
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => problems.push(error));
  page.on("console", (message) => problems.push(message.text()));
  await page.goto(url);
  const shown = () => page.$$eval("article:not([hidden])", (all) => all.map((one) => ({ id: one.id, ...one.dataset })));

  const missed = await shown();
  assert.equal(await page.textContent("output"), `${missed.length} of 5000`);
  assert.deepEqual([...new Set(missed.map((one) => one.severity))], ["critical", "high", "medium", "low"]);

  await page.keyboard.press("/");
  await page.keyboard.type("onerror");
  assert.equal((await shown()).length, 1);
  assert.match(await page.textContent("article:not([hidden]) del"), /<img src=x onerror=alert\(1\)>/);
  assert.equal(await page.locator("img").count(), 0);

  const cell = page.locator('tr[data-instruction="vault::withdraw"] button[data-area=signer]');
  await cell.focus();
  await page.keyboard.press("Enter");
  const inCell = await shown();
  assert.equal(inCell.length, Number((await cell.textContent()).split("/")[1]));
  assert.ok(inCell.every((one) => one.area === "signer" && one.instruction === "vault::withdraw"));

  await page.locator("article:not([hidden]) a").first().press("Enter");
  assert.match(await page.textContent(".code :target"), /pub owner: Signer<'info>/);
  assert.ok(await page.isVisible(".code :target"));

  const killed = await page.getAttribute("article.killed", "id");
  await page.goto("about:blank");
  await page.goto(`${url}#${killed}`);
  assert.ok(await page.isVisible(`#${killed}`));

  const background = () => page.$eval("body", (body) => getComputedStyle(body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);

  await page.setViewportSize({ width: 360, height: 700 });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 360));
  assert.deepEqual([problems, requests.filter((request) => !request.startsWith(url))], [[], []]);
}

(async () => {
  const browser = await chromium.launch({ executablePath: process.argv[2] });
  try {
    await use(await browser.newPage(), pathToFileURL("report.html").href);
  } finally {
    await browser.close();
  }
})();
