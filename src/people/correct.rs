//! The operator's corrections.

use crate::domain::people::correction::{Corrected, ends, left_over, spoken};
use crate::domain::people::observation::Observation;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::People;
use crate::api::map::Done;
use crate::domain::base::ids::Name;
use crate::domain::base::text::Untrusted;
use crate::domain::people::fact::{Fact, FactOrigin, Key, Predicate, Scope, Source};
use crate::domain::people::hearing::key_of;
use crate::domain::people::linking::merge;
use crate::domain::people::map::Map;
use crate::shared::Error;
use crate::store::{Again, FactQuery, Job};

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
#[schema(as = Settlement)]
pub enum Correction {
    /// Establishes that an id is somebody in the map, or the holder of `github:LOGIN`.
    Merge { id: String, into: String },
    /// Says that it is not, and removes every link between the two.
    Split { id: String, from: String },
    /// Says what somebody is to the organisation: `internal`, `customer` or `external_collaborator`.
    Role { id: String, role: String },
    /// Removes facts. Dropping a room's `audience` makes it internal again.
    Drop { subject: String, predicate: Predicate, object: Option<String> },
    /// Takes back one of those four. The default is the latest.
    Undo { id: Option<String> },
    /// Erases a person and their agents, and keeps observation from bringing them back.
    Forget {
        person: String,
        /// Only say what would go.
        #[serde(default)]
        preview: bool,
    },
    /// Lets a forgotten id be known again.
    Admit { id: String },
    /// Reads rooms now, however lately they were read.
    Sweep,
}

/// A correction that has been worked out, and not yet made.
enum Planned {
    Change(Corrected, &'static str),
    /// With the reason.
    Nothing(String),
}

pub fn resolve(map: &Map, typed: &str) -> Result<Key, Error> {
    let unknown = || {
        format!(
            "\"{}\" is no one name in the map, and no id such as github:ada or slack:U024.",
            Untrusted::new(typed).line(80)
        )
    };
    key_of(map, typed).ok_or_else(|| Error::NotFound(unknown()))
}

impl People {
    pub async fn correct_map(&self, by: Option<Name>, correction: &Correction) -> Result<Done, Error> {
        let context = self.map.context().await?;
        let map = &context.map;
        let done = |changed, note: &str| Ok(Done { changed, notes: vec![note.to_owned()] });
        match correction {
            Correction::Undo { id } => self.undo(id.as_deref()).await,
            Correction::Forget { person, preview } => self.forget(&resolve(map, person)?, *preview).await,
            Correction::Admit { id } => {
                self.admit(&[resolve(map, id)?]).await?;
                done(0, "That id may be known again.")
            }
            Correction::Sweep => {
                self.storage.write(|changes| changes.mark_with(Job::Observe, &Again)).await?;
                done(0, "Up to ten rooms are being read.")
            }
            _ => match self.plan_correction(map, by, correction).await? {
                Planned::Nothing(why) => done(0, &why),
                Planned::Change(corrected, note) => {
                    let changed = corrected.added.len() + corrected.removed.len();
                    self.make(corrected).await?;
                    done(changed, note)
                }
            },
        }
    }

    /// Says what a correction would do, and changes nothing.
    pub async fn preview_correction(&self, correction: &Correction) -> Result<Done, Error> {
        let context = self.map.context().await?;
        if let Correction::Forget { person, .. } = correction {
            return self.forget(&resolve(&context.map, person)?, true).await;
        }
        Ok(match self.plan_correction(&context.map, None, correction).await? {
            Planned::Nothing(why) => Done { changed: 0, notes: vec![why] },
            Planned::Change(Corrected { words, added, removed, .. }, _) => {
                Done { changed: added.len() + removed.len(), notes: vec![words] }
            }
        })
    }

