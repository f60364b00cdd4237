//! The keys of `roster.toml`. Each comment is shown in errors and in the JSON Schema.

use super::time_off::{Booked, Holiday};
use crate::domain::base::hours::Daily;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::config::document::{Apart, At, Bad, Named, Node, Value, table};
use crate::config::values::{Count, GitHubId, Period};
use crate::domain::base::hours::Hours;
use crate::domain::base::ids::{Login, Name, RoomName};
use crate::domain::base::policy::{Notify, RepoPattern};
use crate::domain::base::provider::{ChatId, Provider, RoomId};
use crate::domain::people::owned::Owned;
use crate::domain::people::roster::{Audience, Role};

table! {
    struct File {
        /// Everybody's days off: dates, iCalendar files, or both.
        holidays: Vec<At<Holiday>> = r#""public.ics""#,
        /// The rooms that Standcall may use, each under a name of your choice.
        rooms: Named<Apart<Room>> = "[rooms.NAME]",
        /// The teams, each under a name of your choice.
        teams: Named<Apart<Team>> = "[teams.NAME]",
        /// The people who write and review pull requests.
        people: Vec<Apart<(Entity, Person)>> = "[[people]]",
        /// The AI agents that act for them.
        agents: Vec<Apart<(Entity, Agent)>> = "[[agents]]",
    }

    struct Room {
        /// The id of a Matrix room.
        matrix: MatrixRoom = r#""!abc:example.org""#,
        /// The id of a Discord channel.
        discord: DiscordChannel = r#""100000000000000009""#,
        /// The id of a Slack channel.
        slack: SlackChannel = r#""C0000000009""#,
        /// Who reads the room: internal, mixed or external. Only an internal room hears of private repositories.
        audience (required): Audience = r#""internal""#,
        /// What the room is for. Agents join the one whose purpose speaks of coordination.
        purpose: String = r#""Code review""#,
        /// The private repositories that it may hear about. Without this key, all of them.
        repos: Vec<RepoPattern> = r#"["acme/*"]"#,
        /// When it gets a list of what is stuck.
        digest: Daily = r#""Mon-Fri 09:00""#,
        /// The time zone of its digest, if that is not UTC.
        timezone: TimeZone = r#""Europe/Paris""#,
    }

    struct Team {
        /// The team on GitHub whose members it has, and by which reviews are requested of it.
        github: At<String> = r#""acme/platform""#,
        /// The names of its members, besides any on GitHub.
        members: Vec<At<Name>> = r#"["Ada Example", "Bo Example"]"#,
        /// The room that gets a card for each of its pull requests, its alerts and its stand-up.
        room: At<RoomName> = r#""platform""#,
        /// The name of whoever hears, before the room does, that one of its pull requests is stuck.
        lead: At<Name> = r#""Lea Example""#,
        /// The repositories, or paths in them, whose pull requests are the team's.
        owns: Vec<Owned> = r#"["acme/mono:/platform/"]"#,
        /// The working time that its members have for a step on its pull requests.
        horizon: Period<100, 365> = r#""1d""#,
        /// The names of those who get its urgent pull requests at any hour, a week each from Monday.
        on_call: Vec<At<Name>> = r#"["Ada Example", "Bo Example"]"#,
        /// When its room hears what merged and what is waiting.
        standup: Daily = r#""Mon-Fri 09:30""#,
        /// The time zone of its stand-up and its rota, if that is not UTC.
        timezone: TimeZone = r#""Europe/Berlin""#,
    }

    struct Entity {
        /// The one name that Standcall knows them by.
        name (required): At<Name> = r#""Ada Example""#,
        /// Their GitHub login. An agent that has one is told of that account's turns.
        github: At<Login> = r#""ada""#,
        /// Their numeric GitHub id. Without it, the login is pinned to the id it has when first seen.
        github_id: At<GitHubId> = "583231",
        /// Their Matrix user id.
        matrix: At<MatrixUser> = r#""@ada:example.org""#,
        /// Their Discord user id.
        discord: At<DiscordUser> = r#""100000000000000001""#,
        /// Their Slack member id.
        slack: At<SlackUser> = r#""U0000000001""#,
        /// Where to reach them, in order: room names, dm:matrix, dm:discord and dm:slack. Without it, a
        /// person gets direct messages.
        reach: Vec<At<String>> = r#"["dm:discord", "reviews"]"#,
        /// Whether to use only the places in reach, and never a room where they were seen.
        exclusive (default): bool = "false",
        /// With false, they are told nothing, and their reviews move on.
        active (default): bool = "true",
        /// With false, nothing is sent to them.
        relay (default): bool = "true",
    }

    struct Person {
        /// What they are to the organisation. A customer or an external collaborator makes a room mixed.
        role: Role = r#""internal""#,
        /// Whom to mention for them, whatever the policy says.
        notify: Notify = r#""stand""#,
        /// Which of their agents is their Stand, if they own several.
        stand: At<Name> = r#""Ada's Stand""#,
        /// The repositories, or paths in them, for which they are picked first.
        owns: Vec<Owned> = r#"["acme/api:/src/auth/"]"#,
        /// Their time zone. Without hours, it means Monday to Friday, 09:00 to 18:00.
        timezone: TimeZone = r#""Europe/Paris""#,
        /// Their working hours. Pings wait for these, and due times count only these.
        hours: Hours = r#""Mon-Fri 09:00-18:00""#,
        /// The day they are back.
        away_until: Date = "2027-01-04",
        /// Leave that is booked ahead. Each until is the day they are back.
        away: Vec<Booked> = "[{ from = 2027-02-01, until = 2027-02-08 }]",
        /// Their days off besides everybody's: dates, iCalendar files, or both.
        holidays: Vec<At<Holiday>> = r#""fr.ics""#,
        /// When they get a list of what is waiting for them.
        digest: Daily = r#""09:00""#,
        /// With so many open reviews they are not picked, whatever the policy says. With 0, they never are.
        max_open_asks: Count<0, 100_000> = "5",
    }

    struct Agent {
        /// The name of the person it acts for.
        owner: At<Name> = r#""Ada Example""#,
        /// Whether Standcall is on its allowlist. Leave this out when you do not know.
        allowlisted: bool = "true",
        /// The names of those whose words Standcall may bring it, besides its owner's side. With *,
        /// anybody internal. Others go through its owner.
        accepts: Vec<Name> = r#"["Bo's Stand"]"#,
        /// Whether it is a coding bot, whose pull requests belong to their assignee.
        works_for_assignee: bool = "true",
        /// A label for its tone, until it or its owner chooses another.
        personality: String = r#""friendly""#,
    }
}

