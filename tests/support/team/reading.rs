//! What a reader makes of Standcall's messages. Nothing else in this folder knows their words.

use std::sync::LazyLock;

use regex::Regex;

use crate::support::matrix::Message;
use crate::support::world::*;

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

/// The words by which a reader knows each step, or that nothing is wanted. The first that fits counts.
const WORDS: [(&str, Option<Step>); 21] = [
    ("is optional", None),
    ("to finish it yourself", Some(Step::Decide)),
    ("Please find somebody", Some(Step::FindReviewer)),
    ("It is stuck", Some(Step::Unblock)),
    ("It cannot merge", Some(Step::Fix)),
    ("ready to merge", Some(Step::Merge)),
    ("Your approval stands", None),
    ("You asked for changes", Some(Step::Review)),
    ("asked for changes", Some(Step::Answer)),
    (" to answer", Some(Step::Answer)),
    ("You commented", Some(Step::Review)),
    ("You approved", Some(Step::Review)),
    ("approve it on GitHub", Some(Step::Review)),
    ("'s change", Some(Step::Review)),
    ("needs a reviewer", Some(Step::Review)),
    ("is past due", None),
    ("is away", None),
    ("passed on it", None),
    ("could not be reached", None),
    ("on hold", None),
    ("still counts", None),
];
const DUE_QUESTION: &str = "Is it still yours?";

/// What is said of somebody who is late. The first group has their logins.
static ACCUSATIONS: LazyLock<[(Regex, Step); 6]> = LazyLock::new(|| {
    [
        (r"(\w+)'s review is past due", Step::Review),
        (r"(\w+)'s change has waited since [^.]* for (?:the requested|an answer)", Step::Answer),
        (r"(\w+)'s change has waited since [^.]* for its red checks", Step::Fix),
        (
            r"with ([\w, ]+): (?:review requested|new code|the author replied|approval went|picked)",
            Step::Review,
        ),
        (r"with ([\w, ]+): (?:changes to make|comments to answer)", Step::Answer),
        (r"with ([\w, ]+): checks", Step::Fix),
    ]
    .map(|(pattern, step)| (Regex::new(pattern).unwrap(), step))
});
static LOGIN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"dev[0-9]+|visitor").unwrap());

/// An entry of a notice that still shows something to do.
pub struct Line {
    pub number: u32,
    pub step: Step,
    /// The chat id that it woke, which is `login`'s own or their Stand's.
    pub to: String,
    pub login: String,
    pub message: Message,
}

impl Line {
    pub fn is_for_a_stand(&self) -> bool {
        self.to.contains("-stand:")
    }
}

/// Something that a message said of a pull request when it was sent.
#[derive(Debug)]
pub enum Claim {
    IsLate { login: String, step: Step },
    IsReadyToMerge,
}

pub fn open_lines(world: &World) -> Vec<Line> {
    let mut lines = Vec::new();
    for message in world.matrix.messages() {
        for to in &message.woke {
            for (number, entry) in entries(&message.text) {
                if let Some(step) = step_in(&entry) {
                    lines.push(Line {
                        number,
                        step,
                        to: to.clone(),
                        login: login_of(to),
                        message: message.clone(),
                    });
                }
            }
        }
    }
    lines
}

pub fn claims(message: &Message) -> Vec<(u32, Claim)> {
    let mut claims = Vec::new();
    for (number, entry) in entries(message.content["body"].as_str().unwrap()) {
        for (pattern, step) in ACCUSATIONS.iter() {
            let Some(found) = pattern.captures(&entry) else { continue };
            for login in LOGIN.find_iter(&found[1]) {
                claims.push((number, Claim::IsLate { login: login.as_str().to_owned(), step: *step }));
            }
        }
        let Some(reader) = message.woke.first() else { continue };
        let Some(step) = step_in(&entry) else { continue };
        if step == Step::Merge {
            claims.push((number, Claim::IsReadyToMerge));
        }
        if entry.contains(DUE_QUESTION) {
            claims.push((number, Claim::IsLate { login: login_of(reader), step }));
        }
    }
    claims
}

/// An alert that is over has lost its address.
pub fn reports(alert: &Message, number: u32) -> bool {
    alert.text.split_whitespace().any(|word| word.ends_with(&format!("/pull/{number}")))
}

pub fn reports_block_of(alert: &Message, login: &str, number: u32) -> bool {
    alert.text.contains(&format!("{login} requested changes on acme/api#{number} "))
}

/// Each with the number of its pull request. One that is over has lost its address.
fn entries(text: &str) -> Vec<(u32, String)> {
    static ENTRY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"acme/api#([0-9]+) ""#).unwrap());
    let text = as_seen(text);
    let text = text.split("To answer here").next().unwrap();
    let all = ENTRY.captures_iter(text).zip(ENTRY.split(text).skip(1));
    let open = all.filter(|(_, entry)| entry.contains("https://"));
    open.map(|(name, entry)| (name[1].parse().unwrap(), entry.to_owned())).collect()
}

fn step_in(entry: &str) -> Option<Step> {
    let known = WORDS.iter().find(|(words, _)| entry.contains(words));
    known.unwrap_or_else(|| panic!("a reader cannot tell what this wants: {entry}")).1
}

fn login_of(id: &str) -> String {
    LOGIN.find(id).unwrap().as_str().to_owned()
}
