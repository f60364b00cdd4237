//! A command as a person says it: with courtesies, synonyms and an explanation.

use super::speech::{Command, Speech};
use super::{exact, settings};
use crate::domain::base::choice::Choice;
use crate::domain::base::subject::SubjectRef;

const TWO_WAYS: &str =
    "I did nothing, since that could mean two things. Send only `keep`, `later` or `hand off`.";

const COURTESIES: [&str; 12] =
    ["please", "pls", "plz", "thanks", "thx", "sorry", "ok", "okay", "yes", "yep", "hi", "actually"];
const CONNECTIVES: [&str; 6] = ["", "-", "–", "—", "or", "but"];
/// "Pass it along" and "keep this one" say no more than their verbs.
const FILLERS: [&str; 5] = ["it", "this", "that", "over", "along"];

/// What is said, and the command that it means. The first that fits is taken.
const SYNONYMS: &[(&str, &str)] = &[
    ("i'll keep", "keep"),
    ("keeping", "keep"),
    ("still mine", "keep"),
    ("i'll pass on", "pass"),
    ("i'll pass", "pass"),
    ("pass on", "pass"),
    ("hand off", "pass"),
    ("hand it off", "pass"),
    ("give it to", "pass to"),
    ("i'll do it", "keep"),
    ("decline", "pass"),
    ("postpone", "snooze"),
    ("remind me", "remind"),
    ("i'll take", "take"),
    ("take over", "take"),
    ("still fine", "fine"),
    ("not me", "not mine"),
    ("not my turn", "not mine"),
    ("unsubscribe", "mute"),
    ("ooo", "away"),
    ("out of office", "away"),
    ("on vacation", "away"),
    ("on leave", "away"),
    ("i'm away", "away"),
    ("i'm back", "back"),
    ("i'm off sick", "away"),
    ("i'm sick", "away"),
    ("off sick", "away"),
    ("out sick", "away"),
    ("sick", "away"),
    ("day off", "away"),
    ("my queue", "queue"),
    ("my reviews", "queue"),
    ("my prs", "mine"),
    ("my pull requests", "mine"),
    ("my settings", "settings"),
    ("log in", "sign in"),
    ("login", "sign in"),
    ("signin", "sign in"),
    ("what's stuck", "stuck"),
];

/// The first clause that is more than a courtesy decides. The rest may explain, but not contradict.
pub fn read(words: &[&str]) -> Speech {
    // Commas and dashes are part of what is set, as in `hours Mon, Wed 9:00 - 17:00`.
    if let Some(setting @ Speech::Command(_)) = settings::read(words) {
        return setting;
    }
    let Sentence { clauses, opens_with_a_question } = Sentence::of(words);
    let mut readings = clauses.iter().map(|clause| exact::read(&plainly(clause)));
    let Some(first) = readings.next() else { return Speech::Words };
    if !first.is_a_choice() {
        return first;
    }
    // "Fine, I'll look tomorrow" accepts no code.
    if matches!(first, Speech::Command(Command::Choose { choice: Choice::Fine, .. })) && clauses.len() > 1 {
        return Speech::Words;
    }
    let is_contradicted = readings.any(|other| other.is_a_choice() && other != first);
    let gives_away = matches!(&first, Speech::Command(Command::Choose { choice, .. }) if choice.gives_away());
    let is_for_later = gives_away && clauses.iter().skip(1).any(|clause| promises_a_look(clause));
    if opens_with_a_question || is_contradicted || is_for_later {
        return Speech::Mistyped(TWO_WAYS);
    }
    first
}

/// "I'll look tomorrow", "will review it later".
fn promises_a_look(clause: &[&str]) -> bool {
    let words: Vec<_> = clause.iter().map(|word| fold(word)).collect();
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let (["i'll" | "will", deed @ ..] | ["i", "will", deed @ ..]) = words.as_slice() else { return false };
    deed.iter().any(|word| matches!(*word, "look" | "review" | "check" | "do" | "get" | "read"))
}

struct Sentence<'a> {
    /// What stands between punctuation, courtesies and connectives. None is empty.
    clauses: Vec<Vec<&'a str>>,
    opens_with_a_question: bool,
}

impl<'a> Sentence<'a> {
    fn of(words: &[&'a str]) -> Self {
        let mut clauses = Vec::new();
        let mut clause = Vec::new();
        let mut opens_with_a_question = false;
        for word in words {
            let bare = word.trim_end_matches([',', ';', ':', '.', '!', '?', '*']);
            let is_a_break =
                COURTESIES.contains(&bare.to_lowercase().as_str()) || CONNECTIVES.contains(&bare);
            let is_punctuated = bare != *word;
            if !is_a_break {
                clause.push(bare);
            }
            if (is_a_break || is_punctuated) && !clause.is_empty() {
                clauses.push(std::mem::take(&mut clause));
            }
            if word.ends_with('?') && clauses.len() <= 1 {
                opens_with_a_question = true;
            }
        }
        if !clause.is_empty() {
            clauses.push(clause);
        }
        Self { clauses, opens_with_a_question }
    }
}

/// A clause with its synonym replaced, and without the words that add nothing.
fn plainly<'a>(clause: &[&'a str]) -> Vec<&'a str> {
    let (mut plain, rest) = split_verb(clause);
    plain.extend(without_for_now(without_fillers(rest)));
    let opens_with = |word: &str| clause.iter().take(3).any(|said| fold(said) == word);
    match plain[..] {
        // Alone, each of these says for how long.
        ["away"] if opens_with("sick") => plain.push("today"),
        [verb, ref rest @ ..]
            if fold(verb) == "later" && rest.iter().all(|word| word.parse::<SubjectRef>().is_ok()) =>
        {
            plain.splice(..1, ["snooze", "1d"]);
        }
        _ => {}
    }
    plain
}

/// The command's own words for how a clause opens, and the rest of the clause.
fn split_verb<'a, 'c>(clause: &'c [&'a str]) -> (Vec<&'a str>, &'c [&'a str]) {
    for &(said, meant) in SYNONYMS {
        let said: Vec<_> = said.split(' ').collect();
        if let Some((opening, rest)) = clause.split_at_checked(said.len())
            && opening.iter().map(|word| fold(word)).eq(said)
        {
            return (meant.split(' ').collect(), rest);
        }
    }
    let (verb, rest) = clause.split_at(clause.len().min(1));
    (verb.to_vec(), rest)
}

fn without_fillers<'a, 'c>(words: &'c [&'a str]) -> &'c [&'a str] {
    let fillers = words.iter().take_while(|word| FILLERS.contains(&fold(word).as_str())).count();
    match &words[fillers..] {
        [next, rest @ ..] if fillers > 0 && matches!(fold(next).as_str(), "on" | "one") => rest,
        rest => rest,
    }
}

fn without_for_now<'a, 'c>(words: &'c [&'a str]) -> &'c [&'a str] {
    match words {
        [rest @ .., first, second] if fold(first) == "for" && fold(second) == "now" => rest,
        _ => words,
    }
}

fn fold(word: &str) -> String {
    word.to_lowercase().replace('’', "'")
}