macro_rules! ids {
    ($($name:ident($id:ident, $provider:ident): $but:literal, $fix:literal;)+) => {$(
        pub(super) struct $name(pub $id);

        impl Value for $name {
            fn read(node: Node) -> Result<Self, Bad> {
                let text = node.text()?;
                let id = $id::new(Provider::$provider, &text);
                id.map(Self).ok_or_else(|| Bad::value(&text, $but).fix($fix))
            }
        }

        #[cfg(test)]
        impl crate::config::schema::Described for $name {
            fn schema() -> serde_json::Value {
                crate::config::schema::id(Provider::$provider)
            }
        }
    )+};
}

ids! {
    MatrixUser(ChatId, Matrix): "a Matrix user id looks like @ada:example.org",
        "copy the whole id from their profile, with the @ and the server.";
    MatrixRoom(RoomId, Matrix): "a Matrix room id starts with !, unlike an alias or a link",
        "copy the internal room ID from the room's settings, under Advanced.";
    DiscordUser(ChatId, Discord): "a Discord id is all digits",
        "turn on Developer Mode in Discord, right-click the user and choose Copy User ID.";
    DiscordChannel(RoomId, Discord): "a Discord id is all digits",
        "turn on Developer Mode in Discord, right-click the channel and choose Copy Channel ID.";
    SlackUser(ChatId, Slack): "a Slack member id looks like U024BE7LH",
        "open their profile in Slack, and choose Copy member ID from its menu.";
    SlackChannel(RoomId, Slack): "a Slack channel id looks like C024BE91L, unlike its name",
        "open the channel's details in Slack, and copy the Channel ID at the bottom.";
}
