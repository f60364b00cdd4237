//! What a person's form starts with, and what its blanks come to.

use strum::VariantArray;

use crate::config::roster::edit::Unsaved;
use crate::config::roster::form::{Fields, PersonForm};
use crate::domain::base::ids::Login;
use crate::domain::base::provider::Provider;
use crate::domain::people::map::Map;
use crate::domain::people::roster::{Entity, Reach, Role};

/// For somebody whom the file lacks. `known` is what the map has of them.
pub fn of_newcomer(known: Option<&Entity>, typed: &str) -> PersonForm {
    let mut form = PersonForm::default();
    if let Some(person) = known {
        fill(&mut form.person, person);
    } else if let Some(login) = Login::typed(typed) {
        form.person.set("name", &login);
        form.person.set("github", &login);
    }
    form
}

pub fn fill(fields: &mut Fields, entity: &Entity) {
    fields.set("name", &entity.name);
    fields.set("github", entity.github.as_ref().map_or("", Login::as_str));
    for id in &entity.chat_ids {
        fields.set(id.provider.into(), &id.id);
    }
    if let Some(person) = entity.person()
        && person.role != Role::Internal
    {
        fields.set("role", person.role);
    }
    if let Some(allowed) = entity.agent().and_then(|agent| agent.allowlisted) {
        fields.set("allowlisted", allowed);
    }
    fields.set("reach", entity.reach.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "));
}

/// `shown` is the Stand that the form was opened with.
pub fn complete(map: &Map, shown: Option<&Entity>, form: &mut PersonForm) -> Result<(), Unsaved> {
    let PersonForm { person, stand } = form;
    let had_an_id = shown.is_some_and(|shown| !shown.chat_ids.is_empty());
    if had_an_id && !stand.has_a_chat_id() {
        *stand = Fields::default();
    }
    if stand.has_a_chat_id() && stand.get("name").is_empty() {
        stand.set("name", format!("{}'s Stand", person.get("name")));
    }
    // Mentioning a Stand that is out of use would tell nobody.
    let is_out_of_use = stand.get("name").is_empty() || stand.get("active") == "false";
    if shown.is_some() && is_out_of_use && matches!(person.get("notify"), "stand" | "both") {
        person.set("notify", "");
    }
    if person.get("reach").is_empty() {
        let direct: Vec<_> = providers(person).map(|provider| Reach::Direct(provider).to_string()).collect();
        person.set("reach", direct.join(", "));
    }
    let is_new = shown.is_none();
    if stand.has_a_chat_id() && stand.get("reach").is_empty() {
        match place_for(map, person, stand) {
            Some(place) => stand.set("reach", place),
            None if is_new => return Err(Unsaved::Faulty(vec![NO_PLACE.to_owned()])),
            None => {}
        }
    }
    Ok(())
}

const NO_PLACE: &str = "A Stand on Discord or Slack cannot be sent a direct message. Fix: under \"Where to reach it\", name a room that it is in.";

/// Its owner's room, or else direct messages. Never a room that nobody chose for either of them.
fn place_for(map: &Map, owner: &Fields, stand: &Fields) -> Option<Reach> {
    for name in owner.reach() {
        if let Some(room) = map.room_named(&name.into())
            && providers(stand).any(|provider| provider == room.id.provider)
        {
            return Some(Reach::Room(room.name.clone()));
        }
    }
    providers(stand).find(|provider| provider.capabilities().bot_dms).map(Reach::Direct)
}

/// Those on which it has an id.
fn providers(fields: &Fields) -> impl Iterator<Item = Provider> {
    Provider::VARIANTS.iter().copied().filter(|provider| !fields.get(provider.into()).is_empty())
}
