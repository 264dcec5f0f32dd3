// Generated from the server's result types. Do not edit.
// To refresh it: INSTA_UPDATE=always cargo test --lib protocol

/**
 * The links of one item in one direction, by type.
 */
export type Branch<End> = { uid: string, direction: Direction, groups: Array<LinkGroup<End>>, };

/**
 * Asks for the links of one item in one direction.
 */
export type BranchRequest = { uid: string, direction: Direction,
/**
 * How many links of each type to list.
 */
limit: number, };

export type Cell = { role: string, owes: boolean, told: FlowPlace | null,
/**
 * The generated files that lack the duty although their composition has it. Agents read those.
 */
unwritten: Array<string>, };

export type ChangeKind = "section" | "entry" | "group" | "reference" | "remark" | "added" | "removed";

/**
 * A row of the tree that `flowline.changes` answers with.
 */
export type ChangeRow = { kind: ChangeKind, label: string, description: string,
/**
 * A word diff, with the words around each change.
 */
markdown: string | null, place: Place | null, children: Array<ChangeRow>, };

export type Citation = {
/**
 * Its link type, file and line, and whether it is stale.
 */
label: string, place: Place, };

export type Composition = { root: string,
/**
 * beadloom's version, if the templates are inside its package.
 */
version: string | null, label: string, layers: Array<Layer>,
/**
 * The suppression notice, which follows the layers.
 */
notice: string, notes: Array<string>,
/**
 * Exactly what beadloom composes.
 */
text: string, };

export type Declaration = { duty: string, roles: Array<string>,
/**
 * beadloom's label for the file.
 */
source: string, path: string,
/**
 * Counted from one.
 */
line: number, };

export type Direction = "outgoing" | "incoming";

export type DutyFinding = { kind: string, code: string, duty: string, role: string | null, message: string,
/**
 * beadloom's label for the file.
 */
source: string, path: string,
/**
 * Counted from one.
 */
line: number, };

export type DutyReport = { root: string, version: string | null, templates: string, roles: Array<string>, matrix: Array<Row>, declarations: Array<Declaration>,
/**
 * Pairs of an artifact's label and a duty.
 */
carried: Array<[string, string]>, findings: Array<DutyFinding>,
/**
 * Files that beadloom would stop at.
 */
refusals: Array<string>, inspected: Array<string>, role_files: Array<string>, not_inspected: Array<NotInspected>, };

export type FlowPlace = {
/**
 * beadloom's label for the file.
 */
source: string, path: string,
/**
 * Counted from one.
 */
line: number, };

export type FoundItem = { isDead: boolean,
/**
 * The part of its text where the words are.
 */
excerpt: string, isBorrowed: boolean,
/**
 * As the project would cite it.
 */
uid: string, type: string, status: string, title: string, text: string,
/**
 * The number that its standard gives it.
 */
clause: string | null,
/**
 * The namespace that it is borrowed from.
 */
source: string | null, file: string, uri: string,
/**
 * Counted from zero.
 */
line: number, };

export type Item = { isBorrowed: boolean,
/**
 * As the project would cite it.
 */
uid: string, type: string, status: string, title: string, text: string,
/**
 * The number that its standard gives it.
 */
clause: string | null,
/**
 * The namespace that it is borrowed from.
 */
source: string | null, file: string, uri: string,
/**
 * Counted from zero.
 */
line: number, };

/**
 * Names an item by its project, which stays right while files are edited.
 */
export type ItemId = { root: string, uid: string, };

export type Layer = { label: string,
/**
 * What beadloom's reports call the file.
 */
source: string, path: string,
/**
 * Where it starts in the composed text, counted from one.
 */
line: number, text: string, };

/**
 * An end that is no item has the link's target as its `uid`, and its other item fields are empty.
 */
export type LinkEnd = { kind: NodeKind, isDead: boolean,
/**
 * How many links lead on from it in the same direction.
 */
onward: number, place: Place | null,
/**
 * As the project would cite it.
 */
uid: string, type: string, status: string, title: string, text: string,
/**
 * The number that its standard gives it.
 */
clause: string | null,
/**
 * The namespace that it is borrowed from.
 */
source: string | null, file: string, };

