//! Every reason for which a due time or a ping waits.

use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ask::Ask;
use super::reasons::Silence;
use super::turn::TurnKind;
use crate::domain::base::ids::AskId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    /// One whose end is not known yet reaches to the end of time.
    pub during: Range<Timestamp>,
    pub why: PauseReason,
    pub applies_to: Scope,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Everything,
    Reviews,
    Ask(AskId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum PauseReason {
    #[strum(to_string = "Standcall was down, paused or suspended")]
    Downtime,
    #[strum(to_string = "it is closed, a draft or ignored")]
    NotInReview,
    #[strum(to_string = "it is parked")]
    Parked,
    #[strum(to_string = "it has its approvals")]
    Approved,
    #[strum(to_string = "the author has changes to make")]
    ChangesRequested,
    #[strum(to_string = "the author has a red check or a conflict to fix")]
    NeedsFixing,
    #[strum(to_string = "a label says that it waits for the author")]
    Labelled,
    #[strum(to_string = "the review bots go first")]
    ReviewBots,
    #[strum(to_string = "the comment may need no answer")]
    MayNeedNoAnswer,
    #[strum(to_string = "they are away")]
    Away,
    #[strum(to_string = "the author may still be at work on it")]
    Grace,
    #[strum(to_string = "its checks are not green yet")]
    WaitingForChecks,
    #[strum(to_string = "they have reached max_pings on it")]
    MaxPings,
}

/// What a pause does to a due time.
#[derive(Clone, Copy, PartialEq)]
pub enum OnTime {
    Nothing,
    /// Its time does not count.
    Stops,
    /// Nothing is due while it lasts, and a whole horizon starts at its end.
    Restarts,
}

/// Which pings wait for a pause to end, and what `explain` says of that.
#[derive(Clone, Copy, PartialEq)]
pub enum OnPings {
    Nothing,
    /// Those that tell of a turn, as opposed to asking about it.
    AnnouncementsWait(Silence),
    /// A reminder was asked for, so it still goes.
    AllButRemindersWait(Silence),
    AllWait(Silence),
    /// They cause no notice, but go along with any other.
    RideAlong(Silence),
}

impl PauseReason {
    pub fn effect(self) -> (OnTime, OnPings) {
        match self {
            Self::Downtime | Self::ChangesRequested | Self::NeedsFixing => (OnTime::Stops, OnPings::Nothing),
            Self::Labelled => (OnTime::Stops, OnPings::AnnouncementsWait(Silence::WaitingForAuthor)),
            Self::ReviewBots => (OnTime::Nothing, OnPings::AnnouncementsWait(Silence::WaitingForBots)),
            Self::MayNeedNoAnswer => (OnTime::Nothing, OnPings::RideAlong(Silence::MayNeedNoAnswer)),
            Self::NotInReview | Self::Approved => (OnTime::Restarts, OnPings::Nothing),
            Self::Parked => (OnTime::Stops, OnPings::AllButRemindersWait(Silence::Parked)),
            // Leave is in the holder's calendar, which stops their time.
            Self::Away => (OnTime::Nothing, OnPings::AllWait(Silence::Away)),
            Self::Grace => (OnTime::Nothing, OnPings::AnnouncementsWait(Silence::Grace)),
            Self::WaitingForChecks => {
                (OnTime::Nothing, OnPings::AnnouncementsWait(Silence::WaitingForChecks))
            }
            Self::MaxPings => (OnTime::Nothing, OnPings::AllWait(Silence::MaxPings)),
        }
    }
}

impl Pause {
    pub fn of_everything(why: PauseReason, during: Range<Timestamp>) -> Self {
        Self { during, why, applies_to: Scope::Everything }
    }

    pub fn has_no_end(&self) -> bool {
        self.during.end == Timestamp::MAX
    }

    /// Whether it is under way for this ask.
    pub fn holds_up(&self, ask: &Ask, now: Timestamp) -> bool {
        let applies = self.covers(ask.turn.kind) || self.applies_to == Scope::Ask(ask.id.clone());
        applies && now < self.during.end
    }

    /// Whether it applies to all steps of this kind.
    pub fn covers(&self, kind: TurnKind) -> bool {
        match self.applies_to {
            Scope::Everything => true,
            Scope::Reviews => kind == TurnKind::Review,
            Scope::Ask(_) => false,
        }
    }
}
