use super::super::plan::{Situation, plan};
use super::super::sample::{account, at, pull, reviewed};
use super::super::snapshot::{Requested, ReviewKind, ReviewRequest};
use super::*;
use crate::domain::base::policy::Policy;
use crate::domain::people::map::Map;

fn first(pull: Snapshot) -> Tracked {
    renewed(None, pull, at(10), Origin::Backlog, Some(at(5)))
}

fn then(last: &Tracked, pull: Snapshot) -> Tracked {
    renewed(Some(last), pull, at(20), Origin::Sweep, Some(at(5)))
}

#[test]
fn a_read_is_needed_at_a_horizon_or_out_of_reach_and_a_webhooks_hint_is_kept() {
    let requests = vec![ReviewRequest { of: Requested::Account(account("ada")), at: None, by_hand: false }];
    let last = first(Snapshot { requests, ..pull() });
    let (pull, policy, map) = (&last.snapshot, &Policy::default(), &Map::default());
    let situation = Situation {
        pull,
        read_at: at(10),
        now: at(10),
        policy,
        map,
        downtime: &[],
        instructions: &[],
        writers: None,
        candidates: &[],
    };
    let mut ledger = plan(&situation, Memory::default(), Vec::new()).ledger;
    ledger.iter_mut().for_each(|record| record.ask.horizon = Some(at(100)));
    for (hinted, in_reach, now, expected) in [
        (None, true, 99, None),
        (None, true, 100, Some(Origin::Refresh)),
        (None, false, 99, Some(Origin::Refresh)),
        (Some(Origin::Sweep), true, 99, Some(Origin::Sweep)),
        (Some(Origin::Sweep), true, 100, Some(Origin::Refresh)),
        (Some(Origin::Webhook), false, 100, Some(Origin::Webhook)),
    ] {
        let needed = read_needed(hinted.map(Read::new), Some(&last), &ledger, in_reach, at(now));
        assert_eq!(needed.map(|read| read.origin), expected, "{hinted:?}, {in_reach}, {now}");
    }
}

#[test]
fn backlog_is_what_was_there_first_and_has_not_changed() {
    let old = first(pull());
    assert!(old.memory.backlog && then(&old, pull()).memory.backlog);
    assert!(!then(&old, Snapshot { updated_at: at(15), ..pull() }).memory.backlog);
    assert!(!first(Snapshot { created_at: at(6), ..pull() }).memory.backlog);
}

#[test]
fn a_head_follows_its_base_until_it_is_reviewed() {
    for (mut before, base, kept) in
        [(pull(), "main-2", 0), (reviewed(&[("ada", ReviewKind::Approved)]), "main-1", 1)]
    {
        let moved = Snapshot { base: "main-2".into(), ..before.clone() };
        before.changes.insert("one".into(), Some("change".into()));
        let now = then(&first(before), moved).snapshot;
        assert_eq!((now.bases[&now.head].as_str(), now.changes.len()), (base, kept));
    }
}

#[test]
fn a_suspension_counts_as_downtime_until_the_next_read() {
    let held = Tracked { held_since: Some(at(12)), ..first(pull()) };
    assert_eq!(held.downtime(&[], at(15)).pop(), Some(at(12)..at(15)));
    assert_eq!(then(&held, pull()).downtime(&[], at(99)).pop(), Some(at(12)..at(20)));
}

#[test]
fn a_listing_that_does_not_know_whether_it_can_merge_is_no_news() {
    let confirms = |listed: &str, stored: &str| Fingerprint::from(listed).confirms(&stored.into());
    assert!(confirms("a ", "a CLEAN") && confirms("a CLEAN", "a CLEAN"));
    assert!(!confirms("a DIRTY", "a CLEAN") && !confirms("a CLEAN", "a ") && !confirms("b ", "a "));
}
