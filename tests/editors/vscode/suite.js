// Run by tests/editors/run. The tests share one window, which starts in Restricted Mode.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { launch } from "./launch.js";
import { testWideProject } from "./wide.js";
import { eventually, Workbench } from "./workbench.js";

const fixture = process.env.FIXTURE;
const workspace = join(fixture, "workspace");
// Not the usual cache, so that only the server can have told the extension where it is.
const cache = join(fixture, "cache");
const pidFile = join(fixture, "server.pid");

function write(path, text, mode) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
}

function configure(settings) {
  write(join(workspace, ".vscode/settings.json"), JSON.stringify(settings));
}

async function test(name, body) {
  if (!name.includes(process.env.ONLY)) {
    return;
  }
  try {
    await body();
    console.log(`ok ${name}`);
  } catch (error) {
    console.log(`FAILED ${name}\n${error.stack}`);
    await page.screenshot({ path: join(fixture, `failed ${name.replace(/\W+/g, " ")}.png`) });
  }
  await code.tidy();
}

write(
  join(workspace, "tools/wrapper"),
  `#!/bin/sh\necho $$ >"${pidFile}"\nexec "${process.env.FLOWLINE}" "$@"\n`,
  0o755,
);
write(
  join(workspace, "tools/crasher"),
  '#!/bin/sh\n[ "$1" = --version ] && echo flowline 0\n',
  0o755,
);
configure({ "flowline.server.path": join(workspace, "tools/wrapper") });

const { browser, page, origin } = await launch({ TL_CACHE: cache });
const code = new Workbench(page, origin);
await code.openFolder(workspace);

await test("Restricted Mode reads, but fetches nothing and takes no binary from the workspace", async () => {
  await code.status("restricted");
  await code.open("requirements/SR-0001.yml", 7, 14);
  await code.hover("Members borrow with confidence");
  assert.equal(existsSync(cache), false);
  assert.equal(existsSync(pidFile), false);
});

// Every later test needs this, whichever of them are run.
await code.run("Workspaces: Manage Workspace Trust");
await code.click(".workspace-trust-editor .monaco-button", /^Trust/);
await code.status(/flowline:\s+0\s+0\s*$/);
await code.tidy();

await test("granting trust starts the workspace's binary, which fetches", async () => {
  await eventually(() => assert.ok(existsSync(pidFile) && existsSync(cache)));
});

await test("a server that dies is started again", async () => {
  const pid = () => Number(readFileSync(pidFile, "utf8"));
  const first = pid();
  process.kill(first, "SIGKILL");
  await eventually(() => assert.notEqual(pid(), first));
  await code.open("requirements/SR-0001.yml", 9, 18);
  await code.hover("erased within thirty days");
});

await test("a server that keeps crashing gives a message that says what to do", async () => {
  configure({ "flowline.server.path": "tools/crasher" });
  await code.notification("crashed 3 times");
  await code.status("stopped");
  assert.equal(await page.locator(".notification-list-item").count(), 1);
  await code.click(".notification-list-item .monaco-button", "Show Log");
  await code.see(".panel .view-line", /\[error\]|extension\.js/);
  await code.run("View: Toggle Panel Visibility");
});

await test("so does a missing one, and clearing the setting brings the bundled one back", async () => {
  configure({ "flowline.server.path": "tools/absent" });
  await code.notification(/there is no file .*absent\. Correct the setting/);
  configure({});
  await code.status(/flowline:\s+0\s+0\s*$/);
  await code.run("Notifications: Clear All Notifications");
});

await test("a mistake is marked and counted as it is typed, and a fix mends it", async () => {
  await code.open("requirements/SR-0001.yml", 9, 13);
  await code.keyboard.press("Delete");
  await code.editor.locator(".squiggly-error").first().waitFor({ state: "attached" });
  await code.status(/flowline:\s+1\s/);
  await code.keyboard.press("Control+.");
  await code.see(".action-widget .monaco-list-row.focused", "care");
  await code.keyboard.press("Enter");
  await code.line(/target:\scare:SR-0001/);
  await code.editor.locator(".squiggly-error").waitFor({ state: "detached" });
});

await test("a completion finds an item by a word of its title", async () => {
  await code.open("requirements/SR-0001.yml", 9, 11);
  await code.keyboard.press("Control+Shift+K");
  await code.keyboard.press("Control+Shift+Enter");
  await code.keyboard.press("Shift+Home");
  await code.keyboard.type("- target: reminders");
  await code.keyboard.press("Control+Space");
  await code.see(".suggest-widget .monaco-list-row.focused", "care:SR-0002");
  await code.keyboard.press("Enter");
  await code.line(/^-\starget:\scare:SR-0002/);
});

