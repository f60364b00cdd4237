//! How far a ping has got.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::ChatId;
use crate::domain::base::text::digest;
use crate::domain::base::time::Later;
use crate::domain::people::routing::{Addressee, Target};

/// A rate limit is no failure, so waiting one out uses up no retry. This bounds it instead.
const LONGEST_LIMIT: Duration = Duration::from_mins(30);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Delivery {
    Untold {
        attempts: Attempts,
        /// Somebody who only seems to be the holder has had it. That tells nobody.
        guessed: bool,
    },
    /// A person or their Stand has had it, and the other is still to.
    PartlyTold {
        at: Timestamp,
        hearers: Vec<Hearer>,
        attempts: Attempts,
    },
    Told {
        at: Timestamp,
        hearers: Vec<Hearer>,
    },
    /// Nothing was sent, because the holder knows already.
    TakenAsTold {
        at: Timestamp,
    },
    /// It was sent, and its receipt names another room or recipient. It is never sent again.
    Astray {
        trouble: Trouble,
    },
}

/// Somebody who has had a ping.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hearer {
    addressee: Addressee,
    /// A digest of the chat id, so that a delivery names nobody.
    account: String,
}

impl Hearer {
    pub fn of(target: &Target) -> Self {
        Self { addressee: target.addressee, account: account_digest(&target.id) }
    }

    pub fn is(&self, account: &ChatId) -> bool {
        self.account == account_digest(account)
    }
}

fn account_digest(account: &ChatId) -> String {
    digest(&format!("told {} {}", account.provider, account.id))
}

/// What has come of trying to reach those who have not had it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attempts {
    pub trouble: Option<Trouble>,
    pub retry: Option<Retry>,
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

    /// A horizon runs from a refusal, so a refusal and a failure never share a start.
    fn goes_on_as(&self, outcome: Outcome) -> bool {
        let was_refused = self.outcome == Outcome::Refused;
        let is_refused = outcome == Outcome::Refused;
        self.outcome != Outcome::Withheld && was_refused == is_refused
    }
}

/// A run of attempts that certainly sent nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Retry {
    pub failures: u32,
    pub since: Timestamp,
    pub at: Timestamp,
}

/// Nothing has been tried.
impl Default for Delivery {
    fn default() -> Self {
        Self::Untold { attempts: Attempts::default(), guessed: false }
    }
}

impl Delivery {
    pub fn taken_as_told(at: Timestamp) -> Self {
        Self::TakenAsTold { at }
    }

    /// Nothing more will be sent for it.
    pub fn is_done(&self) -> bool {
        matches!(self, Self::Told { .. } | Self::TakenAsTold { .. } | Self::Astray { .. })
    }

    /// Everybody who is to have it has had it.
    pub fn has_arrived(&self) -> bool {
        matches!(self, Self::Told { .. } | Self::TakenAsTold { .. })
    }

    pub fn told_at(&self) -> Option<Timestamp> {
        match self {
            Self::PartlyTold { at, .. } | Self::Told { at, .. } | Self::TakenAsTold { at } => Some(*at),
            Self::Untold { .. } | Self::Astray { .. } => None,
        }
    }

    pub fn hearers(&self) -> &[Hearer] {
        match self {
            Self::PartlyTold { hearers, .. } | Self::Told { hearers, .. } => hearers,
            Self::Untold { .. } | Self::TakenAsTold { .. } | Self::Astray { .. } => &[],
        }
    }

    pub fn told(&self) -> Vec<Addressee> {
        self.hearers().iter().map(|hearer| hearer.addressee).collect()
    }

    pub fn has_told(&self, addressee: Addressee) -> bool {
        self.hearers().iter().any(|hearer| hearer.addressee == addressee)
    }

    pub fn was_guessed(&self) -> bool {
        matches!(self, Self::Untold { guessed: true, .. })
    }

    pub fn trouble(&self) -> Option<Trouble> {
        match self {
            Self::Untold { attempts, .. } | Self::PartlyTold { attempts, .. } => attempts.trouble,
            Self::Astray { trouble } => Some(*trouble),
            Self::Told { .. } | Self::TakenAsTold { .. } => None,
        }
    }

    /// The latest attempt certainly sent nothing, and the tries are spent.
    pub fn has_failed(&self) -> bool {
        self.trouble().is_some_and(|trouble| trouble.outcome == Outcome::Failed)
    }

