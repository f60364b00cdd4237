//! The simulation's roster, its edits, and whom it says to mention.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::support::world::{CHANNEL, OPS, REVIEWS, TEAM, World};
use crate::support::{discord, matrix};

pub type Login = &'static str;

pub const AUTHOR: Login = "pat";
pub const REVIEWERS: [Login; 5] = ["ada", "bo", "cy", "di", "eve"];
const ON_SLACK: Login = "eve";
const ON_DISCORD: [Login; 2] = ["bo", "di"];

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    missing: bool,
    in_person: bool,
    /// Unset is `true`.
    allowlisted: Option<Option<bool>>,
    /// Their Stand has moved to its second account.
    moved: bool,
}

#[derive(Debug, Default)]
pub struct Map {
    entries: BTreeMap<Login, Entry>,
    pub mixed: BTreeSet<&'static str>,
}

pub fn everyone() -> impl Iterator<Item = Login> {
    REVIEWERS.into_iter().chain([AUTHOR])
}

/// Theirs, and the two that their Stand may have.
pub fn ids(who: Login) -> [String; 3] {
    match ON_DISCORD.iter().position(|login| *login == who) {
        Some(place) => [1, 2, 3].map(|kind| format!("{kind}0000000000000001{place}")),
        None if who == ON_SLACK => [1, 2, 3].map(|kind| format!("U000000001{kind}")),
        None => ["", "-stand", "-stand2"].map(|kind| format!("@{who}{kind}:example.org")),
    }
}

/// Puts every id in its room.
pub fn seat(world: &World) {
    let (on_matrix, on_discord): (Vec<_>, Vec<_>) =
        everyone().filter(|who| *who != ON_SLACK).flat_map(ids).partition(|id| id.starts_with('@'));
    world.slack.add_channel(TEAM, &ids(ON_SLACK).each_ref().map(String::as_str));
    world
        .matrix
        .room(REVIEWS, &on_matrix.iter().map(String::as_str).chain([matrix::BOT]).collect::<Vec<_>>());
    world.discord.add_channel(
        CHANNEL,
        &on_discord.iter().map(String::as_str).chain([discord::BOT]).collect::<Vec<_>>(),
    );
}

impl Map {
    /// Returns who has left by it, if anybody.
    pub fn edit(&mut self, random: &mut Rng) -> Option<Login> {
        let who = random.choice(REVIEWERS).unwrap();
        let entry = self.entries.entry(who).or_default();
        match random.u8(..6) {
            _ if entry.missing => entry.missing = false,
            0 => entry.missing = true,
            1 => entry.in_person ^= true,
            2 => entry.allowlisted = random.choice([Some(true), Some(false), None]),
            3 => entry.moved ^= true,
            _ => {
                let room = random.choice([REVIEWS, CHANNEL, TEAM, OPS]).unwrap();
                if !self.mixed.remove(room) {
                    self.mixed.insert(room);
                }
            }
        }
        entry.missing.then_some(who)
    }

    /// The account that their Stand does not have now.
    pub fn not_theirs(&self, who: Login) -> String {
        let [_, first, second] = ids(who);
        if self.entry(who).moved { first } else { second }
    }

    /// Exactly whom an ask of `who` must wake. It is empty if the ask must be refused.
    pub fn mentions(&self, who: Login) -> BTreeSet<String> {
        let (entry, [person, first, second]) = (self.entry(who), ids(who));
        let stand = if entry.moved { second } else { first };
        match entry.allowlisted.unwrap_or(Some(true)) {
            _ if entry.missing => [].into(),
            _ if entry.in_person => [person].into(),
            Some(true) => [stand].into(),
            Some(false) => [person].into(),
            None => [stand, person].into(),
        }
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for (name, provider, id) in [
            ("reviews", "matrix", REVIEWS),
            ("ops", "matrix", OPS),
            ("channel", "discord", CHANNEL),
            ("team", "slack", TEAM),
        ] {
            let audience = if self.mixed.contains(id) { "mixed" } else { "internal" };
            text.push_str(&format!("[rooms.{name}]\n{provider} = '{id}'\naudience = '{audience}'\n"));
        }
        for (who, entry) in everyone().map(|who| (who, self.entry(who))).filter(|(_, entry)| !entry.missing) {
            let (provider, room) = match who {
                ON_SLACK => ("slack", "team"),
                _ if ON_DISCORD.contains(&who) => ("discord", "channel"),
                _ => ("matrix", "reviews"),
            };
            let (ids, notify) = (ids(who), if entry.in_person { "person" } else { "stand" });
            let (person, stand) = (&ids[0], &ids[1 + usize::from(entry.moved)]);
            let standing =
                entry.allowlisted.unwrap_or(Some(true)).map(|allowed| format!("allowlisted = {allowed}"));
            text.push_str(&format!(
                "[[people]]\nname = '{who} Example'\ngithub = '{who}'\n{provider} = '{person}'\nreach = ['{room}']\nnotify = '{notify}'\n\
                 [[agents]]\nname = '{who} Stand'\nowner = '{who} Example'\n{provider} = '{stand}'\nreach = ['{room}']\n{}\n",
                standing.unwrap_or_default()
            ));
        }
        text
    }

    fn entry(&self, who: Login) -> Entry {
        let entry = self.entries.get(who).copied().unwrap_or_default();
        // "Ready to merge" always goes to the person, so the author has every ping that way.
        Entry { in_person: entry.in_person || who == AUTHOR, ..entry }
    }
}
