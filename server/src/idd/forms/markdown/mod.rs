//! Reads the Markdown form, in which sibling headings such as Intent and Agents make a composition.

mod names;
mod outline;
mod section;
mod vocabulary;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::header::parse_front_matter;
use super::lowered::{Lowered, default_subjects, second_intent};
use crate::idd::composition::{
    Agent, Behavior, Composition, Confidence, Flow, FlowEnd, Form, Intent, Ordering, Trigger,
};
use crate::idd::file_name::stem;
use crate::idd::names::{Reference, SpannedText, range_in};
use crate::idd::roster::Roster;
use crate::model::Finding;
use crate::text::Span;
use outline::{Block, Kind, blocks};
use section::{Contents, Field, Item};
pub(crate) use vocabulary::Section;
use vocabulary::{Label, comma_list, label, says_none, sections, split_at_colon, without_markup};

/// Whether the text is a composition, for a file whose name does not say so.
pub(in crate::idd) fn looks_like_composition(text: &str) -> bool {
    static AGENTS_HEADING: LazyLock<Regex> = LazyLock::new(|| {
        let name = r"[^a-z\r\n]{0,16}(?:agent|who)";
        Regex::new(&format!(r"(?imR)#{name}|^{name}.*[\r\n]+ *[-=]")).unwrap()
    });
    AGENTS_HEADING.is_match(text)
        && sibling_groups(&blocks(text)).iter().any(SiblingHeadings::is_complete)
        && !has_other_front_matter(text)
}

/// Whether the file is an agent, a skill, a mode or a bundle. Those may use the same headings.
fn has_other_front_matter(text: &str) -> bool {
    let front = parse_front_matter(text);
    let has = |key| front.entry(key).is_some();
    has("meta") || has("bundle") || has("mode") || has("name") && has("description")
}

/// The sections that `offset` lies in.
pub(crate) fn sections_at(text: &str, offset: usize) -> &'static [Section] {
    let blocks = blocks(text);
    let before = blocks.iter().filter(|block| range_in(text, block.text).end < offset);
    let headings = before.filter(|block| block.level().is_some());
    headings.map(|heading| sections(heading.text)).rfind(|found| !found.is_empty()).unwrap_or(&[])
}

/// Headings of one level under one parent heading. They may make a composition.
#[derive(Default)]
struct SiblingHeadings<'b, 'a> {
    parent: Option<&'a str>,
    /// The blocks between the parent heading and the first sibling.
    preamble: &'b [Block<'a>],
    /// Each heading, followed by the blocks under it.
    members: Vec<&'b [Block<'a>]>,
}

impl SiblingHeadings<'_, '_> {
    fn sections(&self) -> BTreeSet<Section> {
        self.members.iter().flat_map(|member| sections(member[0].text)).copied().collect()
    }

    /// Whether this is a decomposition as IDD's `summary()` prints it.
    fn is_summary(&self) -> bool {
        let has_status =
            |body: &[Block]| body.iter().any(|block| block.text.starts_with("Status:"));
        self.members.iter().any(|member| is_progress(member[0].text) && has_status(member))
    }

    fn is_complete(&self) -> bool {
        let found = self.sections();
        found.len() >= 3 && found.contains(&Section::Intent) && found.contains(&Section::Agents)
    }
}

/// The last section of a summary, which holds the confidence.
fn is_progress(heading: &str) -> bool {
    heading.eq_ignore_ascii_case("progress")
}

/// The agents of a summary. An instruction's later lines are not indented, and may be a list too.
fn without_instructions<'a>(blocks: &[Block<'a>]) -> Vec<Block<'a>> {
    let is_agent =
        |block: &&Block| (block.kind, block.indent) == (blocks[0].kind, blocks[0].indent);
    blocks.iter().filter(is_agent).copied().collect()
}

