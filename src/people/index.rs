//! The two short answers: what matters now, and what has changed.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;

use super::People;
use crate::api::Window;
use crate::api::map::{Index, News};
use crate::domain::base::time::Later;
use crate::domain::people::fact::{Fact, Key, Predicate, Scope, Source};
use crate::domain::people::principal::Principal;
use crate::domain::people::token::TokenScope;
use crate::shared::{Error, require_scope};
use crate::store::{FactQuery, PullQuery};

/// For each of the five sections.
const LINES: usize = 8;
const UPDATES: usize = 200;
const USUAL_SPAN: Duration = Duration::from_hours(24);
/// What an agent or a room has not confirmed for this long may no longer be so.
const STALE_AFTER: Duration = Duration::from_hours(90 * 24);

impl People {
    pub async fn map_index(&self, caller: &Principal, room: Option<&str>) -> Result<Index, Error> {
        require_scope(caller, TokenScope::Read)?;
        let scoped = self.scoped_map(caller, room).await?;
        let (map, names) = (scoped.map(), scoped.hears(&Scope::Internal));
        let label = |key: &Key| {
            let name = map
                .at(key)
                .map(|entity| entity.name.to_string())
                .or_else(|| Some(map.room(&key.room_id()?)?.name.to_string()));
            name.filter(|_| names && key.name().is_none())
                .map_or(key.to_string(), |name| format!("{name} ({key})"))
        };
        let top = |lines: &mut dyn Iterator<Item = String>| {
            let mut seen = HashSet::new();
            lines.filter(|line| seen.insert(line.clone())).take(LINES).collect()
        };
        let priorities = scoped.sift(self.storage.facts(FactQuery::saying(&[Predicate::Priority])).await?);
        let active = scoped.sift(self.storage.facts(FactQuery::saying(&[Predicate::ActiveIn])).await?);
        let pulls = self.storage.store.pulls(&PullQuery::default(), &Window::first(100)).await?.items;
        scoped.ask_about(pulls.iter().map(|row| row.verdict.repo.clone()).collect()).await?;
        let work = pulls.iter().map(|row| &row.verdict).filter(|verdict| verdict.state.has_holders());
        let work =
            work.filter(|verdict| !verdict.private || scoped.admits(&Scope::Repo(verdict.repo.clone())));
        Ok(Index {
            priority: top(&mut priorities
                .iter()
                .map(|fact| format!("{}: {}", label(&fact.subject), fact.words()))),
            unknowns: top(&mut self
                .unsettled(&scoped)
                .await?
                .unknowns
                .iter()
                .map(|fact| fact.subject.to_string())),
            people: top(&mut active.iter().map(|fact| label(&fact.subject))),
            rooms: top(&mut active.iter().filter_map(Fact::target).map(|room| label(&room))),
            work: top(&mut work
                .map(|verdict| format!("{}#{}: {}", verdict.repo, verdict.number, verdict.headline()))),
            caveats: self.caveats(&scoped).await?,
        })
    }

    /// Seeing something again is no change.
    pub async fn map_news(
        &self,
        caller: &Principal,
        room: Option<&str>,
        since: Option<Timestamp>,
    ) -> Result<News, Error> {
        require_scope(caller, TokenScope::Read)?;
        let (scoped, as_of) = (self.scoped_map(caller, room).await?, self.storage.now());
        let since = since.unwrap_or(as_of.earlier(USUAL_SPAN));
        let changed =
            self.storage.facts(FactQuery { changed_since: Some(since), ..FactQuery::default() }).await?;
        let mut updates = scoped.sift_asking(changed).await?;
        let mut stale = self
            .storage
            .facts(FactQuery { unseen_since: Some(as_of.earlier(STALE_AFTER)), ..FactQuery::default() })
            .await?;
        stale.retain(|fact| {
            matches!(fact.source, Source::Agent | Source::Chat)
                && fact.observed_at >= since.earlier(STALE_AFTER)
        });
        stale.retain(|fact| fact.object != "unknown");
        stale.truncate(UPDATES);

        let changed: HashSet<_> = updates.iter().map(Fact::id).collect();
        let mut review = self.unsettled(&scoped).await?;
        review.unknowns.retain(|fact| changed.contains(&fact.id()));
        review.candidates.retain(|fact| changed.contains(&fact.id()));
        review.conflicts.retain(|facts| facts.iter().any(|fact| changed.contains(&fact.id())));
        let more_updates = updates.len().saturating_sub(UPDATES);
        updates.truncate(UPDATES);
        Ok(News {
            as_of,
            updates,
            more_updates,
            stale: scoped.sift(stale),
            review,
            caveats: self.caveats(&scoped).await?,
        })
    }
}
