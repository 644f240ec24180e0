// The paths of the site's three users. browser_test.go prepares the services
// and names a file of settings.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { clickEveryStar, followEveryLink } from "./links.js";
import { launch, narrow, patience, visit, wide } from "./visitor.js";

const settings = JSON.parse(readFileSync(process.argv[2], "utf8"));
const { Titles: titles, Past: past } = settings;
const longestName = Object.keys(titles).find((host) => host.length > 63);

const browser = await launch(settings.Chromium);
after(() => browser.close());
const walk = (name, origin, steps) => test(name, () => visit(browser, origin, steps));

const listed = (page) => page.locator(".catalogue tbody th a").allInnerTexts();
const json = async (page) => JSON.parse(await page.locator("pre").textContent());

async function search(v, words) {
  await v.page.getByRole("searchbox").fill(words);
  await v.press("Search");
  return listed(v.page);
}

async function lookUp(v, typed) {
  await v.page.getByLabel("Why am I listed, or not?").fill(typed);
  await v.press("Look up");
}

walk("every page, with no data yet", settings.Empty, async (v) => {
  for (const path of settings.Pages) {
    await v.open(path, path.includes("markup.test") ? 404 : 200);
    await v.audit();
  }
  await v.open("/");
  await v.sees("The sky is dark", "No visits are made");
});

walk("every page, with data", settings.Public, async (v) => {
  const states = ["liar.test", "gone.test", "mirror.test", "shy.test", longestName].map((host) => `/servers/${host}`);
  states.push(`/exchange?day=${settings.Exchanged}`, `/operators?host=${longestName}`, `/software?name=${"w".repeat(40)}`);
  for (const path of [...settings.Pages, ...states]) {
    await v.open(path);
    await v.audit();
  }
  for (const [path, status] of [["/no/such/page", 404], ["/servers?at=yesterday", 400]]) {
    await v.open(path, status);
    await v.audit();
  }
});

walk("on a phone, a date stays beside its button", settings.Public, async (v) => {
  await v.page.setViewportSize(narrow);
  await v.open("/servers");
  const date = await v.page.getByLabel("Look back to").boundingBox();
  const button = await v.page.getByRole("button", { name: "Go" }).boundingBox();
  assert.ok(button.y < date.y + date.height, "the button is on a line of its own");
});

walk("on a phone, results follow the search, and the filters unfold", settings.Public, async (v) => {
  await v.page.setViewportSize(narrow);
  await v.open("/servers?q=star&software=lemmy");
  assert.ok((await v.page.locator("#found-title").boundingBox()).y < narrow.height, "the results start below the first screen");
  await v.sees("Lemmy 4.4.3");
  await v.page.getByText("Filters and order: Lemmy").click();
  await v.page.getByLabel("Country").selectOption("Japan");
  await v.press("Apply");
  assert.deepEqual(await listed(v.page), ["star26.test"]);
});

for (const side of ["Public", "Private"]) {
  walk(`every link keeps a past moment, on the ${side.toLowerCase()} side`, settings[side], async (v) => {
    const reached = await followEveryLink(v, side === "Public" ? past : `${settings.AfterExchange}T12:30:00Z`);
    for (const kind of ["/servers", "/servers/*", "/software", "/changes", "/hosting", "/charts/*", "/exchange", "/method", "/operators"]) assert.ok(reached.has(kind), `no link led to ${kind}`);
  });
}

walk("every star opens its own server", settings.Starry, async (v) => {
  for (const size of [wide, narrow]) {
    await v.page.setViewportSize(size);
    assert.equal(await clickEveryStar(v), 200);
  }
});

walk("titles stay text", settings.Public, async (v) => {
  await v.open("/servers");
  await v.sees(...Object.values(titles));
  for (const [host, title] of Object.entries(titles)) {
    await v.open(`/servers/${host}`);
    const shown = v.page.locator(".lead bdi").last();
    assert.equal(await shown.textContent(), title);
    assert.equal(await shown.evaluate((text) => getComputedStyle(text).direction), host.startsWith("xn--") ? "rtl" : "ltr");
  }
});