    async fn plan_correction(
        &self,
        map: &Map,
        by: Option<Name>,
        correction: &Correction,
    ) -> Result<Planned, Error> {
        let at = self.storage.now();
        let operator =
            FactOrigin { by: by.clone(), ..FactOrigin::new(Source::Operator, Scope::Internal, at) };
        let (words, added, removed, note) = match correction {
            Correction::Merge { id, into } => {
                let (id, into) = (resolve(map, id)?, resolve(map, into)?);
                let (id, into) = ends(map, &id, &into);
                let facts = merge(map, &operator, id, into).map_err(|why| Error::Invalid(why.into()))?;
                let words =
                    format!("{id} is {}, and may be told what is private to them.", spoken(map, into));
                (words, facts, self.links_between(map, id, into).await?, "Merged.")
            }
            Correction::Split { id, from } => {
                let (id, from) = (resolve(map, id)?, resolve(map, from)?);
                let (id, from) = ends(map, &id, &from);
                let (added, removed) = self.plan_split(map, &operator, id, from).await?;
                (
                    format!("{id} is not {}, and hears nothing for them.", spoken(map, from)),
                    added,
                    removed,
                    "Split.",
                )
            }
            Correction::Role { id, role } => {
                let hearing = self.whole_map().await?.hearing;
                let fact = Observation::new(id, Predicate::Role, role).fact(map, &hearing, &operator);
                let fact = fact.map_err(|why| Error::Invalid(format!("Nothing was recorded: {why}.")))?;
                let outside = matches!(fact.object.as_str(), "customer" | "external_collaborator");
                let follows =
                    if outside { " A room that they are in hears of no private repository." } else { "" };
                let words = format!("{} has the role {}.{follows}", spoken(map, &fact.subject), fact.object);
                (words, vec![fact], Vec::new(), "Noted.")
            }
            Correction::Drop { subject, predicate, object } => {
                let subject = resolve(map, subject)?;
                let facts = match self.plan_drop(map, &subject, *predicate, object.as_deref()).await? {
                    Ok(facts) => facts,
                    Err(why) => return Ok(Planned::Nothing(why)),
                };
                let listed: Vec<_> = facts.iter().take(3).map(Fact::words).collect();
                let words =
                    format!("This no longer holds of {}: {}.", spoken(map, &subject), listed.join("; "));
                (words, Vec::new(), facts, "Dropped. What is seen again comes back.")
            }
            _ => {
                return Err(Error::Invalid(
                    "Only merge, split, role, drop and forget have a preview.".into(),
                ));
            }
        };
        Ok(Planned::Change(Corrected { at, by, words, added, removed }, note))
    }

    /// What a split adds, and what it removes.
    async fn plan_split(
        &self,
        map: &Map,
        operator: &FactOrigin,
        id: &Key,
        from: &Key,
    ) -> Result<(Vec<Fact>, Vec<Fact>), Error> {
        if map.stated().at(id).zip(map.at(from)).is_some_and(|(one, other)| one.name == other.name) {
            return Err(Error::Invalid("The roster says that they are one. Change it there.".into()));
        }
        let mut removed = self.links_between(map, id, from).await?;
        if let Some(entity) = map.at(from).filter(|entity| entity.ids().any(|own| own == *id)) {
            let keys: Vec<_> = entity.ids().chain([Key::from(&entity.name)]).collect();
            let mut left = left_over(map, entity, id, self.storage.facts(FactQuery::about(&keys)).await?);
            left.retain(|fact| !removed.contains(fact));
            removed.append(&mut left);
        }
        Ok((vec![operator.says(id.clone(), Predicate::DistinctFrom, from)], removed))
    }

    /// The facts that would go, or why none would.
    async fn plan_drop(
        &self,
        map: &Map,
        subject: &Key,
        predicate: Predicate,
        object: Option<&str>,
    ) -> Result<Result<Vec<Fact>, String>, Error> {
        if predicate == Predicate::Audience
            && let Some(outsider) = self.rooms_with_outsiders(map).await?.get(subject)
        {
            let why = match outsider {
                Some(id) => {
                    format!("{} is in it. Remove them from the room, or correct their role", id.native())
                }
                None => "anybody can join or read it. Make the room private".to_owned(),
            };
            return Ok(Err(format!("It still counts as mixed, because {why}, then run this again.")));
        }
        let objects = object
            .map(|typed| key_of(map, typed).iter().map(Key::to_string).chain([typed.to_owned()]).collect());
        let (subjects, predicates) = ([subject.clone()], [predicate]);
        let facts = self
            .storage
            .facts(FactQuery { subjects: Some(&subjects), objects, ..FactQuery::saying(&predicates) })
            .await?;
        Ok(match facts.is_empty() {
            true => Err("There is no such fact. What the roster says is changed there.".into()),
            false => Ok(facts),
        })
    }

    async fn links_between(&self, map: &Map, id: &Key, other: &Key) -> Result<Vec<Fact>, Error> {
        let mut others = vec![other.clone()];
        others.extend(
            map.at(other)
                .into_iter()
                .flat_map(|entity| entity.ids().chain([Key::from(&entity.name)]))
                .filter(|own| own != id),
        );
        let (one, links) = (
            [id.clone()],
            [Predicate::SameAs, Predicate::Resembles, Predicate::PuppetOf, Predicate::DistinctFrom],
        );
        let forth = self
            .storage
            .facts(FactQuery { subjects: Some(&one), ..FactQuery::pointing(&links, &others) })
            .await?;
        let back = self
            .storage
            .facts(FactQuery { subjects: Some(&others), ..FactQuery::pointing(&links, [id]) })
            .await?;
        Ok([forth, back].concat())
    }
}
