//! Judges the service by what the rooms received. It takes the service's word only for its findings.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use regex::Regex;

use super::people::{Login, Map, everyone, ids};
use super::story::Story;
use crate::support::world::{World, as_seen};

pub const PRIVATE: &str = "acme/secret";

/// The first line of an entry, with the mark that it has once its turn is over.
static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(?:\S*@\S+ )*([✓→])?.*?(?: · (acme/[a-z]+#[0-9]+)$|private repository)").unwrap()
});

pub struct Oracle {
    pub stories: BTreeMap<String, Story>,
    pub pings: usize,
    /// What was done, and each ping when it was first seen.
    pub transcript: Vec<String>,
    required: u32,
    /// How many versions of each message have been looked at.
    seen: HashMap<String, usize>,
    bare_pings: BTreeMap<Login, usize>,
    /// For each message that woke somebody: who, and its open lines now. `None` is a bare line.
    showing: HashMap<String, (Login, Vec<Option<String>>)>,
    /// The pings that count against somebody's allowance.
    counted: Vec<Counted>,
}

struct Counted {
    who: Login,
    woke: BTreeSet<String>,
    /// `None` is a bare line.
    about: Option<String>,
}

struct Posted {
    id: String,
    room: String,
    woke: BTreeSet<String>,
    /// Oldest first.
    versions: Vec<String>,
}

impl Oracle {
    pub fn new(required: u32) -> Self {
        Self {
            stories: BTreeMap::new(),
            pings: 0,
            transcript: Vec::new(),
            required,
            seen: HashMap::new(),
            bare_pings: BTreeMap::new(),
            showing: HashMap::new(),
            counted: Vec::new(),
        }
    }

    pub fn note(&mut self, world: &World, what: String) {
        self.transcript.push(format!("{} {what}", world.clock.time().strftime("%a %T")));
    }

    /// Judges all that was sent or edited since the last call, during which `map` was in force.
    pub fn observe(&mut self, world: &World, map: &Map) {
        for message in posted(world) {
            let seen = self.seen.insert(message.id.clone(), message.versions.len()).unwrap_or(0);
            let Some(latest) = message.versions[seen..].last() else { continue };
            for text in message.versions[seen..].iter().filter(|_| map.mixed.contains(&*message.room)) {
                assert!(!as_seen(text).contains(PRIVATE), "LEAK into {}:\n{text}", message.room);
            }
            let Some(id) = message.woke.first() else { continue };
            let who = everyone().find(|who| ids(who).contains(id)).unwrap_or_else(|| panic!("WRONG ID {id}"));
            if seen == 0 {
                let lines = open_lines(&message.versions[0]);
                let about: Vec<_> =
                    lines.iter().map(|line| line.as_deref().unwrap_or("a bare line")).collect();
                self.note(
                    world,
                    format!("{who} has been woken as {:?} for {}", message.woke, about.join(", ")),
                );
                self.count(who, &message, map);
            }
            self.showing.insert(message.id.clone(), (who, open_lines(latest)));
        }
    }

    /// A ping that woke only an account which is no longer theirs has told nobody, so it may be sent again.
    pub fn note_edit(&mut self, map: &Map) {
        let is_void = |ping: &mut Counted| ping.woke == BTreeSet::from([map.not_theirs(ping.who)]);
        for Counted { who, about, .. } in self.counted.extract_if(.., is_void) {
            let counts = match about {
                Some(name) => &mut self.stories.get_mut(&name).unwrap().pinged,
                None => &mut self.bare_pings,
            };
            *counts.get_mut(who).unwrap() -= 1;
        }
    }

    pub fn note_departure(&mut self, who: Login) {
        for (name, story) in &mut self.stories {
            let may_have_had_it_bare = name.starts_with(PRIVATE) && self.bare_pings.contains_key(who);
            if story.involved().contains(who) || story.pinged.contains_key(who) || may_have_had_it_bare {
                story.departures += 1;
            }
        }
    }