walk("the admin goes from the sky to a star, and back in time", settings.Public, async (v) => {
  const { page } = v;
  await v.open("/");
  await v.follow("Servers");
  await v.follow("Sky");
  await page.getByRole("link", { name: "Keep us out" }).click();
  assert.match(await page.locator(":target").innerText(), /User-agent: Stargazer/);

  await v.open("/stargazing");
  const focusedStar = page.locator(".stars a:focus-visible");
  for (let tabs = 0; (await focusedStar.count()) === 0; tabs++) {
    assert.ok(tabs < 25, "the keyboard reaches no star");
    await page.keyboard.press("Tab");
  }
  assert.equal(await focusedStar.textContent(), "markup.test · <svg onload=alert(3)>");
  const place = await focusedStar.getAttribute("transform");
  await v.leave(() => page.keyboard.press("Enter"));
  await v.sees(titles["markup.test"], "5,000", "What changed when");

  await page.getByLabel("Look back to").fill(past);
  await v.press("Go");
  await v.sees("As it stood on", "4,000", "<svg onload=alert(3)> 1.0");
  await v.misses(">5,000</td>");
  await v.audit();
  await v.leave(() => page.getByRole("link", { name: "7 days later" }).click());
  await v.leave(() => page.getByRole("link", { name: "7 days later" }).click());
  await v.sees("4,500");
  await v.follow("Back to the present");
  await v.sees("5,000");

  await v.open(`/stargazing?at=${past}`);
  assert.equal(await page.locator('.stars a[href*="markup.test"]').getAttribute("transform"), place);
  assert.equal(await page.locator('.stars a[href*="gone.test"]').count(), 1);
  await v.audit();
});

walk("the admin searches", settings.Public, async (v) => {
  const { page } = v;
  await v.open("/servers");
  const first = await listed(page);
  await v.follow("Next →");
  assert.equal(new Set([...first, ...(await listed(page))]).size, 61);

  assert.deepEqual(await search(v, "STERNWARTE 🌌"), ["emoji.test"]);
  assert.deepEqual(await search(v, "שלום"), ["xn--mgbh0fb.test"]);
  assert.deepEqual(await search(v, "مثال.test"), ["xn--mgbh0fb.test"]);
  assert.deepEqual(await search(v, "<script>alert(1)"), ["markup.test"]);
  assert.deepEqual(await search(v, "shy.test"), []);
  assert.deepEqual(await search(v, "mirror.test"), ["emoji.test"]);
  await v.sees("mirror.test leads to emoji.test");
  await v.audit();

  await page.getByLabel("Country").selectOption("Japan");
  await page.getByLabel("Registrations").selectOption("Open");
  await page.getByLabel("Language").selectOption("English");
  await page.getByLabel("Status").selectOption("Up");
  assert.deepEqual(await search(v, ""), ["star26.test", "star00.test"]);
  await page.getByLabel("Order").selectOption("Name");
  assert.deepEqual(await search(v, ""), ["star00.test", "star26.test"]);
  await page.getByLabel("Software", { exact: true }).selectOption("lemmy");
  assert.deepEqual(await search(v, ""), ["star26.test"]);
});

walk("the public side keeps the private one's rows to itself", settings.Public, async (v) => {
  await v.open(`/exchange?day=${settings.Exchanged}`);
  await v.sees("markup.test");
  await v.misses("stranger.test");
  await v.open("/partners", 404);
  await v.open("/");
  await v.misses("What is set up");
});

walk("a side that names no server has the promises and the ways out", settings.Closed, async (v) => {
  await v.open("/");
  await v.sees("Their names are private", "Our promises", "/stargazing)");
  await v.audit();
  await v.follow("For operators");
  await v.press("What would the crawler do?");
  await v.sees("We would visit, and describe your server to our admin", "no visit can be requested");
  await v.page.getByLabel("Server to remove").fill("nobody.test");
  await v.press("Check and remove");
  await v.sees("DNS");
  await v.audit();
});

