//! What an agent or the operator says that they have seen, on any provider.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::People;
use crate::api::map::Done;
use crate::domain::base::ids::Name;
use crate::domain::people::fact::{Fact, FactOrigin, Predicate, Scope, Source};
use crate::domain::people::observation::Observation;
use crate::domain::people::principal::Principal;
use crate::domain::people::token::TokenScope;
use crate::shared::{Error, require_scope};
use crate::store::FactQuery;

const MOST_AT_ONCE: usize = 1000;
const FOR_EACH_AGENT: usize = 2000;
/// A room's context is a short list, never a transcript.
const CONTEXT: [Predicate; 4] =
    [Predicate::Decision, Predicate::Blocker, Predicate::Handoff, Predicate::Question];
const CONTEXT_KEPT: usize = 20;

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Report {
    /// Where it was learned, and so where it may be repeated. Without it, the operator's go to any internal room.
    pub room: Option<String>,
    /// Up to 1,000.
    pub observations: Vec<Observation>,
    /// Take these back, if you reported them.
    #[serde(default)]
    pub retract: bool,
}

impl People {
    /// All of it is recorded, or none.
    pub async fn report(&self, caller: &Principal, report: &Report) -> Result<Done, Error> {
        require_scope(caller, TokenScope::Observe)?;
        self.record_report(caller, report).await
    }

    pub async fn record_report(&self, caller: &Principal, report: &Report) -> Result<Done, Error> {
        if report.observations.len() > MOST_AT_ONCE {
            return Err(Error::Invalid(format!("Report at most {MOST_AT_ONCE} observations at a time.")));
        }
        let scoped = self.scoped_map(caller, report.room.as_deref()).await?;
        let source = if caller.agent().is_some() { Source::Agent } else { Source::Operator };
        let by = (caller.agent().is_some() || caller.account().is_some()).then(|| caller.label());
        let origin = FactOrigin {
            source,
            by,
            scope: scoped.hearing.room.clone().map_or(Scope::Internal, Scope::Room),
            at: self.storage.now(),
        };
        let facts = report.observations.iter().zip(1..).map(|(observation, number)| {
            observation
                .fact(scoped.map(), &scoped.hearing, &origin)
                .map_err(|why| Error::Invalid(format!("Nothing was recorded. Observation {number}: {why}.")))
        });
        let facts: Vec<_> = facts.collect::<Result<_, _>>()?;
        let _alone = self.reporting.lock(&caller.label()).await;
        if report.retract {
            let mut own = self
                .storage
                .store
                .facts_with_ids(&facts.iter().map(Fact::id).collect::<Vec<_>>(), self.storage.now())
                .await?;
            own.retain(|fact| (fact.source, &fact.by) == (origin.source, &origin.by));
            self.unlearn(&own).await?;
            return Ok(Done { changed: own.len(), notes: Vec::new() });
        }
        if let Some(agent) = caller.agent_name() {
            self.check_quota(agent, &facts).await?;
        }
        let news = self.learn(facts).await?;

        let mut rooms: Vec<_> = news
            .iter()
            .filter(|fact| CONTEXT.contains(&fact.predicate))
            .map(|fact| fact.subject.clone())
            .collect();
        rooms.dedup();
        for room in rooms.chunks(1) {
            let mut context =
                self.storage.facts(FactQuery { subjects: Some(room), ..FactQuery::saying(&CONTEXT) }).await?;
            context.retain(|fact| fact.scope == origin.scope);
            self.unlearn(context.get(CONTEXT_KEPT..).unwrap_or_default()).await?;
        }
        Ok(Done { changed: news.len(), notes: Vec::new() })
    }

    async fn check_quota(&self, agent: &Name, facts: &[Fact]) -> Result<(), Error> {
        let (store, now) = (&self.storage.store, self.storage.now());
        let ids = Vec::from_iter(facts.iter().map(Fact::id).collect::<HashSet<_>>());
        let added = ids.len() - store.facts_with_ids(&ids, now).await?.len();
        if added > 0 && store.facts_reported_by(agent, now).await? + added > FOR_EACH_AGENT {
            return Err(Error::Invalid(format!(
                "Nothing was recorded. An agent may have {FOR_EACH_AGENT} facts at a time. Give short-lived ones an `expires_in`, or ask the operator to drop some."
            )));
        }
        Ok(())
    }
}
