//! What a Stand is told beyond what a person is, so that a model can act on a notice with no skill.

use crate::domain::asks::ask::Ask;
use crate::domain::asks::turn::TurnKind;
use crate::domain::base::ids::CommitId;
use crate::domain::base::message::{Line, Message};

/// The commit, and what to do about it. `None` where the notice's reason says it all.
pub fn task(head: Option<&CommitId>, ask: &Ask) -> Option<Line> {
    let wanted = match ask.turn.kind {
        _ if ask.item.traits.from_stand.is_some() => return None,
        TurnKind::Review => "Submit your review on GitHub: nothing said here counts as one.",
        TurnKind::Answer => "Push a change or reply on GitHub: nothing said here reaches the reviewer.",
        TurnKind::Fix | TurnKind::MarkReady => "Put it right on GitHub, and do not merge it.",
        _ => return None,
    };
    let head = head.map(|head| format!("Head commit {head}. ")).unwrap_or_default();
    Some(Line::of(head + wanted))
}

/// Once a Stand has handed it to its owner: what each of the two reads.
pub fn hand_over(ask: &Ask, is_for_the_stand: bool, bare: bool) -> Option<Line> {
    let note = ask.item.traits.from_stand.as_ref()?;
    Some(if is_for_the_stand {
        Line::of("The Stand has handed this to its owner.")
    } else if bare || note.is_blank() {
        Line::of("Your Stand has handed this to you.")
    } else {
        Line::of("Your Stand has handed this to you, and says: ").note(note)
    })
}

/// Each command is written out for the first of `asks`, so that it can be copied. With each is whether it is bare.
pub fn how_to_answer(asks: &[(&Ask, bool)]) -> Option<Line> {
    let held: Vec<_> = asks
        .iter()
        .filter(|(ask, _)| !ask.turn.kind.is_news() && ask.item.traits.from_stand.is_none())
        .collect();
    let (ask, bare) = held.iter().find(|(_, bare)| !bare).or(held.first())?;
    let subject = if *bare { String::new() } else { format!(" {}", ask.item.subject) };

    let mut commands = Vec::new();
    if ask.turn.kind == TurnKind::Request {
        commands.push((format!("done{subject}"), "you have done it"));
    }
    if ask.can_be_found_fine() {
        commands.push((format!("fine{subject}"), "you have read the change and the approval stands"));
    }
    commands.push((format!("keep{subject}"), "you need the time again"));
    commands.push((format!("snooze{subject} 1d"), "you need a day more"));
    if ask.can_be_handed_back() {
        commands.push((format!("not mine{subject}"), "the author has not answered"));
    }
    if ask.turn.kind != TurnKind::FindHolder {
        commands.push((format!("pass{subject}"), "somebody else should do it"));
    }
    commands.push((format!("pass{subject} to owner: YOUR NOTE"), "your owner should"));

    let mut how = Line::of("To answer here, reply with only one of these as your first line: ");
    for (place, (command, when)) in commands.into_iter().enumerate() {
        how = how.text(if place == 0 { "" } else { "; " }).code(command).text(format!(" if {when}"));
    }
    let which = if held.len() > 1 { " Name the item that you mean." } else { "" };
    Some(how.text(format!(".{which} Nothing else counts as an answer.")))
}

pub fn hint(asks: &[(&Ask, bool)]) -> Message {
    let opening = Line::of("Nothing has changed, because that was not exactly an answer to one item. ");
    Message::saying(opening.then(how_to_answer(asks).unwrap_or_default()))
}
