//! Asks a person where each changed citation should now point.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::{Result, bail};

use super::impact::{Detail, describe};
use crate::app::source::{Candidate, Change, Impact};

/// Returns the chosen successor of each target. Nothing is written here.
pub(super) fn ask(impacts: &[Impact]) -> Result<BTreeMap<String, String>> {
    let mut successors = BTreeMap::new();
    for impact in impacts.iter().filter(|impact| impact.change != Change::Same) {
        if let Some(chosen) = choose(impact)? {
            successors.insert(impact.target.clone(), chosen.uid.clone());
        }
    }
    Ok(successors)
}

fn choose(impact: &Impact) -> Result<Option<&Candidate>> {
    let mut terminal = anstream::stderr();
    write!(terminal, "\n{}", describe(impact, Detail::FullText))?;
    let count = impact.candidates.len();
    if count == 0 {
        return Ok(None);
    }
    loop {
        write!(
            terminal,
            "Retarget to 1-{count} (renewing any stamp), Enter to leave it, q to stop: "
        )?;
        terminal.flush()?;
        let mut answer = String::new();
        let is_end_of_input = io::stdin().read_line(&mut answer)? == 0;
        let answer = answer.trim();
        if is_end_of_input || answer == "q" {
            bail!("stopped; nothing was written");
        }
        if answer.is_empty() {
            return Ok(None);
        }
        if let Ok(number) = answer.parse::<usize>()
            && (1..=count).contains(&number)
        {
            return Ok(Some(&impact.candidates[number - 1]));
        }
    }
}
