//! Who holds each of the author's steps: the author, and then whoever is next.

use jiff::Timestamp;

use super::candidates::is_a_lone_bot;
use super::horizon::is_unheard;
use super::picks::is_full;
use super::steps::Undone;
use super::turns::{Held, Turns, absence, approvals, inability};
use super::{Memory, Situation};
use crate::domain::asks::ask::{Ask, Turn, TurnKind};
use crate::domain::asks::end::{End, Ended};
use crate::domain::asks::ledger::{Act, Record, Timing};
use crate::domain::asks::reasons::Silence;
use crate::domain::asks::remark::Says;
use crate::domain::asks::why::{Reason, Why};
use crate::domain::base::account::{Account, Holder};
use crate::domain::base::ids::{Login, UserId};
use crate::domain::review::gate::Gate;

pub struct Ladder<'a> {
    pub at: &'a Situation<'a>,
    pub memory: &'a Memory,
    pub gate: &'a Gate<'a>,
    pub ledger: &'a [Record],
    pub solicits: bool,
}

/// Where the author stands on one step.
enum Rung {
    Asked,
    /// It is theirs with no ask, until then.
    Unasked(Silence, Option<Timestamp>),
    /// Their ask has reached nobody for a horizon. It stays open, and the step moves on as well.
    Unheard,
    MovedOn(Option<Silence>),
}

/// An author whom only GitHub tells.
pub fn is_outsider(at: &Situation, owner: &Account) -> bool {
    !is_a_lone_bot(at.map, owner)
        && !at.map.entities().is_empty()
        && (at.is_stranger(owner) || !at.policy.notify_author)
}

