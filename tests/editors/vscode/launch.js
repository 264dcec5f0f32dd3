// Installs the extension into code-server, starts it on loopback, and points Chromium at it.

import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";

const fixture = process.env.FIXTURE;
const data = join(fixture, "code");
const env = { ...process.env, EXTENSIONS_GALLERY: "{}" };
const folders = ["--user-data-dir", data, "--extensions-dir", join(data, "extensions")];

const SETTINGS = {
  // Nothing but the editor is on the screen.
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.editor.useModal": "off",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "breadcrumbs.enabled": false,
  "files.autoSave": "off",
  "files.hotExit": "off",
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
  // The tests choose the theme through the browser's colour scheme.
  "window.autoDetectColorScheme": true,
  // Nothing asks for the network.
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoUpdate": false,
  "extensions.autoCheckUpdates": false,
  "workbench.enableExperiments": false,
  "workbench.settings.enableNaturalLanguageSearch": false,
  "json.schemaDownload.enable": false,
  "git.enabled": false,
  "remote.autoForwardPorts": false,
};

const SERVER_FLAGS = [
  "--bind-addr=127.0.0.1:0",
  "--auth=none",
  "--disable-telemetry",
  "--disable-update-check",
  "--disable-proxy",
  "--disable-getting-started-override",
  "--ignore-last-opened",
];

const BROWSER_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--disable-gpu",
  "--no-first-run",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

function install() {
  for (const scope of ["User", "Machine"]) {
    mkdirSync(join(data, scope), { recursive: true });
    writeFileSync(join(data, scope, "settings.json"), JSON.stringify(SETTINGS));
  }
  const vsix = join(fixture, "flowline.vsix");
  execFileSync("code-server", [...folders, "--disable-telemetry", "--install-extension", vsix], {
    env,
  });
}

function serve(variables) {
  const options = {
    env: { ...env, ...variables },
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  };
  const server = spawn("code-server", [...folders, ...SERVER_FLAGS], options);
  process.on("exit", () => server.exitCode === null && process.kill(-server.pid, "SIGKILL"));
  return new Promise((resolve, reject) => {
    let said = "";
    server.on("exit", () => reject(new Error(`code-server ended:\n${said}`)));
    server.stdout.on("data", (chunk) => {
      said += chunk;
      const address = said.match(/listening on (http:\/\/127\.0\.0\.1:\d+)\//);
      if (address) {
        resolve(address[1]);
      }
    });
  });
}

export async function launch(variables) {
  install();
  const origin = await serve(variables);
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], {
    encoding: "utf8",
  }).trim();
  const browser = await chromium.launch({ executablePath, args: BROWSER_FLAGS });
  const page = await browser.newPage({
    viewport: { width: 1200, height: 620 },
    colorScheme: "dark",
  });
  page.setDefaultTimeout(60_000);
  return { browser, page, origin };
}