    fn count(&mut self, who: Login, message: &Posted, map: &Map) {
        let text = as_seen(&message.versions[0]);
        // A person is called "you". Whom such a message was meant for is held against the audit log in `judge`.
        let is_theirs = message.woke.contains(&ids(who)[0]) || text.contains(&format!("For {who} Example"));
        assert!(message.woke == map.mentions(who) && is_theirs, "WRONG ID {:?}:\n{text}", message.woke);
        for line in open_lines(&text) {
            self.pings += 1;
            self.counted.push(Counted { who, woke: message.woke.clone(), about: line.clone() });
            let Some(name) = line else {
                *self.bare_pings.entry(who).or_default() += 1;
                continue;
            };
            let story = self.stories.get_mut(&name).unwrap();
            *story.pinged.entry(who).or_default() += 1;
            assert!(
                story.pinged[who] <= story.allowance(who),
                "PINGED TWICE: {who} for {name}\n{story:?}\n{text}"
            );
        }
        let private = self.stories.iter().filter(|(name, _)| name.starts_with(PRIVATE));
        let unused: usize =
            private.map(|(_, story)| story.allowance(who) - story.pinged.get(who).unwrap_or(&0)).sum();
        assert!(
            self.bare_pings.get(who).is_none_or(|bare| *bare <= unused),
            "PINGED TWICE: {who}, in bare asks"
        );
    }

    /// Once all trouble has passed: each holder has an open line, or the pull request is flagged.
    pub async fn judge(&self, world: &World, map: &Map) {
        for entry in world.audit().await {
            let Some((who, _)) = entry["message_id"].as_str().and_then(|id| self.showing.get(id)) else {
                continue;
            };
            assert_eq!(entry["requested"], *who, "WRONG ID: {entry}");
        }
        let verdicts = world.list("/api/v1/pulls").await;
        for (name, story) in self.stories.iter().filter(|(_, story)| story.open) {
            let verdict = verdicts.iter().find(|verdict| {
                format!("{}#{}", verdict["repo"].as_str().unwrap(), verdict["number"]) == *name
            });
            let verdict = verdict.unwrap_or_else(|| panic!("LOST: {name} has no verdict"));
            let flagged = |kind: &str, word: &str| {
                let mut findings = verdict["findings"].as_array().unwrap().iter();
                findings.any(|finding| {
                    finding["kind"] == kind && finding["detail"].as_str().unwrap().starts_with(word)
                })
            };
            let could_be =
                |line: &Option<String>| line.as_ref().map_or(name.starts_with(PRIVATE), |line| line == name);
            let told: BTreeSet<_> = self
                .showing
                .values()
                .filter(|(_, lines)| lines.iter().any(could_be))
                .map(|(who, _)| *who)
                .collect();

            for who in story.holders(self.required).difference(&told) {
                let mut participants = verdict["participants"].as_array().unwrap().iter();
                let has_left = participants.any(|participant| {
                    participant["login"] == *who && participant["silence"] == "left_roster"
                });
                let excused = map.mentions(who).is_empty() && (flagged("holder_not_told", who) || has_left);
                assert!(excused, "LOST: {who} was not told of {name}\n{story:?}\n{verdict:#}");
            }
            let waiting = story.is_waiting(self.required);
            assert_eq!(verdict["state"] == "waiting", waiting, "WRONG STATE: {name}\n{story:?}\n{verdict:#}");
            let held = verdict["holders"]
                .as_array()
                .unwrap()
                .iter()
                .any(|holder| told.contains(holder["login"].as_str().unwrap()));
            let covered = held || flagged("queued_on_nobody", "") || flagged("holder_not_told", "");
            assert!(!waiting || covered, "LOST: {name} waits on nobody, unflagged\n{story:?}\n{verdict:#}");
        }
    }
}

fn open_lines(text: &str) -> Vec<Option<String>> {
    let text = as_seen(text);
    let open = ENTRY.captures_iter(&text).filter(|entry| entry.get(1).is_none());
    open.map(|entry| entry.get(2).map(|name| name.as_str().to_owned())).collect()
}

fn posted(world: &World) -> Vec<Posted> {
    let body = |content: &serde_json::Value| content["body"].as_str().unwrap().to_owned();
    let on_matrix = world.matrix.messages().into_iter().map(|message| {
        let versions = [&message.content]
            .into_iter()
            .chain(message.edits.iter().map(|edit| &edit["m.new_content"]))
            .map(body)
            .collect();
        Posted { id: message.id, room: message.room, woke: message.woke.into_iter().collect(), versions }
    });
    let on_discord = world.discord.sent().into_iter().map(|message| {
        let versions =
            message.earlier.into_iter().chain([message.content]).map(|text| text.replace('\\', "")).collect();
        Posted { id: message.id, room: message.channel, woke: message.pinged.into_iter().collect(), versions }
    });
    let on_slack = world.slack.sent().into_iter().map(|message| Posted {
        id: message.ts,
        room: message.channel,
        woke: message.pinged.into_iter().collect(),
        versions: message.earlier.into_iter().chain([message.text]).collect(),
    });
    on_matrix.chain(on_discord).chain(on_slack).collect()
}
