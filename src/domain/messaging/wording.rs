//! The words of a notice.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::notice::{Bulletin, NoticeLine};
use super::reasons::why;
use super::stand_wording;
use crate::domain::asks::ask::{Ask, Item};
use crate::domain::asks::cost::{Checks, Cost};
use crate::domain::asks::end::Ended;
use crate::domain::asks::ledger::PingKind;
use crate::domain::asks::turn::TurnKind;
use crate::domain::asks::why::Why;
use crate::domain::base::choice::{About, Action, TAPS};
use crate::domain::base::ids::{Login, Name};
use crate::domain::base::message::{Entry, Line, Message};
use crate::domain::base::text::Untrusted;
use crate::domain::base::words::{counted, moment};

/// Who reads a notice.
pub struct Reader<'a> {
    pub name: &'a Name,
    pub zone: &'a TimeZone,
    /// An opaque address that shows the notice's asks after sign-in.
    pub link: Option<String>,
    /// A Stand reads text, and presses nothing.
    pub is_person: bool,
    pub has_a_stand: bool,
}

pub fn notice(reader: &Reader, lines: &[(NoticeLine, &Ask)]) -> Message {
    let open = || lines.iter().filter(|(_, ask)| !is_over(ask));
    let queue = reader.link.clone().or_else(|| {
        lines.iter().find(|(_, ask)| ask.item.request.is_none()).map(|(_, ask)| review_queue(&ask.item))
    });
    let has = |fits: fn(&Ask) -> bool| open().any(|(_, ask)| fits(ask));
    let is_questioned = open().any(|(line, _)| line.kind == PingKind::Question);
    let footers = [
        (has(|ask| ask.turn.kind == TurnKind::Request), "Reply `done`, `keep`, `pass` or `snooze 1d`."),
        (
            has(|ask| matches!(ask.item.why, Why::AuthorReplied { .. })),
            "Reply `keep`, `pass`, `snooze 1d` or `not mine`.",
        ),
        (has(Ask::can_be_found_fine), "Reply `fine`, `keep`, `pass` or `snooze 1d`."),
        (has(Ask::is_review), "Reply `keep`, `pass` or `snooze 1d`."),
        (is_questioned, "Reply `keep`, `pass`, `snooze 1d` or `park until DATE`."),
        (has(|ask| matches!(ask.item.why, Why::Feedback { .. })), "Reply `not mine` if it needs no answer."),
    ];
    let footer = footers.into_iter().find_map(|(applies, words)| applies.then_some(words));
    let footer = if reader.has_a_stand {
        stand_wording::how_to_answer(&open().map(|(line, ask)| (line, *ask)).collect::<Vec<_>>())
    } else {
        footer.map(|words| Line::default().prose(words))
    };
    let entry = |(line, ask): &(NoticeLine, &Ask)| Entry {
        actions: if reader.is_person { actions(ask, line.kind == PingKind::Question) } else { Vec::new() },
        ..entry(reader, line, ask, queue.as_deref().unwrap_or_default())
    };
    Message {
        headline: Line::of(headline(reader.name, &open().collect::<Vec<_>>())),
        entries: lines.iter().map(entry).collect(),
        footer,
        more: queue,
        quote: None,
    }
}

/// News stays as it was said, whatever happens afterwards.
fn is_over(ask: &Ask) -> bool {
    !ask.is_open() && !ask.turn.kind.stays_as_said()
}

pub fn actions(ask: &Ask, is_questioned: bool) -> Vec<Action> {
    let words: &[&str] = match ask.turn.kind {
        _ if !ask.is_open() => &[],
        TurnKind::Review if matches!(ask.item.why, Why::AuthorReplied { .. }) => {
            &["keep", "snooze", "pass", "not-mine"]
        }
        TurnKind::Review if ask.can_be_found_fine() => &["fine", "keep", "snooze", "pass"],
        TurnKind::Review => &["keep", "snooze", "pass"],
        TurnKind::Decide => &["take", "snooze", "pass"],
        kind if is_questioned && kind != TurnKind::Request => &["keep", "snooze", "pass"],
        TurnKind::Request => &["done", "keep", "snooze", "pass"],
        _ => &[],
    };
    let taps = words.iter().filter_map(|word| TAPS.iter().find(|tap| tap.word == *word));
    taps.map(|tap| Action { about: About::Ask(ask.id.clone()), choice: tap.choice.clone() }).collect()
}

