//! The few answers that a person is shown: as controls, or else as words to type. Every command works besides.

use super::saying::Speaking;
use crate::domain::asks::ask::Ask;
use crate::domain::asks::turn::TurnKind;
use crate::domain::base::choice::{About, Action, Choice, IN_TWO_HOURS, NEXT_WEEK, ONE_MORE_DAY, TOMORROW};
use crate::domain::base::control::{Control, Offer};
use crate::domain::base::ids::Login;
use crate::domain::base::message::Line;

/// How many of their teammates a menu offers.
const TEAMMATES: usize = 10;

/// In the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    Done,
    Fine,
    Take,
    Keep,
    Later,
    HandOff,
    NotMine,
}

pub fn to(ask: &Ask, is_questioned: bool) -> Vec<Answer> {
    if !ask.is_open() || !ask.turn.kind.falls_due() {
        return Vec::new();
    }
    if ask.item.traits.optional {
        return vec![Answer::NotMine];
    }
    let can_hand_back = ask.can_be_handed_back();
    let answers = [
        (Answer::Done, ask.turn.kind == TurnKind::Request),
        (Answer::Fine, ask.can_be_found_fine()),
        (Answer::Take, ask.turn.kind == TurnKind::Decide),
        (Answer::Keep, is_questioned),
        (Answer::Later, !(is_questioned && can_hand_back)),
        (Answer::HandOff, true),
        (Answer::NotMine, can_hand_back),
    ];
    answers.into_iter().filter_map(|(answer, applies)| applies.then_some(answer)).collect()
}

/// For a message that is about one thing.
pub fn controls(speaking: &Speaking, ask: &Ask, answers: &[Answer], bare: bool) -> Vec<Control> {
    let mut controls = Vec::new();
    let is_questioned = answers.contains(&Answer::Keep);
    if !answers.is_empty() && !is_questioned && !bare && !ask.item.url.is_empty() {
        let label = if ask.is_review() { "Review" } else { "Open" };
        controls.push(Control::Open { label, address: ask.item.url.clone() });
    }
    for answer in answers {
        let mut offers = offers(speaking, ask, *answer, is_questioned, bare);
        if *answer == Answer::HandOff && !is_questioned && !bare {
            let teammates = teammates(speaking, ask);
            if !teammates.is_empty() {
                offers = Vec::from_iter(offer(ask, "To whoever is next", Choice::Pass(None)));
                offers.extend(teammates);
            }
        }
        controls.push(match <[Offer; 1]>::try_from(offers) {
            Ok([only]) => Control::Button(only),
            Err(offers) => {
                let label = if *answer == Answer::Later { "Later" } else { "Hand off" };
                Control::Menu { label: label.to_owned(), offers }
            }
        });
    }
    controls
}

/// For one item among several. Its label names the item, since some providers put all menus at the end.
pub fn one_menu(speaking: &Speaking, ask: &Ask, answers: &[Answer]) -> Vec<Control> {
    let is_questioned = answers.contains(&Answer::Keep);
    let offers = answers.iter().flat_map(|answer| offers(speaking, ask, *answer, is_questioned, false));
    let offers: Vec<_> = offers.collect();
    let label = format!("Answer for {}", ask.item.subject);
    Vec::from_iter((!offers.is_empty()).then_some(Control::Menu { label, offers }))
}

pub fn hint_for_one(answers: &[Answer]) -> Option<Line> {
    let each = answers.iter().map(|answer| {
        let emoji = answer.choice().tap().and_then(|tap| tap.emoji).unwrap_or_default();
        Line::of(format!("{emoji} ")).code(answer.typed()).text(answer.gloss())
    });
    (!answers.is_empty()).then(|| Line::of("React or reply: ").then(Line::dotted(each)))
}

/// `its_answers` are those of the `example`.
pub fn hint_for_several(answers: &[Answer], example: &Ask, its_answers: &[Answer]) -> Option<Line> {
    let mut answers = answers.to_vec();
    answers.sort();
    answers.dedup();
    let words = Line::joined(answers.iter().map(|answer| Line::default().code(answer.typed())), " or ");
    let typed = format!("{} {}", its_answers.last()?.typed(), example.item.subject);
    Some(Line::of("Reply ").then(words).text(", and say which, as in ").code(typed).text("."))
}

impl Answer {
    fn choice(self) -> Choice {
        match self {
            Self::Done => Choice::Done,
            Self::Fine => Choice::Fine,
            Self::Take => Choice::Take,
            Self::Keep => Choice::Keep,
            Self::Later => ONE_MORE_DAY,
            Self::HandOff => Choice::Pass(None),
            Self::NotMine => Choice::NotMine,
        }
    }

    fn typed(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Fine => "fine",
            Self::Take => "take",
            Self::Keep => "keep",
            Self::Later => "later",
            Self::HandOff => "hand off",
            Self::NotMine => "not mine",
        }
    }

    /// For a word that does not explain itself.
    fn gloss(self) -> &'static str {
        match self {
            Self::Fine => " if it holds",
            Self::Take => " to finish it",
            Self::Later => " for one more day",
            _ => "",
        }
    }
}

fn offers(speaking: &Speaking, ask: &Ask, answer: Answer, is_questioned: bool, bare: bool) -> Vec<Offer> {
    let label = match answer {
        Answer::Later => {
            let times = [
                ("Remind me in 2 hours", IN_TWO_HOURS),
                ("Remind me tomorrow", TOMORROW),
                ("Remind me next week", NEXT_WEEK),
                ("Give me one more day", ONE_MORE_DAY),
            ];
            return times.into_iter().filter_map(|(label, choice)| offer(ask, label, choice)).collect();
        }
        Answer::Done => "Done".to_owned(),
        Answer::Fine => "It still holds".to_owned(),
        Answer::Take => "I'll finish it".to_owned(),
        Answer::Keep => "I'll do it".to_owned(),
        Answer::HandOff => match &ask.item.next {
            Some(next) if is_questioned && !bare => format!("Give it to {}", speaking.voice.name(next)),
            _ => "Hand off".to_owned(),
        },
        Answer::NotMine if is_questioned && ask.is_review() && !bare => {
            format!("I'm waiting on {}", speaking.author())
        }
        Answer::NotMine => "Not mine".to_owned(),
    };
    Vec::from_iter(offer(ask, &label, answer.choice()))
}

/// Whether one of them can take it is checked when they are chosen.
fn teammates(speaking: &Speaking, ask: &Ask) -> Vec<Offer> {
    let Some(map) = speaking.voice.map.filter(|_| ask.is_review()) else { return Vec::new() };
    let theirs = map.teams().iter().filter(|team| map.is_in(team, &ask.holder));
    let mut mates: Vec<_> = theirs.flat_map(|team| map.members(team)).collect();
    mates.sort_by_key(|mate| &mate.name);
    mates.dedup_by_key(|mate| mate.name.clone());
    let involved: Vec<_> = ask.item.author.iter().chain([&ask.holder.login]).map(Login::folded).collect();
    let to_them = mates.into_iter().filter_map(|mate| {
        let login = mate.github.as_ref().filter(|login| !involved.contains(&login.folded()))?;
        offer(ask, &format!("To {}", mate.name), Choice::Pass(Some(login.to_string())))
    });
    to_them.take(TEAMMATES).collect()
}

fn offer(ask: &Ask, label: &str, choice: Choice) -> Option<Offer> {
    Offer::of(label, &Action { about: About::Ask(ask.id.clone()), choice })
}
