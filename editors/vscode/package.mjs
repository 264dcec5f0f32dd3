// Builds flowline.vsix with the server inside: `npm run package [-- OUTPUT.vsix]`.
// FLOWLINE names a binary to bundle; without it, cargo builds a release.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const checkout = join(here, "..", "..");
const dist = join(here, "dist");
/** npm runs scripts in the package's folder, and says here where it was called from. */
const calledFrom = process.env.INIT_CWD ?? ".";

function buildServer() {
  const command = ["build", "--release", "--locked", "--message-format=json-render-diagnostics"];
  const messages = execFileSync("cargo", command, {
    cwd: checkout,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  const artifacts = messages.trim().split("\n");
  return artifacts.map((line) => JSON.parse(line).executable).findLast(Boolean);
}

const server = process.env.FLOWLINE ? resolve(calledFrom, process.env.FLOWLINE) : buildServer();
rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);
copyFileSync(server, join(dist, process.platform === "win32" ? "flowline.exe" : "flowline"));
copyFileSync(join(checkout, "LICENSE"), join(dist, "LICENSE.txt"));

const common = { absWorkingDir: here, outdir: dist, bundle: true, minify: true, keepNames: true };
await build({
  ...common,
  entryPoints: ["src/extension.ts"],
  platform: "node",
  external: ["vscode"],
});
await build({
  ...common,
  entryPoints: { trace: "src/webviews/trace/main.tsx", duties: "src/webviews/duties.tsx" },
});

await createVSIX({
  cwd: here,
  packagePath: process.argv[2] ? resolve(calledFrom, process.argv[2]) : join(here, "flowline.vsix"),
  target: `${process.platform}-${process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
