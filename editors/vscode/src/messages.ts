/** What the extension asks of the server, and what its pages say to it. */

import type * as protocol from "./protocol";

/** The server puts a `uri` beside each `path` in the results of flows. */
export type WithUris<T> = T extends (infer Element)[]
  ? WithUris<Element>[]
  : T extends object
    ? { [Key in keyof T]: WithUris<T[Key]> } & (T extends { path: string }
        ? { uri: string }
        : unknown)
    : T;

export type Composition = WithUris<protocol.Composition>;
export type FlowPlace = WithUris<protocol.FlowPlace>;
export type DutyCell = WithUris<protocol.Cell>;
export type DutyMatrix = WithUris<protocol.DutyReport>;

/** A flow whose templates are missing has an error in place of its matrix. */
export type DutyReport = DutyMatrix | { root: string; error: string };

export interface DocumentPosition {
  textDocument: { uri: string };
  position: { line: number; character: number };
}

/** The commands that the extension asks of the server, with their arguments and answers. */
export interface Commands {
  "flowline.fetch": () => null;
  "flowline.isBorrowed": (uri: string) => boolean | null;
  "flowline.overview": () => protocol.Overview;
  "flowline.items": (root: string, prefix: string, source: string | null) => protocol.Item[] | null;
  "flowline.itemAt": (at: DocumentPosition) => protocol.ItemId;
  "flowline.outline": (request: protocol.OutlineRequest) => protocol.Outline;
  "flowline.search": (words: string) => protocol.SearchResult;
  "flowline.composition": (...of: [file: string] | [root: string, label: string]) => Composition[];
  "flowline.changes": (folder: string, base: string | null) => protocol.ChangeRow[];
  "flowline.duties": () => DutyReport[];
  "flowline.unsavedInputs": (root?: string) => string[];
  "flowline.writeArtifacts": (root?: string) => unknown;
}

/** What a page in webviews/ says to the extension. */
export type PageMessage =
  | { kind: "ready" }
  | { kind: "open"; place: protocol.Place; keepFocus?: boolean }
  | { kind: "ask"; request: protocol.OutlineRequest }
  | { kind: "regenerate"; root: string };

/** What the extension says to the trace's page. Without a focus, the page shows its last one. */
export type TraceMessage =
  | { kind: "show"; focus?: protocol.ItemId }
  | { kind: "answer"; focus: protocol.ItemId; outline?: protocol.Outline; failure?: string };
