//! Every reason for which a ping is held back.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::words::moment;

/// Each comes from one of the [stages](super::stages), which says what it means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hold {
    Paused,
    InDoubt,
    Resting,
    NotReady { until: Timestamp },
    Settling { until: Timestamp },
    BotsBatched { until: Timestamp },
    OthersFirst { until: Timestamp },
    ToldEnough,
    NoRoute(Outcome, Cause),
    DryRun,
    Sweep { until: Timestamp },
    Backlog,
    Unread { until: Timestamp },
    OffHours { until: Timestamp },
    Together { until: Timestamp },
}

impl Hold {
    /// When to look at the ping again. With `None`, whatever ends the hold marks the lane.
    pub fn until(self) -> Option<Timestamp> {
        match self {
            Self::NotReady { until }
            | Self::Settling { until }
            | Self::BotsBatched { until }
            | Self::OthersFirst { until }
            | Self::Sweep { until }
            | Self::Unread { until }
            | Self::Together { until }
            | Self::OffHours { until } => Some(until),
            Self::Paused
            | Self::InDoubt
            | Self::Resting
            | Self::ToldEnough
            | Self::NoRoute(..)
            | Self::DryRun
            | Self::Backlog => None,
        }
    }

    /// It only keeps the ping from causing a notice. One that goes anyway may take it along.
    pub fn lets_it_go_along(self) -> bool {
        matches!(self, Self::Settling { .. } | Self::BotsBatched { .. })
    }

    /// What `explain` says that the ping waits for. `None` if it will not be sent as things stand.
    pub fn words(self, zone: &TimeZone) -> Option<String> {
        let words = match self {
            Self::Paused => "`standcall resume`".to_owned(),
            Self::InDoubt => "proof of whether its last message arrived".to_owned(),
            Self::Resting => "another try, at the next sweep".to_owned(),
            Self::NotReady { until } | Self::Settling { until } | Self::OthersFirst { until } => {
                moment(until, zone)
            }
            Self::BotsBatched { .. } => "their next notice, or their next working day".to_owned(),
            Self::Sweep { .. } => "the rest of the backlog to be read".to_owned(),
            Self::Backlog => "room among their open asks".to_owned(),
            Self::Unread { .. } => "a fresh look at the pull request".to_owned(),
            Self::Together { .. } => "their other pull requests to be read".to_owned(),
            Self::OffHours { until } => format!("their working hours, from {}", moment(until, zone)),
            Self::ToldEnough | Self::NoRoute(..) | Self::DryRun => return None,
        };
        Some(words)
    }
}
