/** Finds the server's binary, and makes sure that it is ours before it is started. */

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

const SUFFIX = process.platform === "win32" ? ".exe" : "";
const VERSION_TIMEOUT_MS = 20_000;

/** Gives an absolute path, or throws an error that tells the user what to do. */
export async function findBinary(extension: vscode.Uri): Promise<string> {
  // In Restricted Mode, VS Code leaves the workspace's value out: see `restrictedConfigurations`.
  const named = vscode.workspace.getConfiguration("flowline").get("server.path", "").trim();
  const binary = named ? resolve(named) : path.join(extension.fsPath, "dist", `flowline${SUFFIX}`);
  const remedy = named
    ? "Correct the setting flowline.server.path, or clear it to use the bundled server."
    : "Build the extension on this machine, or name a binary in the setting flowline.server.path.";
  const fault = binary === undefined ? `${named} is not on the PATH` : await faultOf(binary);
  if (binary === undefined || fault !== undefined) {
    throw new Error(`The flowline server cannot start: ${fault}. ${remedy}`);
  }
  return binary;
}

function resolve(named: string): string | undefined {
  const expanded = named.replace(/^~(?=[\\/])/, () => homedir());
  if (path.isAbsolute(expanded)) {
    return expanded;
  }
  if (path.basename(expanded) === expanded) {
    return onPath(expanded);
  }
  if (!vscode.workspace.isTrusted) {
    throw new Error(
      `The flowline server cannot start: ${named} lies in a workspace that is not trusted. ` +
        "Trust the workspace, or clear the setting flowline.server.path.",
    );
  }
  return path.resolve(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir(), expanded);
}

/** The system's own search may also look in the working directory, which is the workspace. */
function onPath(name: string): string | undefined {
  return (process.env.PATH ?? "")
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder))
    .flatMap((folder) => [path.join(folder, name + SUFFIX), path.join(folder, name)])
    .find((candidate) => existsSync(candidate));
}

async function faultOf(binary: string): Promise<string | undefined> {
  if (!existsSync(binary)) {
    return `there is no file ${binary}`;
  }
  try {
    const options = { timeout: VERSION_TIMEOUT_MS };
    const { stdout } = await promisify(execFile)(binary, ["--version"], options);
    return stdout.startsWith("flowline ") ? undefined : `${binary} is some other program`;
  } catch (error) {
    return `${binary} does not run (${error instanceof Error ? error.message.trim() : error})`;
  }
}