fn sibling_groups<'b, 'a>(blocks: &'b [Block<'a>]) -> Vec<SiblingHeadings<'b, 'a>> {
    let mut groups = BTreeMap::new();
    // The indexes of the headings that enclose the current one, the outermost first.
    let mut ancestors = Vec::<usize>::new();
    for (at, block) in blocks.iter().enumerate() {
        let Some(level) = block.level() else { continue };
        ancestors.retain(|&ancestor| blocks[ancestor].level() < Some(level));
        let parent = ancestors.last().copied();
        let group = groups.entry((parent, level)).or_insert_with(|| SiblingHeadings {
            parent: parent.map(|at| blocks[at].text),
            preamble: &blocks[parent.map_or(0, |at| at + 1)..at],
            members: Vec::new(),
        });
        let is_under = |block: &&Block| block.level().is_none_or(|own| own > level);
        let body_len = blocks[at + 1..].iter().take_while(is_under).count();
        group.members.push(&blocks[at..=at + body_len]);
        ancestors.push(at);
    }
    groups.into_values().collect()
}

pub(super) fn lower(path: &Path, text: &str) -> Lowered {
    let blocks = blocks(text);
    let (mut chosen, partial): (Vec<_>, Vec<_>) =
        sibling_groups(&blocks).into_iter().partition(SiblingHeadings::is_complete);
    if chosen.is_empty() {
        let fullest = partial.into_iter().rev().max_by_key(|siblings| siblings.sections().len());
        chosen.push(fullest.unwrap_or_default());
    }
    let first_heading = blocks.iter().find(|block| block.level().is_some());
    let head =
        first_heading.map(|block| SpannedText::within(text, block.text).span).unwrap_or_default();
    let title = blocks.iter().find(|b| b.kind == Kind::Heading(1) && sections(b.text).is_empty());
    let mut lowered = Lowered::default();
    for (index, siblings) in chosen.iter().enumerate() {
        let title = if index == 0 { title.map(|block| block.text) } else { siblings.parent };
        let name = title.map(|title| SpannedText::within(text, without_markup(title)));
        let head = name.as_ref().filter(|_| index > 0).map_or(head, |name| name.span);
        let name = name.unwrap_or_else(|| SpannedText { text: stem(path).into(), span: head });
        let into =
            Composition { form: Form::Markdown, head, name: Some(name), ..Composition::default() };
        let mut reader = Reader { path, text, into, findings: Vec::new() };
        reader.siblings(siblings);
        default_subjects(&mut reader.findings, &reader.into);
        lowered.findings.append(&mut reader.findings);
        lowered.compositions.push(reader.into);
    }
    lowered
}

/// A goal or an activation.
struct Statement {
    /// Its label, or its text if it has no label.
    span: Span,
    value: Option<SpannedText>,
}

struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
    into: Composition,
    findings: Vec<Finding>,
}

impl<'a> Reader<'a> {
    fn spanned(&self, part: &str) -> SpannedText {
        SpannedText::within(self.text, part)
    }

    fn span(&self, part: &str) -> Span {
        range_in(self.text, part).into()
    }

    fn siblings(&mut self, siblings: &SiblingHeadings<'_, 'a>) {
        let (mut sequences, mut sibling_fields) = (Vec::new(), Vec::new());
        Contents::of(siblings.preamble).fields.iter().for_each(|field| self.confidence(field));
        let is_summary = siblings.is_summary();
        for member in &siblings.members {
            let heading = member[0].text;
            let mut contents = Contents::of(&member[1..]);
            match sections(heading) {
                [] if is_progress(heading) => {}
                [] if label(heading).is_none() => continue,
                [] => contents = Contents::of(member),
                [Section::Intent] => self.intent(heading, &contents),
                [Section::Trigger] => self.triggers(heading, &contents),
                [Section::Agents, ..] if is_summary => {
                    self.agents(heading, &Contents::of(&without_instructions(&member[1..])).items);
                }
                [Section::Agents, ..] => self.agents(heading, &contents.items),
                [Section::Context] => member[1..].iter().for_each(|block| self.flows(block.text)),
                [Section::Behaviors] if is_summary && contents.items.is_empty() => {
                    self.behaviors_in_a_line(&contents.paragraphs);
                }
                [Section::Behaviors] => self.behaviors(&contents.items),
                [..] => {}
            }
            if let [first, ..] = sections(heading)
                && sections(heading).contains(&Section::Sequence)
            {
                let items = if *first == Section::Sequence { contents.items } else { Vec::new() };
                let prose = contents.paragraphs;
                sequences.push(Field { label: Label::Sequence, name: heading, prose, items });
            }
            for field in contents.fields {
                self.confidence(&field);
                if field.label == Label::Sequence {
                    sequences.push(field);
                } else if sections(heading).is_empty() {
                    sibling_fields.push(field);
                }
            }
        }
        self.sibling_fields(&sibling_fields);
        self.sequences(&sequences);
        let Composition { agents, sequence, sequence_prose, .. } = &mut self.into;
        if is_summary && sequence.is_empty() && sequence_prose.is_none() {
            sequence.extend(agents.iter().map(|agent| Ordering::Step(vec![agent.id.clone()])));
        }
    }

