// The trace and the search, in the project that tests/editors/generate writes.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "./workbench.js";

const folder = join(process.env.FIXTURE, "wide");

export async function testWideProject(runTest, code) {
  const test = (name, body) =>
    runTest(`in a wide project, ${name}`, async () => {
      if (code.folder !== folder) {
        await code.openFolder(folder);
        await code.status(/flowline:\s+\d/);
      }
      await body();
    });
  const row = (trace, text) => trace.getByRole("treeitem").filter({ hasText: text });
  const focused = (trace, hasText) => trace.locator(".row:focus", { hasText }).waitFor();

  await test("the trace groups and counts 311 children, and shows more on request", async () => {
    const trace = await code.trace("intents/INT-0003.yml");
    const groups = await trace.locator(".group").allTextContents();
    assert.deepEqual(groups, ["derives_from33", "serves2782 dead"]);
    await trace.getByRole("heading", { name: "Linked from 311" }).waitFor();
    await code.photograph("wide");
    await row(trace, "Show 100 more of 273").press("Enter");
    await row(trace, "Show 100 more of 173").waitFor();
    const uids = await trace.locator(".row .uid", { hasText: "SR-" }).allTextContents();
    const numbers = uids.map((uid) => Number(uid.slice(3)));
    assert.deepEqual(
      numbers,
      Array.from({ length: 105 }, (_, index) => index + 1),
    );
    await trace.locator(".dead", { hasText: /SR-0100rejectedC31\.100Label/ }).waitFor();
    const layout = await trace
      .locator(".row .title")
      .last()
      .evaluate((title) => ({
        scrollsSideways:
          document.documentElement.scrollWidth > document.documentElement.clientWidth,
        isReadable: Number.parseFloat(getComputedStyle(title).fontSize) >= 12,
      }));
    assert.deepEqual(layout, { scrollsSideways: false, isReadable: true });
  });

  await test("the trace is used by keyboard alone", async () => {
    const trace = await code.trace("intents/INT-0003.yml");
    const press = async (key, lands) => {
      await code.keyboard.press(key);
      await focused(trace, lands);
    };
    await press("ArrowDown", "UR-0001");
    await press("ArrowRight", "UR-0001");
    await row(trace, "SR-0035").waitFor();
    await press("ArrowRight", /implements10/);
    await press("ArrowDown", "SR-0035");
    await press("t", /implements1$/);
    await code.see(".tab", "Trace of SR-0035");
    await row(trace, "derives_from").waitFor();
    await press("Backspace", "SR-0035");
    await press("ArrowLeft", /implements10/);
    await code.keyboard.type("/screen reader");
    await row(trace, "21 of 278").waitFor();
    await press("ArrowDown", "0 of 33");
    await press("End", "Show 1 more");
    await press("ArrowUp", "SR-0260");
    await code.keyboard.press("Enter");
    await code.shows("SR-0260.yml");
  });

  await test("a trace that is drawn again keeps a click, the focus and its place", async () => {
    const file = join(folder, "rules/SR-0060.yml");
    const text = readFileSync(file, "utf8");
    const trace = await code.trace("intents/INT-0003.yml");
    await row(trace, "Show 100 more of 273").press("Enter");
    const target = row(trace, "SR-0061");
    await target.hover();
    await code.page.mouse.down();
    await focused(trace, "SR-0061");
    const scroll = () => trace.evaluate(() => window.scrollY);
    const before = await scroll();
    writeFileSync(file, text.replace("Label control", "Lebal control"));
    await row(trace, "Lebal control 60").waitFor();
    await focused(trace, "SR-0061");
    assert.ok(before > 0);
    assert.equal(await scroll(), before);
    await code.page.mouse.up();
    await code.see('.monaco-editor[data-uri$="SR-0061.yml"]');
    writeFileSync(file, text);
  });

  await test("the trace comes back after a reload, as it was left", async () => {
    await row(await code.trace("intents/INT-0003.yml"), "Show 28 more").press("Enter");
    await row(await code.webview(".row"), "UR-0033").waitFor();
    await code.reload();
    await row(await code.webview(".row"), "UR-0033").waitFor();
  });

  await test("the search finds words that only the texts have", async () => {
    await code.run("flowline: Search Items");
    await code.see(".quick-input-title", "the best 200");
    await code.page.locator(".quick-input-box input").fill("screen reader");
    await code.see(".quick-input-title", "28 items");
    await code.see(".quick-input-list .focused", /SR-0013.*A screen reader announces control 13/);
    await code.keyboard.press("Enter");
    await code.shows("SR-0013.yml");
  });

  await test("so does the search for symbols", async () => {
    await code.pick("#screen reader", "SR-0");
    await code.line(/screen\sreader\sannounces/);
  });

  await test("the views that would be empty give way", async () => {
    await code.sideView();
    await code.row("381 items");
    const panes = code.page.locator(".sidebar .pane-header .title");
    await eventually(async () => {
      assert.doesNotMatch((await panes.allTextContents()).join(), /Sources|Duties/);
    });
  });
}