impl Ladder<'_> {
    /// Adds each step's holder to `turns`. Returns whether it had to look among the candidates.
    pub fn assign(&self, steps: &[Undone], turns: &mut Turns) -> bool {
        let (owner, mut searched, mut is_decided) = (self.at.owner(), false, false);
        for step in steps {
            let rung = owner.as_ref().map_or(Rung::MovedOn(None), |owner| self.rung(owner, step));
            let unasked = if let Rung::Unasked(why, until) = rung { Some((why, until)) } else { None };
            if let Some(owner) = owner.as_ref().filter(|_| !matches!(rung, Rung::MovedOn(_))) {
                let knows = self.has_just_taken(owner, step);
                turns.held.push(Held {
                    unasked,
                    knows,
                    ..Held::new(owner, step.turn.clone(), step.why.clone())
                });
            }
            let author_is = match rung {
                Rung::Asked | Rung::Unasked(..) => continue,
                Rung::Unheard => Some(Silence::Unreached),
                Rung::MovedOn(why) => why,
            };
            turns.silences.extend(owner.as_ref().map(|owner| owner.id).zip(author_is));
            // One decision covers all that the author has left undone.
            if step.turn.kind != TurnKind::Merge && std::mem::replace(&mut is_decided, true) {
                continue;
            }
            let turn = inherited(step);
            let why = match &step.why {
                Why::ReadyToMerge { by, .. } => Why::ReadyToMerge { by: by.clone(), author_is },
                why => Why::NeedsDecision {
                    undone: why.into(),
                    since: self.memory.began(step.turn.kind),
                    author_is,
                },
            };
            let heir = self.involved(step, turns, None).or_else(|| {
                searched |= self.goes_outward(step, turns);
                self.outward(step, turns, None)
            });
            match heir {
                Some(heir) => turns.held.push(Held::new(&heir, turn, why)),
                None => turns.orphans.push(Reason::from(&step.why)),
            }
        }
        searched
    }

    /// Who would be asked if this holder let go.
    pub fn successor(&self, steps: &[Undone], turns: &Turns, of: &Ask) -> Option<Login> {
        let step = steps.iter().find(|step| step.turn == of.turn || inherited(step) == of.turn)?;
        let without = Some(of.holder.account());
        let next = self
            .involved(step, turns, without.as_ref())
            .or_else(|| self.outward(step, turns, without.as_ref()));
        next.map(|account| account.login)
    }

    fn rung(&self, owner: &Account, step: &Undone) -> Rung {
        let Self { at, memory, gate, ledger, .. } = *self;
        let (kind, record) = (step.turn.kind, self.record(owner.id, &step.turn));
        let timing = at.timing(memory, Some(owner), kind);
        let timing = Timing { calendar: timing.calendar.without_leave(), ..timing };
        let began = memory.began(kind);
        let unasked = |why, span| {
            let until = timing.after(began, span);
            if at.has_passed(until) { Rung::MovedOn(Some(why)) } else { Rung::Unasked(why, Some(until)) }
        };
        let is_merge = kind == TurnKind::Merge;
        let is_news_at = (is_merge && gate.approvals.fresh == 0).then(|| timing.horizon_from(began));
        if is_news_at.is_some_and(|then| !at.has_passed(then)) && record.is_none() {
            return Rung::Unasked(Silence::NoNews, is_news_at);
        }
        if is_a_lone_bot(at.map, owner) {
            // It may rebase by itself, but it will not merge.
            return if is_merge {
                Rung::MovedOn(Some(Silence::UnmappedBot))
            } else {
                unasked(Silence::UnmappedBot, timing.span)
            };
        }
        if is_merge && at.pull.author_is_outsider && at.pull.author.as_ref() == Some(owner) {
            return Rung::MovedOn(Some(Silence::NoWriteAccess));
        }
        match absence(at, gate, ledger, owner) {
            Some(Silence::Away)
                if at.back_at(owner)
                    <= Some(timing.horizon_from(began.max(memory.owner_away_since.unwrap_or(began)))) => {}
            Some(why) => return Rung::MovedOn(Some(why)),
            None => {}
        }
        if at.map.entities().is_empty() {
            // With no map there is nobody to hand it to, as in a scan.
            return Rung::Unasked(Silence::UnmappedAuthor, None);
        }
        if is_outsider(at, owner) {
            let why =
                if at.policy.notify_author { Silence::UnmappedAuthor } else { Silence::AuthorsNotNotified };
            return unasked(why, if is_merge { timing.span } else { at.policy.outsider_horizon });
        }
        match record.and_then(|record| record.ask.ended) {
            // An author who is at work on it again gets it back.
            Some(Ended { how: End::Lapsed, at: lapsed_at }) if memory.author_active_at > lapsed_at => {
                Rung::Asked
            }
            Some(ended) if ended.how.excuse().is_some() && !self.has_just_taken(owner, step) => {
                Rung::MovedOn(ended.how.excuse())
            }
            None if record.is_some_and(|record| is_unheard(at, record)) => Rung::Unheard,
            _ => Rung::Asked,
        }
    }

    /// They said `take` of this step, and have had no ask for it since.
    fn has_just_taken(&self, owner: &Account, step: &Undone) -> bool {
        let taken = self.at.remarks.iter().rfind(|remark| remark.says == Says::Take);
        taken.is_some_and(|taken| {
            self.memory.began(step.turn.kind) <= taken.at
                && self.record(owner.id, &step.turn).is_none_or(|record| record.ask.opened_at < taken.at)
        })
    }

    fn record(&self, user: UserId, turn: &Turn) -> Option<&Record> {
        self.ledger.iter().rfind(|record| record.ask.holder.id == user && record.ask.turn == *turn)
    }

    fn records<'a>(&'a self, step: &'a Undone) -> impl DoubleEndedIterator<Item = &'a Record> {
        let turn = inherited(step);
        self.ledger.iter().filter(move |record| record.ask.turn == step.turn || record.ask.turn == turn)
    }

    /// Those who have reviewed it: whoever waits for the author, then the approvers.
    fn reviewers<'a>(&'a self, turns: &'a Turns) -> impl Iterator<Item = &'a Account> {
        let waiting = turns.unanswered.iter().map(|unanswered| unanswered.review);
        waiting.chain(approvals(self.gate)).map(|review| &review.by)
    }

    /// Whoever has it keeps it. Otherwise it goes to whom it was passed, and then to its reviewers.
    fn involved(&self, step: &Undone, turns: &Turns, without: Option<&Account>) -> Option<Account> {
        let holding = self
            .records(step)
            .filter(|record| record.ask.is_open())
            .map(|record| record.ask.holder.account());
        let named = self.records(step).rev().filter_map(|record| match &record.pass()?.act {
            Act::Pass { to } => to.as_ref().map(Holder::account),
            _ => None,
        });
        let able = holding
            .chain(named)
            .chain(self.reviewers(turns).cloned())
            .filter(|account| self.can_take(account, step, without));
        // Somebody who is not in the map cannot be told, but naming them shows the operator what to mend.
        able.min_by_key(|account| self.at.is_stranger(account))
    }

    /// Once somebody with no part in it has let it lapse, asking more of them would only be noise.
    fn goes_outward(&self, step: &Undone, turns: &Turns) -> bool {
        let is_involved =
            |user| self.at.owner().iter().chain(self.reviewers(turns)).any(|account| user == account.id);
        let lapsed = |ask: &Ask| {
            ask.ended.is_some_and(|ended| ended.how == End::Lapsed) && !is_involved(ask.holder.id)
        };
        self.solicits && !self.records(step).any(|record| lapsed(&record.ask))
    }

    /// For a merge the code's owners come first, and otherwise the ranking decides.
    fn outward(&self, step: &Undone, turns: &Turns, without: Option<&Account>) -> Option<Account> {
        let at = self.at;
        let owns = |account: &Account| {
            at.pull
                .code_owners
                .iter()
                .flat_map(|owners| &owners.members)
                .any(|member| member.id == account.id)
        };
        let is_merge = step.turn.kind == TurnKind::Merge;
        // With no approver, a merge that no code owner takes would have had no holder at all.
        let may_merge = |account: &Account| owns(account) || self.gate.approvals.fresh == 0;
        let ranked = at.candidates.iter().filter(|ranked| !is_full(at, ranked)).map(|ranked| &ranked.account);
        let able = ranked
            .filter(|account| self.can_take(account, step, without) && (!is_merge || may_merge(account)));
        able.min_by_key(|account| is_merge && !owns(account))
            .filter(|_| self.goes_outward(step, turns))
            .cloned()
    }

    fn can_take(&self, account: &Account, step: &Undone, without: Option<&Account>) -> bool {
        let Self { at, gate, ledger, .. } = *self;
        let is_excused = |record: &Record| {
            record.ask.ended.is_some_and(|ended| ended.how.excuse().is_some())
                || (is_unheard(at, record) && !at.is_stranger(account))
        };
        !at.owner().iter().chain(without).any(|other| other.id == account.id)
            && inability(at, gate, ledger, account).is_none()
            && !self.record(account.id, &inherited(step)).is_some_and(is_excused)
    }
}

/// The turn of whoever gets a step from the author.
fn inherited(step: &Undone) -> Turn {
    match &step.turn {
        merge @ Turn { kind: TurnKind::Merge, .. } => merge.clone(),
        Turn { kind, after } => Turn {
            kind: TurnKind::Decide,
            after: Some(format!("{kind} {}", after.as_deref().unwrap_or_default())),
        },
    }
}
