//! Judges "held, parked or flagged" from what people did and what the rooms received, and never asks the service.

use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;

use crate::support::github::pr::Pr;
use crate::support::matrix::Message;
use crate::support::world::*;

/// The default horizon, in the hours of a working day.
const HORIZON: i64 = 16;
const OUTSIDER_HORIZON: i64 = 80;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Review,
    FindReviewer,
    Answer,
    Unblock,
    Fix,
    Merge,
    Decide,
}

/// The words by which a reader knows each step. The first that fits counts.
const WORDS: [(&str, Option<Step>); 13] = [
    ("is optional", None),
    ("to finish it yourself", Some(Step::Decide)),
    ("Please find somebody", Some(Step::FindReviewer)),
    ("It is stuck", Some(Step::Unblock)),
    ("It cannot merge", Some(Step::Fix)),
    ("ready to merge", Some(Step::Merge)),
    ("You asked for", Some(Step::Review)),
    ("asked for changes", Some(Step::Answer)),
    ("without approving", Some(Step::Answer)),
    ("You commented", Some(Step::Review)),
    ("You approved", Some(Step::Review)),
    ("'s change", Some(Step::Review)),
    ("", None),
];

/// An entry of a notice that still shows something to do.
pub struct Line {
    pub number: u32,
    pub step: Step,
    pub to: String,
    pub message: Message,
}

pub fn open_lines(world: &World) -> Vec<Line> {
    static ENTRY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"acme/api#([0-9]+) ""#).unwrap());
    let mut lines = Vec::new();
    for message in world.matrix.messages().into_iter().filter(|message| !message.woke.is_empty()) {
        let text = as_seen(&message.text);
        for (name, entry) in ENTRY.captures_iter(&text).zip(ENTRY.split(&text).skip(1)) {
            let step = WORDS.iter().find(|(words, _)| entry.contains(words)).unwrap().1;
            let Some(step) = step.filter(|_| entry.contains("https://")) else { continue };
            lines.push(Line {
                number: name[1].parse().unwrap(),
                step,
                to: message.woke[0].clone(),
                message: message.clone(),
            });
        }
    }
    lines
}

#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    Member,
    Outsider,
    Bot,
}

/// What people know of one pull request without Standcall.
pub struct Known {
    pub pr: Pr,
    pub author: String,
    pub kind: Author,
    pub is_open: bool,
    /// A block, a comment or a red check waits for its author.
    pub is_with_author: bool,
    pub parked_until: Option<Timestamp>,
    /// When each person last reviewed it. An older alert is about something else, unless it is about another's block.
    pub reviewed_at: HashMap<String, Timestamp>,
}

impl Known {
    fn is_parked(&self, now: Timestamp) -> bool {
        self.parked_until.is_some_and(|until| now < until)
    }
}

#[derive(Default)]
pub struct Oracle {
    /// It reads no line of this step, as if Standcall had sent none.
    pub blind_to: Option<Step>,
    /// For how many working hours each pull request has been neither held, parked nor flagged.
    /// Each side of its exchange with its author is counted by itself.
    silent_for: HashMap<(u32, bool), i64>,
    /// For how many working hours somebody has sat on a line since they were last pinged or answered.
    /// Parked time does not count.
    sat: HashMap<(u32, String), (Timestamp, i64)>,
    judged_at: Timestamp,
    pub violations: Vec<String>,
}

impl Oracle {
    pub fn blind_to(step: Step) -> Self {
        Self { blind_to: Some(step), ..Self::default() }
    }

    /// A new ping ends a silence, even if its line is done, or its reader has left, by the next judgement.
    pub fn note_pings(&mut self, lines: &[Line]) {
        let is_new = |line: &&Line| line.message.at > self.judged_at && Some(line.step) != self.blind_to;
        for line in lines.iter().filter(is_new) {
            self.silent_for.retain(|(number, _), _| *number != line.number);
        }
    }

    /// An author who extends their leave may again be back within a horizon.
    pub fn note_leave(&mut self, id: &str, pulls: &[Known]) {
        self.silent_for.retain(|(number, _), _| id_of(&pulls[*number as usize - 1].author) != id);
    }

    pub fn note_answer(&mut self, line: &Line) {
        self.sat.remove(&(line.number, line.to.clone()));
    }

    /// `hours` of working time have gone by since the last call.
    pub fn judge(
        &mut self,
        world: &World,
        lines: &[Line],
        pulls: &[Known],
        is_away: impl Fn(&str) -> bool,
        hours: i64,
    ) {
        let (now, mut alerts) = (world.clock.time(), world.matrix.messages_in(OPS));
        self.judged_at = now;
        // A fix is flagged as well as told, so a Standcall that missed it would miss both.
        alerts.retain(|alert| self.blind_to != Some(Step::Fix) || !alert.text.contains("Cannot merge"));
        let latest: HashMap<_, _> = lines
            .iter()
            .filter(|line| Some(line.step) != self.blind_to)
            .map(|line| ((line.number, line.to.clone()), line.message.at))
            .collect();
        self.sat.retain(|key, (pinged_at, _)| latest.get(key) == Some(pinged_at));
        for (key, pinged_at) in latest {
            let hours = if pulls[key.0 as usize - 1].is_parked(now) { 0 } else { hours };
            self.sat.entry(key).or_insert((pinged_at, 0)).1 += hours;
        }
        for known in pulls.iter().filter(|known| known.is_open) {
            let number = known.pr.number;
            let is_held = self
                .sat
                .iter()
                .any(|((of, id), (_, sat))| *of == number && *sat <= 2 * HORIZON && !is_away(id));
            let names_it = |text: &str| {
                text.contains(&format!("/pull/{number}\n"))
                    || text.contains(&format!("/pull/{number} "))
                    || text.ends_with(&format!("/pull/{number}"))
            };
            let is_flagged = alerts.iter().filter(|alert| names_it(&alert.text)).any(|alert| {
                let is_about = |login: &String| {
                    alert.text.contains(&format!("{login} requested changes on acme/api#{number} "))
                };
                let blocker = known.reviewed_at.iter().find(|(login, _)| is_about(login)).map(|(_, at)| at);
                blocker.or(known.reviewed_at.values().max()).is_none_or(|at| alert.at >= *at)
            });
            self.silent_for.remove(&(number, !known.is_with_author));
            let silent_for = self.silent_for.entry((number, known.is_with_author)).or_default();
            *silent_for = if is_held || is_flagged || known.is_parked(now) { 0 } else { *silent_for + hours };
            // Whom GitHub tells, who will be back soon, and a bot's batch.
            let allowed = match known.kind {
                Author::Outsider if known.is_with_author => OUTSIDER_HORIZON + hours,
                Author::Bot if known.is_with_author => HORIZON + 8 + hours,
                Author::Bot => 8 + hours,
                _ if is_away(&id_of(&known.author)) => HORIZON + hours,
                _ => 0,
            };
            if *silent_for > allowed {
                self.violations
                    .push(format!("#{number} has been silent for {silent_for} working hours at {now}"));
            }
        }
    }
}

pub fn id_of(login: &str) -> String {
    format!("@{login}:example.org")
}
