//! Why a reviewer was picked.

use serde::{Deserialize, Serialize};

use crate::domain::base::ids::{RoomName, TeamName};
use crate::domain::base::message::Line;
use crate::domain::base::personal;
use crate::domain::base::text::Untrusted;

/// One reason for a pick. An absent folder is the whole repository.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Ground {
    OnCall {
        team: TeamName,
    },
    Assigned,
    Volunteered,
    Commented,
    /// Of those who could do it as well, they have had the fewest reviews lately.
    Turn,
    Team {
        team: Untrusted,
    },
    Owns {
        paths: Untrusted,
    },
    CodeOwner {
        #[serde(serialize_with = "personal::among_words")]
        owners: Untrusted,
    },
    Reviewing {
        number: u32,
        in_stack: bool,
    },
    Reviewed {
        count: Count,
        folder: Option<Untrusted>,
    },
    Wrote {
        count: Count,
        folder: Option<Untrusted>,
    },
    ReviewedAuthor {
        count: Count,
    },
    InRoom {
        room: RoomName,
    },
    Load {
        open_asks: u32,
    },
}

/// So many merged pull requests in the last so many days.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Count {
    pub pulls: usize,
    pub days: u32,
}

impl Ground {
    /// A clause with no subject: "reviewed 6 PRs under src/auth in the last 90 days".
    pub fn line(&self) -> Line {
        self.clause("is", "owns")
    }

    /// The same, said to whom it is about: "you are a code owner".
    pub fn line_to_them(&self) -> Line {
        Line::of("you ").then(self.clause("are", "own"))
    }

    fn clause(&self, is: &str, owns: &str) -> Line {
        let pulls = |verb: &str, count: &Count| {
            Line::of(format!("{verb} {} PR{}", count.pulls, if count.pulls == 1 { "" } else { "s" }))
        };
        let window = |count: &Count| format!(" in the last {} days", count.days);
        let work = |verb, count, folder: &Option<Untrusted>| match folder {
            Some(folder) => pulls(verb, count).text(" under ").outside(folder).text(window(count)),
            None => pulls(verb, count).text(" in this repository").text(window(count)),
        };
        match self {
            Self::OnCall { team } => Line::of(format!("{is} on call for {team}")),
            Self::Assigned => Line::of(format!("{is} assigned to it")),
            Self::Turn => Line::of(format!("{is} next in turn")),
            Self::Volunteered => Line::of("offered to review it"),
            Self::Commented => Line::of("commented on it"),
            Self::Team { team } => Line::of(format!("{is} in the team ")).outside(team),
            Self::Owns { paths } => Line::of(format!("{owns} ")).outside(paths),
            Self::CodeOwner { owners } => Line::of(format!("{is} a code owner (")).outside(owners).text(")"),
            Self::Reviewing { number, in_stack: true } => {
                Line::of(format!("{is} reviewing #{number} in the same stack"))
            }
            Self::Reviewing { number, .. } => {
                Line::of(format!("{is} reviewing #{number} by this author, on the same paths"))
            }
            Self::Reviewed { count, folder } => work("reviewed", count, folder),
            Self::Wrote { count, folder } => work("wrote", count, folder),
            Self::ReviewedAuthor { count } => {
                pulls("reviewed", count).text(" by this author").text(window(count))
            }
            Self::InRoom { room } => Line::of(format!("{is} in the room {room}")),
            Self::Load { open_asks: 0 } => Line::of("has no other open ask"),
            Self::Load { open_asks: 1 } => Line::of("has 1 other open ask"),
            Self::Load { open_asks } => Line::of(format!("has {open_asks} other open asks")),
        }
    }
}
