//! What holds for any history of a pull request.

use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::scene::{Event, LOGINS, PAT, Scene, Who, person};
use crate::domain::asks::end::End;
use crate::domain::asks::instruction::Says;
use crate::domain::asks::ledger::{Act, PingKind, Record};
use crate::domain::base::time::Later;
use crate::domain::review::comments::Shape;
use crate::domain::review::plan::Plan;
use crate::domain::review::snapshot::ReviewKind;

/// Each event, with the minutes that pass after it.
type History = Vec<(Event, u64)>;

fn reviewer() -> impl Strategy<Value = Who> {
    select((0..LOGINS.len()).filter(|who| *who != PAT).collect::<Vec<_>>())
}

fn anybody() -> impl Strategy<Value = Who> {
    0..LOGINS.len()
}

fn on_github() -> impl Strategy<Value = Event> {
    let kinds = vec![ReviewKind::Approved, ReviewKind::ChangesRequested, ReviewKind::Commented];
    let shapes = vec![Shape::Praise, Shape::Statement, Shape::Question];
    prop_oneof![
        4 => reviewer().prop_map(Event::Request),
        1 => reviewer().prop_map(Event::Unrequest),
        6 => (reviewer(), select(kinds)).prop_map(|(who, kind)| Event::Review(who, kind)),
        5 => select(vec![Event::Push, Event::Comment(PAT, Shape::Statement)]),
        4 => (reviewer(), select(shapes)).prop_map(|(who, shape)| Event::Comment(who, shape)),
        1 => reviewer().prop_map(Event::Assign),
        1 => anybody().prop_map(Event::DraftAs),
        3 => select(vec![Event::ToggleDraft, Event::ToggleRedCheck, Event::ToggleConflicts, Event::ToggleAutoMerge]),
        2 => select(vec!["urgent", "hold", "awaiting-author"]).prop_map(Event::ToggleLabel),
        1 => (1..3u32).prop_map(Event::RequireApprovals),
    ]
}

fn in_chat() -> impl Strategy<Value = Event> {
    let snooze = Act::Snooze { span: Duration::from_hours(24) };
    let pass_to = |to: Who| Act::Pass { to: Some((&person(to)).into()) };
    let assign = |to: Who| Says::Assign { to: (&person(to)).into(), agent: None };
    prop_oneof![
        6 => (anybody(), select(vec![Act::Keep, snooze, Act::Pass { to: None }, Act::NotMine, Act::Fine, Act::Undo]))
            .prop_map(|(who, act)| Event::Say(who, act)),
        2 => (anybody(), reviewer()).prop_map(move |(who, to)| Event::Say(who, pass_to(to))),
        1 => (reviewer(), select(vec![Says::Mute, Says::Take])).prop_map(|(who, says)| Event::Instruct(who, says)),
        1 => reviewer().prop_map(move |to| Event::Instruct(PAT, assign(to))),
        1 => (0..5u64).prop_map(|days| Event::Park { days }),
        2 => (anybody(), 1..9u64).prop_map(|(who, days)| Event::GoAway { who, days }),
        1 => anybody().prop_map(Event::Deactivate),
        1 => anybody().prop_map(Event::LeaveChat),
    ]
}

fn history() -> impl Strategy<Value = History> {
    let minutes = select(vec![1, 1, 15, 180, 24 * 60, 50 * 60, 100 * 60, 9 * 24 * 60]);
    proptest::collection::vec((prop_oneof![2 => on_github(), 1 => in_chat()], minutes), 1..14)
}

/// One plan of a history.
struct Moment<'a> {
    /// As it was before the plan.
    ledger: &'a [Record],
    plan: &'a Plan,
    /// As it is after it.
    scene: &'a Scene,
    last_event_at: jiff::Timestamp,
}

/// Plans after each event and delivery, and whenever a plan asks to be woken.
fn play(history: &History, mut check: impl FnMut(&Moment)) {
    let mut scene = Scene::among(&["ada", "bo", "cy", "di"]);
    for (event, minutes) in history {
        scene.apply(event);
        let last_event_at = scene.now;
        let end = scene.now.later(Duration::from_mins(*minutes));
        while scene.now < end {
            let ledger = scene.ledger.clone();
            let plan = scene.keep(scene.plan(scene.now));
            check(&Moment { ledger: &ledger, plan: &plan, scene: &scene, last_event_at });
            if scene.deliver(scene.now) {
                continue;
            }
            assert!(plan.wake_at.is_none_or(|wake_at| wake_at > scene.now), "it would never come to rest");
            scene.now = [plan.wake_at, scene.next_ping()].into_iter().flatten().fold(end, Ord::min);
        }
    }
}

fn count(record: &Record, kind: PingKind) -> usize {
    record.pings.iter().filter(|(ping, _)| ping.kind == kind).count()
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn it_is_held_parked_or_flagged(history in history()) {
        play(&history, |Moment { plan: Plan { verdict, .. }, .. }| {
            let is_seen_to = !verdict.holders.is_empty() || verdict.parked.is_some() || !verdict.flags().is_empty();
            assert!(is_seen_to || !verdict.state.has_holders(), "{verdict:#?}");
        });
    }

    #[test]
    fn planning_twice_changes_nothing(history in history()) {
        play(&history, |Moment { plan, scene, .. }| {
            let again = scene.plan(scene.now);
            assert_eq!(again.ledger, plan.ledger);
            assert_eq!(again.memory, plan.memory);
            assert_eq!(again.verdict, plan.verdict);
        });
    }

    #[test]
    fn no_turn_is_told_twice(history in history()) {
        play(&history, |Moment { scene, last_event_at, .. }| {
            for (position, record) in scene.ledger.iter().enumerate() {
                assert_eq!(count(record, PingKind::Turn), 1);
                let news = record.pings.iter().filter(|(ping, _)| ping.kind == PingKind::News);
                assert!(news.into_iter().all(|(ping, _)| ping.created_at <= *last_event_at), "time alone is no news");
                let renewals = record.responses.len() + count(record, PingKind::News);
                assert!(count(record, PingKind::Question) <= renewals + 1, "{record:#?}");

                let is_the_same_turn =
                    |earlier: &&Record| earlier.ask.holder == record.ask.holder && earlier.ask.turn == record.ask.turn;
                let Some(earlier) = scene.ledger[..position].iter().rfind(is_the_same_turn) else { continue };
                let ended = earlier.ask.ended.expect("one turn has one open ask");
                let was_told_lately = earlier
                    .told_at()
                    .is_some_and(|told_at| record.ask.opened_at < told_at.later(Duration::from_hours(2)));
                assert!(ended.how.is_letting_go() || !was_told_lately, "{earlier:#?} {record:#?}");
            }
        });
    }

    #[test]
    fn who_is_named_as_next_gets_it(history in history()) {
        play(&history, |Moment { ledger, plan, .. }| {
            let mut lapsed = Vec::new();
            for (before, after) in ledger.iter().zip(&plan.ledger) {
                if before.ask.is_open() && after.ask.ended_as(End::Lapsed) {
                    lapsed.push(&before.ask);
                }
            }
            // Of two that lapse in one moment, each can take away the other's successor.
            let [ask] = lapsed[..] else { return };
            let Some(next) = &ask.item.next else { return };
            let holders = &plan.verdict.holders;
            assert!(holders.iter().any(|holder| holder.login == *next), "{next} is not in {holders:?}");
        });
    }
}