await test("typing at a snippet's target starts a completion", async () => {
  await code.open("requirements/SR-0001.yml", 11, 1);
  await code.keyboard.insertText("- link");
  await code.keyboard.press("Control+Space");
  await code.see(".suggest-widget .monaco-list-row.focused", "a target and its type");
  await code.keyboard.press("Enter");
  await code.line(/^-\starget:\s$/);
  await code.keyboard.type("remind");
  await code.see(".suggest-widget .monaco-list-row.focused", "care:SR-0002");
});

await test("a created item opens, and is on the disk", async () => {
  const item = join(workspace, "requirements/SR-0009.yml");
  await code.open("requirements/SR-0002.yml", 7, 17);
  await code.keyboard.press("Delete");
  await code.keyboard.insertText("9");
  await code.editor.locator(".squiggly-error").first().waitFor({ state: "attached" });
  await code.keyboard.press("Control+.");
  await code.see(".action-widget .monaco-list-row.focused");
  await code.keyboard.press("ArrowUp");
  await code.see(".action-widget .monaco-list-row.focused", "Create `SR-0009`");
  await code.keyboard.press("Enter");
  await code.shows("SR-0009.yml");
  await eventually(() => assert.match(readFileSync(item, "utf8"), /^uid: SR-0009\n/));
  await code.tidy();
  rmSync(item);
  await code.status(/flowline:\s+0\s+0\s*$/);
});

await test("a jump into a url source opens it read-only", async () => {
  await code.open("requirements/SR-0001.yml", 9, 18);
  await code.keyboard.press("F12");
  await code.shows("/cache/standard-");
  await code.locked();
  await code.keyboard.type("x");
  await code.see(".monaco-editor-overlaymessage", "read-only");
  await code.line(/^uid:\sSR-0001$/);
});

await test("hovering a duty marker shows the duty, whose template is read-only", async () => {
  await code.open(".beadloom/flow/roles/dev.md", 4, 25);
  await code.hover("Send back a change that has no line");
  await code.keyboard.press("F12");
  await code.shows("coordinator.md.txt");
  await code.locked();
});

await test("TOML and source code reach the server", async () => {
  await code.open("src/erase.py", 1, 16);
  await code.hover("Loans are forgotten");
  await code.open("throughline.toml");
  await code.keyboard.type("=");
  await code.editor.locator(".squiggly-error").first().waitFor({ state: "attached" });
});

await test("rewording an item marks the code that cites it, and the trace lists it", async () => {
  const job = join(workspace, "src/job.py");
  write(job, "# tl: implements SR-0002\n");
  const env = { ...process.env, TL_CACHE: cache };
  execFileSync("flowline", ["citations", "--restamp", "SR-0002"], { cwd: workspace, env });
  await code.open("requirements/SR-0002.yml", 5, 7);
  await code.keyboard.insertText("Without fail, ");
  await code.run("View: Focus Problems");
  await code.click(".markers-panel .monaco-list-row", "code-stale");
  await code.shows("job.py");
  await code.editor.locator(".squiggly-warning").first().waitFor({ state: "attached" });
  await code.run("View: Toggle Panel Visibility");
  const trace = await code.trace("requirements/SR-0002.yml");
  await trace.getByText("implements src/job.py:1 (stale)").waitFor();
  rmSync(job);
});

await test("markers, directives and references are coloured", async () => {
  await code.open("docs/privacy.md");
  await eventually(async () => {
    const tokens = ["<!--", "tl:count", "'requirement'", "SR-0001", "all"];
    assert.equal(new Set(await Promise.all(tokens.map((text) => code.colourOf(text)))).size, 5);
  });
  await code.open(".beadloom/flow/roles/dev.md");
  await eventually(async () => {
    const tokens = ["<!--", "carries", /^changelog/];
    assert.equal(new Set(await Promise.all(tokens.map((text) => code.colourOf(text)))).size, 3);
  });
});

await test("a filter in GQL is coloured", async () => {
  write(join(workspace, "gql.md"), "<!-- tl:count item.title CONTAINS 'loan' -->\n");
  await code.open("gql.md");
  await eventually(async () => {
    const tokens = ["<!--", "title", "CONTAINS", "'loan'"];
    assert.equal(new Set(await Promise.all(tokens.map((text) => code.colourOf(text)))).size, 4);
  });
});

await test("an item's lens shows what links to it", async () => {
  await code.open("requirements/SR-0001.yml");
  await code.click(".codelens-decoration a", "implements");
  await code.see(".peekview-widget", "SR-0002.yml");
});

