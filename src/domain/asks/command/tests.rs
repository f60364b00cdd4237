//! What is a command, and what is conversation.

use std::time::Duration;

use jiff::civil::{Weekday, date, time};

use super::*;
use crate::domain::asks::availability::LeaveChange;
use crate::domain::base::when::{Day, When};

fn person(text: &str) -> Speech {
    parse(&Untrusted::new(text), Speaker::Person)
}

fn agent(text: &str) -> Speech {
    parse(&Untrusted::new(text), Speaker::Agent)
}

fn choice(choice: Choice) -> Speech {
    Speech::Command(Command::Choose { subject: None, choice })
}

#[test]
fn commands_are_read_as_people_and_stands_type_them() {
    for said in [person, agent] {
        assert_eq!(said(" Keep."), choice(Choice::Keep));
        assert_eq!(said("`pass`\nI wrote half of it."), choice(Choice::Pass(None)));
        let to_bo = Command::Choose {
            subject: "acme/api#7".parse().ok(),
            choice: Choice::Pass(Some("Bo Example".into())),
        };
        assert_eq!(said("pass acme/api#7 to Bo Example"), Speech::Command(to_bo));
        assert_eq!(said("snooze for 2 days"), choice(Choice::Snooze(When::In(Duration::from_hours(48)))));
        assert_eq!(said("remind tomorrow"), choice(Choice::Remind(When::On(Day::Tomorrow))));
        assert_eq!(
            said("away until 2027-01-04"),
            Speech::Command(Command::Leave(LeaveChange::Book {
                from: None,
                until: Day::Date(date(2027, 1, 4))
            }))
        );
        let reassign = Command::Reassign {
            subject: "acme/api#7".parse().unwrap(),
            from: Some("Ada".into()),
            to: "bo".into(),
        };
        assert_eq!(said("reassign acme/api#7 from Ada to bo"), Speech::Command(reassign));
    }
}

#[test]
fn emphasis_and_any_kind_of_space_change_nothing() {
    for said in [person, agent] {
        for text in ["*keep*", "**Keep.**", "**keep**.", "_keep_", "`keep`!"] {
            assert_eq!(said(text), choice(Choice::Keep), "{text}");
        }
        for text in ["snooze\u{a0}1d", "*snooze*\u{202f}1d", "snooze\t1d"] {
            assert_eq!(said(text), choice(Choice::Snooze(When::In(Duration::from_hours(24)))), "{text}");
        }
        assert_eq!(said("pass to bo_"), choice(Choice::Pass(Some("bo_".into()))));
        assert_eq!(said("~pass~"), Speech::Words, "it is struck out");
    }
    assert_eq!(person("*pass*, sorry"), choice(Choice::Pass(None)));
}

#[test]
fn a_person_may_be_polite_and_a_stand_may_not() {
    let friday = Day::Weekday(Weekday::Friday);
    let cases = [
        ("pass please, no time", choice(Choice::Pass(None))),
        ("Sorry, I’ll pass on this one", choice(Choice::Pass(None))),
        ("pass it on to bo, thanks", choice(Choice::Pass(Some("bo".into())))),
        ("keep it", choice(Choice::Keep)),
        ("ok, keeping it for now", choice(Choice::Keep)),
        ("snooze until friday please", choice(Choice::Snooze(When::On(friday)))),
        ("remind me in an hour", choice(Choice::Remind(When::In(Duration::from_hours(1))))),
        ("I'll take it", choice(Choice::Take)),
        ("not my turn", choice(Choice::NotMine)),
        ("Still fine, thanks", choice(Choice::Fine)),
        ("Fine, I'll look tomorrow", Speech::Words),
        (
            "ooo until friday",
            Speech::Command(Command::Leave(LeaveChange::Book { from: None, until: friday })),
        ),
        ("Hand off, thanks", choice(Choice::Pass(None))),
        ("later", choice(Choice::Snooze(When::In(Duration::from_hours(24))))),
        ("my PRs", Speech::Command(Command::Mine)),
        ("sick today", Speech::Command(Command::Leave(LeaveChange::DayOff(Day::Today)))),
        ("I'm sick, sorry", Speech::Command(Command::Leave(LeaveChange::DayOff(Day::Today)))),
        ("remind me at 3pm", choice(Choice::Remind(When::At(None, time(15, 0, 0, 0))))),
        ("remind me on friday at 9:30 am", choice(Choice::Remind(When::At(Some(friday), time(9, 30, 0, 0))))),
        ("queue?", Speech::Command(Command::Queue)),
    ];
    for (text, meant) in cases {
        assert_eq!(person(text), meant, "{text}");
        assert!(!matches!(agent(text), Speech::Command(_)), "{text}");
    }
}

#[test]
fn a_stand_is_obeyed_only_in_what_is_unmistakable() {
    for text in ["**pass**", "`pass` — I have no access", "**`pass`**: no access", "```\npass\n```"] {
        assert_eq!(agent(text), choice(Choice::Pass(None)), "{text}");
    }
    let unclear = [
        "PASS: all is well",
        "I'll pass on this one",
        "I have no access.\n\npass",
        "`keep`, `pass` or `snooze 1d`?",
        "I think `pass` is right here",
    ];
    for text in unclear {
        assert_eq!(Gist::of(&Untrusted::new(text)), Gist::Unclear, "{text}");
    }
    for text in ["👀", "Password handling looks fine", "⚠️ The model failed. Try `/retry`."] {
        assert_eq!(agent(text), Speech::Words, "{text}");
    }
}

#[test]
fn a_stand_hands_over_to_its_owner_with_a_line_for_them() {
    let over = "I have been through it; over to you.";
    for (text, note) in
        [("pass to owner", ""), ("`pass to my owner` — mind: the tests", "mind: the tests"), (over, over)]
    {
        assert_eq!(agent(text), choice(Choice::ToOwner(Untrusted::new(note))), "{text}");
    }
    let with_a_secret = format!("pass to owner: use ghp_{}", "a".repeat(36));
    assert_eq!(Gist::of(&Untrusted::new(with_a_secret)), Gist::Unclear);
}

#[test]
fn prose_is_never_obeyed() {
    let prose = [
        "Pass rate is fine",
        "keep in mind that this is big",
        "Keep in mind, this is big",
        "Back in an hour",
        "back to you",
        "take a look",
        "I will pass",
        "looks fine, pass it to QA after",
        "thanks!",
        "Passing!",
        "Skip that, I'll look tomorrow",
        "later today maybe",
        "hours of work went into this",
        "stuck on the tests",
        "",
    ];
    for text in prose {
        assert_eq!((person(text), agent(text)), (Speech::Words, Speech::Words), "{text}");
    }
}

#[test]
fn a_slip_or_what_reads_two_ways_is_answered_with_the_words_to_send() {
    for text in [
        "snooze",
        "snooze next friday",
        "away friday",
        "pass #7",
        "keep or pass?",
        "pass?",
        "keep, actually pass",
        "pass, I'll look tomorrow",
        "remind me at 3",
        "hours 9",
        "park",
        "digest",
    ] {
        assert!(matches!(person(text), Speech::Mistyped(_)), "{text}");
    }
}

#[test]
fn a_bounce_needs_both_of_its_marks() {
    assert_eq!(agent("👋 I only take messages from my allowlist.\n_(automated notice)_"), Speech::Bounce);
    assert_eq!(agent("👋 On it"), Speech::Words);
}
