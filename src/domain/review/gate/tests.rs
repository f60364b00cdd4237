use super::super::sample::{account, owners, pull, reviewed};
use super::super::snapshot::ReviewKind::{Approved, ChangesRequested, Commented, Dismissed};
use super::super::snapshot::{Decision, RequiredTeam, Since};
use super::*;

fn missing(pull: &Snapshot) -> u32 {
    Gate::of(pull, &Policy::default()).approvals.missing
}

/// Ada approved, and then the head became `two`, whose change is this.
fn pushed(change: Option<&str>) -> Snapshot {
    let changes = [("one".into(), Some("same".into())), ("two".into(), change.map(Into::into))];
    Snapshot { head: "two".into(), changes: changes.into(), ..reviewed(&[("ada", Approved)]) }
}

#[test]
fn a_reviewers_standing_is_their_latest_verdict_and_a_comment_leaves_it() {
    for (kinds, expected) in [
        ([Approved, Commented], State::Ready),
        ([ChangesRequested, Approved], State::Ready),
        ([Approved, ChangesRequested], State::Waiting),
        ([Approved, Dismissed], State::Waiting),
    ] {
        let pull = reviewed(&kinds.map(|kind| ("ada", kind)));
        assert_eq!(Gate::of(&pull, &Policy::default()).state, expected, "{kinds:?}");
    }
}

#[test]
fn the_strictest_rule_gives_the_count_and_the_policy_only_where_there_is_none() {
    let policy = Policy { required_approvals: 4, ..Policy::default() };
    for (counts, expected) in [
        ((2, 1), (2, Source::Ruleset)),
        ((1, 3), (3, Source::BranchProtection)),
        ((0, 0), (4, Source::Policy)),
    ] {
        let mut pull = pull();
        (pull.rules.ruleset_approvals, pull.rules.classic_approvals) = counts;
        assert_eq!(required(&pull, &policy), expected);
    }
}

#[test]
fn each_setting_has_its_own_idea_of_stale() {
    for (when, change, only_others, expected) in [
        (StaleWhen::Content, Some("same"), false, None),
        (StaleWhen::Content, Some("other"), true, Some(Stale::ChangeDiffers)),
        (StaleWhen::Content, None, false, Some(Stale::CannotCompare)),
        (StaleWhen::Owned, Some("other"), true, None),
        (StaleWhen::Owned, Some("other"), false, Some(Stale::ChangeDiffers)),
        (StaleWhen::Head, Some("same"), false, Some(Stale::HeadMoved)),
        (StaleWhen::Never, None, false, None),
    ] {
        let mut pull = pushed(change);
        pull.since_review.insert(pull.reviews[0].id.clone(), Since { own_files: None, only_others });
        assert_eq!(staleness(&pull.reviews[0], &pull, when), expected, "{when}, {change:?}");
    }
}

#[test]
fn githubs_approval_settles_owners_and_the_last_push_but_not_a_team() {
    let mut pull = reviewed(&[("ada", Approved)]);
    pull.pushes[0].by = Some(account("ada"));
    (pull.rules.code_owners, pull.rules.last_push, pull.code_owners) = (true, true, vec![owners(&["bo"])]);
    pull.rules.teams = vec![RequiredTeam { team: owners(&["cy"]), approvals: 1 }];
    let counts = |pull: &Snapshot| -> Vec<_> {
        let rules = Gate::of(pull, &Policy::default()).approvals.rules;
        rules.iter().map(|count| (count.missing, count.overruled)).collect()
    };
    assert_eq!(counts(&pull), [(1, false); 3]);
    pull.decision = Some(Decision::Approved);
    assert_eq!(counts(&pull), [(0, true), (1, false), (0, true)]);
}

#[test]
fn githubs_approval_neither_renews_a_stale_one_nor_meets_the_policys_count() {
    assert_eq!(missing(&Snapshot { decision: Some(Decision::Approved), ..pushed(Some("other")) }), 1);
    let mut unreviewed = Snapshot { decision: Some(Decision::Approved), ..pull() };
    assert_eq!(missing(&unreviewed), 0);
    unreviewed.rules.ruleset_approvals = 0;
    assert_eq!(missing(&unreviewed), 1);
}

#[test]
fn a_bots_approval_is_counted_only_if_github_must_have_counted_it() {
    let fresh = |logins: &[&str], is_approved: bool| {
        let reviews: Vec<_> = logins.iter().map(|login| (*login, Approved)).collect();
        let decision = is_approved.then_some(Decision::Approved);
        Gate::of(&Snapshot { decision, ..reviewed(&reviews) }, &Policy::default()).approvals.fresh
    };
    assert_eq!(
        [fresh(&["c[bot]"], false), fresh(&["c[bot]"], true), fresh(&["c[bot]", "ada"], true)],
        [0, 1, 1]
    );
}

#[test]
fn a_rule_that_only_the_author_could_meet_is_left_to_github() {
    let mut pull = Snapshot { code_owners: vec![owners(&["pat"])], ..reviewed(&[("ada", Approved)]) };
    pull.rules.code_owners = true;
    assert_eq!(
        (missing(&pull), missing(&Snapshot { decision: Some(Decision::ReviewRequired), ..pull.clone() })),
        (0, 1)
    );
}

#[test]
fn what_is_lost_has_no_holder() {
    assert_eq!(Gate::of(&Snapshot { lost: true, ..pull() }, &Policy::default()).state, State::Ignored);
}
