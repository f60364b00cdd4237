//! What is kept of a pull request's comments: who spoke, when, where, and in what shape. Never their words.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::domain::base::account::Account;
use crate::domain::base::ids::{Fingerprint, RemarkId, UserId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    /// It stays the same until something is said, edited, hidden or resolved. `None` if it was never read.
    pub version: Option<Fingerprint>,
    /// Oldest first.
    pub comments: Vec<Comment>,
    pub threads: Vec<Thread>,
}

/// A plain comment, the text of a review, or a comment in a thread.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comment {
    pub id: RemarkId,
    pub by: Account,
    pub can_write: bool,
    pub at: Timestamp,
    pub place: Place,
    pub shape: Shape,
    /// Whom it names, of those who take part.
    pub to: Vec<UserId>,
    /// It opens by naming somebody, whether or not they take part.
    pub is_addressed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Plain,
    Review,
    /// Its place among the conversation's threads.
    Thread(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// It is hidden, or has no words of its own.
    Silent,
    /// Nothing but commands to bots.
    Command,
    /// It has the line `/standcall not mine`.
    NotMine,
    /// Nothing but praise or thanks.
    Praise,
    Statement,
    Question,
}

impl Shape {
    /// Whether it could need an answer.
    pub fn has_substance(self) -> bool {
        matches!(self, Self::Statement | Self::Question)
    }

    /// Whether it could be one.
    pub fn is_speech(self) -> bool {
        self.has_substance() || self == Self::Praise
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thread {
    pub id: String,
    /// GitHub does not say when. It is when that was first seen, or else the time of its last comment.
    pub resolved: Option<Deed>,
}

/// Who did something, and when.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deed {
    /// `None` if GitHub does not say.
    pub by: Option<Account>,
    pub at: Timestamp,
}

impl Conversation {
    /// Dates each resolved thread by the read that first found it so.
    pub fn date_resolutions(&mut self, last: &Self, now: Timestamp) {
        if last.version.is_none() {
            return;
        }
        let earlier: HashMap<_, _> =
            last.threads.iter().map(|thread| (&thread.id, &thread.resolved)).collect();
        for thread in &mut self.threads {
            let Some(resolved) = &mut thread.resolved else { continue };
            resolved.at = match earlier.get(&thread.id) {
                Some(Some(known)) => known.at,
                _ => resolved.at.max(now),
            };
        }
    }
}
