//! What a choice does to the asks that it is about, and what is said back.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;

use super::ask::Ask;
use super::instruction::Says;
use super::ledger::{Act, Record};
use super::turn::TurnKind;
use super::why::Why;
use crate::domain::base::account::{Holder, HolderId};
use crate::domain::base::calendar::Calendar;
use crate::domain::base::choice::Choice;
use crate::domain::base::ids::Name;
use crate::domain::base::subject::{PullKey, Subject};
use crate::domain::base::time::Later;
use crate::domain::base::when::{Day, When};
use crate::domain::base::words::{length, moment};
use crate::domain::people::principal::Principal;

/// An ask keeps no more responses than this, a pass aside.
pub const RESPONSES_KEPT: usize = 200;
const FURTHEST: Duration = Duration::from_hours(30 * 24);
/// The same choice again within this time is a form or a press that came twice.
const ECHO: Duration = Duration::from_mins(1);

/// Why a choice was not applied. None of these names a pull request, so each can be said in any room.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Declined {
    #[error("Sorry, only whoever has it, their Stand or an operator can answer for that. Ask them.")]
    NotTheirs,
    #[error(
        "Sorry, only its author or an operator can reassign it. To let go of what is yours, say `hand off to NAME`."
    )]
    NotTheirsToReassign,
    #[error(
        "They have asked for changes, which nobody else can lift. To ask somebody besides, say `add NAME`."
    )]
    BlockStays,
    #[error(
        "Sorry, only whoever has it, its author or an operator can park it. To hear no more of it, say `mute`."
    )]
    NotTheirsToPark,
    #[error("Nothing is waiting there any more. Your queue has what is.")]
    NothingOpen,
    #[error("You have given nothing away in the last ten minutes, so there is nothing to undo.")]
    NothingToUndo,
    #[error("Somebody has acted on it since, so that cannot be undone.")]
    MovedOnSince,
    #[error("There is more than one. Say which, as in `hand off acme/api#7` or `done request#12`.")]
    WhichOne,
    #[error(
        "Say which pull request, as in `park acme/api#7 until friday`, `mute acme/api#7` or `add NAME to acme/api#7`."
    )]
    WhichPull,
    #[error("Several people have it. Say whose, as in `reassign acme/api#7 from NAME to NAME`.")]
    Whose,
    #[error("That cannot be passed on. Hand the request to somebody, or close it.")]
    NotPassable,
    #[error("Only a request can be done. A review ends on GitHub.")]
    NotARequest,
    #[error("Only a pull request can be parked or muted. Snooze a request instead.")]
    NotAPullRequest,
    #[error(
        "You can take over a pull request only when you are asked to decide on it. An operator can reassign it."
    )]
    NothingToTake,
    #[error("Only an approval that GitHub still counts can be called fine. Approve it on GitHub instead.")]
    NothingToRenew,
    #[error("A customer's request is closed with its outcome, on its page or by an agent.")]
    NeedsOutcome,
    #[error("That has been put off too often. Do it, or pass it on.")]
    TooOften,
    #[error("Give a time that is still to come, and at most 30 days off.")]
    BadTime,
    #[error(
        "Nobody in the roster has exactly that name or login, and no team has. Check it, or name nobody."
    )]
    Stranger,
    #[error("{0} cannot take it: {1}. Name somebody else, or nobody.")]
    Unable(Name, &'static str),
    #[error("{0} cannot take it: {1}.")]
    CannotVolunteer(Name, &'static str),
    #[error("Nobody in that team can take it just now. Name a person, or nobody.")]
    NobodyInTeam,
    #[error("Your owner cannot be told: {0}. Keep it, or pass it to somebody else.")]
    OwnerOutOfReach(&'static str),
    #[error("Only a person can take over a pull request. Ask your owner.")]
    NeedsAPerson,
    #[error("Only a person, or their Stand, can choose that. Ask your owner.")]
    NotAPerson,
    #[error("Give the day you are back: after today, after the day you leave, and within two years.")]
    BadDay,
    #[error("You have as much leave booked as Standcall keeps. Say `away cancel`, and book it again.")]
    TooMuchLeave,
    #[error("No one time zone has that name. Give a region and a city, such as Europe/Berlin.")]
    UnknownZone,
    #[error("You cannot be told there. `settings` shows where you can be.")]
    UnknownPlace,
    #[error("The roster says that you are never picked. Only an operator can change that.")]
    NeverPicked,
}

/// What is to be recorded.
#[derive(Debug, PartialEq)]
pub struct Effect {
    /// On each of the asks.
    pub act: Option<Act>,
    pub instruction: Option<Says>,
    pub words: String,
}

/// Narrows asks down to those that a choice is about. Parking and muting need none.
pub fn meant(who: &Principal, choice: &Choice, mut asks: Vec<Record>) -> Result<Vec<Record>, Declined> {
    if !asks.iter().all(|record| who.may_answer(record.ask.holder.id)) {
        return Err(Declined::NotTheirs);
    }
    asks.retain(|record| {
        record.ask.is_open()
            && !record.ask.turn.kind.is_news()
            && record.pass().is_none()
            && !record.was_handed_back()
            && record.response(&Act::Fine).is_none()
    });
    let can_be_handed_back = asks.iter().any(|record| record.ask.can_be_handed_back());
    let (fits, otherwise): (fn(&Ask) -> bool, _) = match choice {
        Choice::Park(_) | Choice::Mute | Choice::AddReviewer(_) | Choice::Volunteer => return Ok(asks),
        Choice::Undo => return Err(Declined::NothingToUndo),
        Choice::Take if who.agent().is_some() => return Err(Declined::NeedsAPerson),
        _ if asks.is_empty() => return Err(Declined::NothingOpen),
        Choice::Keep | Choice::Snooze(_) | Choice::Remind(_)
            if asks.iter().any(|record| record.responses.len() >= RESPONSES_KEPT) =>
        {
            return Err(Declined::TooOften);
        }
        Choice::Keep | Choice::Snooze(_) | Choice::Remind(_) => return Ok(asks),
        Choice::ToOwner(_) => (|_| true, Declined::NothingOpen),
        Choice::Done => (|ask| ask.turn.kind == TurnKind::Request, Declined::NotARequest),
        Choice::Take => (|ask| ask.turn.kind == TurnKind::Decide, Declined::NothingToTake),
        Choice::Fine => (Ask::can_be_found_fine, Declined::NothingToRenew),
        Choice::NotMine if can_be_handed_back && is_on_one_subject(&asks) => {
            (Ask::can_be_handed_back, Declined::NotPassable)
        }
        Choice::Pass(_) | Choice::NotMine => {
            (|ask| ask.turn.kind != TurnKind::FindHolder, Declined::NotPassable)
        }
    };
    asks.retain(|record| fits(&record.ask));
    if asks.is_empty() {
        return Err(otherwise);
    }
    // An author can have two steps on one pull request, and lets go of both at once.
    if is_on_one_subject(&asks) { Ok(asks) } else { Err(Declined::WhichOne) }
}

/// Whether all are one holder's, on one pull request or request.
fn is_on_one_subject(asks: &[Record]) -> bool {
    asks.windows(2).all(|pair| {
        pair[0].ask.subject == pair[1].ask.subject && pair[0].ask.holder.id == pair[1].ask.holder.id
    })
}

/// `asks` are those that were [`meant`], `successor` is whom a pass names, and times are said by `calendar`.
pub fn effect(
    choice: &Choice,
    asks: &[Record],
    successor: Option<(Name, Holder)>,
    calendar: &Calendar,
    now: Timestamp,
) -> Result<Effect, Declined> {
    let act = |act, words: &str| Ok(Effect { act: Some(act), instruction: None, words: words.to_owned() });
    let instruction =
        |says, words: &str| Ok(Effect { act: None, instruction: Some(says), words: words.to_owned() });
    let time = |when, edge: fn(std::ops::Range<Timestamp>) -> Timestamp| {
        let (at, is_near) = match when {
            When::In(span) => (now.later(span), span <= FURTHEST),
            When::On(day) => {
                let date = calendar.date_of(day, calendar.today(now));
                (edge(calendar.working_day(date)), calendar.start_of(date) <= now.later(FURTHEST))
            }
            When::At(day, time) => {
                let on = |day| {
                    calendar.zone().to_timestamp(calendar.date_of(day, calendar.today(now)).to_datetime(time))
                };
                let has_passed = day.is_none() && on(Day::Today).is_ok_and(|at| at <= now);
                let at = on(day.unwrap_or(if has_passed { Day::Tomorrow } else { Day::Today }));
                let at = at.map_err(|_| Declined::BadTime)?;
                (at, at <= now.later(FURTHEST))
            }
        };
        (at > now && is_near).then(|| (at, moment(at, calendar.zone()))).ok_or(Declined::BadTime)
    };
    let only = asks.first().map(|record| &record.ask);
    match *choice {
        Choice::Keep => act(Act::Keep, "Kept. Your time starts again from now."),
        Choice::Undo => Err(Declined::NothingToUndo),
        Choice::Snooze(When::In(span)) if span > FURTHEST => Err(Declined::BadTime),
        Choice::Snooze(When::In(span)) => {
            act(Act::Snooze { span }, &format!("You have {} more, in working time.", length(span)))
        }
        Choice::Snooze(when) => {
            let (at, said) = time(when, |day| day.end)?;
            act(Act::SnoozeUntil { at }, &format!("You have until {said}."))
        }
        Choice::Remind(when) => {
            let (at, said) = time(when, |day| day.start)?;
            act(Act::Remind { at }, &format!("You will be reminded on {said}."))
        }
        Choice::Done
            if only.is_some_and(|ask| matches!(ask.item.why, Why::Asked { customer: Some(_), .. })) =>
        {
            Err(Declined::NeedsOutcome)
        }
        Choice::Done => act(Act::Done, "Closed as done."),
        Choice::NotMine if only.is_some_and(|ask| ask.can_be_handed_back()) => {
            if only.is_some_and(Ask::is_review) {
                return act(Act::NotMine, "It is back with the author.");
            }
            act(Act::NotMine, "Taken as answered. Whoever waits for that answer has it again.")
        }
        Choice::Fine => {
            act(Act::Fine, "Your approval stands for the code as it is now. Nothing is written to GitHub.")
        }
        Choice::Pass(_) | Choice::NotMine => match (successor, only) {
            (Some((name, to)), _) => act(Act::Pass { to: Some(to) }, &format!("Handed off to {name}.")),
            (_, Some(ask)) if ask.item.why.is_blocking() => act(
                Act::Pass { to: None },
                "Nobody else can lift your request for changes, so the author and the operator will hear that it is stuck.",
            ),
            (_, Some(ask)) if ask.item.traits.optional => {
                act(Act::Pass { to: None }, "Handed off. It has its approvals, so nobody else is asked.")
            }
            _ => act(Act::Pass { to: None }, "Handed off."),
        },
        Choice::ToOwner(_) if asks.iter().all(|record| record.note_for_owner().is_some()) => {
            Ok(Effect { act: None, instruction: None, words: "It is with your owner already.".to_owned() })
        }
        Choice::ToOwner(ref note) => act(Act::ToOwner { note: note.clone() }, "It is with your owner now."),
        Choice::AddReviewer(_) => {
            let (name, to) = successor.ok_or(Declined::Stranger)?;
            instruction(
                Says::Assign { to, agent: None },
                &format!("{name} is asked to review it, until they have."),
            )
        }
        Choice::Volunteer => {
            let (name, to) = successor.ok_or(Declined::Stranger)?;
            instruction(Says::Assign { to, agent: None }, &format!("{name} is its reviewer now."))
        }
        Choice::Take => instruction(Says::Take, "It is yours now, in the author's place."),
        Choice::Park(None) => instruction(Says::Park { until: now }, "It is not parked any more."),
        Choice::Park(Some(when)) => {
            let (until, said) = time(when, |day| day.start)?;
            instruction(
                Says::Park { until },
                &format!("Parked until {said}, or until a review is requested."),
            )
        }
        Choice::Mute => Ok(Effect {
            act: Some(Act::Pass { to: None }),
            instruction: Some(Says::Mute),
            words: format!(
                "Muted until your review is requested again.{}",
                if asks.is_empty() { "" } else { " What you held there is handed off." }
            ),
        }),
    }
}

/// Whether recording `act` would only repeat what has just been recorded.
pub fn is_an_echo(record: &Record, act: &Act, by: &Name, now: Timestamp) -> bool {
    record
        .responses
        .last()
        .is_some_and(|last| last.act == *act && last.by == *by && now < last.at.later(ECHO))
}

/// What a command is about. `told` are the asks of the notice that it replies to, or else of the speaker's
/// latest in that room. `None` means their whole queue.
pub fn without_a_subject(told: Vec<Record>, is_a_reply: bool) -> Option<Vec<Record>> {
    (is_a_reply || told.iter().any(|record| record.ask.is_open())).then_some(told)
}

/// The same for one that names a subject. To anybody but an operator, what is not theirs looks like nothing.
pub fn among_open(who: &Principal, ledger: Vec<Record>) -> Vec<Record> {
    let (own, others): (Vec<_>, Vec<_>) = ledger
        .into_iter()
        .filter(|record| record.ask.is_open())
        .partition(|record| who.holds(record.ask.holder.id));
    if own.is_empty() && who.is_operator() { others } else { own }
}

/// The one pull request that an instruction is about: that of the asks that are `open`, or else of all that it could be `about`.
pub fn only_pull(open: impl Iterator<Item = Subject>, about: &[Subject]) -> Result<PullKey, Declined> {
    let mut subjects: BTreeSet<_> = open.collect();
    if subjects.is_empty() {
        subjects.extend(about);
    }
    match Vec::from_iter(subjects)[..] {
        [] => Err(Declined::WhichPull),
        [only] => only.pull().ok_or(Declined::NotAPullRequest),
        _ => Err(Declined::WhichPull),
    }
}

/// What an operator's `reassign` moves. With nothing, it adds a reviewer.
pub fn to_reassign(mut asks: Vec<Record>, from: Option<&[HolderId]>) -> Result<Vec<Record>, Declined> {
    asks.retain(|Record { ask, .. }| {
        ask.is_open()
            && !ask.turn.kind.is_news()
            && from.is_none_or(|holders| holders.contains(&ask.holder.id))
    });
    if from.is_some() && asks.is_empty() {
        return Err(Declined::NothingOpen);
    }
    // Finding a reviewer is what the operator is doing, and is not for passing on.
    let has_reviews = asks.iter().any(|record| record.ask.is_review() && !record.ask.item.traits.optional);
    asks.retain(|Record { ask, .. }| {
        from.is_some()
            || if has_reviews {
                ask.is_review()
            } else {
                !ask.is_review() && ask.turn.kind != TurnKind::FindReviewer
            }
    });
    match asks.iter().all(|record| record.ask.holder.id == asks[0].ask.holder.id) {
        true => Ok(asks),
        false => Err(Declined::Whose),
    }
}
