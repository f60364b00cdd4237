//! The words of a notice. Its first line says who wants what on which pull request, and the next has the facts.

mod answers;
mod authors;
mod due;
mod ended;
mod news;
mod reviews;
mod saying;
pub mod stands;

use jiff::Timestamp;

use self::answers::Answer;
use self::saying::{Saying, Speaking};
use super::notice::{Bulletin, NoticeLine};
use crate::domain::asks::ask::{Ask, Item};
use crate::domain::asks::end::End;
use crate::domain::asks::ledger::{PingKind, Record};
use crate::domain::asks::turn::TurnKind;
use crate::domain::asks::why::Why;
use crate::domain::base::ids::{Login, Name};
use crate::domain::base::message::{Entry, Line, Message};
use crate::domain::base::text::Untrusted;
use crate::domain::base::words::{capitalised, counted};
use crate::domain::people::voice::Voice;

/// Who reads a notice.
pub struct Reader<'a> {
    pub voice: Voice<'a>,
    /// An opaque address that shows the notice's asks after sign-in.
    pub page: Option<String>,
    pub answers: Answers,
}

/// How a reader can answer.
#[derive(Clone, Copy, PartialEq)]
pub enum Answers {
    /// With its controls, or in a person's words.
    AsAPerson,
    /// Only with exact commands.
    AsAStand,
    /// Nothing said in that chat is heard just now, or they only seem to be the holder.
    NotHere { is_a_stand: bool },
}

impl Reader<'_> {
    fn is_a_stand(&self) -> bool {
        matches!(self.answers, Answers::AsAStand | Answers::NotHere { is_a_stand: true })
    }
}

/// One ask, as a message shows it.
pub struct Shown<'a> {
    pub record: &'a Record,
    /// The place may not hear what it is about.
    pub bare: bool,
    /// What its holder was pinged with. A list that they asked for has none.
    pub line: Option<&'a NoticeLine>,
}

impl Shown<'_> {
    fn ask(&self) -> &Ask {
        &self.record.ask
    }

    /// News stays as it was said, unless what it told of has been taken back.
    fn is_over(&self) -> bool {
        let ask = self.ask();
        !ask.is_open() && (!ask.turn.kind.stays_as_said() || ask.ended_as(End::TakenBack))
    }

    /// It asks whether they keep it, and they have yet to say.
    fn is_questioned(&self) -> bool {
        self.record.question().is_some_and(|(ping, _)| self.line.is_none_or(|line| line.ping == ping.id))
    }

    fn due(&self) -> Option<Timestamp> {
        let due = self.ask().horizon.max(self.line.and_then(|line| line.horizon))?;
        (!self.ask().item.traits.on_hold && due < Timestamp::MAX).then_some(due)
    }

    fn answers(&self) -> Vec<Answer> {
        answers::to(self.ask(), self.is_questioned())
    }
}

pub fn notice(reader: &Reader, all: &[Shown]) -> Message {
    let open: Vec<_> = all.iter().filter(|shown| !shown.is_over()).collect();
    let entries = all.iter().map(|shown| entry(reader, shown, all.len() == 1)).collect();
    let mut message = Message::of(entries, Line::of(headline(&reader.voice, &open)));
    message.more = all.iter().find_map(|shown| way_in(reader, &shown.ask().item));

    let answerable: Vec<_> = open.iter().map(|shown| (shown.ask(), shown.bare)).collect();
    match reader.answers {
        Answers::AsAPerson => message.hint = hint(&open, all.len() == 1),
        Answers::AsAStand => message.footer = stands::how_to_answer(&answerable),
        Answers::NotHere { .. } => {
            let page = reader.page.as_ref().filter(|_| open.iter().any(|shown| !shown.answers().is_empty()));
            message.footer = page.map(|page| Line::default().labelled("Put it off or hand it off", page));
        }
    }
    message
}

/// For a message that mentions only a Stand. An edit takes that mention away, so the first line says whose it is.
pub fn for_owner(mut notice: Message, owner: &Name) -> Message {
    let first_line = match notice.entries.first_mut() {
        Some(only) if notice.headline.is_empty() => &mut only.line,
        _ => &mut notice.headline,
    };
    *first_line = Line::of(format!("For {owner} · ")).then(std::mem::take(first_line));
    notice
}

