//! What the operator's room is told. Alerts are addressed to nobody.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::ask::Ask;
use super::ledger::Record;
use super::summary::Summary;
use crate::domain::base::ids::{InstallationId, Login, Name, RepoName, ReviewId, RoomName};
use crate::domain::base::message::{Entry, Line, Mark};
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::personal;
use crate::domain::base::provider::{Provider, RoomId};
use crate::domain::base::subject::SubjectRef;
use crate::domain::base::text::Untrusted;
use crate::domain::base::words::{counted, day, moment, shell_word, span};
use crate::domain::people::disclosure::Secret;
use crate::domain::people::fact::Key;
use crate::domain::people::voice::Voice;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Alert {
    NotTold {
        pull: SubjectRef,
        branch: Option<String>,
        private: bool,
        #[serde(serialize_with = "personal::login_or_name")]
        login: Login,
        outcome: Outcome,
        cause: Cause,
    },
    /// Somebody who requested changes can no longer act.
    Stuck {
        pull: SubjectRef,
        branch: Option<String>,
        private: bool,
        url: String,
        blocker: Login,
        /// Their latest before it got stuck.
        review: ReviewId,
        /// The day that they are back, if they are away.
        back_on: Option<Date>,
    },
    /// A pull request has been stuck for `grace`.
    Flagged {
        summary: Summary,
        at: Timestamp,
    },
    /// The roster says that a Stand allows Standcall, and the Stand says otherwise.
    Bounced {
        stand: Name,
    },
    Provider {
        provider: Provider,
        cause: Cause,
    },
    /// A provider that was down is back. While it was, the operator may have been out of reach too.
    Outage {
        provider: Provider,
        since: Timestamp,
        until: Timestamp,
    },
    Room {
        room: RoomId,
        name: RoomName,
        cause: Cause,
    },
    /// The App is suspended on an account, whose asks are held as they are.
    Suspended {
        installation: InstallationId,
    },
    NotInstalled,
    /// The roster file cannot be read, and the last good one is in force.
    Roster {
        error: String,
    },
    /// A request waits on nobody.
    Unowned {
        pull: SubjectRef,
        hands: usize,
    },
    /// A customer has had no update in time.
    Overdue {
        pull: SubjectRef,
        due: Timestamp,
    },
    /// Accounts that the map does not know are in a room.
    Strangers {
        name: RoomName,
        first: Key,
        count: u32,
    },
    /// An internal room has become mixed.
    Widened {
        name: RoomName,
        why: String,
        at: Timestamp,
    },
}

/// How an alert came to be over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Ending {
    Merged,
    Closed,
    /// What it says is no longer so.
    Over,
}

impl Alert {
    pub fn not_told(ask: &Ask, outcome: Outcome, cause: Cause) -> Self {
        let (pull, login) = (ask.item.subject.clone(), ask.holder.login.clone());
        Self::NotTold {
            pull,
            branch: ask.item.branch.clone(),
            private: ask.item.private,
            login,
            outcome,
            cause,
        }
    }

    /// Two alerts with one key are the same news, and the second is dropped.
    pub fn key(&self) -> String {
        match self {
            Self::NotTold { pull, login, cause, .. } => format!("not_told {pull} {login} {cause}"),
            Self::Stuck { review, .. } => format!("stuck {review}"),
            Self::Flagged { summary, at } => format!("flagged {} {at}", summary.pull),
            Self::Bounced { stand } => format!("bounced {stand}"),
            Self::Provider { provider, .. } => format!("provider {provider}"),
            Self::Outage { provider, since, .. } => format!("outage {provider} {since}"),
            Self::Room { room, .. } => format!("room {room}"),
            Self::Suspended { installation } => format!("suspended {installation}"),
            Self::NotInstalled => "not_installed".to_owned(),
            Self::Roster { .. } => "roster".to_owned(),
            Self::Unowned { pull, hands } => format!("unowned {pull} {hands}"),
            Self::Overdue { pull, due } => format!("overdue {pull} {due}"),
            Self::Strangers { first, .. } => format!("stranger {}", first.tombstone()),
            Self::Widened { name, at, .. } => format!("widened {name} {at}"),
        }
    }

