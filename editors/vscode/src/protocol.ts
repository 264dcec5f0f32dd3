/** What the server says beyond the Language Server Protocol. */

export interface Place {
  uri: string;
  /** Counted from zero. */
  line: number;
}

/** The `flowline/status` notification. */
export interface Status {
  state: "indexing" | "fetching" | "ready";
  projects: number;
  errors: number;
  warnings: number;
  heldBack: number;
  offline: boolean;
  trusted: boolean;
  failedSources: string[];
}

export interface Overview {
  projects: Project[];
}

export interface Project {
  root: string;
  config: string;
  name: string;
  sources: Source[];
  registers: Register[];
}

export interface Source extends Place {
  name: string;
  location: string;
  ref: string | null;
  via: string[];
  state: "ready" | "loading" | "failed";
  items: number;
}

export interface Register {
  prefix: string;
  title: string;
  source: string | null;
  items: number;
}

export interface Item extends Place {
  uid: string;
  title: string;
  status: string;
  type: string;
}

export interface Trace {
  focus: string;
  isTruncated: boolean;
  nodes: TraceNode[];
  edges: { from: string; to: string; type: string }[];
}

export interface TraceNode extends Omit<Item, "uri"> {
  isBorrowed: boolean;
  /** Negative towards the roots, and zero for the focus. */
  level: number;
  /** Null for a target that does not exist. */
  uri: string | null;
}

/** A place in a flow's file. */
export interface FlowPlace {
  /** What beadloom's reports call the file. */
  source: string;
  uri: string;
  /** Counted from one. */
  line: number;
}

export interface Composition {
  root: string;
  label: string;
  text: string;
  /** The suppression notice, with which the text ends. */
  notice: string;
  notes: string[];
  /** Each one's line is where it starts in the composed text. */
  layers: (FlowPlace & { label: string })[];
}

export type DutyReport = { root: string } & ({ error: string } | DutyMatrix);

export interface DutyMatrix {
  roles: string[];
  matrix: { duty: string; declared: FlowPlace[]; cells: DutyCell[] }[];
  findings: (FlowPlace & { message: string })[];
  refusals: string[];
  role_files: string[];
  not_inspected: { source: string; why: string }[];
}

export interface DutyCell {
  role: string;
  owes: boolean;
  told: FlowPlace | null;
}

export interface DocumentPosition {
  textDocument: { uri: string };
  position: { line: number; character: number };
}

/** The commands that the extension asks of the server, with their arguments and answers. */
export interface Commands {
  "flowline.fetch": () => null;
  "flowline.isBorrowed": (uri: string) => boolean | null;
  "flowline.overview": () => Overview;
  "flowline.items": (root: string, prefix: string, source: string | null) => Item[];
  "flowline.trace": (at: DocumentPosition) => Trace | null;
  "flowline.composition": (...of: [file: string] | [root: string, label: string]) => Composition[];
  "flowline.duties": () => DutyReport[];
}

/** What a page in webviews/ says to the extension. */
export type PageMessage = { kind: "ready" } | { kind: "open" | "trace"; place: Place };
