//! Asks a person where each link whose meaning changed should now point.

use std::io::{self, Write};

use anyhow::{Result, bail};

use super::impact::{PROBABLY_REMOVED, numbered, score};
use crate::app::source::{Candidate, CitingLink, Decision, Impact, SourceUpdate, Wording};
use crate::cli::output::{BOLD, DIM};
use crate::text::escape::one_line;
use crate::text::shortened;

const HELP: &str = "\
  1, or 1 3       Cite that candidate, or split the link among several
  UID or CLAUSE   Cite any item of the source; several split the link
  WORDS           Search the source; start with / if they could be taken for an answer
  =               Do as for the link before
  k               Keep the link, as its target now reads
  d               Drop the link
  Enter           Leave it for later
  b               Go back to the link before
  s               Save the answers so far and stop; the same command goes on from there
  q               Stop, and write nothing
";

const LONGEST_TEXT: usize = 600;

enum Answer {
    /// Nothing leaves the link for later.
    Decided(Option<Decision>),
    Back,
    Save,
}

/// One link that is being asked about.
struct Question<'a> {
    update: &'a SourceUpdate<'a>,
    link: &'a CitingLink<'a>,
    previous: Option<&'a CitingLink<'a>>,
    /// The candidates that the numbers stand for.
    listed: Vec<Candidate>,
}

/// Notes the answers in the update. Nothing is written here.
pub(super) fn ask(update: &mut SourceUpdate<'_>) -> Result<()> {
    let is_open =
        |&index: &usize| update.links[index].has_changed && update.links[index].decision.is_none();
    let open: Vec<usize> = (0..update.links.len()).filter(is_open).collect();
    if !open.is_empty() {
        say(&format!(
            "\nEach link that you retarget or keep is stamped. The answers are:\n  {HELP}"
        ))?;
    }
    let mut position = 0;
    while let Some(&index) = open.get(position) {
        let link = &update.links[index];
        let Some(impact) = update.impact_on(link) else { break };
        say(&describe(link, impact, &format!("{} of {}", position + 1, open.len())))?;
        let previous = position.checked_sub(1).map(|before| &update.links[open[before]]);
        let question = Question { update, link, previous, listed: impact.candidates.clone() };
        match question.ask()? {
            Answer::Decided(decision) => {
                update.links[index].decision = decision;
                position += 1;
            }
            Answer::Back => position = position.saturating_sub(1),
            Answer::Save => break,
        }
    }
    Ok(())
}

fn describe(link: &CitingLink<'_>, impact: &Impact, progress: &str) -> String {
    let [holder, kind, target] = [link.holder(), link.kind(), link.target()].map(one_line);
    let mut out = format!("\n{BOLD}{progress}: {holder} {kind} {target}{BOLD:#}\n");
    let Wording { caption, text, .. } = link.holders_wording();
    out += &format!("  {holder}: {caption}\n");
    if one_line(&text) != caption && !text.is_empty() {
        out += &format!("    {}\n", shortened(&text, LONGEST_TEXT));
    }
    let [old, new] = [&impact.old, &impact.new].map(|wording| wording.as_ref().map(quoted));
    out += &format!("  was: {}\n", old.as_deref().unwrap_or("(not known)"));
    out += &format!("  now: {}\n", new.as_deref().unwrap_or("(nothing)"));
    if impact.is_probably_removed {
        out += &format!("  {PROBABLY_REMOVED}\n");
    }
    for (index, candidate) in impact.candidates.iter().enumerate() {
        let (name, text) = (numbered(index, candidate), quoted(&candidate.wording));
        out += &format!("  {name} {} {text}\n", score(impact, index));
    }
    out
}

/// The clause number and the text.
fn quoted(Wording { text, caption, clause }: &Wording) -> String {
    match clause {
        _ if text.is_empty() => caption.clone(),
        Some(clause) => shortened(&format!("{clause} {text}"), LONGEST_TEXT),
        None => shortened(text, LONGEST_TEXT),
    }
}

impl Question<'_> {
    fn ask(mut self) -> Result<Answer> {
        loop {
            say("Number, UID, clause or search; k keep, d drop, Enter skip, s save, ? help: ")?;
            let mut typed = String::new();
            if io::stdin().read_line(&mut typed)? == 0 || typed.trim().eq_ignore_ascii_case("q") {
                bail!("stopped; nothing was written");
            }
            match self.understand(typed.trim()) {
                Ok(answer) => {
                    if let Answer::Decided(Some(decision)) = &answer {
                        say(&confirmation(decision))?;
                    }
                    return Ok(answer);
                }
                Err(reply) => say(&reply)?,
            }
        }
    }

    /// The error is what to show before asking again.
    fn understand(&mut self, typed: &str) -> Result<Answer, String> {
        let decision = match typed.to_lowercase().as_str() {
            "" => return Ok(Answer::Decided(None)),
            "b" => return Ok(Answer::Back),
            "s" => return Ok(Answer::Save),
            "?" => return Err(format!("  {HELP}")),
            "d" => Vec::new(),
            "k" => vec![self.look_up(self.link.target())?],
            "=" => {
                let before = self.previous.and_then(|link| link.decision.clone());
                let before = before.ok_or("The link before has no answer.\n")?;
                before.iter().map(|one| self.look_up(one.uid())).collect::<Result<_, _>>()?
            }
            _ => {
                let words = || typed.split([' ', ',']).filter(|word| !word.is_empty());
                let is_name = |word: &str| word.contains(|c: char| c.is_ascii_digit());
                let named: Result<Decision, _> = words().map(|word| self.pick(word)).collect();
                match named {
                    Ok(decision) if !decision.is_empty() => decision,
                    Err(why) if words().all(is_name) => return Err(why),
                    _ => return Err(self.search(typed.trim_start_matches('/'))),
                }
            }
        };
        Ok(Answer::Decided(Some(decision)))
    }

    /// A number in the list, a UID or a clause number.
    fn pick(&self, word: &str) -> Result<Candidate, String> {
        let Ok(number) = word.parse::<usize>() else { return self.look_up(word) };
        let listed = number.checked_sub(1).and_then(|index| self.listed.get(index));
        self.look_up(listed.ok_or_else(|| format!("There is no candidate {number}.\n"))?.uid())
    }

    fn look_up(&self, name: &str) -> Result<Candidate, String> {
        self.update.look_up(self.link, name).map_err(|why| one_line(&why.to_string()) + "\n")
    }

    /// Lists what was found, in place of the candidates.
    fn search(&mut self, words: &str) -> String {
        let found = self.update.search(self.link, words);
        if found.is_empty() {
            return "No item has all of those words.\n".to_owned();
        }
        self.listed = found;
        let line = |(index, one)| format!("  {} {}\n", numbered(index, one), quoted(&one.wording));
        self.listed.iter().enumerate().map(line).collect()
    }
}

fn confirmation(decision: &Decision) -> String {
    let line = |one: &Candidate| {
        format!("  {DIM}→ {} {}{DIM:#}\n", one_line(one.uid()), one.wording.caption)
    };
    if decision.is_empty() {
        format!("  {DIM}→ dropped{DIM:#}\n")
    } else {
        decision.iter().map(line).collect()
    }
}

fn say(text: &str) -> io::Result<()> {
    let mut terminal = anstream::stderr();
    terminal.write_all(text.as_bytes())?;
    terminal.flush()
}
