//! Asks a person where each changed citation should now point.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::impact::{Change, Impact};
use crate::cli::graph::Opened;
use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::text::TextEdit;

/// Gives the new text of each file with an accepted link. Nothing is written here.
pub(super) fn ask(opened: &Opened, impacts: &[Impact<'_>]) -> Result<Vec<(PathBuf, String)>> {
    let graph = opened.graph();
    let mut edits = BTreeMap::<&Path, Vec<TextEdit>>::new();
    for impact in impacts.iter().filter(|impact| impact.change != Change::Same) {
        let Some(chosen) = choose(graph, impact)? else { continue };
        let own = graph.items().filter(|member| member.scope == LOCAL && !graph.is_retired(member));
        for edge in own
            .flat_map(Member::edges)
            .filter(|edge| edge.link.target == impact.target && !edge.link.is_guess)
        {
            let edits = edits.entry(&edge.from.item.path).or_default();
            edits.push(TextEdit::replace(edge.link.target_span, &*graph.label(chosen)));
            // The person has just read the new text, which is what a stamp records.
            edits.extend(
                edge.link.stamp.iter().map(|stamp| {
                    TextEdit::replace(stamp.span, graph.fingerprint(chosen).to_string())
                }),
            );
        }
    }
    let rewrite = |(path, mut edits): (&Path, Vec<TextEdit>)| {
        // Links that are YAML aliases of one another share their text.
        edits.sort_by_key(|edit| edit.span);
        edits.dedup();
        let text = opened.world.text(path);
        (path.to_owned(), text.bom().to_owned() + &TextEdit::apply(&edits, &text))
    };
    Ok(edits.into_iter().map(rewrite).collect())
}

fn choose<'a>(graph: &Graph, impact: &Impact<'a>) -> Result<Option<&'a Member>> {
    let mut terminal = anstream::stderr();
    write!(terminal, "\n{}", impact.describe(graph, true))?;
    while !impact.candidates.is_empty() {
        write!(
            terminal,
            "Retarget to 1-{} (renewing any stamp), Enter to leave it, q to stop: ",
            impact.candidates.len()
        )?;
        terminal.flush()?;
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer)? == 0 || answer.trim() == "q" {
            bail!("stopped; nothing was written");
        } else if answer.trim().is_empty() {
            break;
        }
        let chosen = answer
            .trim()
            .parse::<usize>()
            .ok()
            .and_then(|number| impact.candidates.get(number.checked_sub(1)?));
        if let Some((member, _)) = chosen {
            return Ok(Some(member));
        }
    }
    Ok(None)
}
