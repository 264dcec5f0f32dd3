//! The Markdown form: sibling headings, one for each primitive.

mod names;
mod outline;
mod section;
mod vocabulary;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::fields::second_intent;
use super::{Lowered, parse_front_matter};
use crate::idd::composition::{
    Agent, Behavior, Composition, End, Flow, Form, Intent, Ordering, Score, Trigger,
};
use crate::idd::recognise::stem;
use crate::idd::roster::Roster;
use crate::idd::word::{Reference, Word, range_in};
use crate::model::Finding;
use crate::text::Span;
use outline::{Block, Kind, blocks};
use section::{Contents, Field, Item};
pub(crate) use vocabulary::Section;
use vocabulary::{Label, is_none, label, plain, sections, split_at_colon};

/// Whether a file that is not named as a composition is one.
pub(in crate::idd) fn qualifies(text: &str) -> bool {
    static AGENTS_HEADING: LazyLock<Regex> = LazyLock::new(|| {
        let name = r"[^a-z\r\n]{0,16}(?:agent|who)";
        Regex::new(&format!(r"(?imR)#{name}|^{name}.*[\r\n]+ *[-=]")).unwrap()
    });
    AGENTS_HEADING.is_match(text)
        && families(&blocks(text)).iter().any(Family::is_complete)
        && !only_explains(text)
}

/// Agents, skills, modes and bundles explain IDD under the same headings.
fn only_explains(text: &str) -> bool {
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

/// Sibling headings, each with the blocks under it.
#[derive(Default)]
struct Family<'b, 'a> {
    parent: Option<&'a str>,
    /// What stands between the parent and the first of them.
    preamble: &'b [Block<'a>],
    members: Vec<&'b [Block<'a>]>,
}

impl Family<'_, '_> {
    fn sections(&self) -> BTreeSet<Section> {
        self.members.iter().flat_map(|member| sections(member[0].text)).copied().collect()
    }

    fn is_complete(&self) -> bool {
        let found = self.sections();
        found.len() >= 3 && found.contains(&Section::Intent) && found.contains(&Section::Agents)
    }
}

fn families<'b, 'a>(blocks: &'b [Block<'a>]) -> Vec<Family<'b, 'a>> {
    let (mut families, mut above) = (BTreeMap::new(), Vec::<(usize, usize)>::new());
    for (at, level) in blocks.iter().enumerate().filter_map(|(at, b)| Some((at, b.level()?))) {
        while above.pop_if(|(_, higher)| *higher >= level).is_some() {}
        let parent = above.last().map(|&(at, _)| at);
        let family = families.entry((parent, level)).or_insert_with(|| Family {
            parent: parent.map(|at| blocks[at].text),
            preamble: &blocks[parent.map_or(0, |at| at + 1)..at],
            members: Vec::new(),
        });
        let under = blocks[at + 1..].iter().take_while(|b| b.level().is_none_or(|own| own > level));
        family.members.push(&blocks[at..=at + under.count()]);
        above.push((at, level));
    }
    families.into_values().collect()
}

pub(super) fn lower(path: &Path, text: &str) -> Lowered {
    let blocks = blocks(text);
    let (mut chosen, partial): (Vec<_>, Vec<_>) =
        families(&blocks).into_iter().partition(Family::is_complete);
    if chosen.is_empty() {
        let fullest = partial.into_iter().rev().max_by_key(|family| family.sections().len());
        chosen.push(fullest.unwrap_or_default());
    }
    let first_heading = blocks.iter().find(|block| block.level().is_some());
    let head = first_heading.map(|block| Word::within(text, block.text).span).unwrap_or_default();
    let title = blocks.iter().find(|b| b.kind == Kind::Heading(1) && sections(b.text).is_empty());
    let mut lowered = Lowered::default();
    for (index, family) in chosen.iter().enumerate() {
        let title = if index == 0 { title.map(|block| block.text) } else { family.parent };
        let name = title.map(|title| Word::within(text, plain(title)));
        let head = name.as_ref().filter(|_| index > 0).map_or(head, |name| name.span);
        let name = Some(name.unwrap_or_else(|| Word { text: stem(path).into(), span: head }));
        let into = Composition { form: Form::Markdown, head, name, ..Composition::default() };
        let mut reader = Reader { path, text, into, findings: &mut lowered.findings };
        reader.family(family);
        lowered.compositions.push(reader.into);
    }
    lowered
}

struct Reader<'a, 'f> {
    path: &'a Path,
    text: &'a str,
    into: Composition,
    findings: &'f mut Vec<Finding>,
}

