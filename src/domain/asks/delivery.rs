//! How far a ping has got.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::time::Later;
use crate::domain::people::routing::Addressee;

/// How far a ping has got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Delivery {
    /// Nothing more will be sent for it.
    pub done: bool,
    pub told: Vec<Addressee>,
    pub told_at: Option<Timestamp>,
    pub trouble: Option<Trouble>,
    pub retry: Option<Retry>,
    /// Somebody who only seems to be the holder has had it. That tells nobody.
    pub guessed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Trouble {
    pub outcome: Outcome,
    #[serde(rename = "reason")]
    pub cause: Cause,
    /// When it first went wrong.
    pub since: Timestamp,
}

impl Trouble {
    /// A lost reply is usually settled within seconds, and a dry run is no fault.
    pub fn needs_a_person(&self) -> bool {
        self.cause != Cause::NoReply && self.outcome != Outcome::Withheld
    }

    /// The provider is down or limiting, which only the operator can do anything about.
    pub fn is_an_outage(&self) -> bool {
        self.cause.is_an_outage()
    }
}

/// A rate limit is no failure, so waiting one out uses up no retry. This bounds it instead.
const LONGEST_LIMIT: Duration = Duration::from_mins(30);

/// A run of attempts that certainly sent nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Retry {
    pub failures: u32,
    pub since: Timestamp,
    pub at: Timestamp,
}

impl Delivery {
    /// Taken as told, without sending.
    pub fn adopted(at: Timestamp) -> Self {
        Self { done: true, told_at: Some(at), ..Self::default() }
    }

    pub fn tell(&mut self, addressees: impl IntoIterator<Item = Addressee>, at: Timestamp) {
        self.told.extend(addressees);
        self.told_at.get_or_insert(at);
        self.trouble = None;
        self.retry = None;
    }

    /// Notes what went wrong. Returns whether that is news for the audit log.
    pub fn record_failure(&mut self, outcome: Outcome, cause: Cause, at: Timestamp) -> bool {
        let before = self.trouble;
        let since = before
            .filter(|before| {
                before.outcome != Outcome::Withheld
                    && (before.outcome == Outcome::Refused) == (outcome == Outcome::Refused)
            })
            .map_or(at, |before| before.since);
        self.trouble = Some(Trouble { outcome, cause, since });
        before.is_none_or(|before| (before.outcome, before.cause) != (outcome, cause))
    }

    /// After an attempt that certainly sent nothing. `delay` gives the wait after so many failures, while there are tries left.
    pub fn next_retry(
        &self,
        now: Timestamp,
        limited: bool,
        delay: impl FnOnce(u32) -> Option<Duration>,
    ) -> Option<Retry> {
        let (failures, since) = self.retry.map_or((0, now), |retry| (retry.failures, retry.since));
        let failures = failures + u32::from(!limited);
        // What has failed already gets one try at each sweep, not a whole schedule.
        let has_failed = self.trouble.is_some_and(|trouble| trouble.outcome == Outcome::Failed);
        let goes_on = if limited { now < since.later(LONGEST_LIMIT) } else { !has_failed };
        delay(failures).filter(|_| goes_on).map(|delay| Retry { failures, since, at: now.later(delay) })
    }

    /// When it was told or refused: where a horizon starts. A send that failed is no fault of the holder's.
    pub(super) fn counts_from(&self) -> Option<Timestamp> {
        self.told_at.or(self
            .trouble
            .filter(|trouble| trouble.outcome == Outcome::Refused)
            .map(|trouble| trouble.since))
    }
}