/// The entries of a list that somebody asked for, and what they can type about those.
pub fn queue(reader: &Reader, all: &[Shown]) -> Message {
    let open: Vec<_> = all.iter().collect();
    let headline = if all.is_empty() { "Nothing is waiting for you" } else { "Waiting for you" };
    Message {
        entries: all.iter().map(|shown| entry(reader, shown, false)).collect(),
        hint: hint(&open, false).filter(|_| reader.answers == Answers::AsAPerson),
        more: reader.page.clone(),
        ..Message::saying(Line::of(headline))
    }
}

/// Why an ask is its holder's, for a page or a tool.
pub fn detail(ask: &Ask) -> String {
    let voice = Voice::for_anybody(ask.opened_at);
    let title = Line::of(ask.item.subject.to_string());
    let Saying { lead, facts } = saying(&Speaking { item: &ask.item, voice: &voice, title });
    Line::dotted([lead].into_iter().chain(facts)).plain()
}

/// For somebody who only seems to be the holder.
pub fn guessed(notice: Message, login: &Login, evidence: &Untrusted) -> Message {
    let why =
        Line::of(format!("This is for you if you are {login} on GitHub. Standcall thinks so because: "));
    Message { footer: Some(why.outside(evidence)), ..notice }
}

/// In place of a notice whose accounts have turned out not to be its holder's. It names nothing.
pub fn withdrawn() -> Message {
    Message::saying(Line::of("This was meant for another account. Nothing is asked of you here."))
}

/// What does not fit is still in the room's context, in the map.
pub fn bulletins(bulletins: &[Bulletin]) -> Message {
    let entry = |bulletin: &Bulletin| {
        Entry::new(Line::of(format!("{}, {}: ", bulletin.sender, bulletin.kind)).note(&bulletin.text), [])
    };
    Message {
        entries: bulletins.iter().map(entry).collect(),
        ..Message::saying(Line::of("For context, with nothing asked of anybody"))
    }
}

fn headline(voice: &Voice, open: &[&Shown]) -> String {
    let all = |holds: fn(&Ask) -> bool| open.iter().all(|shown| holds(shown.ask()));
    let count = open.len() as u32;
    if count == 0 {
        return "All of this is over".to_owned();
    }
    if all(|ask| ask.turn.kind.is_news()) {
        return "News of pull requests, with nothing for you to do".to_owned();
    }
    let (are, need) = if count == 1 { ("is", "needs") } else { ("are", "need") };
    if !all(Ask::is_review) {
        let thing = match (all(|ask| ask.item.request.is_some()), all(|ask| ask.item.request.is_none())) {
            (true, _) => "request",
            (_, true) => "pull request",
            _ => "thing",
        };
        return format!("{} {need} you", counted(count, thing));
    }
    let reviews = counted(count, "review");
    if open.iter().all(|shown| shown.is_questioned()) {
        return format!("{reviews} of yours {are} overdue");
    }
    let mut authors = Vec::new();
    for shown in open {
        match &shown.ask().item.author {
            Some(author) if !shown.bare && authors.contains(author) => {}
            Some(author) if !shown.bare => authors.push(author.clone()),
            _ => return format!("{reviews} {are} waiting for you"),
        }
    }
    let need = if authors.len() == 1 { "needs" } else { "need" };
    format!("{} {need} {reviews} from you", voice.names(&authors))
}

fn hint(open: &[&Shown], is_alone: bool) -> Option<Line> {
    let answers: Vec<_> = open.iter().flat_map(|shown| shown.answers()).collect();
    let example = open.iter().find(|shown| !shown.bare && !shown.answers().is_empty());
    match (is_alone, example) {
        (true, _) => answers::hint_for_one(&answers),
        (false, Some(example)) => answers::hint_for_several(&answers, example.ask(), &example.answers()),
        (false, None) => None,
    }
}

