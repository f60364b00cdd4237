//! The planner by itself, with every ping taken as delivered when it falls due.

mod histories;
pub mod scene;

use std::time::Duration;

use self::scene::{ADA, Event, PAT, Scene};
use crate::domain::asks::ledger::Act;
use crate::domain::base::time::Later;
use crate::domain::review::snapshot::ReviewKind;

/// Pat's pull request, on which Ada's review is requested. Only Bo could be picked.
fn requested() -> Scene {
    let mut scene = Scene::among(&["bo"]);
    scene.apply(&Event::Request(ADA));
    scene
}

fn reviewed(kind: ReviewKind) -> Scene {
    let mut scene = Scene::among(&["bo"]);
    scene.apply(&Event::Review(ADA, kind));
    scene
}

impl Scene {
    /// Plans after so many hours. Gives each holder with their reason, then the faults, and whether it is stuck.
    fn after(&mut self, hours: u64) -> String {
        self.now = self.now.later(Duration::from_hours(hours));
        let verdict = self.keep(self.plan(self.now)).verdict;
        self.deliver(self.now.later(Duration::from_hours(1)));
        let holders = verdict.holders.iter().map(|holder| format!("{} {}", holder.login, holder.reason));
        let mut faults: Vec<_> = verdict.findings.iter().map(|finding| finding.kind).collect();
        faults.retain(|kind| kind.flags());
        let stuck = verdict.stuck.then(|| "stuck".to_owned());
        holders.chain(faults.iter().map(ToString::to_string)).chain(stuck).collect::<Vec<_>>().join(", ")
    }
}

#[test]
fn a_review_is_told_then_questioned_then_moves_on() {
    let mut scene = requested();
    assert_eq!(
        [0, 47, 1, 48].map(|hours| scene.after(hours)),
        ["ada review_requested", "ada review_requested", "ada review_requested, overdue", "bo solicited"]
    );
}

#[test]
fn an_unanswered_block_climbs_to_its_reviewer_then_outward_once_and_stays_flagged() {
    let mut scene = reviewed(ReviewKind::ChangesRequested);
    let holders = [0, 48, 48, 96, 48, 96, 48].map(|hours| scene.after(hours));
    assert_eq!(
        holders[..3],
        ["pat changes_requested", "pat changes_requested, overdue", "ada needs_decision, overdue, stuck"]
    );
    assert_eq!(
        holders[4..],
        ["bo needs_decision, overdue, stuck", "bo needs_decision, overdue, stuck", "overdue, stuck"]
    );
}

#[test]
fn an_outsiders_merge_goes_to_the_approver_and_an_absent_colleagues_is_a_decision() {
    let mut inactive = reviewed(ReviewKind::Approved);
    inactive.apply(&Event::Deactivate(PAT));
    let mut outsider = reviewed(ReviewKind::Approved);
    outsider.pull.author_is_outsider = true;
    assert_eq!([inactive.after(0), outsider.after(0)], ["ada needs_decision", "ada ready_to_merge"]);
    outsider.pull.cost.conflicts = true;
    assert_eq!(outsider.after(1), "pat conflicts, cannot_merge");
}

#[test]
fn nothing_falls_due_in_a_snapshot_that_is_older_than_its_horizon() {
    let mut scene = requested();
    scene.after(0);
    let read_at = scene.now;
    scene.now = scene.now.later(Duration::from_hours(72));
    assert_eq!(scene.plan(read_at).ledger[0].pings.len(), 1);
    assert_eq!(scene.plan(scene.now).ledger[0].pings.len(), 2);
}

#[test]
fn planning_twice_changes_nothing() {
    let mut scene = requested();
    scene.after(0);
    scene.apply(&Event::Say(ADA, Act::Pass { to: None }));
    assert_eq!([scene.after(1), scene.after(0)], ["bo solicited"; 2]);
    let again = scene.plan(scene.now);
    assert_eq!((again.memory, again.ledger), (scene.memory, scene.ledger));
}
