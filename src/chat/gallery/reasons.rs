//! An ask for each reason, on Pat's pull request.

use std::time::Duration;

use jiff::civil::date;

use super::{ADDRESS, TITLE, at};
use crate::domain::asks::ask::{Ask, Item, Traits};
use crate::domain::asks::cost::{Checks, Cost, OwnFiles};
use crate::domain::asks::end::End;
use crate::domain::asks::ground::{Count, Ground};
use crate::domain::asks::ledger::Record;
use crate::domain::asks::reasons::{MergeHold, MergeRefusal, Rule, Silence, Stale};
use crate::domain::asks::request::Provenance;
use crate::domain::asks::turn::{Turn, TurnKind};
use crate::domain::asks::why::{Departure, Drafted, Lack, Pick, Reason, Reply, Return, Stake, Why};
use crate::domain::base::account::Holder;
use crate::domain::base::ids::{Login, RepoId};
use crate::domain::base::subject::{PullKey, PullRef, Subject, SubjectRef};
use crate::domain::base::text::Untrusted;
use crate::domain::people::samples::account;

pub type Captioned = (&'static str, Record);

pub fn all() -> Vec<Captioned> {
    [first_reviews(), further_reviews(), answers(), fixes(), endgames(), news(), requests()].concat()
}

pub fn requested() -> Record {
    record(TurnKind::Review, Why::ReviewRequested { blocking: false })
}

pub fn record(kind: TurnKind, why: Why) -> Record {
    let subject = Subject::Pull(PullKey { repo: RepoId(1), number: 7 });
    let item = Item {
        subject: SubjectRef::Pull(PullRef { repo: "acme/api".into(), number: 7 }),
        branch: None,
        private: true,
        title: Untrusted::new(TITLE),
        url: ADDRESS.to_owned(),
        author: Some("pat".into()),
        why,
        pick: None,
        difference: None,
        own_files: None,
        cost: Cost { additions: 120, deletions: 8, files: 4, checks: Checks::Passing, ..Cost::default() },
        priority: false,
        next: None,
        request: None,
        traits: Traits::default(),
    };
    let ask = Ask {
        id: Ask::nth_id(subject, 1),
        subject,
        holder: Holder::from(&account(1, "ada")),
        turn: Turn { kind, after: None },
        item,
        opened_at: at(4, 9),
        basis: None,
        requested_at: None,
        horizon: kind.falls_due().then(|| at(6, 9)),
        backlog: None,
        ended: None,
    };
    Record { ask, pings: Vec::new(), responses: Vec::new() }
}

pub fn with(mut record: Record, edit: impl FnOnce(&mut Item)) -> Record {
    edit(&mut record.ask.item);
    record
}

fn bo() -> Vec<Login> {
    vec!["bo".into()]
}

fn lint() -> Vec<Untrusted> {
    vec![Untrusted::new("lint")]
}

fn first_reviews() -> Vec<Captioned> {
    let picked = |edit: fn(&mut Pick)| {
        let mut pick = Pick::new(Rule::Approvals);
        edit(&mut pick);
        with(record(TurnKind::Review, Why::Solicited), |item| item.pick = Some(pick))
    };
    let in_turn = |pick: &mut Pick| {
        let folder = Some(Untrusted::new("src/upload"));
        pick.grounds = vec![Ground::Reviewed { count: Count { pulls: 6, days: 90 }, folder }, Ground::Turn];
    };
    let on_call = |pick: &mut Pick| pick.grounds = vec![Ground::OnCall { team: "Payments".into() }];
    vec![
        ("A review is requested", requested()),
        ("Standcall picks a reviewer", picked(in_turn)),
        ("It is urgent", with(picked(on_call), |item| item.traits.urgent = true)),
        ("A colleague hands it off", picked(|pick| pick.passed_by = Some("bo".into()))),
        ("The author adds a reviewer", picked(|pick| pick.added_by = Some("pat".into()))),
        ("The requested reviewer is away", picked(|pick| pick.covers = Some("bo".into()))),
        ("It has its approvals already", with(requested(), |item| item.traits.optional = true)),
    ]
}

fn further_reviews() -> Vec<Captioned> {
    let review = |why| record(TurnKind::Review, why);
    let changed = |why| {
        with(review(why), |item| {
            item.difference = Some(format!("{ADDRESS}/files/1a2b3c4..5d6e7f8"));
            item.own_files = OwnFiles::of(&[&"src/upload/retry.rs".to_owned()]);
        })
    };
    vec![
        ("The author has pushed", changed(Why::FindingAddressed { stake: Stake::Block })),
        (
            "The author has replied",
            review(Why::AuthorReplied { stake: Stake::Review, reply: Reply::Comment }),
        ),
        ("A comment was no approval", review(Why::ReviewUnfinished { stake: Stake::Review })),
        ("A thread is still open", review(Why::ReviewUnfinished { stake: Stake::Thread })),
        (
            "An approval still counts",
            changed(Why::StaleApproval { stale: Stale::ChangeDiffers, counts: true }),
        ),
        ("An approval is gone", changed(Why::StaleApproval { stale: Stale::DismissedOnPush, counts: false })),
    ]
}

fn answers() -> Vec<Captioned> {
    let answer = |why| record(TurnKind::Answer, why);
    let draft = |drafted| record(TurnKind::MarkReady, Why::StillADraft { drafted });
    let labelled = Why::Labelled { label: Untrusted::new("awaiting-author"), red_checks: Vec::new() };
    vec![
        ("Changes are requested", answer(Why::ChangesRequested { by: bo() })),
        ("There are comments", answer(Why::Feedback { by: bo(), comments: 3, approved_by: Vec::new() })),
        ("An approval has comments", answer(Why::Feedback { by: bo(), comments: 1, approved_by: bo() })),
        ("A label hands it back", answer(labelled)),
        ("A reviewer made it a draft", draft(Drafted::By { login: "bo".into() })),
        ("An agent has finished", with(draft(Drafted::ByAgent), |item| item.author = Some("Copilot".into()))),
    ]
}

fn fixes() -> Vec<Captioned> {
    let fix = |why| record(TurnKind::Fix, why);
    let refused = |refusal, unreported| fix(Why::MergeRefused { refusal, unreported });
    vec![
        ("A required check fails", fix(Why::ChecksFailing { checks: lint() })),
        ("It conflicts", fix(Why::Conflicts)),
        ("A required check never ran", refused(MergeRefusal::Stalled, lint())),
        ("The merge queue threw it out", refused(MergeRefusal::ThrownOut, Vec::new())),
        ("It is behind", refused(MergeRefusal::Behind, Vec::new())),
    ]
}

fn endgames() -> Vec<Captioned> {
    let ready = |author_is, red_checks| {
        record(TurnKind::Merge, Why::ReadyToMerge { by: bo(), author_is, red_checks })
    };
    let gone = vec![Departure { login: "bo".into(), how: End::Passed }];
    let nobody = Why::NeedsReviewer { vacancies: 1, untold: Vec::new(), gone, lack: Lack::NobodyFree };
    let blocked = Why::BlockStuck { by: bo(), back_on: Some(date(2027, 1, 18)) };
    let (undone, author_is) = (Reason::ChangesRequested, Some(Silence::Away));
    vec![
        ("It is ready", ready(None, Vec::new())),
        ("It is ready, but for a check", ready(None, lint())),
        ("It is ready, and its author cannot merge", ready(Some(Silence::NoWriteAccess), Vec::new())),
        ("Nobody is left to review", record(TurnKind::FindReviewer, nobody)),
        ("The blocker is away", record(TurnKind::Unblock, blocked)),
        (
            "The author has let it go",
            record(TurnKind::Decide, Why::NeedsDecision { undone, since: at(1, 9), author_is }),
        ),
    ]
}

fn news() -> Vec<Captioned> {
    let moved = Why::Reassigned { from: "ada".into(), because: End::Lapsed, to: bo(), back_on: None };
    let held = Why::StillHeld { hold: MergeHold::Label(Untrusted::new("do-not-merge")) };
    let returns = vec![Return { login: "bo".into(), at: date(2027, 1, 5).at(9, 0, 0, 0) }];
    let stuck = Why::Escalated { team: "Payments".into(), undone: Reason::Solicited, with: Vec::new() };
    vec![
        ("A review has moved", record(TurnKind::Reassigned, moved)),
        ("A thread is answered", record(TurnKind::Replied, Why::ThreadAnswered)),
        ("It has been on hold for long", record(TurnKind::StillHeld, held)),
        ("Nobody is at work", record(TurnKind::NobodyAtWork, Why::NobodyAtWork { returns })),
        ("A lead is told", record(TurnKind::Escalated, stuck)),
        ("Two agents go back and forth", record(TurnKind::PingPong, Why::PingPong { of: bo() })),
    ]
}

fn requests() -> Vec<Captioned> {
    let request = |kind, why| {
        with(record(kind, why), |item| {
            item.subject = SubjectRef::Request(12);
            item.title = Untrusted::new("Rotate the staging keys");
            item.url = "https://standcall.example.org/requests/12".to_owned();
            let span = Duration::from_hours(16);
            item.request = Some(Provenance { sender: Some("Bo".into()), room: None, span });
        })
    };
    vec![
        (
            "A request",
            request(TurnKind::Request, Why::Asked { news: None, customer: None, update_due: None }),
        ),
        ("A request that nobody has", request(TurnKind::FindHolder, Why::NeedsHolder { let_go: None })),
    ]
}
