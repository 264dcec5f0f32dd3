// What a user does in VS Code, and what they see there.

import { basename, join } from "node:path";

const TIMEOUT_MS = 60_000;

/** Repeats an attempt until it no longer throws. */
export async function eventually(attempt) {
  const deadline = Date.now() + TIMEOUT_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await new Promise((resolve) => setTimeout(resolve, 200));
    }
  }
}

export class Workbench {
  constructor(page, origin) {
    this.page = page;
    this.origin = origin;
    this.keyboard = page.keyboard;
    this.editor = page.locator(".editor-group-container.active .editor-instance > .monaco-editor");
  }

  async openFolder(folder) {
    await this.page.goto(`${this.origin}/?folder=${encodeURIComponent(folder)}`);
    await this.see(".explorer-folders-view .monaco-list-row");
    this.folder = folder;
  }

  /** Waits for something to show, and gives it. */
  async see(selector, hasText, timeout) {
    const found = this.page.locator(selector, { hasText }).filter({ visible: true }).first();
    await found.waitFor({ timeout });
    return found;
  }

  async click(selector, hasText) {
    await (await this.see(selector, hasText)).click();
  }

  /** Types into the quick input, and accepts the row that shows `expected`. */
  async pick(typed, expected) {
    await eventually(async () => {
      // A key pressed inside a webview arrives late, or not at all.
      await this.page.locator(".statusbar").focus();
      await this.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(typed, { timeout: 5000 });
      await this.see(".quick-input-list .monaco-list-row.focused", expected, 5000);
    });
    await this.keyboard.press("Enter");
  }

  run(command) {
    return this.pick(`>${command}`, command);
  }

  async open(path, line = 1, column = 1) {
    await this.pick(`${join(this.folder, path)}:${line}:${column}`, basename(path));
    await this.shows(`/${basename(path)}`);
    await this.see("#status\\.editor\\.selection", `Ln ${line}, Col ${column}`);
  }

  /** Waits until the active editor's URI holds some text. */
  shows(part) {
    return this.editor.and(this.page.locator(`[data-uri*="${part}"]`)).waitFor();
  }

  /**
   * Clicks a link in a webview, and waits for an editor whose URI holds some text. VS Code lays a
   * webview over the window a moment after it moves, and a click in that moment misses. It also
   * notices the webview's focus late, so the editor need not be the active one.
   */
  follow(link, part) {
    return eventually(async () => {
      await link.click({ timeout: 5000 });
      await this.see(`.editor-instance > .monaco-editor[data-uri*="${part}"]`, undefined, 10_000);
    });
  }

  /** Opens the trace of a file's item, and gives its frame once that has the keyboard. */
  async trace(path) {
    await this.open(path);
    await this.run("flowline: Show Trace");
    return this.webview(".row:focus");
  }

  sideView() {
    return eventually(async () => {
      const tab = this.page.locator('.activitybar .action-item:has([aria-label^="flowline"])');
      if ((await tab.getAttribute("aria-selected")) !== "true") {
        await tab.click();
      }
      await this.see(".sidebar .title-label", "flowline", 5000);
    });
  }

  async reload() {
    const loaded = this.page.waitForEvent("load");
    await this.run("Developer: Reload Window");
    await loaded;
    await this.status(/flowline:\s+\d/);
  }

  line(text) {
    return this.see(".view-line", text);
  }

  /** Waits for the padlock on the active tab. */
  locked() {
    return this.see(".tab.active [class*=iconBadge]");
  }

  status(text) {
    return this.see("#flowline\\.flowline\\.status", text);
  }

  row(text) {
    return this.see(".sidebar .monaco-list-row", text);
  }

  notification(text) {
    return this.see(".notification-list-item", text);
  }

  hover(text) {
    return eventually(async () => {
      await this.keyboard.press("Control+K");
      await this.keyboard.press("Control+I");
      await this.see(".monaco-hover", text, 3000);
    });
  }

  /** The colour in which the active editor draws a token. */
  colourOf(text) {
    const token = this.editor.locator(".view-line span span", { hasText: text }).first();
    return token.evaluate((span) => getComputedStyle(span).color);
  }

  /** The frame of the webview that shows `selector`. */
  webview(selector) {
    return eventually(async () => {
      for (const frame of this.page.frames()) {
        const isOurs = frame.parentFrame() && (await frame.locator(selector).count()) > 0;
        // A page is loaded out of sight, and then swapped in.
        if (isOurs && (await (await frame.frameElement()).getAttribute("id")) === "active-frame") {
          return frame;
        }
      }
      throw new Error(`no webview shows ${selector}`);
    });
  }

  /** Discards every edit, and closes every editor. */
  async tidy() {
    await this.keyboard.press("Escape");
    const tabs = this.page.locator(".tabs-container .tab");
    for (let open = await tabs.count(); open > 0; open--) {
      await this.run("View: Revert and Close Editor");
      await tabs.nth(open - 1).waitFor({ state: "detached" });
    }
  }

  /** Saves a picture in each theme, if pictures were asked for. */
  async photograph(name) {
    for (const colorScheme of process.env.SCREENSHOTS ? ["light", "dark"] : []) {
      await this.page.emulateMedia({ colorScheme });
      await this.see(`.monaco-workbench.${colorScheme === "dark" ? "vs-dark" : "vs"}`);
      await this.page.waitForTimeout(1500);
      await this.page.screenshot({
        path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`),
      });
    }
  }
}
