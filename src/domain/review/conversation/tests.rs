use super::*;
use crate::domain::base::policy::Policy;
use crate::domain::people::map::Map;
use crate::domain::review::comments::Deed;
use crate::domain::review::sample::{account, at, pull};
use crate::domain::review::snapshot::Asked;
use crate::domain::review::snapshot::ReviewKind::{Approved, ChangesRequested, Commented, Dismissed};

fn talk(pull: &Snapshot) -> Talk {
    Talk::of(pull, &Setting::new(&Policy::default(), &Map::default()))
}

fn exchange(pull: &Snapshot, login: &str) -> Exchange {
    talk(pull).with(account(login).id).unwrap().clone()
}

/// Each person whom the author owes an answer, and for how many remarks.
fn owed(pull: &Snapshot) -> String {
    let talk = talk(pull);
    let owed =
        talk.unanswered().map(|(exchange, remarks)| format!("{} {}", exchange.with.login, remarks.count));
    owed.collect::<Vec<_>>().join(", ")
}

fn after(words: &str) -> Snapshot {
    let mut pull = pull();
    pull.say(1, "ada", words);
    pull
}

#[test]
fn a_plain_comment_pings_only_if_it_asks_or_names_the_author() {
    let pings = |words| exchange(&after(words), "ada").unanswered.unwrap().first_ping.is_some();
    assert!(pings("Why not a map?") && pings("@pat rename it") && pings("Rename it, @pat"));
    assert!(!pings("This was in the old parser too."));
}

#[test]
fn commands_praise_and_words_for_somebody_else_are_no_remarks() {
    for words in ["/lgtm", "bors r+", "LGTM", "@bo is this yours?", "<!-- hidden -->"] {
        assert_eq!(owed(&after(words)), "", "{words}");
    }
}

#[test]
fn a_bot_has_no_say_and_a_stranger_has_one_only_if_asked() {
    let mut pull = pull();
    pull.say(1, "ci-robot", "Did you sign the agreement?");
    pull.say_in_thread(2, "lint[bot]", 0, "This is unused.");
    pull.say(3, "sam", "When will this ship?");
    pull.conversation.comments[2].can_write = false;
    assert_eq!(owed(&pull), "");

    pull.asked.push(Asked { who: account("sam"), at: at(0) });
    assert_eq!(owed(&pull), "sam 1");
}

#[test]
fn a_reply_answers_its_own_thread_and_the_last_one_returns_the_turn() {
    let mut pull = pull();
    pull.review(1, "ada", Commented, "A few small things.");
    for thread in 0..3 {
        pull.say_in_thread(1, "ada", thread, "Rename this.");
    }
    pull.say_in_thread(2, "pat", 0, "Done.");
    assert_eq!(owed(&pull), "ada 2");

    pull.conversation.threads[1].resolved = Some(Deed { by: Some(account("pat")), at: at(3) });
    pull.say_in_thread(4, "pat", 2, "It is named after the RFC.");
    let ada = exchange(&pull, "ada");
    assert_eq!((ada.unanswered, ada.open_threads), (None, 2));
    assert_eq!(ada.answer.map(|answer| (answer.at, answer.how)), Some((at(4), How::Comment)));
}

#[test]
fn a_change_request_after_single_comments_is_answered_with_them() {
    let mut pull = pull();
    pull.say_in_thread(1, "ada", 0, "Rename this.");
    pull.review(2, "ada", ChangesRequested, "See above.");
    pull.say_in_thread(3, "pat", 0, "It is named after the RFC.");
    assert_eq!(owed(&pull), "");
    pull.review(4, "ada", ChangesRequested, "It still needs a test.");
    assert_eq!(owed(&pull), "ada 1");
}

#[test]
fn a_remark_in_a_thread_that_was_resolved_earlier_needs_its_answer() {
    let mut pull = pull();
    pull.say_in_thread(1, "ada", 0, "Rename this.");
    pull.conversation.threads[0].resolved = Some(Deed { by: None, at: at(2) });
    pull.say_in_thread(3, "ada", 0, "It still has the old name.");
    assert_eq!(owed(&pull), "ada 1");
}

