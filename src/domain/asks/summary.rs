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
use crate::domain::base::words::{names, span};
use crate::domain::people::disclosure::Secret;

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
    pub fn entry(&self, bare: bool, now: Timestamp) -> Entry {
        let mut facts: Vec<_> = self.flags.iter().map(|kind| kind.words().to_owned()).collect();
        facts.extend(self.step.map(|step| match &self.holders[..] {
            holders if holders.is_empty() || bare => step.words().to_owned(),
            holders => format!("with {}: {}", names(holders), step.words()),
        }));
        facts.push(format!("for {}", span(self.since, now)));
        let line = match bare {
            true if self.pull.repo().is_none() => Line::of(self.pull.to_string()),
            true => Line::of("A pull request in a private repository"),
            false => Line::of(format!("{} \"", self.pull)).outside(&self.title).text("\""),
        };
        let line = if bare || self.url.is_empty() { line } else { line.text(" ").link(&self.url) };
        Entry { line, details: vec![Line::of(facts.join(" · "))], ..Entry::default() }
    }
}
