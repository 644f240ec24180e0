// A visitor is one tab on one side of the service, watched for all that the
// site promises never to do.
import assert from "node:assert/strict";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const patience = 120_000;

export const wide = { width: 1280, height: 900 };
export const narrow = { width: 360, height: 740 };

export function launch(executablePath) {
  return chromium.launch({
    executablePath,
    timeout: patience,
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--disable-quic",
      "--disable-gpu",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}

// visit runs a walk, and then fails with every fault that was seen on the way.
// Scripts stay on, so that one that slipped into a page would be caught.
export async function visit(browser, origin, walk) {
  const context = await browser.newContext({ baseURL: origin, viewport: wide, locale: "en-US", reducedMotion: "reduce" });
  context.setDefaultTimeout(patience);
  const page = await context.newPage();
  const faults = [];
  const fault = (what) => faults.push(`${page.url()}: ${what}`);

  await context.route(
    (url) => url.origin !== origin,
    (route) => {
      fault(`a request to ${route.request().url()}`);
      return route.abort();
    },
  );
  page.on("dialog", (dialog) => {
    fault(`a dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  page.on("console", (message) => {
    // Chromium reports violations of the policy here, and also an error page's own status.
    const ownStatus = message.text().startsWith("Failed to load resource") && documents.has(message.location().url.split("#")[0]);
    if (["error", "warning"].includes(message.type()) && !ownStatus) fault(message.text());
  });
  const documents = new Set();
  page.on("request", (request) => request.isNavigationRequest() && documents.add(request.url().split("#")[0]));
  page.on("response", (response) => {
    const policy = response.headers()["content-security-policy"] ?? "";
    if (!policy.startsWith("default-src 'none';") || /script-src|unsafe/.test(policy)) fault(`${response.url()} has the policy "${policy}"`);
  });

  try {
    await walk(new Visitor(page, fault));
    if ((await context.cookies()).length > 0) fault("a cookie");
  } catch (error) {
    fault(error.stack);
  }
  await context.close();
  assert.ok(faults.length === 0, faults.join("\n"));
}

class Visitor {
  constructor(page, fault) {
    this.page = page;
    this.fault = fault;
  }

  async open(address, status = 200) {
    assert.equal((await this.page.goto(address)).status(), status, address);
  }

  // leave does something that leads to another page, and waits for that page.
  async leave(action) {
    await Promise.all([this.page.waitForEvent("load"), action()]);
  }

  follow(name) {
    return this.leave(() => this.page.getByRole("link", { name, exact: true }).first().click());
  }

  press(name) {
    return this.leave(() => this.page.getByRole("button", { name, exact: true }).click());
  }

  async sees(...texts) {
    const shown = await this.page.locator("body").innerText();
    for (const text of texts) assert.ok(shown.includes(text), `"${text}" is not in:\n${shown.slice(0, 1500)}`);
  }

  async misses(text) {
    assert.ok(!(this.page.url() + (await this.page.content())).includes(text), `"${text}" is shown`);
  }

  // audit checks the page with all of it unfolded: light and dark, wide and on a phone.
  async audit() {
    const { page } = this;
    await page.evaluate(`${axe.source}; document.querySelectorAll("details").forEach((part) => (part.open = true))`);
    if ((await page.locator("script, [onerror], [onload]").count()) > 0) this.fault("a script");
    for (const [colorScheme, size, backdrop] of [["dark", narrow, "--glow"], ["light", wide, "--ground"]]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize(size);
      // axe judges no contrast over a gradient, so the page's gives way to its end that is nearer the text.
      await page.evaluate((colour) => (document.body.style.background = `var(${colour})`), backdrop);
      const excess = await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
      if (excess > 0) this.fault(`at ${size.width} px it scrolls ${excess} px sideways`);
      // Preloading would fetch the style sheet by script, against the policy.
      const { violations, passed } = await page.evaluate(async () => {
        const { violations, passes } = await axe.run({ preload: false, resultTypes: ["violations"] });
        return { violations, passed: passes.map((rule) => rule.id) };
      });
      if (!passed.includes("color-contrast")) this.fault(`${colorScheme}: no text was found to have enough contrast`);
      for (const { id, impact, nodes } of violations) {
        if (["serious", "critical"].includes(impact)) this.fault(`${colorScheme}: ${id} at ${nodes[0].target}: ${nodes[0].failureSummary}`);
      }
    }
  }
}
