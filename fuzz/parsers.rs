//! Feeds any text to the parser that `PARSER` names. None may panic or hang, and each has a property of its own.

#![no_main]

#[allow(dead_code, unused_imports, unused_macros, reason = "only its parsers are called")]
#[path = "../src/domain/mod.rs"]
mod domain;

use std::sync::LazyLock;
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::domain::asks::command::{self, Speaker};
use crate::domain::base::calendar::Calendar;
use crate::domain::base::codeowners::{CodeOwners, Pattern};
use crate::domain::base::hours::{Daily, Hours};
use crate::domain::base::text::Untrusted;
use crate::domain::base::time::{horizon_of, instant_of};
use crate::domain::base::when::When;
use crate::domain::review::shape;

static CHECK: LazyLock<fn(&str)> = LazyLock::new(|| match std::env::var("PARSER").as_deref() {
    Ok("commands") => commands,
    Ok("dates") => dates,
    Ok("comments") => comments,
    Ok("codeowners") => code_owners,
    Ok("hours") => hours,
    other => panic!("PARSER is {other:?}: see scripts/fuzz --help"),
});

libfuzzer_sys::fuzz_target!(|text: &str| CHECK(text));

fn now() -> Timestamp {
    Timestamp::constant(1_799_053_200, 0)
}

/// The kind of line break makes no difference.
fn commands(text: &str) {
    let from_windows = text.replace("\r\n", "\n").replace('\n', "\r\n");
    for speaker in [Speaker::Person, Speaker::Agent] {
        let read = |text: &str| command::parse(&Untrusted::new(text), speaker);
        assert_eq!(read(text), read(&from_windows));
    }
    command::of_reaction(text);
}

/// Whatever is read can be placed in a calendar.
fn dates(text: &str) {
    let calendar = Calendar::new(TimeZone::fixed(jiff::tz::offset(-11)), Some(Hours::OFFICE));
    let lower = text.to_lowercase();
    match When::read(&lower.split_whitespace().collect::<Vec<_>>()) {
        Some(When::In(span)) => assert!(calendar.horizon(now(), span, &[]) > now()),
        Some(When::On(day) | When::At(Some(day), _)) => {
            let at_work = calendar.working_day(calendar.date_of(day, calendar.today(now())));
            assert!(at_work.start <= at_work.end);
        }
        Some(When::At(None, _)) | None => {}
    }
    instant_of(text);
    horizon_of(text);
}

/// A comment names only what stands in it after an `@`.
fn comments(text: &str) {
    let reduced = shape::reduce(text);
    assert!(reduced.names.len() <= text.matches('@').count());
    assert!(reduced.names.iter().all(|name| !name.is_empty() && !name.contains(char::is_whitespace)));
}

/// The first line is a path. The index of the rules gives the same owners as trying each line by itself.
fn code_owners(text: &str) {
    let (path, file) = text.split_once('\n').unwrap_or((text, ""));
    let file = file.replace('\u{feff}', "");
    let applies = |line: &str| {
        let after_a_catch_all = CodeOwners::parse(&format!("* @nobody-else\n{line}\n"));
        let owners = after_a_catch_all.owners_of(path);
        (owners != ["nobody-else"]).then(|| owners.to_vec())
    };
    let expected = file.split('\n').rev().find_map(applies).unwrap_or_default();
    if !file.contains("nobody-else") {
        assert_eq!(CodeOwners::parse(&file).owners_of(path), expected);
    }
    Pattern::new(path).map(|pattern| pattern.matches(path));
}

/// What is read is printed so that it reads the same again, and time passes in it.
fn hours(text: &str) {
    if let Ok(hours) = text.parse::<Hours>() {
        assert_eq!(hours.to_string().parse(), Ok(hours), "{hours}");
        let calendar = Calendar::new(TimeZone::UTC, Some(hours));
        assert!(calendar.horizon(now(), Duration::from_hours(48), &[]) > now());
    }
    if let Ok(daily) = text.parse::<Daily>() {
        assert_eq!(daily.to_string().parse(), Ok(daily), "{daily}");
    }
}
