/** What the pages share: talking to the extension, and what they keep across a reload. */

import type { PageMessage } from "../messages";

const extension = acquireVsCodeApi();

export function tell(message: PageMessage): void {
  extension.postMessage(message);
}

/** Hears what the extension sends, and tells it that the page is ready for that. */
export function listen<Message>(hear: (message: Message) => void): void {
  window.addEventListener("message", ({ data }: MessageEvent<Message>) => hear(data));
  tell({ kind: "ready" });
}

export function remember(state: unknown): void {
  extension.setState(state);
}

export function recall<State>(): State | undefined {
  return extension.getState() as State | undefined;
}
