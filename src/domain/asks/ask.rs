//! An ask: one person's turn on one pull request or request.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::cost::{Cost, OwnFiles};
use super::end::{End, Ended};
use super::request::Provenance;
use super::turn::{Turn, TurnKind};
use super::why::{Pick, Reason, Why};
use crate::domain::base::account::{Account, Holder};
use crate::domain::base::calendar::Calendar;
use crate::domain::base::ids::{AskId, CommitId, Login, Name};
use crate::domain::base::policy::{Haste, Policy};
use crate::domain::base::subject::{Stored, Subject, SubjectRef};
use crate::domain::base::text::Untrusted;
use crate::domain::base::time::is_later;
use crate::domain::base::work_span::WorkSpan;
use crate::domain::people::disclosure::Secret;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ask {
    pub id: AskId,
    pub subject: Subject,
    pub holder: Holder,
    pub turn: Turn,
    pub item: Item,
    pub opened_at: Timestamp,
    /// How its pull request stood at its last ping. Only a difference from this can be news.
    pub basis: Option<Basis>,
    /// The latest request for their review that was seen during this turn.
    pub requested_at: Option<Timestamp>,
    pub horizon: Option<Timestamp>,
    /// Set, to when the pull request was opened, while it is part of a repository's backlog.
    pub backlog: Option<Timestamp>,
    pub ended: Option<Ended>,
}

impl Ask {
    /// The id of the `count`th ask on a subject.
    pub fn nth_id(subject: Subject, count: u32) -> AskId {
        let Stored { repo, number } = subject.stored();
        format!("{repo}.{number}.{count:04}").into()
    }

    pub fn ended_as(&self, how: End) -> bool {
        self.ended.is_some_and(|ended| ended.how == how)
    }

    pub fn was_let_go(&self) -> bool {
        self.ended.is_some_and(|ended| ended.how.is_letting_go())
    }

    /// Nothing on GitHub makes it theirs, so it can be taken from somebody who was never reached.
    pub fn is_standcalls_to_move(&self) -> bool {
        self.item.pick.is_some() || self.turn.kind == TurnKind::Request
    }

    pub fn is_open(&self) -> bool {
        self.ended.is_none()
    }

    /// Whether a message that shows `old` needs an edit. A first horizon is in the message already.
    pub fn reads_differently(&self, old: &Self) -> bool {
        old.item != self.item
            || old.ended != self.ended
            || old.backlog != self.backlog
            || old.horizon.zip(self.horizon).is_some_and(|(before, now)| now > before)
    }

    pub fn share(&self) -> Share {
        match (self.item.traits.by_bot, self.is_review()) {
            (true, _) => Share::Bots,
            (_, true) => Share::Reviews,
            _ => Share::Others,
        }
    }

    /// Whether it counts towards its holder's share of the reviews. Looking again does not.
    pub fn is_a_first_review(&self) -> bool {
        let is_first = self.turn.after.is_none() || self.item.why == Why::Solicited;
        self.is_review() && is_first && !self.ended_as(End::NotNeeded) && !self.ended_as(End::TakenBack)
    }

    /// Whether its holder has read that it would go to this account next.
    pub fn names_as_next(&self, account: &Account) -> bool {
        self.item.next.as_ref() == Some(&account.login)
    }

    pub fn is_review(&self) -> bool {
        self.turn.kind == TurnKind::Review
    }

    /// They hold it only because of what the other side has said or pushed.
    pub fn can_be_handed_back(&self) -> bool {
        matches!(
            self.item.why,
            Why::AuthorReplied { .. }
                | Why::FindingAddressed { .. }
                | Why::Feedback { .. }
                | Why::ChangesRequested { .. }
        )
    }

    /// It asks again for an approval that GitHub still counts.
    pub fn can_be_found_fine(&self) -> bool {
        matches!(self.item.why, Why::StaleApproval { counts: true, .. })
    }

    pub fn reason(&self) -> Reason {
        Reason::from(&self.item.why)
    }
}

/// A backlog is released `max_open_asks` of each at a time, so that none crowds out another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Share {
    Reviews,
    Others,
    Bots,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    pub head: CommitId,
    pub author_replied_at: Option<Timestamp>,
    pub requested_at: Option<Timestamp>,
    /// The ping was for a mere reply.
    pub for_reply: bool,
    pub urgent: bool,
}

impl Basis {
    /// Whether the request that is pending now is a newer one.
    pub fn predates_request(&self, requested_at: Option<Timestamp>) -> bool {
        is_later(requested_at, self.requested_at)
    }
}

/// All that a notice says about an ask.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub subject: SubjectRef,
    /// The branch whose policy applies.
    pub branch: Option<String>,
    pub private: bool,
    pub title: Untrusted,
    pub url: String,
    pub author: Option<Login>,
    pub why: Why,
    pub pick: Option<Pick>,
    /// The address of what changed since their last review.
    pub difference: Option<String>,
    pub own_files: Option<OwnFiles>,
    pub cost: Cost,
    /// The operator has given it, its author or its holder priority.
    pub priority: bool,
    /// Who would be asked next, once the holder has been asked whether to keep it.
    pub next: Option<Login>,
    /// Set if it is a request, and no pull request.
    pub request: Option<Provenance>,
    #[serde(flatten)]
    pub traits: Traits,
}

/// What sets an item apart from the usual.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Traits {
    pub urgent: bool,
    /// Its holder's working hours do not apply.
    pub at_any_hour: bool,
    /// That of its holder's team, in place of the policy's.
    pub team_horizon: Option<Duration>,
    /// Its author is a bot that acts for nobody.
    pub by_bot: bool,
    /// The pull request can do without it.
    pub optional: bool,
    /// No horizon runs on it for now.
    pub on_hold: bool,
    /// Who pushed last, unless that was the author.
    pub pusher_login: Option<Login>,
    /// Their Stand has handed it to them, with this line.
    pub from_stand: Option<Untrusted>,
}

impl Item {
    pub fn secret(&self) -> Option<Secret<'_>> {
        match &self.request {
            Some(source) => Some(Secret::Said(source.room.as_ref())),
            None => self.subject.repo().filter(|_| self.private).map(Secret::Repo),
        }
    }

    /// The agent that asks, if one does.
    pub fn sender(&self) -> Option<&Name> {
        self.request.as_ref()?.sender.as_ref()
    }

    /// The working time that its holder has.
    pub fn span(&self, policy: &Policy, calendar: &Calendar) -> WorkSpan {
        match &self.request {
            Some(source) => source.span.into(),
            None => {
                let Traits { team_horizon, urgent, .. } = self.traits;
                policy.horizon_for(calendar, Haste { team_horizon, priority: self.priority, urgent })
            }
        }
    }
}