impl<'a> Reader<'a, '_> {
    fn word(&self, part: &str) -> Word {
        Word::within(self.text, part)
    }

    fn span(&self, part: &str) -> Span {
        range_in(self.text, part).into()
    }

    fn family(&mut self, family: &Family<'_, 'a>) {
        let (mut orders, mut beside) = (Vec::new(), Vec::new());
        Contents::of(family.preamble).fields.iter().for_each(|field| self.score(field));
        for member in &family.members {
            let heading = member[0].text;
            let mut contents = Contents::of(&member[1..]);
            match sections(heading) {
                [] if label(heading).is_none() => continue,
                [] => contents = Contents::of(member),
                [Section::Intent] => self.intent(heading, &contents),
                [Section::Trigger] => self.triggers(heading, &contents),
                [Section::Agents, ..] => self.agents(heading, &contents.items),
                [Section::Context] => member[1..].iter().for_each(|block| self.flows(block.text)),
                [Section::Behaviors] => self.behaviors(&contents.items),
                [..] => {}
            }
            if let [first, ..] = sections(heading)
                && sections(heading).contains(&Section::Sequence)
            {
                let items = if *first == Section::Sequence { contents.items } else { Vec::new() };
                let prose = contents.paragraphs;
                orders.push(Field { label: Label::Sequence, name: heading, prose, items });
            }
            for field in contents.fields {
                self.score(&field);
                if field.label == Label::Sequence {
                    orders.push(field);
                } else if sections(heading).is_empty() {
                    beside.push(field);
                }
            }
        }
        self.fields_beside_sections(&beside);
        self.orders(&orders);
    }

    /// Reads a heading such as `Success criteria` that stands beside `Intent`, not under it.
    fn fields_beside_sections(&mut self, fields: &[Field]) {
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
        if let Some((first, _)) = first {
            self.findings.extend(goals.map(|(span, _)| second_intent(self.path, span, first)));
        }
        let bulleted = contents.items.first().map(|item| self.word(plain(item.block.text)));
        let goal = first.map_or(bulleted, |(_, goal)| goal).filter(|goal| !is_none(&goal.text));
        if goal.is_some() || !contents.fields.is_empty() {
            let mut intent = Intent { goal, ..Intent::default() };
            contents.fields.iter().for_each(|field| self.intent_list(field, &mut intent));
            self.into.intent = Some(intent);
        }
    }

    /// The fields with a label, after the opening paragraph if that comes before them all.
    fn statements(&self, contents: &Contents, label: Label) -> Vec<(Span, Option<Word>)> {
        let fields = contents.fields.iter().filter(|field| field.label == label);
        let mut found: Vec<_> = fields
            .map(|field| (self.span(field.name), field.texts().next().map(|text| self.word(text))))
            .collect();
        if let Some(opening) = contents.paragraphs.first().filter(|text| !is_none(text))
            && found.first().is_none_or(|(first, _)| self.span(opening) < *first)
        {
            found.insert(0, (self.span(opening), Some(self.word(plain(opening)))));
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
        list.extend(field.entries().map(|entry| self.word(entry)));
    }

    fn triggers(&mut self, heading: &str, contents: &Contents) {
        let mut starts = self.statements(contents, Label::Activation);
        if starts.is_empty() {
            let items = contents.items.iter().map(|item| plain(item.block.text));
            let items = items.filter(|text| !is_none(text));
            starts.extend(items.map(|text| (self.span(text), Some(self.word(text)))));
        }
        if starts.is_empty() {
            starts.push((self.span(heading), None));
        }
        let started = |(span, activation)| Trigger { span, activation, ..Trigger::default() };
        let mut triggers: Vec<_> = starts.into_iter().map(started).collect();
        for field in &contents.fields {
            let before = triggers.partition_point(|trigger| trigger.span < self.span(field.name));
            let trigger = &mut triggers[before.saturating_sub(1)];
            match field.label {
                Label::PreConditions => {
                    trigger.conditions.extend(field.entries().map(|entry| self.word(entry)));
                }
                Label::Confirmation => {
                    trigger.confirmation = field.texts().next().map(|text| self.word(text));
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
            let role = named.role.map(|role| self.word(role));
            self.into.agents.push(Agent { role, ..Agent::referring_to(self.word(named.name)) });
        }
        for step in names::steps(items) {
            let named = step.into_iter().flat_map(names::agents_in);
            let ids: Vec<_> = named.map(|named| self.id(named.name)).collect();
            if !ids.is_empty() {
                self.into.sequence.push(Ordering::Step(ids));
            }
        }
    }

    fn id(&self, name: &str) -> Word {
        self.word(Reference::parse(name).name)
    }

    /// Reads what stands under `Sequence`. All but a numbered list of agents is prose.
    fn orders(&mut self, orders: &[Field]) {
        let roster = Roster::of(&self.into);
        for order in orders.iter().filter(|order| order.texts().next().is_some()) {
            let steps = self.listed_steps(&order.items, &roster).filter(|steps| !steps.is_empty());
            let steps = steps.filter(|_| self.into.sequence.is_empty());
            if steps.is_none() || !order.prose.is_empty() {
                let label = self.span(order.name);
                self.into.sequence_prose.get_or_insert(label);
            }
            self.into.sequence.extend(steps.into_iter().flatten());
        }
    }

    /// The steps, if each item starts with agents that are listed or nearly so.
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
        let step = |items: Vec<&Item>| items.into_iter().map(ids_of).collect::<Option<Vec<_>>>();
        names::steps(items)
            .into_iter()
            .map(|items| Some(Ordering::Step(step(items)?.concat())))
            .collect()
    }

    fn flows(&mut self, text: &str) {
        for [all, from, to] in names::flows_in(text) {
            let end = |name| Some(End { agent: self.id(name), port: None });
            let flow = Flow { span: self.span(all), from: end(from), to: end(to) };
            self.into.flows.push(flow);
        }
    }

    fn behaviors(&mut self, items: &[Item]) {
        for text in items.iter().map(|item| item.block.text).filter(|text| !is_none(text)) {
            let name = plain(split_at_colon(text).map_or(text, |(name, _)| name));
            self.into.behaviors.push(Behavior::from_text(self.word(name)));
        }
    }

    fn score(&mut self, field: &Field) {
        let text = field.texts().next().filter(|_| field.label == Label::Confidence);
        let Some(text) = text else { return };
        // Words may follow the number, as in `0.85 (medium)`.
        let first =
            text.split_whitespace().next().unwrap_or(text).trim_end_matches(['.', ',', ';']);
        let first = plain(first);
        let is_percent = first.ends_with('%') || text.split_whitespace().nth(1) == Some("%");
        let number = first.trim_end_matches('%').parse::<f64>().ok();
        let value = number.map(|number| if is_percent { number / 100.0 } else { number });
        let span = self.span(if value.is_some() { first } else { text });
        self.into.scores.push(Score { span, value });
    }
}