    pub fn retry(&self) -> Option<Retry> {
        match self {
            Self::Untold { attempts, .. } | Self::PartlyTold { attempts, .. } => attempts.retry,
            Self::Told { .. } | Self::TakenAsTold { .. } | Self::Astray { .. } => None,
        }
    }

    /// When it was told or refused: where a horizon starts. A send that failed is no fault of the holder's.
    pub fn counts_from(&self) -> Option<Timestamp> {
        if let Some(at) = self.told_at() {
            return Some(at);
        }
        let trouble = self.trouble()?;
        (trouble.outcome == Outcome::Refused).then_some(trouble.since)
    }

    /// Whether the planner could tell the two apart. It reads nothing of retries.
    pub fn plans_like(&self, other: &Self) -> bool {
        let mut with_their_retry = self.clone();
        with_their_retry.set_retry(other.retry());
        with_their_retry == *other
    }

    /// After an attempt that certainly sent nothing. `delay` gives the wait after so many failures, while there are tries left.
    pub fn next_retry(
        &self,
        now: Timestamp,
        is_rate_limited: bool,
        delay: impl FnOnce(u32) -> Option<Duration>,
    ) -> Option<Retry> {
        let mut retry = self.retry().unwrap_or(Retry { failures: 0, since: now, at: now });
        if is_rate_limited {
            if now >= retry.since.later(LONGEST_LIMIT) {
                return None;
            }
        } else if self.has_failed() {
            // What has failed already gets one try at each sweep, not a whole schedule.
            return None;
        } else {
            retry.failures += 1;
        }
        retry.at = now.later(delay(retry.failures)?);
        Some(retry)
    }
}

/// What the sender records.
impl Delivery {
    /// `targets` have had it. `owed` is everyone who is to, in this notice or another.
    pub fn record_told(&mut self, targets: &[Target], owed: &[Addressee], at: Timestamp) {
        let mut hearers = self.hearers().to_vec();
        hearers.extend(targets.iter().map(Hearer::of));
        let at = self.told_at().unwrap_or(at);
        *self = Self::PartlyTold { at, hearers, attempts: Attempts::default() };
        if owed.iter().all(|addressee| self.has_told(*addressee)) {
            self.finish();
        }
    }

    pub fn record_guess(&mut self) {
        if let Self::Untold { guessed, .. } = self {
            *guessed = true;
        }
    }

    pub fn record_astray(&mut self, outcome: Outcome, cause: Cause, at: Timestamp) {
        self.record_failure(outcome, cause, at);
        match self.trouble() {
            Some(trouble) if self.told_at().is_none() => *self = Self::Astray { trouble },
            _ => self.finish(),
        }
    }

    /// Notes what went wrong. Returns whether that is news for the audit log.
    pub fn record_failure(&mut self, outcome: Outcome, cause: Cause, at: Timestamp) -> bool {
        let Some(attempts) = self.attempts_mut() else { return false };
        let before = attempts.trouble;
        let since = match before {
            Some(before) if before.goes_on_as(outcome) => before.since,
            _ => at,
        };
        attempts.trouble = Some(Trouble { outcome, cause, since });
        before.is_none_or(|before| before.outcome != outcome || before.cause != cause)
    }

    pub fn clear_trouble(&mut self) {
        if let Some(attempts) = self.attempts_mut() {
            attempts.trouble = None;
        }
    }

    pub fn clear_trouble_if(&mut self, outcome: Outcome) {
        if self.trouble().is_some_and(|trouble| trouble.outcome == outcome) {
            self.clear_trouble();
        }
    }

    pub fn set_retry(&mut self, retry: Option<Retry>) {
        if let Some(attempts) = self.attempts_mut() {
            attempts.retry = retry;
        }
    }

    /// Those who have had it are enough.
    pub fn finish(&mut self) {
        if let Self::PartlyTold { at, hearers, .. } = self {
            *self = Self::Told { at: *at, hearers: std::mem::take(hearers) };
        }
    }

    /// The same, with room for somebody more to hear it.
    pub fn reopened(&self) -> Self {
        match self.clone() {
            Self::Told { at, hearers } => Self::PartlyTold { at, hearers, attempts: Attempts::default() },
            other => other,
        }
    }

    fn attempts_mut(&mut self) -> Option<&mut Attempts> {
        match self {
            Self::Untold { attempts, .. } | Self::PartlyTold { attempts, .. } => Some(attempts),
            Self::Told { .. } | Self::TakenAsTold { .. } | Self::Astray { .. } => None,
        }
    }
}
