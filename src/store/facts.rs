//! The map's facts. No query returns one that has expired.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::sql::{Json, Sql, json, sql, time};
use super::{Changes, Error, Store};
use crate::domain::base::ids::Name;
use crate::domain::people::fact::{Fact, Key, Predicate};

/// The most that one question is answered from.
pub const FACT_LIMIT: u32 = 20_000;

/// Every field that is set must match.
#[derive(Default)]
pub struct FactQuery<'a> {
    pub subjects: Option<&'a [Key]>,
    /// In any case.
    pub objects: Option<Vec<String>>,
    pub predicates: Option<&'a [Predicate]>,
    pub changed_since: Option<Timestamp>,
    pub unseen_since: Option<Timestamp>,
}

impl<'a> FactQuery<'a> {
    pub fn about(subjects: &'a [Key]) -> Self {
        Self { subjects: Some(subjects), ..Self::default() }
    }

    pub fn saying(predicates: &'a [Predicate]) -> Self {
        Self { predicates: Some(predicates), ..Self::default() }
    }

    pub fn pointing(predicates: &'a [Predicate], at: impl IntoIterator<Item = impl ToString>) -> Self {
        Self {
            objects: Some(at.into_iter().map(|object| object.to_string()).collect()),
            ..Self::saying(predicates)
        }
    }
}

impl Store {
    /// The most recently seen first.
    pub async fn facts(&self, query: &FactQuery<'_>, now: Timestamp) -> Result<Vec<Fact>, Error> {
        let mut select = sql!("SELECT body FROM facts WHERE (expires_at IS NULL OR expires_at > $1)", now);
        select.push_in("subject", query.subjects.map(|all| all.iter().map(Key::as_str)));
        select.push_in(
            "object",
            query.objects.as_ref().map(|all| all.iter().map(|object| object.to_lowercase())),
        );
        // With a subject to go by, the index on predicates is the slower one, and this hides it.
        let column = if query.subjects.is_some() { "predicate || ''" } else { "predicate" };
        select.push_in(column, query.predicates.map(|all| all.iter().map(ToString::to_string)));
        select.push_some(" AND changed_at >= ?", query.changed_since);
        select.push_some(" AND observed_at < ?", query.unseen_since);
        // What agents say is the first to be left out.
        select.push(" ORDER BY reporter IS NOT NULL, observed_at DESC, id LIMIT ?", FACT_LIMIT);
        let mut facts = self.select_facts(select).await?;
        facts.sort_by_key(|fact| Reverse(fact.observed_at));
        Ok(facts)
    }

    pub async fn facts_with_ids(&self, ids: &[String], now: Timestamp) -> Result<Vec<Fact>, Error> {
        let mut select = sql!("SELECT body FROM facts WHERE (expires_at IS NULL OR expires_at > $1)", now);
        select.push_in("id", Some(ids.iter().map(String::as_str)));
        self.select_facts(select).await
    }

    pub async fn facts_reported_by(&self, agent: &Name, now: Timestamp) -> Result<usize, Error> {
        let count =
            "SELECT count(*) FROM facts WHERE reporter = $1 AND (expires_at IS NULL OR expires_at > $2)";
        Ok(self
            .db
            .first::<(i64,)>(sql!(count, agent.as_str(), now))
            .await?
            .map_or(0, |(count,)| count as usize))
    }

    /// Those that routing reads, in the order in which they were learned.
    pub(super) async fn shaping_facts(&self, now: Timestamp) -> Result<Vec<Fact>, Error> {
        let select = "SELECT body FROM facts WHERE shapes = 1 AND (expires_at IS NULL OR expires_at > $1) ORDER BY changed_at, id";
        self.select_facts(sql!(select, now)).await
    }

    /// For each coverage that Standcall's own reads of a provider's rooms have: how many, and the oldest.
    pub async fn coverage(&self, provider: &str) -> Result<Vec<(String, i64, Timestamp)>, Error> {
        let select = "SELECT object, count(*), min(observed_at) FROM facts
            WHERE predicate = 'coverage' AND source = 'chat' AND subject LIKE $1 GROUP BY object";
        let rows: Vec<(String, i64, i64)> = self.db.all(sql!(select, format!("{provider}:%"))).await?;
        Ok(rows.into_iter().map(|(coverage, count, oldest)| (coverage, count, time(oldest))).collect())
    }

    async fn select_facts(&self, select: Sql) -> Result<Vec<Fact>, Error> {
        Ok(self.db.all(select).await?.into_iter().map(|(Json(fact),)| fact).collect())
    }
}

impl Changes {
    /// A repeat only makes it fresh.
    pub fn save_fact(&mut self, fact: &Fact, is_news: bool) {
        self.new_version |= is_news && fact.shapes_the_map();
        if let Some(name) =
            fact.subject.name().filter(|_| fact.predicate == Predicate::Kind && fact.is_established())
        {
            // Somebody new has this name, so it no longer leads to whoever had it.
            self.run(sql!("DELETE FROM aliases WHERE kind = 'name' AND alias = $1", name.as_str()));
        }
        self.run(sql!(
            "INSERT INTO facts (id, subject, predicate, object, source, shapes, observed_at, changed_at, expires_at, body, reporter)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $7, $8, $9, $11)
             ON CONFLICT (id) DO UPDATE SET object = $4, shapes = $6, observed_at = $7, expires_at = $8, body = $9, reporter = $11,
                 changed_at = CASE WHEN $10 = 1 THEN $7 ELSE facts.changed_at END",
            fact.id(),
            fact.subject.as_str(),
            fact.predicate.to_string(),
            fact.object.to_lowercase(),
            fact.source.to_string(),
            fact.shapes_the_map(),
            fact.observed_at,
            fact.expires_at,
            json(fact), is_news, fact.reporter().map(Name::as_str)
        ));
    }

    pub fn drop_fact(&mut self, fact: &Fact) {
        self.new_version |= fact.shapes_the_map();
        self.run(sql!("DELETE FROM facts WHERE id = $1", fact.id()));
    }
}
