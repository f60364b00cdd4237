//! An entity as an entry of `roster.toml`.

use toml::Value;

use crate::domain::people::roster::{Entity, Reach, Role};

/// The keys that the map can learn.
pub fn entry_text(entity: &Entity) -> String {
    let mut keys = vec![("name".to_owned(), Value::from(entity.name.as_str()))];
    keys.extend(entity.chat_ids.iter().map(|id| (id.provider.to_string(), id.id.as_str().into())));
    let (person, agent) = (entity.person(), entity.agent());
    let optional = [
        ("github", entity.github.as_ref().map(|login| login.as_str().into())),
        ("owner", agent.and_then(|agent| agent.owner.as_ref()).map(|name| name.as_str().into())),
        ("allowlisted", agent.and_then(|agent| agent.allowlisted).map(Value::from)),
        (
            "role",
            person
                .filter(|person| person.role != Role::Internal)
                .map(|person| person.role.to_string().into()),
        ),
        ("notify", person.and_then(|person| person.notify).map(|person| person.to_string().into())),
        ("reach", Some(entity.reach.iter().map(Reach::to_string).collect::<Vec<_>>().into())),
    ];
    keys.extend(optional.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
    let lines: String = keys.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
    format!("[[{}]]\n{lines}", if agent.is_some() { "agents" } else { "people" })
}
