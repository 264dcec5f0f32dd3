//! Sorts the blocks under one heading into labelled fields, list items and loose paragraphs.

use super::outline::{Block, Kind};
use super::vocabulary::{Label, comma_list, is_none, label, labelled, plain};

/// A sub-heading or a `Label:` line, with what stands under it.
pub(super) struct Field<'a> {
    pub(super) label: Label,
    pub(super) name: &'a str,
    /// The text beside the label, or the paragraphs under the sub-heading.
    pub(super) prose: Vec<&'a str>,
    pub(super) items: Vec<Item<'a>>,
}

/// A list item, with the unlabelled items nested in it.
pub(super) struct Item<'a> {
    pub(super) block: Block<'a>,
    pub(super) nested: Vec<&'a str>,
}

#[derive(Default)]
pub(super) struct Contents<'a> {
    pub(super) fields: Vec<Field<'a>>,
    /// The items that belong to no field.
    pub(super) items: Vec<Item<'a>>,
    /// The unlabelled paragraphs before the first sub-heading.
    pub(super) paragraphs: Vec<&'a str>,
}

impl<'a> Field<'a> {
    fn new(label: Label, name: &'a str, value: &'a str) -> Self {
        let prose = Some(value).filter(|value| !value.is_empty()).into_iter().collect();
        Self { label, name, prose, items: Vec::new() }
    }

    /// Each paragraph and item, whole.
    pub(super) fn texts(&self) -> impl Iterator<Item = &'a str> {
        let items = self.items.iter().map(|item| item.block.text);
        self.prose.iter().copied().chain(items).filter(|text| !is_none(text)).map(plain)
    }

    /// The field as a list. Text that only introduces the items is no entry.
    pub(super) fn entries(&self) -> impl Iterator<Item = &'a str> {
        let prose = self.prose.iter().filter(|text| !is_none(text) && !text.ends_with(':'));
        let items = self.items.iter().map(|item| item.block.text).filter(|text| !is_none(text));
        prose.flat_map(|text| comma_list(text)).chain(items.map(plain))
    }
}

impl<'a> Contents<'a> {
    pub(super) fn of(blocks: &[Block<'a>]) -> Self {
        let mut this = Self::default();
        // The field of the last sub-heading, and the `Label:` lines that are still open.
        let (mut heading, mut open) = (None, Vec::<(usize, Block)>::new());
        let mut is_past_heading = false;
        for &block in blocks {
            if block.level().is_some() {
                open.clear();
                is_past_heading = true;
                heading = label(block.text).map(|_| this.fields.len());
            }
            while open.pop_if(|(field, line)| !this.holds(*field, line, &block)).is_some() {}
            let titled = label(block.text).filter(|_| block.level().is_some() || is_bold(&block));
            let titled = titled.map(|label| (label, plain(block.text), &block.text[..0]));
            if let Some((label, name, value)) = labelled(block.text).or(titled) {
                match block.level() {
                    Some(_) => heading = Some(this.fields.len()),
                    None => open.push((this.fields.len(), block)),
                }
                this.fields.push(Field::new(label, name, value));
                continue;
            }
            let field = open.last().map(|&(field, _)| field).or(heading);
            match (block.kind, field.map(|at| &mut this.fields[at])) {
                (Kind::Heading(_), _) => {}
                (Kind::Paragraph, Some(field)) => field.prose.push(block.text),
                (Kind::Paragraph, None) if is_past_heading => {}
                (Kind::Paragraph, None) if block.indent > 0 && !this.items.is_empty() => {}
                (Kind::Paragraph, None) => this.paragraphs.push(block.text),
                (_, Some(field)) => add_item(&mut field.items, block),
                (_, None) => add_item(&mut this.items, block),
            }
        }
        this
    }

    /// Whether a block stands under a `Label:` line.
    fn holds(&self, field: usize, line: &Block, block: &Block) -> bool {
        let Field { prose, items, .. } = &self.fields[field];
        // A list or a paragraph under a bare label need not be indented.
        let is_awaited = line.kind == Kind::Paragraph
            && block.indent == line.indent
            && prose.is_empty()
            && (block.is_item() || items.is_empty() && labelled(block.text).is_none());
        block.indent > line.indent || is_awaited
    }
}

/// A bold line such as `**Values**` serves as a label without a colon.
fn is_bold(block: &Block) -> bool {
    block.text.starts_with("**") && block.text.ends_with("**")
}

fn add_item<'a>(items: &mut Vec<Item<'a>>, block: Block<'a>) {
    match items.last_mut() {
        // One space more only lines up `9.` with `10.`.
        Some(last) if block.indent > last.block.indent + 1 => last.nested.push(block.text),
        _ => items.push(Item { block, nested: Vec::new() }),
    }
}
