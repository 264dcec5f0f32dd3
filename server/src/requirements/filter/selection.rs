//! A filter's answer for every item, kept up to date, since one failure changes what it means.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::view::View;
use crate::requirements::graph::{Graph, Invalidation, LOCAL, Member, MemberId};
use crate::syntax::filter::Expr;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Answer {
    #[default]
    No,
    Local,
    Borrowed,
    Fails,
}

pub(in crate::requirements) struct Selection {
    pub(in crate::requirements) filter: Expr,
    /// Directives skip every tombstone, and coverage rules only the retired ones.
    skips_tombstones: bool,
    answers: Vec<Answer>,
    failing: FxHashSet<MemberId>,
    first_failing: Option<MemberId>,
    pub(in crate::requirements) local_matches: usize,
    pub(in crate::requirements) borrowed_matches: usize,
}

impl Selection {
    pub(in crate::requirements) fn new(
        graph: &Graph,
        filter: Expr,
        skips_tombstones: bool,
    ) -> Self {
        let (answers, failing) = Default::default();
        let mut this = Self {
            filter,
            skips_tombstones,
            answers,
            failing,
            first_failing: None,
            local_matches: 0,
            borrowed_matches: 0,
        };
        let candidates: Vec<_> = graph.candidates(&this.filter).map(|member| member.id).collect();
        this.ask(graph, &candidates);
        this
    }

    /// Asks again wherever the answer may have changed, and marks each item whose answer did.
    ///
    /// Says whether the first failure moved, which bears on every item.
    pub(in crate::requirements) fn update(
        &mut self,
        graph: &Graph,
        changed: &mut Invalidation,
    ) -> bool {
        if !self.filter.reads_linked_items() {
            return self.ask(graph, &changed.touched);
        }
        let mut near = graph.neighbours(&changed.touched);
        near.extend(&changed.stale);
        near.sort_unstable();
        near.dedup();
        let before: Vec<_> = near.iter().map(|id| self.answers.get(id.index()).copied()).collect();
        let has_failure_moved = self.ask(graph, &near);
        for (id, before) in near.into_iter().zip(before) {
            if before != Some(self.answers[id.index()]) {
                changed.stale.push(id);
            }
        }
        has_failure_moved
    }

    fn ask(&mut self, graph: &Graph, touched: &[MemberId]) -> bool {
        let answers: Vec<_> =
            touched.par_iter().with_min_len(512).map(|&id| self.answer(graph, id)).collect();
        let mut is_failure_touched = false;
        for (&id, answer) in touched.iter().zip(answers) {
            if self.answers.len() <= id.index() {
                self.answers.resize(id.index() + 1, Answer::No);
            }
            let before = std::mem::replace(&mut self.answers[id.index()], answer);
            let step = |count: &mut usize, kind| {
                *count = *count + usize::from(answer == kind) - usize::from(before == kind)
            };
            step(&mut self.local_matches, Answer::Local);
            step(&mut self.borrowed_matches, Answer::Borrowed);
            is_failure_touched |= match answer {
                Answer::Fails => self.failing.insert(id),
                _ => before == Answer::Fails && self.failing.remove(&id),
            };
        }
        let is_first_touched = self.first_failing.is_some_and(|first| touched.contains(&first));
        if is_failure_touched || is_first_touched {
            let failing = self.failing.iter().filter_map(|&id| graph.member(id));
            let first = failing.min_by_key(|member| member.order()).map(|member| member.id);
            return std::mem::replace(&mut self.first_failing, first) != first || is_first_touched;
        }
        false
    }

    fn answer(&self, graph: &Graph, id: MemberId) -> Answer {
        let is_skipped = |member: &Member| {
            let is_gone =
                if self.skips_tombstones { member.is_tombstone } else { graph.is_retired(member) };
            is_gone || member.is_shadowed || member.item.is_broken
        };
        let Some(member) = graph.member(id).filter(|member| !is_skipped(member)) else {
            return Answer::No;
        };
        match graph.matches(&self.filter, member, View::Mangled) {
            Ok(true) if member.scope == LOCAL => Answer::Local,
            Ok(true) => Answer::Borrowed,
            Ok(false) => Answer::No,
            Err(_) => Answer::Fails,
        }
    }

    pub(in crate::requirements) fn holds(&self, member: &Member) -> bool {
        matches!(self.answers.get(member.id.index()), Some(Answer::Local | Answer::Borrowed))
    }

    /// The item at which tl gives the filter up.
    pub(in crate::requirements) fn first_failing<'a>(
        &self,
        graph: &'a Graph,
    ) -> Option<&'a Member> {
        graph.member(self.first_failing?)
    }
}
