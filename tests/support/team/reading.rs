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
const WORDS: [(&str, Option<Step>); 22] = [
    ("can do without your review", None),
    ("nothing for you to do", None),
    ("Do you still want", None),
    ("back and forth", None),
    ("needs your decision", Some(Step::Decide)),
    ("to decide what becomes", Some(Step::Decide)),
    ("find a reviewer", Some(Step::FindReviewer)),
    ("to unblock it", Some(Step::Unblock)),
    ("get it unblocked", Some(Step::Unblock)),
    ("needs a fix", Some(Step::Fix)),
    ("” cannot merge", Some(Step::Fix)),
    ("It cannot merge:", Some(Step::Fix)),
    ("for you to merge", Some(Step::Merge)),
    ("asked you for changes", Some(Step::Answer)),
    (" to answer: ", Some(Step::Answer)),
    ("for your answer", Some(Step::Answer)),
    ("needs your review", Some(Step::Review)),
    ("for your review of", Some(Step::Review)),
    ("needs another look", Some(Step::Review)),
    ("needs your approval", Some(Step::Review)),
    ("whether your approval holds", Some(Step::Review)),
    ("resolve your thread", Some(Step::Review)),
];
const DUE_QUESTION: &str = "unless you keep it";

/// What is said of somebody who is late. The first group has their logins.
static ACCUSATIONS: LazyLock<[(Regex, Step); 6]> = LazyLock::new(|| {
    [
        (r"(\w+) Example's review is overdue", Step::Review),
        (r"(\w+)(?: Example)?'s pull request needs your decision(?s:.*)waited for (?:the requested|an answer)", Step::Answer),
        (r"(\w+)(?: Example)?'s pull request needs your decision(?s:.*)waited for its checks", Step::Fix),
        (r"Waiting for ([\w, ]+) to review it", Step::Review),
        (r"Waiting for ([\w, ]+) to (?:make the requested|answer its)", Step::Answer),
        (r"Waiting for ([\w, ]+) to fix its checks", Step::Fix),
    ]
    .map(|(pattern, step)| (Regex::new(pattern).unwrap(), step))
});
static LEAD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(@\S+ )+").unwrap());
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
    // Two messages of one instant may have been sent in either order.
    lines.sort_by_key(|line| (line.message.at, line.to.clone(), line.number));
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

/// What each entry of a message wanted when it was sent: its first line, by its pull request.
pub fn first_lines(message: &Message) -> Vec<(u32, String)> {
    let all = entries(message.content["body"].as_str().unwrap()).into_iter();
    let without_lead =
        |entry: &str| entry.lines().next().unwrap().rsplit(" · ").nth(1).unwrap().replace("• ", "");
    all.map(|(number, entry)| (number, LEAD.replace_all(&without_lead(&entry), "").into_owned())).collect()
}

pub fn is_a_due_question(first_line: &str) -> bool {
    first_line.contains(" waited ")
}

pub fn reports(alert: &Message, number: u32) -> bool {
    entries(&alert.text).iter().any(|(about, _)| *about == number)
}

pub fn reports_block_of(alert: &Message, login: &str, number: u32) -> bool {
    alert.text.contains(&format!("{login} asked for changes to “acme/api#{number}”"))
}

/// Those that are not over, each with the number of its pull request.
fn entries(text: &str) -> Vec<(u32, String)> {
    static NAMED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r" · acme/api#([0-9]+)$|“acme/api#([0-9]+)”").unwrap());
    let text = as_seen(text);
    let (mut all, mut is_over): (Vec<(u32, String)>, _) = (Vec::new(), true);
    for line in text.lines().take_while(|line| !line.starts_with("To answer here")) {
        if let Some(found) = NAMED.captures(line) {
            is_over = LEAD.replace_all(line, "").starts_with(['✓', '→']);
            all.extend((!is_over).then(|| (found.extract::<1>().1[0].parse().unwrap(), String::new())));
        }
        if let Some((_, entry)) = all.last_mut().filter(|_| !is_over) {
            entry.extend([line, "\n"]);
        }
    }
    all
}

fn step_in(entry: &str) -> Option<Step> {
    let known = WORDS.iter().find(|(words, _)| entry.contains(words));
    known.unwrap_or_else(|| panic!("a reader cannot tell what this wants: {entry}")).1
}

fn login_of(id: &str) -> String {
    LOGIN.find(id).unwrap().as_str().to_owned()
}