await test("the side view lists sources with their pins, and items by register", async () => {
  await code.sideView();
  await code.row(/care\s*v1 · 3 items/);
  await (await code.row(/SR\s*Requirements · 2 items/)).click();
  await (await code.row("A nightly job")).click();
  await code.shows("SR-0002.yml");
  await code.open("requirements/SR-0002.yml", 4, 8);
  await code.keyboard.type("Now ");
  await code.row("Now A nightly job");
});

await test("the side view says which throughline applies, and follows the setting", async () => {
  await code.row("judged as throughline 4.2.0");
  configure({ "flowline.throughline": "5" });
  await code.row("judged as throughline 5 and later");
  configure({});
  await code.row("judged as throughline 4.2.0");
});

await test("the duty matrix says told only once the files are written, which offers to save", async () => {
  const fragment = join(workspace, ".beadloom/flow/roles/review.md");
  const role = join(workspace, ".claude/agents/review.md");
  const text = readFileSync(fragment, "utf8");
  await code.sideView();
  const matrix = await code.webview("table");
  await matrix.getByLabel("review is not told of changelog until it is in .claude/").waitFor();
  await code.open(".beadloom/flow/roles/review.md", 6, 1);
  await code.keyboard.insertText("<!-- beadloom:carries=kindness -->\n");
  await matrix.getByLabel("review is not told of kindness").waitFor();
  await code.run("flowline: Regenerate Role and Command Files");
  await code.click(".monaco-dialog-box .monaco-button", "Save and Regenerate");
  await matrix.getByLabel("review is told of kindness").waitFor();
  assert.match(readFileSync(role, "utf8"), /carries=kindness/);
  await code.tidy();
  write(fragment, text);
  await matrix.getByLabel("kindness is never declared").waitFor({ state: "detached" });
  await code.run("flowline: Regenerate Role and Command Files");
  await eventually(() => assert.doesNotMatch(readFileSync(role, "utf8"), /kindness/));
  await code.status(/flowline:\s+0\s+0\s*$/);
  await code.run("Notifications: Clear All Notifications");
});

await test("the duty matrix follows the typing, and its cells open their markers", async () => {
  await code.sideView();
  const matrix = await code.webview("table");
  await code.follow(matrix.getByLabel(/^review is (not )?told of changelog/), "review.md");
  await code.open(".beadloom/flow/roles/review.md", 4, 25);
  await code.keyboard.press("Delete");
  await matrix.getByLabel("review owes changelog, but is never told").waitFor();
  await matrix.getByText("launch prompt").waitFor();
  await code.hover("changelog");
  await code.photograph("duties");
});

await test("the preview opens beside its fragment, labels its layers and follows the typing", async () => {
  await code.open(".beadloom/flow/roles/dev.md", 6, 1);
  await code.click(".codelens-decoration a", "dev");
  const preview = page.locator('.monaco-editor[data-uri^="flowline-preview:"]');
  await preview.locator(".codelens-decoration", { hasText: "project" }).waitFor();
  await code.open(".beadloom/flow/roles/dev.md", 6, 1);
  await code.keyboard.insertText("Ask before you guess.");
  await preview.locator(".view-line", { hasText: /Ask\sbefore\syou\sguess/ }).waitFor();
  assert.equal(await page.locator(".editor-group-container").count(), 2);
  await code.photograph("preview");
});

await test("the preview marks the line of the cursor, and comes back after a reload", async () => {
  const preview = page.locator('.monaco-editor[data-uri^="flowline-preview:"]');
  const top = (part) => part.evaluate((element) => element.closest("[style*=top]").style.top);
  const marks = (hasText) =>
    eventually(async () => {
      const mark = preview.locator('.view-overlays [class*="TextEditorDecorationType"]').first();
      assert.equal(await top(mark), await top(preview.locator(".view-line", { hasText })));
    });
  await code.open(".beadloom/flow/roles/dev.md", 4, 1);
  await code.run("flowline: Open Composed Preview");
  await marks("carries=changelog");
  await code.reload();
  await preview.locator(".codelens-decoration", { hasText: "project" }).waitFor();
  await code.open(".beadloom/flow/roles/dev.md", 6, 1);
  await code.keyboard.insertText("Ask first.");
  await marks(/Ask\sfirst/);
});

await test("the preview of a shared fragment asks which artifact to show", async () => {
  await code.open("../templates/roles/core/_landing.md.txt");
  await code.run("flowline: Open Composed Preview");
  await code.click(".quick-input-list .monaco-list-row", "roles/test");
  await code.line(/Try\sit\sas\sa\smember/);
});