/// For somebody who only seems to be the holder, and so cannot answer for them.
pub fn guessed(notice: Message, login: &Login, evidence: &Untrusted) -> Message {
    let why =
        Line::of(format!(", if you are {login} on GitHub. Standcall thinks so because: ")).outside(evidence);
    Message { headline: Line([notice.headline.0, why.0].concat()), footer: None, ..notice }
}

/// In place of a notice whose accounts have turned out not to be its holder's. It names nothing.
pub fn withdrawn() -> Message {
    Message::saying(Line::of("This was meant for another account. Nothing is asked of you here."))
}

/// What does not fit is still in the room's context, in the map.
pub fn bulletins(bulletins: &[Bulletin]) -> Message {
    let entry = |bulletin: &Bulletin| Entry {
        line: Line::of(format!("{}, {}: ", bulletin.sender, bulletin.kind)).note(&bulletin.text),
        ..Entry::default()
    };
    Message {
        entries: bulletins.iter().map(entry).collect(),
        ..Message::saying(Line::of("For context, with nothing asked of anybody:"))
    }
}

fn headline(name: &Name, open: &[&(NoticeLine, &Ask)]) -> String {
    let reviews = open.iter().all(|(_, ask)| ask.is_review());
    let questions = open.iter().all(|(line, _)| line.kind == PingKind::Question);
    let requests = open.iter().all(|(_, ask)| ask.item.request.is_some());
    let noun = if reviews {
        "review"
    } else if requests {
        "request"
    } else if open.iter().all(|(_, ask)| ask.item.request.is_none()) {
        "pull request"
    } else {
        "thing"
    };
    let news = open.iter().all(|(_, ask)| ask.turn.kind.is_news());
    match open.len() {
        0 => format!("Nothing here is waiting for {name} any more"),
        1 if questions => format!("Should this {noun} stay with {name}?"),
        count if questions => format!("Should these {count} {noun}s stay with {name}?"),
        _ if news => format!("News for {name}"),
        1 => format!("1 {noun} is waiting for {name}"),
        count => format!("{count} {noun}s are waiting for {name}"),
    }
}

fn entry(reader: &Reader, line: &NoticeLine, ask: &Ask, queue: &str) -> Entry {
    let item = &ask.item;
    let subject = subject(ask, line.bare);
    if let Some(Ended { how, .. }) = ask.ended.filter(|_| is_over(ask)) {
        return Entry {
            line: subject.text(format!(" ({how})")),
            done: !how.is_letting_go(),
            ..Entry::default()
        };
    }
    let horizon =
        ask.horizon.max(line.horizon).filter(|horizon| !item.traits.on_hold && *horizon < Timestamp::MAX);
    let horizon = horizon.map(|horizon| format!("due {}", moment(horizon, reader.zone)));
    let question = (line.kind == PingKind::Question).then(|| question(ask, line.bare));
    let reminder = (line.kind == PingKind::Reminder && item.request.is_none())
        .then(|| Line::of("You asked to be reminded of this."));
    let bounce = (line.kind == PingKind::Bounced)
        .then(|| Line::of("Your Stand turned this away: Standcall is not on its allowlist."));
    let mut details: Vec<_> = question.into_iter().chain(bounce).chain(reminder).collect();
    details.extend(stand_wording::hand_over(ask, reader.has_a_stand, line.bare));
    if line.bare {
        details.extend(horizon.map(Line::of));
        let address = if item.request.is_some() { &item.url } else { queue };
        return Entry { line: linked(subject, address), details, ..Entry::default() };
    }
    details.push(why(item));
    details.extend(item.own_files.iter().filter(|_| ask.is_review()).map(|files| files.line()));
    let facts: Vec<_> = match &item.why {
        Why::Asked { update_due: Some(due), .. } => {
            vec![format!("the customer is owed an update by {}", moment(*due, reader.zone))]
        }
        _ if item.request.is_some() => Vec::from_iter(horizon),
        _ if !ask.turn.kind.is_news() => {
            let on_hold = (item.traits.on_hold && !item.traits.optional && ask.is_review())
                .then(|| "not due for now".to_owned());
            item.traits
                .urgent
                .then(|| "urgent".to_owned())
                .into_iter()
                .chain(cost(&item.cost))
                .chain(horizon)
                .chain(on_hold)
                .collect()
        }
        _ => Vec::new(),
    };
    details.extend((!facts.is_empty()).then(|| Line::of(facts.join(" · "))));
    if reader.has_a_stand {
        details.extend(stand_wording::task(line, ask));
    }
    Entry { line: linked(subject, &item.url), details, ..Entry::default() }
}

