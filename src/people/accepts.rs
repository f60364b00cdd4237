//! An owner's word on whom their Stand hears from.

use super::People;
use crate::domain::base::ids::Name;
use crate::domain::people::fact::{FactOrigin, Key, Predicate, Scope, Source};
use crate::domain::people::map::Map;
use crate::domain::people::roster::Entity;
use crate::shared::Error;
use crate::store::FactQuery;

impl People {
    /// `sender` is as the owner typed it, and `None` is anybody. Returns what to say back.
    pub async fn set_accepted(
        &self,
        map: &Map,
        owner: &Entity,
        sender: Option<&str>,
        accepted: bool,
    ) -> Result<String, Error> {
        let stand = map.stand_of(owner).map_err(|_| Error::Invalid("You have no Stand.".into()))?;
        let sender = sender.map(|typed| agent_called(map, owner, typed)).transpose()?;
        let object = Key::from(&sender.map_or(Name::from("*"), |sender| sender.name.clone()));

        let (subjects, predicates) = ([Key::from(&stand.name)], [Predicate::Accepts, Predicate::Refuses]);
        let query = FactQuery { subjects: Some(&subjects), ..FactQuery::saying(&predicates) };
        let mut outdated = self.storage.facts(query).await?;
        // What is said of anybody replaces all that was said before.
        outdated.retain(|fact| sender.is_none() || fact.object == object.as_str());
        self.unlearn(&outdated).await?;
        let origin = FactOrigin::new(Source::Proof, Scope::Internal, self.storage.now());
        let predicate = if accepted { Predicate::Accepts } else { Predicate::Refuses };
        let fact = FactOrigin { by: Some(owner.name.clone()), ..origin }.says(&stand.name, predicate, object);
        self.learn(vec![fact]).await?;

        let name = &stand.name;
        Ok(match (sender, accepted) {
            (Some(sender), true) => format!("{name} now hears from {}.", sender.name),
            (Some(sender), false) => {
                format!("{name} no longer hears from {}, whose requests come to you.", sender.name)
            }
            (None, true) => format!("{name} now hears from anybody in the organisation."),
            (None, false) => {
                format!("{name} now hears only from you and your agents. Others' requests come to you.")
            }
        })
    }
}

/// A person's name means their Stand, if they have one.
fn agent_called<'m>(map: &'m Map, owner: &Entity, typed: &str) -> Result<&'m Entity, Error> {
    let unknown = |_| {
        Error::NotFound("Nobody in the roster has exactly that name or login, so nothing has changed.".into())
    };
    let entity = map.called(typed).map_err(unknown)?;
    if map.same_person(entity, owner) {
        return Err(Error::Invalid("Your Stand always hears from you and your own agents.".into()));
    }
    Ok(map.stand_of(entity).unwrap_or(entity))
}
