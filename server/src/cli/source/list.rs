//! Prints the tree of bound namespaces.

use anyhow::Result;

use crate::app::views::{SourceDetails, SourceList};
use crate::cli::output::{self, BOLD, DIM, Format, TreeLine};
use crate::text::counted;
use crate::text::escape::one_line;

pub(super) fn print(list: &SourceList, format: Format) -> Result<()> {
    if format == Format::Json {
        return output::print_json(list);
    }
    let mut lines = Vec::new();
    add_lines(list, &[], &mut lines);
    if lines.is_empty() {
        return output::print("This project has no sources.\n");
    }
    output::print(&output::tree(&lines))
}

/// Adds the sources that come by way of `via`, each followed by those that it brings.
fn add_lines(list: &SourceList, via: &[String], lines: &mut Vec<TreeLine>) {
    let depth = via.len() + 1;
    for details in list.sources.iter().filter(|details| details.source.via == via) {
        lines.push(TreeLine { depth, text: describe(details) });
        add_lines(list, &[via, std::slice::from_ref(&details.source.name)].concat(), lines);
    }
    for fold in list.folded.iter().filter(|fold| fold.via == via) {
        let text =
            format!("{}  {DIM}folded into {}, the same edition{DIM:#}", fold.label, fold.into);
        lines.push(TreeLine { depth, text });
    }
}

fn describe(SourceDetails { source, declared_as, short_edition, .. }: &SourceDetails) -> String {
    let name = &source.name;
    let alias =
        if declared_as == name { String::new() } else { format!(" (alias of {declared_as})") };
    let state = match short_edition {
        Some(edition) => format!("{}, edition {edition}", counted(source.items, "item")),
        None => "unavailable".to_owned(),
    };
    format!("{BOLD}{name}{BOLD:#}{alias}  {}  {DIM}{state}{DIM:#}", one_line(&source.location))
}
