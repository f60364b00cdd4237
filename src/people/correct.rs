//! The operator's corrections.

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

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
#[schema(as = Settlement)]
pub enum Correction {
    /// Establishes that an id is somebody in the map, or the holder of `github:LOGIN`.
    Merge { id: String, into: String },
    /// Says that it is not, and removes every link between the two.
    Split { id: String, from: String },
    /// Removes facts. Dropping a room's `audience` makes it internal again.
    Drop { subject: String, predicate: Predicate, object: Option<String> },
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
        let operator =
            FactOrigin { by, ..FactOrigin::new(Source::Operator, Scope::Internal, self.storage.now()) };
        let done = |changed, note: &str| Ok(Done { changed, notes: vec![note.to_owned()] });
        match correction {
            Correction::Merge { id, into } => {
                let (id, into) = (resolve(map, id)?, resolve(map, into)?);
                let facts = merge(map, &operator, &id, &into).map_err(|why| Error::Invalid(why.into()))?;
                self.unlearn(&self.links_between(map, &id, &into).await?).await?;
                done(self.learn(facts).await?.len(), "Merged.")
            }
            Correction::Split { id, from } => {
                let (id, from) = (resolve(map, id)?, resolve(map, from)?);
                if map.stated().at(&id).zip(map.at(&from)).is_some_and(|(one, other)| one.name == other.name)
                {
                    return Err(Error::Invalid("The roster says that they are one. Change it there.".into()));
                }
                let links = self.links_between(map, &id, &from).await?;
                self.unlearn(&links).await?;
                self.learn(vec![operator.says(id, Predicate::DistinctFrom, from)]).await?;
                done(links.len(), "Split.")
            }
            Correction::Drop { subject, predicate, object } => {
                let (subjects, predicates) = ([resolve(map, subject)?], [*predicate]);
                let objects = object.as_ref().map(|typed| {
                    [Some(typed.clone()), key_of(map, typed).map(|key| key.to_string())]
                        .into_iter()
                        .flatten()
                        .collect()
                });
                let facts = self
                    .storage
                    .facts(FactQuery { subjects: Some(&subjects), objects, ..FactQuery::saying(&predicates) })
                    .await?;
                if *predicate == Predicate::Audience
                    && let Some(outsider) = self.rooms_with_outsiders(map).await?.get(&subjects[0])
                {
                    let why = match outsider {
                        Some(id) => format!(
                            "{} is in it. Remove them from the room, or correct their role",
                            id.native()
                        ),
                        None => "anybody can join or read it. Make the room private".to_owned(),
                    };
                    return done(
                        0,
                        &format!("It still counts as mixed, because {why}, then run this again."),
                    );
                }
                self.unlearn(&facts).await?;
                done(
                    facts.len(),
                    if facts.is_empty() {
                        "There is no such fact. What the roster says is changed there."
                    } else {
                        "Dropped. What is seen again comes back."
                    },
                )
            }
            Correction::Forget { person, preview } => self.forget(&resolve(map, person)?, *preview).await,
            Correction::Admit { id } => {
                self.admit(&[resolve(map, id)?]).await?;
                done(0, "That id may be known again.")
            }
            Correction::Sweep => {
                self.storage.write(|changes| changes.mark_with(Job::Observe, &Again)).await?;
                done(0, "Up to ten rooms are being read.")
            }
        }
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
