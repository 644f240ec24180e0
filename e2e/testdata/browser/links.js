// Walks that try every link and every star.
import assert from "node:assert/strict";

// These have no past, so links to them carry no moment.
const timeless = /^\/(operators|partners|export\/|api\/v1\/(openapi\.json|partners(\.csv)?)?)$/;
// These are the links that exist to change the moment: the time machine, a
// server's changes, days of exchange and the citation.
const timeTravel = '.when a, .story a, a[href*="day="], #health .note a, a[href$="#downloads"]';

const kindOf = (url) => url.pathname.replace(/^(.*\/servers|\/export|\/charts)\/.*/, "$1/*");
const shapeOf = (url) => `${kindOf(url)}?${[...url.searchParams.keys()].sort()}`;

// followEveryLink starts at the front page of a past moment. It opens one page of
// each shape in the browser, checks all of its links, and fetches those that it
// does not open. It returns the kinds of address that it reached.
export async function followEveryLink(v, moment) {
  const { page } = v;
  await v.open(`/stargazing?at=${moment}`);
  const start = new URL(page.url());
  const waiting = [start];
  const shapes = new Set([shapeOf(start)]);
  const fetched = new Set();
  const reached = new Set();
  for (const address of waiting) {
    await v.open(address.href);
    if (timeless.test(address.pathname)) continue;
    if (moment.includes("T")) await v.sees(`${moment.slice(11, 19)} UTC`);
    const links = await page.locator("a[href]").evaluateAll(
      (all, selector) =>
        all.map((a) => {
          const written = a.getAttribute("href");
          return { href: new URL(written, document.baseURI).href, travels: a.matches(selector), lost: written.startsWith("#") && !document.querySelector(written) };
        }),
      timeTravel,
    );
    for (const { href, travels, lost } of links) {
      const url = new URL(href);
      if (url.origin !== start.origin) continue;
      if (lost) v.fault(`${url.hash} is not on the page`);
      url.hash = "";
      // A download has the moment in its file name.
      const keeps = url.searchParams.get("at") === moment || url.pathname.includes(`-${moment.replaceAll(":", "")}.`);
      if (!keeps && !travels && !timeless.test(url.pathname)) v.fault(`${href} drops the moment`);
      if (fetched.has(url.href)) continue;
      fetched.add(url.href);
      reached.add(kindOf(url));
      const response = await page.request.get(url.href, { maxRedirects: 0 });
      if (response.status() !== 200) v.fault(`${href} answers ${response.status()}`);
      else if (keeps && response.headers()["content-type"].startsWith("text/html") && !shapes.has(shapeOf(url))) {
        shapes.add(shapeOf(url));
        waiting.push(url);
      }
    }
    // A form that asks for the same page again must keep the moment too.
    for (const form of await page.locator("form[role=search]").all()) assert.equal(await form.locator("[name=at]").inputValue(), moment);
  }
  return reached;
}

// clickEveryStar clicks the middle of each star with the mouse, and returns how
// many there are. Those clicks are only noted, and one more loads its page.
export async function clickEveryStar(v) {
  const { page } = v;
  await v.open("/stargazing");
  const stars = await page.evaluate(() => {
    document.querySelector(".sky").scrollIntoView({ block: "center" });
    const all = [...document.querySelectorAll(".stars a")];
    window.opened = [];
    document.addEventListener("click", (event) => {
      if (window.opened.length === all.length) return;
      window.opened.push(event.target.closest("a")?.getAttribute("href"));
      event.preventDefault();
    });
    return all.map((a) => ({ host: a.textContent.split(" ")[0], x: a.getScreenCTM().e, y: a.getScreenCTM().f }));
  });
  for (const { x, y } of stars) await page.mouse.click(x, y);
  assert.deepEqual(await page.evaluate(() => window.opened), stars.map(({ host }) => `./servers/${host}`));
  const names = await page.locator(".star-names a").evaluateAll((all) =>
    all.flatMap((a) => {
      const { left, width, top, height } = a.querySelector("text").getBoundingClientRect();
      const hit = (tenth) => document.elementFromPoint(left + (width * tenth) / 10, top + height / 2).closest("a");
      return width === 0 ? [] : [1, 3, 5, 7, 9].map((tenth) => hit(tenth) === a);
    }),
  );
  assert.ok(names.length > 0 && names.every(Boolean), "a star takes the click on another's name");
  const { host, x, y } = stars.at(-1);
  await v.leave(() => page.mouse.click(x, y));
  assert.equal(await page.locator("h1").innerText(), host);
  return stars.length;
}
