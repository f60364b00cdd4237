//! The planner by itself, with every ping taken as delivered when it falls due.

use super::*;
use crate::domain::asks::delivery::Delivery;
use crate::domain::asks::ledger::{Act, Response};
use crate::domain::base::policy::Policy;
use crate::domain::base::time::Later;
use crate::domain::people::map::Map;
use crate::domain::people::samples::{account, map, map_where};
use crate::domain::review::rank::Ranked;
use crate::domain::review::sample;
use crate::domain::review::snapshot::{Requested, Review, ReviewKind, ReviewRequest};
use jiff::Timestamp;

const MONDAY: &str = "2027-01-04T09:00:00Z";

struct Scene {
    pull: Snapshot,
    map: Map,
    now: Timestamp,
    memory: Memory,
    ledger: Vec<Record>,
}

impl Scene {
    /// Pat's pull request, on which Ada's review is requested.
    fn new() -> Self {
        let now = MONDAY.parse().unwrap();
        let requests =
            vec![ReviewRequest { of: Requested::Account(account(1, "ada")), at: Some(now), by_hand: false }];
        let pull = Snapshot { author: Some(account(3, "pat")), updated_at: now, requests, ..sample::pull() };
        Self { pull, map: map(), now, memory: Memory::default(), ledger: Vec::new() }
    }

    fn reviewed(kind: ReviewKind) -> Self {
        let mut scene = Self::new();
        let (commit, at) = (Some(scene.pull.head.clone()), scene.now);
        scene.pull.reviews.push(Review {
            id: "1".into(),
            by: account(1, "ada"),
            can_write: true,
            kind,
            at,
            commit,
        });
        scene.pull.requests.clear();
        scene
    }

    fn plan(&self, read_at: Timestamp) -> Plan {
        let candidates = &[Ranked { account: account(2, "bo"), grounds: Vec::new(), open_asks: 0 }];
        let Self { pull, map, now, .. } = self;
        let at = Situation {
            pull,
            read_at,
            now: *now,
            policy: &Policy::default(),
            map,
            downtime: &[],
            remarks: &[],
            candidates,
        };
        plan(&at, self.memory.clone(), self.ledger.clone())
    }

    /// Plans after so many hours. Gives each holder with their reason, and then the flags.
    fn after(&mut self, hours: u64) -> String {
        self.now = self.now.later(std::time::Duration::from_hours(hours));
        let Plan { verdict, memory, ledger, .. } = self.plan(self.now);
        (self.memory, self.ledger) = (memory, ledger);
        let unsent = self
            .ledger
            .iter_mut()
            .flat_map(|record| &mut record.pings)
            .filter(|(ping, delivery)| ping.wanted && !delivery.done);
        unsent.for_each(|(_, delivery)| *delivery = Delivery::adopted(self.now));
        let holders = verdict.holders.iter().map(|holder| format!("{} {}", holder.login, holder.reason));
        holders.chain(verdict.flags().iter().map(ToString::to_string)).collect::<Vec<_>>().join(", ")
    }
}

#[test]
fn a_review_is_told_then_questioned_then_moves_on() {
    let mut scene = Scene::new();
    assert_eq!(
        [0, 47, 1, 48].map(|hours| scene.after(hours)),
        ["ada review_requested", "ada review_requested", "ada review_requested, overdue", "bo solicited"]
    );
}

#[test]
fn an_unanswered_block_climbs_to_its_reviewer_then_outward_once_and_stays_flagged() {
    let mut scene = Scene::reviewed(ReviewKind::ChangesRequested);
    let holders = [0, 48, 48, 96, 48, 96, 48].map(|hours| scene.after(hours));
    assert_eq!(
        holders[..3],
        ["pat changes_requested", "pat changes_requested, overdue", "ada needs_decision"]
    );
    assert_eq!(holders[4..], ["bo needs_decision, overdue", "bo needs_decision, overdue", "overdue"]);
}

#[test]
fn the_merge_moves_on_at_once_from_an_author_who_cannot_make_it() {
    let mut inactive = Scene {
        map: map_where(|entities| entities[2].active = false),
        ..Scene::reviewed(ReviewKind::Approved)
    };
    let mut outsider = Scene::reviewed(ReviewKind::Approved);
    outsider.pull.author_is_outsider = true;
    assert_eq!([inactive.after(0), outsider.after(0)], ["ada ready_to_merge"; 2]);
    outsider.pull.cost.conflicts = true;
    assert_eq!(outsider.after(1), "pat conflicts, cannot_merge");
}

#[test]
fn nothing_falls_due_in_a_snapshot_that_is_older_than_its_horizon() {
    let mut scene = Scene::new();
    scene.after(0);
    let read_at = scene.now;
    scene.now = scene.now.later(std::time::Duration::from_hours(72));
    assert_eq!(scene.plan(read_at).ledger[0].pings.len(), 1);
    assert_eq!(scene.plan(scene.now).ledger[0].pings.len(), 2);
}

#[test]
fn planning_twice_changes_nothing() {
    let mut scene = Scene::new();
    scene.after(0);
    scene.ledger[0].responses.push(Response {
        at: scene.now,
        by: "Ada".into(),
        act: Act::Pass { to: None },
        said: None,
    });
    assert_eq!([scene.after(1), scene.after(0)], ["bo solicited"; 2]);
    let again = scene.plan(scene.now);
    assert_eq!((again.memory, again.ledger), (scene.memory, scene.ledger));
}
