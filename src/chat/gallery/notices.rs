//! A notice through its life, and for each kind of reader.

use super::reasons::{self, record, requested, with};
use super::{Exhibit, at, voice};
use crate::domain::asks::delivery::Delivery;
use crate::domain::asks::end::{End, Ended, Given};
use crate::domain::asks::ledger::{Ping, PingKind, Record};
use crate::domain::asks::turn::TurnKind;
use crate::domain::asks::why::{Reply, Stake, Why};
use crate::domain::base::message::Message;
use crate::domain::base::subject::{PullRef, SubjectRef};
use crate::domain::base::text::Untrusted;
use crate::domain::messaging::notice::NoticeLine;
use crate::domain::messaging::wording::{self, Answers, Reader, Shown};
use crate::domain::people::map::Map;

pub fn all(map: &Map) -> Vec<Exhibit> {
    let reader = reader(map, Answers::AsAPerson);
    let first = |(caption, record)| Exhibit::ping(caption, notice(&reader, &[record]));
    let mut all: Vec<_> = reasons::all().into_iter().map(first).collect();
    all.extend(when_due(map));
    all.extend(several(&reader));
    all.extend(for_other_readers(map));
    all.extend(afterwards(&reader));
    all
}

fn reader(map: &Map, answers: Answers) -> Reader<'_> {
    let page = Some("https://standcall.example.org/n/k3J9".to_owned());
    Reader { voice: voice(map, at(4, 9)), page, answers }
}

fn shown(records: &[Record]) -> Vec<Shown<'_>> {
    records.iter().map(|record| Shown { record, bare: false, line: None }).collect()
}

fn notice(reader: &Reader, records: &[Record]) -> Message {
    wording::notice(reader, &shown(records))
}

/// The requested review, as one kind of ping shows it.
fn pinged(reader: &Reader, kind: PingKind) -> Message {
    let record = requested();
    let line = NoticeLine {
        ask: record.ask.id.clone(),
        ping: "ping".into(),
        kind,
        bare: false,
        horizon: None,
        head: Some("5d6e7f8a9b0c1d2e3f4a5b6c7d8e9f0a1b2c3d4e".into()),
        owed: Vec::new(),
    };
    wording::notice(reader, &[Shown { record: &record, bare: false, line: Some(&line) }])
}

fn when_due(map: &Map) -> Vec<Exhibit> {
    let now = at(6, 9);
    let reader = Reader { voice: voice(map, now), ..reader(map, Answers::AsAPerson) };
    let questioned = |mut record: Record| {
        let (id, kind) = ("ping".into(), PingKind::Question);
        let ping =
            Ping { id, kind, created_at: now, ready_at: now, due_at: now, wanted: true, after_responses: 0 };
        record.pings.push((ping, Delivery::default()));
        record.ask.horizon = Some(at(8, 9));
        notice(&reader, &[record])
    };
    let for_bo_next = |record| with(record, |item| item.next = Some("bo".into()));
    let replied =
        record(TurnKind::Review, Why::AuthorReplied { stake: Stake::Review, reply: Reply::Comment });
    let changes = record(TurnKind::Answer, Why::ChangesRequested { by: vec!["bo".into()] });
    vec![
        Exhibit::ping("A review is due", questioned(for_bo_next(requested()))),
        Exhibit::ping("Another look is due", questioned(for_bo_next(replied))),
        Exhibit::ping("An answer is due", questioned(for_bo_next(changes))),
        Exhibit::ping("A fix is due", questioned(record(TurnKind::Fix, Why::Conflicts))),
    ]
}

fn several(reader: &Reader) -> Vec<Exhibit> {
    let another = |record, number, title| {
        with(record, |item| {
            item.subject = SubjectRef::Pull(PullRef { repo: "acme/web".into(), number });
            item.url = format!("https://github.com/acme/web/pull/{number}");
            item.title = Untrusted::new(title);
        })
    };
    let second = another(requested(), 31, "Show upload progress");
    let own = another(record(TurnKind::Fix, Why::Conflicts), 28, "Drop the old uploader");
    let hostile = another(requested(), 32, "@everyone <!channel> [fix](https://evil.example) **now** <b>");
    vec![
        Exhibit::ping("Two reviews", notice(reader, &[requested(), second.clone()])),
        Exhibit::ping("A review and a fix", notice(reader, &[requested(), own.clone()])),
        Exhibit::quiet("One of two is done", notice(reader, &[approved(), second])),
        Exhibit::quiet("The answer to `queue`", wording::queue(reader, &shown(&[requested(), own]))),
        Exhibit::ping("A title that tries to ping and to link", notice(reader, &[hostile])),
        Exhibit::ping("A reminder that was asked for", pinged(reader, PingKind::Reminder)),
        Exhibit::ping("A Stand turned it away", pinged(reader, PingKind::Bounced)),
    ]
}

fn for_other_readers(map: &Map) -> Vec<Exhibit> {
    let (person, stand) = (reader(map, Answers::AsAPerson), reader(map, Answers::AsAStand));
    let unheard = reader(map, Answers::NotHere { is_a_stand: false });
    let note = Untrusted::new("The retries look right, but I cannot judge the timeout.");
    let handed_over = with(requested(), |item| item.traits.from_stand = Some(note));
    let bare = wording::notice(&person, &[Shown { record: &requested(), bare: true, line: None }]);
    let evidence = Untrusted::new("your profile names that account");
    let guess = wording::guessed(notice(&unheard, &[requested()]), &"ada".into(), &evidence);
    vec![
        Exhibit::ping("For a Stand", wording::for_owner(pinged(&stand, PingKind::Turn), &"Ada".into())),
        Exhibit::quiet("A Stand's answer was unclear", wording::stands::hint(&[(&requested().ask, false)])),
        Exhibit::ping("A Stand hands it to its owner", notice(&person, &[handed_over])),
        Exhibit::ping("Where outsiders may read", bare),
        Exhibit::ping("Where answers are not heard", notice(&unheard, &[requested()])),
        Exhibit::ping("For somebody who only seems to be the reviewer", guess),
        Exhibit::quiet("It went to the wrong account", wording::withdrawn()),
    ]
}

fn approved() -> Record {
    let mut record = requested();
    record.ask.ended = Some(Ended { at: at(5, 9), how: End::Answered, review: Some(Given::Approval) });
    record
}

fn afterwards(reader: &Reader) -> Vec<Exhibit> {
    let ended = |how: End| {
        let mut record = requested();
        record.ask.ended = Some(Ended { at: at(5, 9), how, review: None });
        Exhibit::quiet(format!("Afterwards: {how}"), notice(reader, &[record]))
    };
    let ends = [End::Passed, End::Lapsed, End::Away, End::Unrequested, End::Draft, End::Merged, End::Closed];
    let mut all = vec![Exhibit::quiet("Afterwards: approved", notice(reader, &[approved()]))];
    all.extend(ends.map(ended));
    all
}