    /// It describes a state, and stays on the status page until that heals.
    pub fn lasts(&self) -> bool {
        matches!(
            self,
            Self::Suspended { .. }
                | Self::NotInstalled
                | Self::Bounced { .. }
                | Self::Provider { .. }
                | Self::Room { .. }
                | Self::Roster { .. }
        )
    }

    /// Whether it says that somebody was not told, and they still have not been.
    pub fn is_still_untold(&self, ledger: &[Record]) -> bool {
        let Self::NotTold { login, .. } = self else { return false };
        ledger.iter().any(|record| {
            let is_theirs = record.ask.is_open() && record.ask.holder.login == *login;
            is_theirs && record.pings.last().is_some_and(|(_, delivery)| !delivery.has_arrived())
        })
    }

    /// It is for a repository's `alert_room`, and not only for the operator.
    pub fn is_about_a_stuck_pull(&self) -> bool {
        matches!(self, Self::Flagged { .. } | Self::Stuck { .. })
    }

    /// How long it waits for others of its kind, to share a message with them.
    pub fn gathers_for(&self) -> Duration {
        if matches!(self, Self::Flagged { .. } | Self::Strangers { .. }) {
            Duration::from_mins(1)
        } else {
            Duration::ZERO
        }
    }

    /// With all the strangers of one room as one.
    pub fn merged(alerts: &[Self]) -> Vec<Self> {
        let mut merged: Vec<Self> = Vec::new();
        for alert in alerts {
            let earlier = merged.iter_mut().find_map(|earlier| match (earlier, alert) {
                (Self::Strangers { name, count, .. }, Self::Strangers { name: room, count: more, .. })
                    if name == room =>
                {
                    Some((count, more))
                }
                _ => None,
            });
            match earlier {
                Some((count, more)) => *count += more,
                None => merged.push(alert.clone()),
            }
        }
        merged
    }

    /// It tells of who is in another room, which only an internal room may hear.
    pub fn is_about_members(&self) -> bool {
        matches!(self, Self::Strangers { .. } | Self::Widened { .. })
    }

    pub fn pull(&self) -> Option<&SubjectRef> {
        match self {
            Self::NotTold { pull, .. } | Self::Stuck { pull, .. } => Some(pull),
            Self::Unowned { pull, .. } | Self::Overdue { pull, .. } => Some(pull),
            Self::Flagged { summary, .. } => Some(&summary.pull),
            _ => None,
        }
    }

    /// The branch whose policy applies to its pull request.
    pub fn branch(&self) -> Option<&str> {
        match self {
            Self::NotTold { branch, .. } | Self::Stuck { branch, .. } => branch.as_deref(),
            Self::Flagged { summary, .. } => summary.branch.as_deref(),
            _ => None,
        }
    }