#[test]
fn a_plain_answer_is_for_those_whom_it_names_or_else_for_everybody() {
    let mut pull = after("Why?");
    pull.review(2, "bo", ChangesRequested, "");
    pull.say(3, "pat", "/retest");
    assert_eq!(owed(&pull), "ada 1, bo 1");
    pull.say(4, "pat", "@ada because it is faster");
    assert_eq!(owed(&pull), "bo 1");
    pull.say(5, "pat", "The test is in the next pull request.");
    assert_eq!(owed(&pull), "");
}

#[test]
fn new_code_answers_everything_but_a_rebase_or_a_bots_push_nothing() {
    let mut pull = after("Why?");
    pull.push(2, "pat");
    pull.changes = ["one", "head-2"].map(|commit| (commit.into(), Some("the same".into()))).into();
    assert_eq!(owed(&pull), "ada 1");
    pull.push(3, "fmt[bot]");
    assert_eq!(owed(&pull), "ada 1");

    pull.push(4, "pat");
    let ada = exchange(&pull, "ada");
    assert_eq!((ada.answer.unwrap().how, ada.fixed_in), (How::Code, Some("head-4".into())));
}

#[test]
fn a_new_request_answers_only_whoever_is_requested() {
    let mut pull = after("Why?");
    pull.say(2, "bo", "How?");
    pull.asked.push(Asked { who: account("ada"), at: at(3) });
    assert_eq!(owed(&pull), "bo 1");
    assert!(exchange(&pull, "ada").was_asked && !exchange(&pull, "bo").was_asked);
}

#[test]
fn an_approvals_threads_and_questions_are_remarks_and_its_other_text_is_not() {
    let mut pull = pull();
    pull.review(1, "ada", Approved, "This is a neat way around the cache.");
    pull.review(2, "bo", Approved, "Is the flag still needed?");
    pull.review(3, "cy", Approved, "Two nits.");
    pull.say_in_thread(3, "cy", 0, "A typo.");
    pull.say_in_thread(3, "cy", 1, "Another.");
    pull.review(4, "di", Dismissed, "This is wrong.");
    assert_eq!(owed(&pull), "bo 1, cy 2");
}

#[test]
fn an_approval_withdraws_its_givers_earlier_remarks_but_not_their_threads() {
    let mut pull = after("Why?");
    pull.review(2, "ada", ChangesRequested, "This is wrong.");
    pull.say_in_thread(3, "ada", 0, "A typo.");
    pull.say(4, "bo", "How?");
    pull.review(5, "ada", Approved, "");
    assert_eq!(owed(&pull), "ada 1, bo 1");
}

#[test]
fn praise_counts_only_as_somebodys_last_word() {
    let mut pull = after("LGTM");
    assert_eq!(exchange(&pull, "ada").praise.map(|mark| mark.at), Some(at(1)));
    pull.review(2, "ada", Approved, "LGTM");
    assert_eq!(talk(&pull).exchanges, []);
}

#[test]
fn not_mine_hands_the_turn_back_from_either_side() {
    let pull = after("Why?");
    let by = |login, second| HandBack {
        by: account(login),
        as_reviewer: login != "pat",
        id: "back".into(),
        at: at(second),
        head: "one".into(),
    };
    let (policy, map) = (Policy::default(), Map::default());
    let handed_back = [by("pat", 2), by("ada", 3)];
    let owed_after = |count: usize| {
        let setting = Setting { handed_back: &handed_back[..count], ..Setting::new(&policy, &map) };
        Talk::of(&pull, &setting).unanswered().count()
    };
    assert_eq!([owed_after(0), owed_after(1), owed_after(2)], [1, 0, 1]);
}

#[test]
fn a_review_bot_is_done_once_the_threads_of_its_first_review_are_answered() {
    let policy = Policy { review_bots: vec!["copilot".into()], ..Policy::default() };
    let done_at =
        |pull: &Snapshot| Talk::of(pull, &Setting::new(&policy, &Map::default())).review_bots[0].done_at;
    let mut pull = pull();
    assert_eq!(done_at(&pull), None);
    pull.say_in_thread(1, "copilot-pull-request-reviewer[bot]", 0, "This can overflow.");
    assert_eq!(done_at(&pull), None);
    pull.push(2, "pat");
    pull.say_in_thread(3, "copilot-pull-request-reviewer[bot]", 1, "So can this.");
    assert_eq!(done_at(&pull), Some(at(2)));
}
