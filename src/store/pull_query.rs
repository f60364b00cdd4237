//! Which pull requests a list is of, and how the stored columns say so.

use std::ops::RangeInclusive;

use super::sql::{Sql, containing, sql};
use super::teams::narrow_to_team;
use super::{Error, Store};
use crate::domain::asks::finding::FindingKind;
use crate::domain::base::ids::{Login, RepoId, TeamName};
use crate::domain::review::verdict::{State, Verdict};

#[derive(Default)]
pub struct PullQuery {
    pub repo: Option<RepoId>,
    /// A repository's name without its owner, in lower case.
    pub short_repo: Option<String>,
    /// The repositories that somebody may see. `None` is all.
    pub within: Option<Vec<RepoId>>,
    /// `None` is all that are not closed.
    pub state: Option<State>,
    pub finding: Option<FindingKind>,
    /// Whether it is flagged.
    pub stuck: Option<bool>,
    /// Any of these logins.
    pub holder: Option<Vec<Login>>,
    pub author: Option<Vec<Login>>,
    pub team: Option<TeamName>,
    /// With it, closed ones are found too.
    pub number: Option<u32>,
    /// In lower case. Each is in the title, or is its number, its repository or its author.
    pub words: Vec<String>,
    pub closed_too: bool,
}

/// How many pull requests have each set of findings.
pub struct Tally(pub(super) Vec<(i64, i64)>);

impl Tally {
    pub fn count(&self, finding: Option<FindingKind>, stuck: Option<bool>) -> i64 {
        let matches = |set: i64| {
            finding.is_none_or(|kind| set & bit(kind) > 0)
                && stuck.is_none_or(|stuck| stuck == (set & STUCK_BIT > 0))
        };
        self.0.iter().filter(|(set, _)| matches(*set)).map(|(_, count)| count).sum()
    }
}

impl PullQuery {
    pub(super) fn ranks(&self) -> RangeInclusive<u8> {
        self.state.map_or(0..=if self.closed_too || self.number.is_some() { 6 } else { 5 }, ranks)
    }

    pub(super) fn is_everything(&self) -> bool {
        let named = self.holder.is_some() || self.author.is_some() || !self.words.is_empty();
        !named
            && self.repo.is_none()
            && self.short_repo.is_none()
            && self.within.is_none()
            && self.team.is_none()
            && self.state.is_none()
            && self.number.is_none()
    }

    /// Adds all its conditions but those on findings, for the rows after `cursor`.
    pub(super) fn narrow(&self, select: &mut Sql, ranks: RangeInclusive<u8>, cursor: Option<String>) {
        select.push(" WHERE sort_key > ?", cursor.max(Some(ranks.start().to_string())));
        select.push(" AND sort_key < ?", (ranks.end() + 1).to_string());
        select.push_some(" AND repo_id = ?", self.repo);
        select.push_in("repo_id", self.within.as_ref().map(|repos| repos.iter().copied()));
        select.push_some(" AND number = ?", self.number);
        if let Some(name) = &self.short_repo {
            select.text.to_mut().push_str(" AND ");
            push_repo_called(select, name);
        }
        narrow_to_team(select, self.team.as_ref());
        for word in &self.words {
            push_word(select, word);
        }
        for (role, logins) in [("holder", &self.holder), ("author", &self.author)] {
            if let Some(logins) = logins {
                select.push(
                    " AND (repo_id, number) IN (SELECT repo_id, number FROM pull_people WHERE role = ?",
                    role,
                );
                // Or a bot's pull requests in every other repository would be listed first.
                select.push_some(" AND repo_id = ?", self.repo);
                select
                    .push_in("folded_login", Some(logins.iter().map(|login| login.as_str().to_lowercase())));
                select.text.to_mut().push(')');
            }
        }
    }
}

fn push_word(select: &mut Sql, word: &str) {
    select.push(r" AND (folded_title LIKE ? ESCAPE '\' OR ", containing(word));
    push_repo_called(select, word);
    select.push_some(" OR number = ?", word.trim_start_matches('#').parse::<u32>().ok());
    select.push(
        " OR (repo_id, number) IN (SELECT repo_id, number FROM pull_people
             WHERE role = 'author' AND folded_login IN (?, ? || '[bot]')))",
        word.trim_start_matches('@'),
    );
}

/// With or without its owner.
fn push_repo_called(select: &mut Sql, name: &str) {
    select.push(
        r"repo_id IN (SELECT id FROM repos WHERE ('/' || folded_name || '#') LIKE ? ESCAPE '\')",
        containing(&format!("/{name}#")),
    );
}

impl Store {
    /// The repositories in which anything matches, whatever is asked of findings.
    pub async fn repos_matching(&self, query: &PullQuery) -> Result<Vec<RepoId>, Error> {
        let mut select = sql!("SELECT DISTINCT repo_id FROM pulls");
        query.narrow(&mut select, query.ranks(), None);
        let rows: Vec<(i64,)> = self.db.all(select).await?;
        Ok(rows.into_iter().map(|(id,)| RepoId(id)).collect())
    }
}

/// The first digit of a sort key.
pub(super) fn ranks(state: State) -> RangeInclusive<u8> {
    match state {
        State::Waiting => 0..=2,
        State::Ready => 3..=3,
        State::Draft => 4..=4,
        State::Ignored => 5..=5,
        State::Closed => 6..=6,
    }
}

/// It shares the column of the findings, so that their index serves it too.
pub(super) const STUCK_BIT: i64 = 128;

/// What the column `findings` holds.
pub(super) fn bits(verdict: &Verdict) -> i64 {
    let stuck = if verdict.stuck { STUCK_BIT } else { 0 };
    verdict.findings.iter().fold(stuck, |set, finding| set | bit(finding.kind))
}

/// These are stored, so they never change.
pub(super) fn bit(kind: FindingKind) -> i64 {
    match kind {
        FindingKind::QueuedOnNobody => 1,
        FindingKind::ShortOfApprovals => 2,
        FindingKind::StaleApproval => 4,
        FindingKind::HolderNotTold => 8,
        FindingKind::PingPong => 16,
        FindingKind::Overdue => 32,
        FindingKind::CannotMerge => 64,
    }
}