walk("the admin sees today on the private side", settings.Private, async (v) => {
  await v.open("/");
  await v.sees("This is the private side", "The last delivery came", "Notices and set-up", "What is set up");
  await v.audit();
  await v.follow("Partners");
  await v.sees("stranger.test", "down.test", "not described");
  await v.audit();
  await v.page.getByRole("searchbox").fill("stranger");
  await v.press("Search");
  await v.misses("down.test");
  await v.follow("stranger.test");
  await v.sees("This name is not listed", "Exchange with our own server");
  await v.follow("Exchange");
  await v.sees("stranger.test", "REFUSED");
  await v.audit();
});

walk("the operator looks up, tries rules, calls us over and sends us away", settings.Public, async (v) => {
  const { page } = v;
  await v.open("/");
  await v.follow("For operators");
  await lookUp(v, "@alice@Emoji.test");
  await v.sees("emoji.test is listed", titles["emoji.test"], "Not before");
  await v.misses("alice");
  await v.press("Request a visit");
  await v.sees("It will not start before");
  await v.press("Check and remove");
  await v.sees("DNS has no TXT record", "emoji.test is listed");
  await v.audit();

  const rules = "# </textarea><script>alert(4)</script>\nUser-agent: Stargazer\nDisallow: /";
  for (const [text, verdict] of [[`${rules}api/`, "We would visit"], [rules, "We would keep out, and erase your server"]]) {
    await page.getByLabel("Your robots.txt").fill(text);
    await v.press("What would the crawler do?");
    await v.sees(verdict);
    assert.equal(await page.getByLabel("Your robots.txt").inputValue(), text);
  }
  await v.audit();

  await lookUp(v, "https://newcomer.test/@alice");
  await v.sees("newcomer.test is not listed");
  await v.press("Request a visit");
  await v.sees("A visit to newcomer.test is requested");
  for (const deadline = Date.now() + patience; !(await page.content()).includes("The Newcomer"); ) {
    assert.ok(Date.now() < deadline, "the visit never came");
    await lookUp(v, "newcomer.test");
  }
  await v.sees("newcomer.test is listed", "/robots.txt", "/.well-known/nodeinfo");
  await v.audit();

  await lookUp(v, "leaving.test");
  await v.sees('_stargazer.leaving.test. TXT "opt-out"', "<b>admin</b> at observatory.test");
  await v.press("Check and remove");
  await v.sees("We have removed", "leaving.test has opted out");
  await v.audit();
  await v.follow("Servers");
  assert.deepEqual(await search(v, "leaving"), []);
});

walk("the researcher takes a dated census, and gets the API's totals from it", settings.Public, async (v) => {
  const { page } = v;
  await v.open("/");
  await v.follow("Data and method");
  await v.sees("GoToSocial", "snac", "How to cite", "CC0-1.0");
  await page.getByLabel("Look back to").fill(past);
  await v.press("Go");
  await v.sees(`as of ${past}`);

  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "JSON Lines of servers" }).click()]);
  assert.match(download.suggestedFilename(), /^servers.*\.jsonl$/);
  const servers = readFileSync(await download.path(), "utf8").trimEnd().split("\n").map((line) => JSON.parse(line));
  for (const [host, title] of Object.entries(titles)) assert.equal(servers.find((server) => server.host === host).title, title);

  await v.follow("the API");
  const totals = await json(page);
  assert.deepEqual([totals.servers, totals.accounts], [6, 17_400]);
  assert.deepEqual([servers.length, servers.reduce((sum, server) => sum + server.accounts, 0)], [6, 17_400]);
  await page.goBack();
  await v.follow("OpenAPI description");
  assert.match((await json(page)).openapi, /^3\./);
});