fn entry(reader: &Reader, shown: &Shown, is_alone: bool) -> Entry {
    let (ask, voice) = (shown.ask(), &reader.voice);
    let item = &ask.item;
    let speaking = Speaking { item, voice, title: title(reader, shown) };
    let named = |line: Line| if shown.bare { line } else { line.aside(&item.subject) };
    if let Some(ended) = ask.ended.filter(|_| shown.is_over()) {
        let (mark, line) = ended::line(&speaking, ask.turn.kind, ended, shown.bare);
        return Entry::marked(mark, named(line));
    }

    let Saying { mut lead, mut facts } = if shown.bare { bare(&speaking, ask) } else { saying(&speaking) };
    if !shown.bare && !ask.turn.kind.is_news() {
        facts.extend(reviews::size(ask));
    }
    let mut details = Vec::new();
    if shown.is_questioned() {
        details.push(due::consequence(&speaking, ask, shown.due(), shown.bare));
        if matches!(ask.turn.kind, TurnKind::Fix | TurnKind::Merge) && !shown.bare {
            facts.insert(0, saying(&Speaking { item, voice, title: Line::of("It") }).lead);
        }
        lead = due::lead(&speaking, shown.record, shown.bare);
    } else {
        let is_first = facts.is_empty();
        facts.extend(
            deadline(voice, shown).map(|words| Line::of(if is_first { capitalised(&words) } else { words })),
        );
    }
    match shown.line.map(|line| line.kind) {
        Some(PingKind::Reminder) if item.request.is_none() => lead = Line::of("Reminder: ").then(lead),
        Some(PingKind::Bounced) => {
            details.push(Line::of("Your Stand turned this away: Standcall is not on its allowlist."));
        }
        _ => {}
    }
    if item.traits.urgent && !shown.bare {
        lead = Line::of("Urgent: ").then(lead);
    }
    details.push(Line::dotted(facts));
    details
        .extend(item.own_files.iter().filter(|_| ask.is_review() && !shown.bare).map(|files| files.line()));
    details.extend(stands::hand_over(ask, reader.is_a_stand(), shown.bare));
    if reader.is_a_stand() && !shown.bare {
        details.extend(stands::task(shown.line.and_then(|line| line.head.as_ref()), ask));
    }

    let controls = match reader.answers {
        Answers::AsAPerson if is_alone => answers::controls(&speaking, ask, &shown.answers(), shown.bare),
        Answers::AsAPerson if !shown.bare => answers::one_menu(&speaking, ask, &shown.answers()),
        _ => Vec::new(),
    };
    Entry { controls, ..Entry::new(named(lead), details) }
}

fn saying(speaking: &Speaking) -> Saying {
    let why = &speaking.item.why;
    let found = reviews::saying(speaking, why).or_else(|| authors::saying(speaking, why));
    found.unwrap_or_else(|| news::saying(speaking, why))
}

/// Says only what kind of thing is wanted.
fn bare(speaking: &Speaking, ask: &Ask) -> Saying {
    let opening = match ask.turn.kind {
        TurnKind::Review => "Your review is needed on ",
        _ if ask.item.request.is_some() => "You are needed on ",
        kind if kind.is_news() => "There is news of ",
        _ => "It is your turn on ",
    };
    Saying::of(speaking.before_title(opening))
}

fn title(reader: &Reader, shown: &Shown) -> Line {
    let item = &shown.ask().item;
    if !shown.bare {
        return Line::default().title(&item.title, &item.url);
    }
    match (&item.request, way_in(reader, item)) {
        (Some(source), _) if item.url.is_empty() => {
            Line::of(format!("{} from {}", item.subject, source.sender()))
        }
        (Some(source), _) => Line::of(format!("{} from {} (", item.subject, source.sender()))
            .labelled("open", &item.url)
            .text(")"),
        (None, Some(page)) => {
            Line::of("a pull request in a private repository (").labelled("open", page).text(")")
        }
        (None, None) => Line::of("a pull request in a private repository"),
    }
}

fn deadline(voice: &Voice, shown: &Shown) -> Option<String> {
    let (ask, traits) = (shown.ask(), &shown.ask().item.traits);
    match (&ask.item.why, shown.due()) {
        (Why::Asked { update_due: Some(due), .. }, _) if !shown.bare => {
            Some(format!("the customer is owed an update by {}", voice.time(*due)))
        }
        (_, Some(due)) => Some(format!("by {}", voice.time(due))),
        _ => (traits.on_hold && !traits.optional && ask.is_review()).then(|| "not due for now".to_owned()),
    }
}

/// Standcall's own page, or else GitHub's list of what waits for whoever is signed in.
fn way_in(reader: &Reader, item: &Item) -> Option<String> {
    if reader.page.is_some() || item.request.is_some() {
        return reader.page.clone();
    }
    let site = item.url.splitn(4, '/').take(3).collect::<Vec<_>>().join("/");
    Some(format!("{site}/pulls/review-requested"))
}