await test("the trace leads to the roots, keeps titles as text, and opens its items", async () => {
  await code.sideView();
  const trace = await code.trace("requirements/SR-0001.yml");
  const uids = await trace.locator(".uid").allTextContents();
  assert.deepEqual(uids, ["SR-0001", "INT-0001", "care:SR-0001", "care:INT-0001", "SR-0002"]);
  await code.photograph("trace");
  await code.open("requirements/SR-0001.yml", 4, 8);
  await code.keyboard.insertText("<b>Bold</b> ");
  await trace.locator("header", { hasText: "<b>Bold</b> A return" }).waitFor();
  await code.follow(trace.getByText("Loans are forgotten"), "/cache/standard-");
});

await test("a trace that is closed last leaves no locked group behind", async () => {
  await code.trace("requirements/SR-0001.yml");
  for (const hasText of ["SR-0001.yml", "Trace of SR-0001"]) {
    const tab = code.page.locator(".tab", { hasText });
    await tab.click({ button: "middle" });
    await tab.waitFor({ state: "detached" });
  }
  await code.page.locator(".editor-group-container.locked").waitFor({ state: "detached" });
  await code.open("requirements/SR-0002.yml");
  assert.equal(await code.page.locator(".editor-group-container").count(), 1);
});

await test("the trace calls a URL external, and only a missing item not found", async () => {
  const item = join(workspace, "requirements/SR-0002.yml");
  const text = readFileSync(item, "utf8");
  const links = ["https://example.invalid/law", "SR-0404"].map((to) => `- target: ${to}\n`);
  write(item, text.replace("links:\n", `links:\n${links.join("")}`));
  const trace = await code.trace("requirements/SR-0002.yml");
  await trace.locator(".external", { hasText: /example.invalid.*External/ }).waitFor();
  await trace.locator(".missing", { hasText: /SR-0404.*Not found/ }).waitFor();
  write(item, text);
});

await test("the Changes view tells what a saved edit means, and opens its item", async () => {
  const git = (...words) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=t@example.invalid", ...words], {
      cwd: workspace,
    });
  const item = join(workspace, "requirements/SR-0002.yml");
  const text = readFileSync(item, "utf8");
  git("init", "--quiet");
  git("add", "--all");
  git("commit", "--quiet", "--message", "Start");
  await code.run("flowline: Focus on Changes View");
  await code.run("flowline: Refresh Changes");
  await code.see(".sidebar .message", "Nothing changed in meaning.");
  write(item, text.replace("text: ", "text: Unfailingly "));
  await code.click(".sidebar .monaco-list-row", /SR-0002\s*changed/);
  await code.shows("SR-0002.yml");
  await eventually(async () => {
    await code.run("flowline: Focus on Changes View");
    await code.see(".sidebar .monaco-list:focus", undefined, 5000);
    await code.keyboard.press("ArrowRight");
    await code.see(".sidebar .monaco-list-row", "Unfailingly", 5000);
  });
  await code.photograph("changes");
  write(item, text);
  await code.see(".sidebar .message", "Nothing changed in meaning.");
  rmSync(join(workspace, ".git"), { recursive: true });
});

await test("the status item says when flowline is offline, and when a source has failed", async () => {
  const config = join(workspace, "throughline.toml");
  configure({ "flowline.offline": true });
  await code.status("offline");
  write(config, readFileSync(config, "utf8").replace('"v1"', '"v2"'));
  await code.status("1 source failed");
  await code.sideView();
  await code.row(/care\s*v2 · failed, so not checked/);
  const trace = await code.trace("requirements/SR-0001.yml");
  await trace.locator(".not-loaded", { hasText: /care:SR-0001.*Not checked/ }).waitFor();
  configure({});
  await code.status(/\d · 1 source failed/);
});

await test("fetching the sources tries a failed one again", async () => {
  await code.status(/\d · 1 source failed/);
  write(
    join(fixture, "standard/.git/refs/tags/v2"),
    readFileSync(join(fixture, "standard/.git/refs/tags/v1")),
  );
  await code.run("flowline: Fetch Sources");
  await code.row(/care\s*v2 · 3 items/);
});

await testWideProject(test, code);

await test("the extension sleeps in a workspace that has nothing for it", async () => {
  write(join(fixture, "plain/notes.md"), "# Notes\n");
  await code.openFolder(join(fixture, "plain"));
  await code.open("notes.md");
  await code.run("Developer: Show Running Extensions");
  // This one wakes only when start-up is over, after every search for files.
  await code.see(".runtime-extensions-editor .name", "Merge Conflict");
  assert.equal(
    await page.locator(".runtime-extensions-editor .name", { hasText: "flowline" }).count(),
    0,
  );
  assert.equal(await page.locator('.activitybar [aria-label^="flowline"]:visible').count(), 0);
});

await browser.close();
console.log("finished");
process.exit();
