//! What was done to one pull request, and what the design says follows from it.

use std::collections::{BTreeMap, BTreeSet};

use super::people::{AUTHOR, Login};

#[derive(Clone, Copy, Debug)]
pub enum Deed {
    Request(Login),
    Unrequest(Login),
    Approve(Login),
    Block(Login),
    Remark(Login),
    Push,
    Rebase,
    Reply,
    Draft(bool),
    Merge,
}

#[derive(Debug, Default)]
pub struct Story {
    pub open: bool,
    pub draft: bool,
    /// How often each person has been pinged about it by name.
    pub pinged: BTreeMap<Login, usize>,
    /// How often somebody who may have had it has left the roster.
    pub departures: usize,
    deeds: Vec<Deed>,
    /// How many of those came with its opening.
    at_opening: usize,
}

impl Story {
    pub fn opened(reviewers: &[Login], draft: bool) -> Self {
        Self {
            open: true,
            at_opening: reviewers.len(),
            draft,
            deeds: reviewers.iter().copied().map(Deed::Request).collect(),
            ..Self::default()
        }
    }

    pub fn add(&mut self, deed: Deed) {
        match deed {
            Deed::Draft(draft) => self.draft = draft,
            Deed::Merge => self.open = false,
            _ => {}
        }
        self.deeds.push(deed);
    }

    pub fn involved(&self) -> BTreeSet<Login> {
        let named = |deed: &Deed| if let Deed::Request(who) = deed { Some(*who) } else { reviewer(deed) };
        self.deeds.iter().filter_map(named).collect()
    }

    pub fn is_waiting(&self, required: u32) -> bool {
        let people = self.involved();
        let blocked = people.iter().any(|who| self.blocks(who));
        let fresh = people.iter().filter(|who| self.has_a_fresh_approval(who)).count();
        self.open && !self.draft && (blocked || fresh < required as usize)
    }

    /// Those whose turn it certainly is: whoever is requested, and for each block one of its two sides.
    pub fn holders(&self, required: u32) -> BTreeSet<Login> {
        let holder = |who: Login| {
            let since = self.deeds.rsplit(|deed| reviewer(deed) == Some(who)).next().unwrap();
            let requested = since.iter().rev().find_map(|deed| match deed {
                Deed::Request(of) | Deed::Unrequest(of) if *of == who => {
                    Some(matches!(deed, Deed::Request(_)))
                }
                _ => None,
            });
            let since_approval = self.deeds.rsplit(|deed| matches!(deed, Deed::Approve(_))).next().unwrap();
            let is_newer = since_approval.iter().any(|deed| matches!(deed, Deed::Request(of) if *of == who));
            let is_optional = !self.is_waiting(required) && !is_newer;
            let answered = since.iter().any(|deed| matches!(deed, Deed::Push | Deed::Reply));
            match (requested == Some(true), self.blocks(who)) {
                (true, _) if is_optional => None,
                (true, _) => Some(who),
                (false, true) => Some(if answered { who } else { AUTHOR }),
                (false, false) => None,
            }
        };
        self.involved().into_iter().filter_map(holder).filter(|_| self.open && !self.draft).collect()
    }

    /// The most pings that its turns so far could justify.
    pub fn allowance(&self, who: Login) -> usize {
        // After a departure it goes to somebody who may have had it before, or waits for the leaver's return.
        self.turns(who) + self.removals(who) + self.departures
    }

    /// Another's removal can bring it back to them. So can the answer to their block, after their own.
    fn removals(&self, who: Login) -> usize {
        let has_blocked = self.deeds.iter().any(|deed| matches!(deed, Deed::Block(by) if *by == who));
        let counts = |deed: &&Deed| matches!(deed, Deed::Unrequest(of) if *of != who || has_blocked);
        self.deeds.iter().filter(counts).count()
    }

    fn turns(&self, who: Login) -> usize {
        let count = |counts: &dyn Fn(&Deed) -> bool| self.deeds.iter().filter(|deed| counts(deed)).count();
        if who == AUTHOR {
            // Each review can start a turn to find a reviewer, and one to answer or to merge.
            return 1 + 2 * count(&|deed| reviewer(deed).is_some());
        }
        // Real news is new code together with a reply or with a request made anew.
        let occasions =
            count(&|deed| matches!(deed, Deed::Reply) || matches!(deed, Deed::Request(of) if *of == who));
        // A request that came with it cannot be anew. A later one can, since they may have been picked before.
        let came_with_it =
            self.deeds[..self.at_opening].iter().any(|deed| matches!(deed, Deed::Request(of) if *of == who));
        let news = count(&|deed| matches!(deed, Deed::Push)).min(occasions - usize::from(came_with_it));
        1 + count(&|deed| reviewer(deed) == Some(who)) + news
    }

    /// A push makes it stale, but for the one that answers their own remarks.
    fn has_a_fresh_approval(&self, who: Login) -> bool {
        let is_theirs = |deed: &Deed| matches!(deed, Deed::Approve(by) if *by == who);
        let Some(approval) = self.deeds.iter().rposition(is_theirs) else { return false };
        let between_pushes: Vec<_> =
            self.deeds[approval..].split(|deed| matches!(deed, Deed::Push)).collect();
        match between_pushes[..] {
            [_] => true,
            [before, _] => before.iter().any(|deed| matches!(deed, Deed::Remark(by) if *by == who)),
            _ => false,
        }
    }

    fn blocks(&self, who: Login) -> bool {
        let decides = |deed: &&Deed| matches!(deed, Deed::Approve(by) | Deed::Block(by) if *by == who);
        matches!(self.deeds.iter().rfind(decides), Some(Deed::Block(_)))
    }
}

fn reviewer(deed: &Deed) -> Option<Login> {
    if let Deed::Approve(who) | Deed::Block(who) | Deed::Remark(who) = deed { Some(who) } else { None }
}
