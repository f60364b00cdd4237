//! A pull request in one line of a list: in an alert, in a digest, or in the answer to `stuck`.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::ask::{Ask, Item};
use super::finding::FindingKind;
use super::why::Reason;
use crate::domain::base::ids::{Login, RepoName};
use crate::domain::base::message::{Entry, Line};
use crate::domain::base::subject::SubjectRef;
use crate::domain::base::text::Untrusted;
use crate::domain::base::words::roughly;
use crate::domain::people::disclosure::Secret;
use crate::domain::people::voice::Voice;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub pull: SubjectRef,
    /// The branch whose policy applies.
    pub branch: Option<String>,
    pub private: bool,
    pub title: Untrusted,
    pub url: String,
    /// Those that flag it.
    pub flags: Vec<FindingKind>,
    /// Empty in a list of its holder's own.
    pub holders: Vec<Login>,
    /// What the first of them has to do.
    pub step: Option<Reason>,
    pub since: Timestamp,
}

/// Where a stand-up lists a pull request. A message that is too long loses its end, so what needs doing is first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    OnTheTeam,
    OnOthers,
    OldDraft,
    Merged,
}

impl Summary {
    pub fn of(ask: &Ask) -> Self {
        let Item { subject, branch, private, title, url, .. } = ask.item.clone();
        Self {
            pull: subject,
            branch,
            private,
            title,
            url,
            flags: Vec::new(),
            holders: Vec::new(),
            step: Some(ask.reason()),
            since: ask.opened_at,
        }
    }

    /// `turned_private` names repositories that were public when it was made.
    pub fn secret(&self, turned_private: &HashSet<RepoName>) -> Option<Secret<'_>> {
        match self.pull.repo() {
            Some(repo) => (self.private || turned_private.contains(repo)).then_some(Secret::Repo(repo)),
            None => Some(Secret::Said(None)),
        }
    }

    /// `bare` leaves out which it is, and who has it.
    pub fn entry(&self, bare: bool, voice: &Voice) -> Entry {
        Entry::new(self.line(bare, ""), [self.facts(bare, voice)])
    }

    /// Its title, with `words` after that.
    pub fn line(&self, bare: bool, words: &str) -> Line {
        match (bare, self.pull.repo()) {
            (true, None) => Line::of(self.pull.to_string()).text(words),
            (true, Some(_)) => Line::of("A pull request in a private repository").text(words),
            (false, _) => Line::default().title(&self.title, &self.url).text(words).aside(&self.pull),
        }
    }

    pub fn facts(&self, bare: bool, voice: &Voice) -> Line {
        let waiting = self.step.map(|step| match &self.holders[..] {
            [] => format!("For you to {}", step.task()),
            _ if bare => format!("Waiting for {}", step.awaited()),
            holders => format!("Waiting for {} to {}", voice.names(holders), step.task()),
        });
        let flags = self.flags.iter().map(|kind| kind.in_chat().to_owned());
        let age = format!("{} so far", roughly(self.since, voice.said_at));
        Line::dotted(waiting.into_iter().chain(flags).chain([age]).map(Line::of))
    }
}