export type LinkGroup<End> = { type: string,
/**
 * How many ends there are, whatever the filter.
 */
total: number,
/**
 * How many of them fit the filter.
 */
matching: number,
/**
 * How many of those are dead.
 */
dead: number,
/**
 * The first of those that fit, in the order of their UIDs.
 */
ends: Array<End>, };

/**
 * What a link leads to.
 */
export type NodeKind = "item" | "external" | "not-loaded" | "missing";

export type NotInspected = { source: string, why: string, };

export type Outline = { focus: LinkEnd,
/**
 * The items on the way to the roots, whose outgoing branches come unasked.
 */
ancestors: Array<string>, branches: Array<Branch<LinkEnd>>,
/**
 * The code that cites the focus.
 */
code: Array<Citation>, refusals: Array<Refusal>, };

/**
 * The argument of `flowline.outline`.
 */
export type OutlineRequest = { focus: ItemId,
/**
 * Words that the items which link to the focus must fit.
 */
filter: string, branches: Array<BranchRequest>, };

export type Overview = {
/**
 * The folder of fetched sources.
 */
cache: string, projects: Array<Project>, };

export type Place = { uri: string,
/**
 * Counted from zero.
 */
line: number, };

export type Project = {
/**
 * The URI of its `throughline.toml`.
 */
config: string, sources: Array<Source>, root: string, name: string,
/**
 * Which releases of throughline its verdicts follow: "4.2" or "5".
 */
behaviour: string,
/**
 * A sentence that says which behaviour applies, and why.
 */
behaviourNote: string, registers: Array<RegisterView>, refusals: Array<Refusal>, };

/**
 * Something that could not be read, and is therefore missing from a result.
 */
export type Refusal = { file: string,
/**
 * Counted from one.
 */
line: number, code: string, message: string, };

export type RegisterView = { prefix: string, title: string,
/**
 * The namespace that it is borrowed from.
 */
source: string | null, items: number, };

export type Row = { duty: string, declared: Array<FlowPlace>,
/**
 * One for each role, then one for each other artifact that carries the duty.
 */
cells: Array<Cell>, };

export type SearchResult = {
/**
 * The best first.
 */
items: Array<FoundItem>, isTruncated: boolean,
/**
 * The sources that could not be searched.
 */
failedSources: Array<string>, };

export type ServerState = "indexing" | "fetching" | "ready";

export type Source = {
/**
 * The namespace that its items are cited under.
 */
name: string,
/**
 * Its url and ref, or its path, for people to read.
 */
location: string, ref: string | null,
/**
 * The sources that bring it, the outermost first.
 */
via: Array<string>, state: SourceState, items: number, uri: string,
/**
 * Counted from zero.
 */
line: number, };

export type SourceState = "ready" | "loading" | "failed";

/**
 * The `flowline/status` notification.
 */
export type Status = { state: ServerState, projects: number,
/**
 * Which kinds of thing the workspace has, so that a view with nothing to show can be hidden.
 */
hasRequirements: boolean, hasSources: boolean, hasFlows: boolean, errors: number, warnings: number,
/**
 * How many files have findings that are not shown.
 */
heldBack: number, offline: boolean, trusted: boolean, failedSources: Array<string>, };

export type Trace = { focus: string, isTruncated: boolean, nodes: Array<TraceNode>, edges: Array<TraceLink>,
/**
 * The code that cites the focus.
 */
code: Array<Citation>, refusals: Array<Refusal>, };

export type TraceLink = { from: string, to: string, type: string, };

/**
 * A node that is no item has the link's target as its `uid`, and its other item fields are empty.
 */
export type TraceNode = { kind: NodeKind, isBorrowed: boolean,
/**
 * Null for a node that is no item.
 */
uri: string | null,
/**
 * Counted from zero.
 */
line: number,
/**
 * Negative towards the roots, and zero for the focus.
 */
level: number,
/**
 * As the project would cite it.
 */
uid: string, type: string, status: string, title: string, text: string,
/**
 * The number that its standard gives it.
 */
clause: string | null,
/**
 * The namespace that it is borrowed from.
 */
source: string | null, file: string, };