    /// Reads headings such as `Success criteria` that are siblings of `Intent`, not its children.
    fn sibling_fields(&mut self, fields: &[Field]) {
        if let Some(mut intent) = self.into.intent.take() {
            fields.iter().for_each(|field| self.intent_list(field, &mut intent));
            self.into.intent = Some(intent);
        }
        let flows = fields.iter().filter(|field| field.label == Label::DataFlow);
        flows.flat_map(Field::texts).for_each(|text| self.flows(text));
    }

    fn intent(&mut self, heading: &str, contents: &Contents) {
        if let Some(first) = self.into.intent_label {
            return self.findings.push(second_intent(self.path, self.span(heading), first));
        }
        self.into.intent_label = Some(self.span(heading));
        let mut goals = self.statements(contents, Label::Goal).into_iter();
        let first = goals.next();
        if let Some(first) = &first {
            self.findings
                .extend(goals.map(|extra| second_intent(self.path, extra.span, first.span)));
        }
        let bulleted =
            contents.items.first().map(|item| self.spanned(without_markup(item.block.text)));
        let goal =
            first.map_or(bulleted, |first| first.value).filter(|goal| !says_none(&goal.text));
        if goal.is_some() || !contents.fields.is_empty() {
            let mut intent = Intent { goal, ..Intent::default() };
            contents.fields.iter().for_each(|field| self.intent_list(field, &mut intent));
            self.into.intent = Some(intent);
        }
    }

    /// The values written for a label. A section's opening paragraph counts too, if it comes first.
    fn statements(&self, contents: &Contents, label: Label) -> Vec<Statement> {
        let fields = contents.fields.iter().filter(|field| field.label == label);
        let mut found: Vec<_> = fields
            .map(|field| Statement {
                span: self.span(field.name),
                value: field.texts().next().map(|text| self.spanned(text)),
            })
            .collect();
        if let Some(opening) = contents.paragraphs.first().filter(|text| !says_none(text))
            && found.first().is_none_or(|first| self.span(opening) < first.span)
        {
            let value = Some(self.spanned(without_markup(opening)));
            found.insert(0, Statement { span: self.span(opening), value });
        }
        found
    }

    fn intent_list(&self, field: &Field, intent: &mut Intent) {
        let list = match field.label {
            Label::SuccessCriteria => &mut intent.success_criteria,
            Label::ScopeIn => &mut intent.scope_in,
            Label::ScopeOut => &mut intent.scope_out,
            Label::Values => &mut intent.values,
            _ => return,
        };
        list.extend(field.entries().map(|entry| self.spanned(entry)));
    }

    fn triggers(&mut self, heading: &str, contents: &Contents) {
        let mut activations = self.statements(contents, Label::Activation);
        if activations.is_empty() {
            let items = contents.items.iter().map(|item| without_markup(item.block.text));
            let items = items.filter(|text| !says_none(text));
            activations.extend(
                items.map(|text| Statement {
                    span: self.span(text),
                    value: Some(self.spanned(text)),
                }),
            );
        }
        if activations.is_empty() {
            activations.push(Statement { span: self.span(heading), value: None });
        }
        let trigger =
            |Statement { span, value }| Trigger { span, activation: value, ..Trigger::default() };
        let mut triggers: Vec<_> = activations.into_iter().map(trigger).collect();
        for field in &contents.fields {
            let before = triggers.partition_point(|trigger| trigger.span < self.span(field.name));
            let trigger = &mut triggers[before.saturating_sub(1)];
            match field.label {
                Label::PreConditions => {
                    trigger.conditions.extend(field.entries().map(|entry| self.spanned(entry)));
                }
                Label::Confirmation => {
                    trigger.confirmation = field.texts().next().map(|text| self.spanned(text));
                }
                _ => {}
            }
        }
        self.into.triggers.append(&mut triggers);
    }

