/** What the pages share: talking to the extension, and making elements. */

import type { PageMessage } from "../messages";

const extension = acquireVsCodeApi();

export function tell(message: PageMessage): void {
  extension.postMessage(message);
}

/** Draws what the extension sends. The same data again is ignored, which keeps scroll and focus. */
export function present<Data>(draw: (data: Data) => void): void {
  let drawn: string | undefined;
  window.addEventListener("message", ({ data }: MessageEvent<Data>) => {
    const json = JSON.stringify(data);
    if (json !== drawn) {
      drawn = json;
      draw(data);
    }
  });
  tell({ kind: "ready" });
}

/** Strings become text nodes, so nothing from a user's file is ever read as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
