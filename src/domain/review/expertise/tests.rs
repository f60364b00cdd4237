use super::*;

const ADA: UserId = UserId(1);
const PAT: UserId = UserId(9);

fn day(day: i64) -> Timestamp {
    Timestamp::from_second(day * DAY).unwrap()
}

fn merge(on: i64, paths: &[&str], reviewers: &[UserId]) -> Merge {
    let paths = paths.iter().map(|path| (*path).to_owned()).collect();
    Merge { number: 1, at: day(on), author: Some(PAT), paths, reviewers: reviewers.to_vec() }
}

#[test]
fn the_order_of_learning_does_not_matter() {
    let merges = [10, 200, 90, 150].map(|on| merge(on, &["src/a.rs"], &[ADA]));
    let (mut forwards, mut backwards) = (Expertise::default(), Expertise::default());
    merges.iter().for_each(|merge| forwards.learn(merge));
    merges.iter().rev().for_each(|merge| backwards.learn(merge));
    let paths = ["src/a.rs".to_owned()];
    let [a, b] = [&forwards, &backwards].map(|expertise| expertise.shares(&paths, None, day(210)).of(ADA));
    assert!(
        a.reviewed > 0.5 && (a.reviewed - b.reviewed).abs() < 1e-12 && (a.lately - b.lately).abs() < 1e-12
    );
    let [a, b] = [&forwards, &backwards].map(|expertise| expertise.counts(&paths, None, day(210)).of(ADA));
    assert_eq!(a, b);
    assert_eq!(a.reviewed, Some((Count { pulls: 2, days: 90 }, "src")));
}

#[test]
fn yesterdays_review_of_an_author_says_more_of_today_than_several_last_month() {
    let (mut expertise, bo) = (Expertise::default(), UserId(2));
    (0..5).for_each(|on| expertise.learn(&merge(on, &["a"], &[ADA])));
    expertise.learn(&merge(29, &["a"], &[bo]));
    let [ada, bo] = [ADA, bo].map(|who| expertise.shares(&[], Some(PAT), day(30)).of(who));
    assert!(ada.reviewed_author > bo.reviewed_author && ada.just_reviewed_author < bo.just_reviewed_author);
}

#[test]
fn a_pull_request_counts_once_and_nobody_reviews_their_own() {
    let mut expertise = Expertise::default();
    expertise.learn(&merge(0, &["src/auth/a.rs", "src/auth/b.rs"], &[ADA, ADA, PAT]));
    let paths = ["src/auth/new.rs".to_owned()];
    let counts = expertise.counts(&paths, None, day(100));
    assert_eq!(counts.of(ADA).reviewed, Some((Count { pulls: 1, days: 365 }, "src/auth")));
    assert_eq!(counts.of(PAT).reviewed, None);
    assert_eq!(expertise.counts(&paths, None, day(400)).of(ADA), Counts::default());
}
