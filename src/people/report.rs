//! What an agent or the operator says that they have seen, on any provider.

use std::collections::HashSet;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::People;
use super::scope::{ScopedMap, room_key};
use crate::api::map::Done;
use crate::domain::base::ids::Name;
use crate::domain::base::policy::RepoPattern;
use crate::domain::base::text::Untrusted;
use crate::domain::base::time::Later;
use crate::domain::people::fact::{Fact, FactOrigin, Key, Object, Predicate, Scope, Source};
use crate::domain::people::map::Map;
use crate::domain::people::principal::Principal;
use crate::domain::people::token::TokenScope;
use crate::shared::{Error, horizon_of, require_scope};
use crate::store::FactQuery;

const MOST_AT_ONCE: usize = 1000;
const FOR_EACH_AGENT: usize = 2000;
const TEXT_LIMIT: usize = 300;
const LONGEST: Duration = Duration::from_hours(366 * 24);
/// A room's context is a short list, never a transcript.
const CONTEXT: [Predicate; 4] =
    [Predicate::Decision, Predicate::Blocker, Predicate::Handoff, Predicate::Question];
const CONTEXT_KEPT: usize = 20;

#[derive(Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Report {
    /// Where it was learned, and so where it may be repeated. Without it, the operator's go to any internal room.
    pub room: Option<String>,
    /// Up to 1,000.
    pub observations: Vec<Observation>,
}

#[derive(Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Observation {
    /// A native id such as `slack:U024`, or a name or a room of the roster.
    pub subject: String,
    pub predicate: Predicate,
    pub object: String,
    /// The evidence for a link, which its subject may be shown, or the reason for a priority.
    pub detail: Option<Untrusted>,
    /// From 0 to 1. An agent's is 0.5 unless it says otherwise.
    pub confidence: Option<f64>,
    /// Such as `3d`, for what ends with an incident.
    pub expires_in: Option<String>,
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
            scope: scoped.room.clone().map_or(Scope::Internal, Scope::Room),
            at: self.storage.now(),
        };
        let facts = report.observations.iter().zip(1..).map(|(it, number)| {
            it.fact(&scoped, &origin)
                .map_err(|why| Error::Invalid(format!("Nothing was recorded. Observation {number}: {why}.")))
        });
        let facts: Vec<_> = facts.collect::<Result<_, _>>()?;
        let _alone = self.reporting.lock(&caller.label()).await;
        if let Some(agent) = caller.agent_name() {
            self.check_quota(agent, &facts).await?;
        }
        let news = self.learn(facts).await?;

        let mut rooms: Vec<_> =
            news.iter().filter(|it| CONTEXT.contains(&it.predicate)).map(|it| it.subject.clone()).collect();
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

/// An id, or what the roster calls an entity or a room.
pub fn key_of(map: &Map, typed: &str) -> Option<Key> {
    room_key(map, typed).or_else(|| map.called(typed).ok().map(|entity| Key::from(&entity.name)))
}

impl Observation {
    fn fact(&self, scoped: &ScopedMap, origin: &FactOrigin) -> Result<Fact, String> {
        let (predicate, by_agent) = (self.predicate, origin.source == Source::Agent);
        let key = |typed: &str| {
            let key =
                if scoped.hears(&Scope::Internal) { key_of(scoped.map(), typed) } else { Key::parse(typed) };
            key.ok_or_else(|| {
                format!(
                    "\"{}\" is no id such as slack:U024, and no name in the map",
                    Untrusted::new(typed).line(60)
                )
            })
        };
        let texts =
            [Some(Untrusted::new(&*self.subject)), Some(Untrusted::new(&*self.object)), self.detail.clone()];
        let detail =
            self.detail.as_ref().filter(|it| !it.is_blank()).map(|it| Untrusted::new(it.line(TEXT_LIMIT)));
        let confidence = self.confidence.unwrap_or(if by_agent { 0.5 } else { 1.0 });
        let objections = [
            (texts.iter().flatten().any(Untrusted::looks_secret), "it looks like it holds a secret"),
            (
                texts.iter().flatten().any(|text| text.char_count() > TEXT_LIMIT),
                "a text is over 300 characters",
            ),
            (Untrusted::new(&*self.object).is_blank(), "its object is blank"),
            (!(0.0..=1.0).contains(&confidence), "confidence must be from 0 to 1"),
            (by_agent && predicate.is_reserved(), "only the operator, or its own tool, can state that"),
            (
                by_agent && predicate == Predicate::SameAs && detail.is_none(),
                "a link needs its evidence as `detail`; for a mere name match use `resembles`",
            ),
            (
                predicate == Predicate::RespondsWithin && horizon_of(&self.object).is_none(),
                "its object is a span such as 4h or 1d",
            ),
            (predicate == Predicate::Priority && detail.is_none(), "a priority needs its reason"),
            (
                predicate == Predicate::Priority && RepoPattern::new(self.object.trim()).is_none(),
                "a priority's object is where it applies, such as acme/*",
            ),
        ];
        if let Some((_, why)) = objections.into_iter().find(|(applies, _)| *applies) {
            return Err(why.into());
        }
        let object = match predicate.object() {
            Object::Key => key(&self.object)?.to_string(),
            Object::Text => Untrusted::new(&*self.object).line(TEXT_LIMIT),
            Object::OneOf(values) => {
                let value = values.iter().find(|value| value.eq_ignore_ascii_case(self.object.trim()));
                value.ok_or_else(|| format!("{predicate} is one of {}", values.join(", ")))?.to_string()
            }
        };
        let fact = origin.says(key(&self.subject)?, predicate, object);
        let span = self
            .expires_in
            .as_deref()
            .map(|it| humantime::parse_duration(it).ok().filter(|it| *it <= LONGEST));
        let span =
            span.map(|it| it.ok_or("`expires_in` is a span of up to a year, such as 3d")).transpose()?;
        Ok(Fact {
            detail,
            confidence,
            expires_at: span.map(|span| origin.at.later(span)).or(fact.expires_at),
            ..fact
        })
    }
}
