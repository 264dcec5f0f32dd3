/** The server's life: starting it, restarting it, and asking it things. */

import * as vscode from "vscode";
import { ExecuteCommandRequest } from "vscode-languageclient/node";
import { findBinary } from "./binary";
import { Client, type Hooks, OWN_FILES } from "./client";
import type { Commands } from "./messages";
import type { Status } from "./protocol";

const MOST_CRASHES = 3;
const CRASH_WINDOW_MS = 3 * 60_000;
/** A server that takes longer than this to answer at all counts as crashed. */
const START_MS = 45_000;
/** Changes that come closer together than this cause one refresh. */
const REFRESH_MS = 150;

export type State = Status | { state: "starting" } | { state: "stopped"; why: string };

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export class Server {
  readonly log = vscode.window.createOutputChannel("flowline", { log: true });
  private readonly stateChanged = new vscode.EventEmitter<State>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeState = this.stateChanged.event;
  /** Fires when what the server would answer may have changed. */
  readonly onDidChange = this.changed.event;
  isOffline = false;

  private readonly overrides = new Map<string, (...args: never[]) => unknown>();
  private client?: Client;
  /** Starts and stops take turns, so that there is never a second process. */
  private transition: Promise<void> = Promise.resolve();
  private crashes: number[] = [];
  private contents = { hasRequirements: false, hasSources: false, hasFlows: false };
  private refresh?: NodeJS.Timeout;

  constructor(private readonly context: vscode.ExtensionContext) {
    const watcher = vscode.workspace.createFileSystemWatcher(OWN_FILES);
    const touch = (): void => this.touch();
    context.subscriptions.push(
      watcher,
      watcher.onDidCreate(touch),
      watcher.onDidChange(touch),
      watcher.onDidDelete(touch),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (vscode.languages.match({ scheme: "file", pattern: OWN_FILES }, document)) {
          this.touch();
        }
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.restart()),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration("flowline.server")) {
          void this.restart();
        } else if (event.affectsConfiguration("flowline")) {
          this.touch();
        }
      }),
    );
  }

  restart(): Promise<void> {
    this.crashes = [];
    return this.relaunch();
  }

  stop(): Promise<void> {
    clearTimeout(this.refresh);
    this.transition = this.transition.then(() => this.halt());
    return this.transition;
  }

  /** Gives nothing while the server is not running, which the status item says. */
  async ask<Name extends keyof Commands>(
    command: Name,
    ...args: Parameters<Commands[Name]>
  ): Promise<ReturnType<Commands[Name]> | undefined> {
    await this.transition;
    const client = this.client;
    try {
      return await client?.sendRequest(ExecuteCommandRequest.type, { command, arguments: args });
    } catch (error) {
      if (client === this.client) {
        throw error;
      }
      return undefined;
    }
  }

  /** As `ask`, but a server that is not running is a failure too. */
  async demand<Name extends keyof Commands>(
    command: Name,
    ...args: Parameters<Commands[Name]>
  ): Promise<ReturnType<Commands[Name]>> {
    const answer = await this.ask(command, ...args);
    if (answer === undefined) {
      throw new Error("The server is not running.");
    }
    return answer;
  }

  /** Handles here a command that the server offers to plainer clients. */
  override(command: string, handler: (...args: never[]) => unknown): void {
    this.overrides.set(command, handler);
  }

  private relaunch(): Promise<void> {
    this.transition = this.stop().then(() => this.launch());
    return this.transition;
  }

  private async launch(): Promise<void> {
    this.announce({ state: "starting" });
    let binary: string;
    try {
      binary = await findBinary(this.context.extensionUri);
    } catch (error) {
      return this.giveUp(reasonOf(error));
    }
    this.log.info(`Starting ${binary}`);
    // A process that dies while starting leaves `start` pending for good.
    let deadline: NodeJS.Timeout | undefined;
    await new Promise<void>((settle) => {
      const onCrash = (): void => {
        settle();
        this.recover(client);
      };
      const client: Client = new Client(binary, this.log, {
        onCrash,
        executeCommand: this.execute,
      });
      client.onNotification("flowline/status", (status: Status) => this.announce(status));
      this.client = client;
      client.start().then(settle, onCrash);
      deadline = setTimeout(onCrash, START_MS);
    });
    clearTimeout(deadline);
  }

  private readonly execute: Hooks["executeCommand"] = (command, args, next) => {
    const handler = this.overrides.get(command);
    return handler ? handler(...(args as never[])) : next(command, args);
  };

  private async halt(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client
      ?.dispose()
      .catch((error) => this.log.debug(`The server had to be ended: ${error}`));
  }

  private recover(crashed: Client): void {
    if (crashed !== this.client) {
      return;
    }
    void this.halt();
    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < CRASH_WINDOW_MS), now];
    if (this.crashes.length < MOST_CRASHES) {
      void this.relaunch();
    } else {
      this.giveUp(
        `The flowline server crashed ${MOST_CRASHES} times, so nothing is being checked. ` +
          "Read the log for the cause, then restart it. flowline.server.path can name another binary.",
      );
    }
  }

  private giveUp(why: string): void {
    this.log.error(why);
    this.announce({ state: "stopped", why });
    const remedies: (vscode.MessageItem & { run: [string, ...string[]] })[] = [
      { title: "Show Log", run: ["flowline.showLog"] },
      { title: "Open Settings", run: ["workbench.action.openSettings", "flowline.server.path"] },
      { title: "Restart", run: ["flowline.restart"] },
    ];
    void vscode.window
      .showErrorMessage(why, ...remedies)
      .then((chosen) => chosen && vscode.commands.executeCommand(...chosen.run));
  }

  private announce(state: State): void {
    // A view shows only if it has something to show. Through a restart, the views stay as they are.
    const { hasRequirements, hasSources, hasFlows } = "hasFlows" in state ? state : this.contents;
    this.contents = { hasRequirements, hasSources, hasFlows };
    const context = { ...this.contents, isRunning: state.state !== "stopped" };
    for (const [key, value] of Object.entries(context)) {
      void vscode.commands.executeCommand("setContext", `flowline.${key}`, value);
    }
    this.isOffline = "offline" in state && state.offline;
    this.stateChanged.fire(state);
    this.touch();
  }

  private touch(): void {
    clearTimeout(this.refresh);
    this.refresh = setTimeout(() => this.changed.fire(), REFRESH_MS);
  }
}