    fn agents(&mut self, heading: &str, items: &[Item]) {
        let heading = self.span(heading);
        self.into.agents_label.get_or_insert(heading);
        for named in items.iter().flat_map(names::agents_in) {
            let role = named.role.map(|role| self.spanned(role));
            self.into.agents.push(Agent { role, ..Agent::referring_to(self.spanned(named.name)) });
        }
        for step in names::steps(items) {
            let named = step.into_iter().flat_map(names::agents_in);
            let ids: Vec<_> = named.map(|named| self.id(named.name)).collect();
            if !ids.is_empty() {
                self.into.sequence.push(Ordering::Step(ids));
            }
        }
    }

    fn id(&self, name: &str) -> SpannedText {
        self.spanned(Reference::parse(name).name)
    }

    /// Reads each `Sequence` section or field. Anything but a numbered list of agents is prose.
    fn sequences(&mut self, sequences: &[Field]) {
        let roster = Roster::of(&self.into);
        for sequence in sequences.iter().filter(|sequence| sequence.texts().next().is_some()) {
            let steps =
                self.listed_steps(&sequence.items, &roster).filter(|steps| !steps.is_empty());
            let steps = steps.filter(|_| self.into.sequence.is_empty());
            if steps.is_none() || !sequence.prose.is_empty() {
                let label = self.span(sequence.name);
                self.into.sequence_prose.get_or_insert(label);
            }
            self.into.sequence.extend(steps.into_iter().flatten());
        }
    }

    /// The steps, if every item starts with the names of listed agents. A misspelt name counts.
    fn listed_steps(&self, items: &[Item], roster: &Roster) -> Option<Vec<Ordering>> {
        let ids_of = |item: &Item| {
            let mut found: Vec<_> = names::agents_in(item).iter().map(|named| named.name).collect();
            if found.len() <= 1 {
                found.extend(names::leading_names(item.block.text).into_iter().skip(1));
            }
            let ids: Vec<_> = found.into_iter().map(|name| self.id(name)).collect();
            let is_known = |id| roster.find(id).is_some() || roster.nearest(id).is_some();
            (!ids.is_empty() && ids.iter().all(is_known)).then_some(ids)
        };
        let mut steps = Vec::new();
        for step in names::steps(items) {
            let ids: Vec<_> = step.into_iter().map(ids_of).collect::<Option<_>>()?;
            steps.push(Ordering::Step(ids.concat()));
        }
        Some(steps)
    }

    fn flows(&mut self, text: &str) {
        for names::FlowSentence { whole, from, to } in names::flows_in(text) {
            let end = |name| Some(FlowEnd { agent: self.id(name), port: None });
            let flow = Flow { span: self.span(whole), from: end(from), to: end(to) };
            self.into.flows.push(flow);
        }
    }

    fn behaviors(&mut self, items: &[Item]) {
        for text in items.iter().map(|item| item.block.text).filter(|text| !says_none(text)) {
            let name = without_markup(split_at_colon(text).map_or(text, |(name, _)| name));
            self.into.behaviors.push(Behavior::from_text(self.spanned(name)));
        }
    }

    fn behaviors_in_a_line(&mut self, paragraphs: &[&str]) {
        let lists = paragraphs.iter().filter(|text| !says_none(text) && **text != "(default)");
        for name in lists.flat_map(|list| comma_list(list)) {
            self.into.behaviors.push(Behavior::from_text(self.spanned(name)));
        }
    }

    fn confidence(&mut self, field: &Field) {
        let text = field.texts().next().filter(|_| field.label == Label::Confidence);
        let Some(text) = text else { return };
        // Words may follow the number, as in `0.85 (medium)`.
        let first =
            text.split_whitespace().next().unwrap_or(text).trim_end_matches(['.', ',', ';']);
        let first = without_markup(first);
        let is_percent = first.ends_with('%') || text.split_whitespace().nth(1) == Some("%");
        let number = first.trim_end_matches('%').parse::<f64>().ok();
        let value = number.map(|number| if is_percent { number / 100.0 } else { number });
        let span = self.span(if value.is_some() { first } else { text });
        self.into.confidences.push(Confidence { span, value });
    }
}