/// A request has an address only if Standcall has a public one.
fn linked(line: Line, address: &str) -> Line {
    if address.is_empty() { line } else { line.text(" ").link(address) }
}

/// One line of the answer to `queue`.
pub fn queued(ask: &Ask, bare: bool, zone: &TimeZone) -> Entry {
    let horizon = ask.horizon.map(|horizon| format!(" · due {}", moment(horizon, zone))).unwrap_or_default();
    let line = if bare { subject(ask, true) } else { linked(subject(ask, false), &ask.item.url) };
    Entry { line, details: vec![Line::of(format!("{}{horizon}", ask.reason().words()))], ..Entry::default() }
}

/// Names the pull request or, where that may not be heard, only the kind of ask.
fn subject(ask: &Ask, bare: bool) -> Line {
    match (bare, ask.turn.kind) {
        (false, _) => Line::of(format!("{} \"", ask.item.subject)).outside(&ask.item.title).text("\""),
        (true, _) if let Some(source) = &ask.item.request => {
            Line::of(format!("{} from {}", ask.item.subject, source.sender()))
        }
        (true, TurnKind::Review) => Line::of("A review in a private repository"),
        (true, _) => Line::of("A pull request in a private repository"),
    }
}

fn question(ask: &Ask, bare: bool) -> Line {
    let item = &ask.item;
    let otherwise = match &item.next {
        _ if item.why.is_blocking() => {
            "Otherwise the author and the operator will hear that it is stuck.".to_owned()
        }
        _ if let Some(source) = &item.request => format!("Otherwise it goes back to {}.", source.sender()),
        Some(next) if !bare => format!("Otherwise {next} would be asked next."),
        Some(_) => "Otherwise somebody else would be asked.".to_owned(),
        None if ask.is_review() => "Otherwise it goes back to the author.".to_owned(),
        None => "Otherwise nobody is left to take it.".to_owned(),
    };
    Line::default().prose("It is past due. Is it still yours? Say `keep` if so. ").text(otherwise)
}

pub fn cost(cost: &Cost) -> Vec<String> {
    let size = format!("+{} −{} in {}", cost.additions, cost.deletions, counted(cost.files, "file"));
    let checks = match cost.checks {
        Checks::None => None,
        Checks::Pending => Some("checks running"),
        Checks::Passing => Some("checks pass"),
        Checks::Failing => Some("checks fail"),
    };
    let flags = [checks, cost.conflicts.then_some("has conflicts")].into_iter().flatten().map(str::to_owned);
    [size].into_iter().chain(flags).chain(cost.stacked_on.map(|base| format!("builds on #{base}"))).collect()
}

/// GitHub's own list of what waits for whoever is signed in.
fn review_queue(item: &Item) -> String {
    let site = item.url.splitn(4, '/').take(3).collect::<Vec<_>>().join("/");
    format!("{site}/pulls/review-requested")
}
