/** The language client: which documents the server sees, and what it is told at the start. */

import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  LanguageClient,
  type LanguageClientOptions,
  type Middleware,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";

/** By pattern, since TOML arrives as plain text, and SKILL.md under a language of its own. */
export const OWN_FILES = "**/*.{yml,yaml,toml,md,markdown,md.txt,json,jsonl}";

const DOCUMENTS = [
  { scheme: "file", pattern: OWN_FILES },
  // A UID can be mentioned in any file. With a scheme or a pattern, this would rank level with the
  // file's own language server, and take call hierarchy and semantic colours away from it.
  { language: "*" },
];

/** Keeps from the server the documents that are not files, such as its own log. */
const onlyFiles: Middleware = {
  sendRequest: (type, params, token, next) =>
    isAboutFile(params) ? next(type, params, token) : Promise.resolve(null as never),
  sendNotification: (type, next, params) =>
    isAboutFile(params) ? next(type, params) : Promise.resolve(),
};

function isAboutFile(params: unknown): boolean {
  const uri = (params as { textDocument?: { uri?: string } } | undefined)?.textDocument?.uri;
  return uri === undefined || uri.startsWith("file:");
}

export interface Hooks {
  onCrash(): void;
  executeCommand: Middleware["executeCommand"];
}

/** Lives for one process. `Server` restarts it, and words what the user is told. */
export class Client extends LanguageClient {
  constructor(binary: string, log: vscode.LogOutputChannel, hooks: Hooks) {
    const settings = vscode.workspace.getConfiguration("flowline");
    const env = { FLOWLINE_LOG: settings.get<string>("server.logLevel"), ...process.env };
    const options: LanguageClientOptions = {
      documentSelector: DOCUMENTS,
      diagnosticCollectionName: "flowline",
      outputChannel: log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: {
        templates: settings.get("templates"),
        offline: settings.get("offline"),
        strict: settings.get("strict"),
        base: settings.get("base"),
        throughline: settings.get("throughline"),
        trusted: vscode.workspace.isTrusted,
        statusNotifications: true,
      },
      synchronize: { configurationSection: "flowline" },
      middleware: { ...onlyFiles, executeCommand: hooks.executeCommand },
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          hooks.onCrash();
          return { action: CloseAction.DoNotRestart, message: "The server ended.", handled: true };
        },
      },
    };
    super("flowline", "flowline", { command: binary, args: ["server"], options: { env } }, options);
  }

  /** The library would raise several notifications for one failure, none with a remedy. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
