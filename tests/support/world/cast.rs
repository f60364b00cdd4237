//! The people of the stories, each there for one way of being reached, and their roster.

use toml::{Table, Value};

/// `ada` has a Stand on Matrix.
pub const ADA: &str = "Ada Example";
pub const ADA_MATRIX: &str = "@ada:example.org";
pub const ADA_STAND: &str = "@ada-stand:example.org";
/// `bo` has a Stand on Discord.
pub const BO: &str = "Bo Example";
pub const BO_DISCORD: &str = "100000000000000002";
pub const BO_STAND: &str = "200000000000000002";
/// `cy` has no Stand.
pub const CY: &str = "Cy Example";
pub const CY_MATRIX: &str = "@cy:example.org";
/// `di` has a Stand that does not allow Standcall.
pub const DI: &str = "Di Example";
pub const DI_MATRIX: &str = "@di:example.org";
pub const DI_STAND: &str = "@di-stand:example.org";
/// `eve` has a Stand, and nobody knows whether it allows Standcall.
pub const EVE: &str = "Eve Example";
pub const EVE_MATRIX: &str = "@eve:example.org";
pub const EVE_STAND: &str = "@eve-stand:example.org";
/// `pat` writes the pull requests.
pub const PAT: &str = "Pat Example";
pub const PAT_MATRIX: &str = "@pat:example.org";
pub const PAT_STAND: &str = "@pat-stand:example.org";

/// `reviews` in the roster. Everybody with a Matrix id is in it.
pub const REVIEWS: &str = "!reviews:example.org";
/// `ops`, the operator's room.
pub const OPS: &str = "!ops:example.org";
/// `channel`, on Discord.
pub const CHANNEL: &str = "300000000000000001";

/// `team`, and who is in it, in a world that is on Slack.
pub const TEAM: &str = "C0000000001";
pub const ADA_SLACK: &str = "U0000000001";
pub const BO_SLACK: &str = "U0000000002";
pub const BO_STAND_SLACK: &str = "U00000000B2";
pub const CY_SLACK: &str = "U0000000003";

pub const LOGINS: [&str; 6] = ["ada", "bo", "cy", "di", "eve", "pat"];
pub const ON_MATRIX: [&str; 9] =
    [ADA_MATRIX, ADA_STAND, CY_MATRIX, DI_MATRIX, DI_STAND, EVE_MATRIX, EVE_STAND, PAT_MATRIX, PAT_STAND];

/// A `roster.toml`. Keys are given as lines of TOML.
#[derive(Clone, Default)]
pub struct Roster(Table);

impl Roster {
    pub fn cast() -> Self {
        let mut roster = Self::default();
        roster.room("reviews", &format!("matrix = '{REVIEWS}'\naudience = 'internal'"));
        roster.room("ops", &format!("matrix = '{OPS}'\naudience = 'internal'"));
        roster.room("channel", &format!("discord = '{CHANNEL}'\naudience = 'internal'"));
        let people = [
            (ADA, "matrix", ADA_MATRIX, Some((ADA_STAND, "allowlisted = true"))),
            (BO, "discord", BO_DISCORD, Some((BO_STAND, "allowlisted = true"))),
            (CY, "matrix", CY_MATRIX, None),
            (DI, "matrix", DI_MATRIX, Some((DI_STAND, "allowlisted = false"))),
            (EVE, "matrix", EVE_MATRIX, Some((EVE_STAND, ""))),
            (PAT, "matrix", PAT_MATRIX, Some((PAT_STAND, "allowlisted = true"))),
        ];
        for (login, (name, provider, id, stand)) in LOGINS.into_iter().zip(people) {
            let room = if provider == "matrix" { "reviews" } else { "channel" };
            roster.person(name, &format!("github = '{login}'\n{provider} = '{id}'\nreach = ['{room}']"));
            if let Some((id, standing)) = stand {
                let keys = format!("owner = '{name}'\n{provider} = '{id}'\nreach = ['{room}']\n{standing}");
                roster.agent(&format!("{}'s Stand", name.trim_end_matches(" Example")), &keys);
            }
        }
        roster
    }

    /// Starts over from this text.
    pub fn replace(&mut self, text: &str) -> &mut Self {
        self.0 = parse(text);
        self
    }

    /// Adds a room, or changes its keys.
    pub fn room(&mut self, name: &str, keys: &str) -> &mut Self {
        merge(&mut self.0, &format!("[rooms.{name}]\n{keys}"));
        self
    }

    pub fn team(&mut self, name: &str, keys: &str) -> &mut Self {
        merge(&mut self.0, &format!("[teams.{name}]\n{keys}"));
        self
    }

    pub fn person(&mut self, name: &str, keys: &str) -> &mut Self {
        self.add("people", name, keys)
    }

    pub fn agent(&mut self, name: &str, keys: &str) -> &mut Self {
        self.add("agents", name, keys)
    }

    /// Changes a person or an agent, such as `Ada's Stand`.
    pub fn set(&mut self, name: &str, keys: &str) -> &mut Self {
        merge(self.entry(name), keys);
        self
    }

    pub fn unset(&mut self, name: &str, key: &str) -> &mut Self {
        self.entry(name).remove(key).unwrap();
        self
    }

    /// Removes a person with their agents, or an agent.
    pub fn remove(&mut self, name: &str) -> &mut Self {
        let is = |entry: &Value, key| entry.get(key).and_then(Value::as_str) == Some(name);
        self.lists().for_each(|list| list.retain(|entry| !is(entry, "name") && !is(entry, "owner")));
        self
    }

    pub fn text(&self) -> String {
        self.0.to_string()
    }

    fn add(&mut self, list: &str, name: &str, keys: &str) -> &mut Self {
        let mut entry = parse(keys);
        entry.insert("name".into(), name.into());
        self.0.entry(list).or_insert(Value::Array(Vec::new())).as_array_mut().unwrap().push(entry.into());
        self
    }

    fn lists(&mut self) -> impl Iterator<Item = &mut Vec<Value>> {
        self.0.iter_mut().filter_map(|(_, value)| value.as_array_mut())
    }

    fn entry(&mut self, name: &str) -> &mut Table {
        let found = self.lists().flatten().find(|entry| entry["name"].as_str() == Some(name));
        found.and_then(Value::as_table_mut).unwrap_or_else(|| panic!("{name} is not in the roster"))
    }
}

fn parse(text: &str) -> Table {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

/// Lays `text` over `table`: tables are merged, and any other value is replaced.
pub(super) fn merge(table: &mut Table, text: &str) {
    fn overlay(under: &mut Table, over: Table) {
        for (key, value) in over {
            match (under.get_mut(&key), value) {
                (Some(Value::Table(under)), Value::Table(over)) => overlay(under, over),
                (_, value) => drop(under.insert(key, value)),
            }
        }
    }
    overlay(table, parse(text));
}