    /// `turned_private` names repositories that were public when it was raised.
    pub fn secret(&self, turned_private: &HashSet<RepoName>) -> Option<Secret<'_>> {
        match self {
            _ if let Some(repo) = self.pull()?.repo().filter(|repo| turned_private.contains(repo)) => {
                Some(Secret::Repo(repo))
            }
            Self::NotTold { pull, private: true, .. } | Self::Stuck { pull, private: true, .. } => {
                pull.repo().map(Secret::Repo)
            }
            Self::Flagged { summary, .. } if summary.private => summary.pull.repo().map(Secret::Repo),
            _ => None,
        }
    }

    /// What is wrong, and the fix. `bare` leaves out which pull request it is.
    pub fn words(&self, bare: bool) -> (Line, Line) {
        let (problem, fix) = self.problem_and_fix(bare);
        let fix = Line::default().prose(fix);
        match self {
            Self::Widened { name, .. } if !bare => (
                problem,
                fix.code(format!("standcall map drop {} audience", shell_word(name.as_str()))).text("."),
            ),
            _ => (problem, fix),
        }
    }

    fn problem_and_fix(&self, bare: bool) -> (Line, &'static str) {
        let subject =
            |pull: &SubjectRef| if bare { "a private pull request".to_owned() } else { pull.to_string() };
        match self {
            Self::NotTold { pull, login, cause, .. } => (
                Line::of(format!("{login} was not told about {}: {}.", subject(pull), cause.problem())),
                cause.fix(),
            ),
            Self::Flagged { summary, .. } => (summary.line(bare, " is stuck"), "See `standcall stuck`."),
            Self::Stuck { pull, url, blocker, back_on, .. } => {
                let state = back_on
                    .map_or("has not lifted that".to_owned(), |back| format!("is away until {}", day(back)));
                let line = Line::of(format!("{blocker} asked for changes to "));
                let line = if bare {
                    line.text(subject(pull))
                } else {
                    line.title(&Untrusted::new(subject(pull)), url)
                };
                (
                    line.text(format!(" and {state}, so it is stuck.")),
                    "Reach them another way, or dismiss their review.",
                )
            }
            Self::Bounced { stand } => (
                Line::of(format!(
                    "{stand} turned a mention away, though the roster says that it allows Standcall."
                )),
                "Ask its owner to allow Standcall, or set `allowlisted = false`.",
            ),
            Self::Provider { provider, cause } => {
                (Line::of(format!("Nothing can be sent on {provider}: {}.", cause.problem())), cause.fix())
            }
            Self::Outage { provider, since, until } => (
                Line::of(format!(
                    "Nothing could be sent on {provider} for {}, until {}. What waited goes out now.",
                    span(*since, *until),
                    moment(*until, &TimeZone::UTC)
                )),
                "Nothing, unless it keeps happening. Then check its address and its status.",
            ),
            Self::Room { name, cause, .. } => (
                Line::of(format!("Nothing can be sent to the room {name}: {}.", cause.problem())),
                cause.fix(),
            ),
            Self::Suspended { installation } => (
                Line::of(format!(
                    "The GitHub App is suspended on an account (installation {installation}), so nothing is read there and its reviews are on hold."
                )),
                "Unsuspend it in that account's settings on GitHub, or uninstall it to end those.",
            ),
            Self::NotInstalled => (
                Line::of("The GitHub App is not installed on any account, so no pull request is watched."),
                "Install it from the App's page on GitHub; `standcall doctor` gives the address.",
            ),
            Self::Roster { .. } => (
                Line::of("The roster cannot be read, so the last good one is still in force."),
                "Correct the file; `standcall doctor` shows the line.",
            ),
            Self::Unowned { pull, .. } => {
                (Line::of(format!("{pull} waits on nobody.")), "Hand it to somebody on the requests page.")
            }
            Self::Overdue { pull, .. } => (
                Line::of(format!("The customer of {pull} is owed an update.")),
                "Have its owner give one, and record that.",
            ),
            Self::Strangers { .. } | Self::Widened { .. } if bare => {
                (Line::of("Who reads one of the rooms has changed."), "See the map's page.")
            }
            Self::Strangers { name, first, count } => {
                let others =
                    if *count > 1 { format!(" and {}", counted(count - 1, "other")) } else { String::new() };
                let line = Line::of(format!("The room {name} has somebody whom the map does not know: "))
                    .outside(&Untrusted::new(first.native()));
                (
                    line.text(others + "."),
                    "Say who it is on the map's page, or with `standcall map merge ID NAME`.",
                )
            }
            Self::Widened { name, why, .. } => (
                Line::of(format!("The room {name} now counts as mixed, and hears nothing private: {why}.")),
                "If that is no longer so, run ",
            ),
        }
    }

    /// It has no fix any more.
    pub fn entry_when_over(&self, bare: bool, ending: Ending) -> Entry {
        let how = match (ending, self) {
            // How it ended would tell something of a pull request that may not be named.
            (Ending::Merged | Ending::Closed, _) if !bare => ending.to_string(),
            (_, Self::Flagged { .. } | Self::Stuck { .. }) => "no longer stuck".to_owned(),
            _ => "no longer so".to_owned(),
        };
        match self {
            Self::Flagged { summary, .. } => {
                Entry::marked(Mark::Done, summary.line(bare, &format!(" is {how}")))
            }
            _ => Entry::marked(Mark::Struck, self.words(bare).0.text(format!(" ({how})"))),
        }
    }

    pub fn entry(&self, bare: bool, voice: &Voice) -> Entry {
        let (line, fix) = self.words(bare);
        match self {
            Self::Flagged { summary, .. } => Entry::new(line, [summary.facts(bare, voice)]),
            _ => Entry::new(line, [Line::of("Fix: ").then(fix)]),
        }
    }
}
