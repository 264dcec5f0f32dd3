//! Asks a person where each changed citation should now point.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::{Result, bail};

use super::edit::Rewrite;
use super::impact::{Change, Impact, own_links};
use crate::cli::graph::Opened;
use crate::requirements::graph::{Graph, Member};
use crate::syntax::Node;
use crate::text::TextEdit;

/// Gives each file with an accepted link. Nothing is written here.
pub(super) fn ask(opened: &Opened, impacts: &[Impact<'_>]) -> Result<Vec<Rewrite>> {
    let graph = opened.graph();
    let is_moved =
        |target: &str| impacts.iter().any(|one| one.change != Change::Same && one.target == target);
    let links: Vec<_> = own_links(graph).filter(|edge| is_moved(&edge.link.target)).collect();
    // The texts are read before the first question, since a person may edit them between answers.
    let mut files = BTreeMap::new();
    for path in links.iter().map(|edge| &edge.from.item.path) {
        files.entry(path).or_insert_with(|| (opened.world.text(path), Vec::new()));
    }
    for impact in impacts.iter().filter(|impact| impact.change != Change::Same) {
        let Some(chosen) = choose(graph, impact)? else { continue };
        for edge in links.iter().filter(|edge| edge.link.target == impact.target) {
            let Some((_, edits)) = files.get_mut(&edge.from.item.path) else { continue };
            edits.push(TextEdit::replace(edge.link.target_span, &*graph.label(chosen)));
            // The person has just read the new text, which is what a stamp records.
            let renew =
                |stamp: &Node| TextEdit::replace(stamp.span, graph.fingerprint(chosen).to_string());
            edits.extend(edge.link.stamp.iter().map(renew));
        }
    }
    files.retain(|_, (_, edits)| !edits.is_empty());
    let rewrites = files.into_iter().map(|(path, (text, mut edits))| {
        // Links that are YAML aliases of one another share their text.
        edits.sort_by_key(|edit| edit.span);
        edits.dedup();
        Rewrite::new(path.clone(), text, &edits)
    });
    Ok(rewrites.collect())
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
