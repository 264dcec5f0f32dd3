//! Sorts the blocks under one heading into labelled fields, list items and loose paragraphs.

use super::outline::{Block, Kind};
use super::vocabulary::{Label, comma_list, label, labelled, says_none, without_markup};

/// A sub-heading or a `Label:` line, with its content.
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
    /// The field that a block starts: `Label: value`, or a heading or bold line that is a label.
    fn opened_by(block: &Block<'a>) -> Option<Self> {
        let (label, name, value) = match labelled(block.text) {
            Some(parts) => parts,
            None if block.level().is_some() || is_bold(block) => {
                (label(block.text)?, without_markup(block.text), "")
            }
            None => return None,
        };
        let prose = if value.is_empty() { Vec::new() } else { vec![value] };
        Some(Self { label, name, prose, items: Vec::new() })
    }

    /// Each paragraph and item, whole.
    pub(super) fn texts(&self) -> impl Iterator<Item = &'a str> {
        let items = self.items.iter().map(|item| item.block.text);
        self.prose.iter().copied().chain(items).filter(|text| !says_none(text)).map(without_markup)
    }

    /// The field as a list. Text that ends in a colon only introduces the list, and is left out.
    pub(super) fn entries(&self) -> impl Iterator<Item = &'a str> {
        let prose = self.prose.iter().filter(|text| !says_none(text) && !text.ends_with(':'));
        let items = self.items.iter().map(|item| item.block.text).filter(|text| !says_none(text));
        prose.flat_map(|text| comma_list(text)).chain(items.map(without_markup))
    }
}

impl<'a> Contents<'a> {
    pub(super) fn of(blocks: &[Block<'a>]) -> Self {
        let mut this = Self::default();
        // The index of the last sub-heading's field, if it is one.
        let mut heading_field = None;
        // The `Label:` lines that may still get content, each after its field's index.
        let mut open_labels = Vec::<(usize, Block)>::new();
        let mut is_past_heading = false;
        for &block in blocks {
            let is_heading = block.level().is_some();
            if is_heading {
                open_labels.clear();
                is_past_heading = true;
                heading_field = None;
            }
            while let Some((field, line)) = open_labels.last()
                && !this.is_under(*field, line, &block)
            {
                open_labels.pop();
            }
            if let Some(field) = Field::opened_by(&block) {
                if is_heading {
                    heading_field = Some(this.fields.len());
                } else {
                    open_labels.push((this.fields.len(), block));
                }
                this.fields.push(field);
                continue;
            }
            let field = open_labels.last().map(|&(field, _)| field).or(heading_field);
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

    /// Whether `block` belongs to the field that the `Label:` line `line` started.
    fn is_under(&self, field: usize, line: &Block, block: &Block) -> bool {
        let Field { prose, items, .. } = &self.fields[field];
        // A list or a paragraph under a bare label need not be indented.
        let follows_bare_label = line.kind == Kind::Paragraph
            && block.indent == line.indent
            && prose.is_empty()
            && (block.is_item() || items.is_empty() && labelled(block.text).is_none());
        block.indent > line.indent || follows_bare_label
    }
}

/// A bold line such as `**Values**` serves as a label without a colon.
fn is_bold(block: &Block) -> bool {
    block.text.starts_with("**") && block.text.ends_with("**")
}

fn add_item<'a>(items: &mut Vec<Item<'a>>, block: Block<'a>) {
    match items.last_mut() {
        // One extra space is not nesting: it lines up `9.` with `10.`.
        Some(last) if block.indent > last.block.indent + 1 => last.nested.push(block.text),
        _ => items.push(Item { block, nested: Vec::new() }),
    }
}
