//! Every kind of message on every provider, as snapshots to be read as their recipients would.

mod lists;
mod notices;
mod reasons;
mod screens;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use strum::VariantArray;

use crate::domain::asks::why::Reason;
use crate::domain::base::message::Message;
use crate::domain::people::map::Map;
use crate::domain::people::samples;
use crate::domain::people::voice::Voice;

const TITLE: &str = "Retry failed uploads";
const ADDRESS: &str = "https://github.com/acme/api/pull/7";

struct Exhibit {
    caption: String,
    /// It is sent with a mention.
    pings: bool,
    message: Message,
}

impl Exhibit {
    fn ping(caption: impl Into<String>, message: Message) -> Self {
        Self { caption: caption.into(), pings: true, message }
    }

    fn quiet(caption: impl Into<String>, message: Message) -> Self {
        Self { caption: caption.into(), pings: false, message }
    }
}

/// In January 2027, whose 4th is a Monday.
fn at(day: u8, hour: u8) -> Timestamp {
    format!("2027-01-{day:02}T{hour:02}:00:00Z").parse().unwrap()
}

fn voice(map: &Map, said_at: Timestamp) -> Voice<'_> {
    Voice { map: Some(map), zone: TimeZone::fixed(jiff::tz::offset(1)), said_at }
}

fn gallery(screen: fn(&Exhibit) -> String) -> String {
    let map = samples::map();
    let exhibits = notices::all(&map).into_iter().chain(lists::all(&map));
    exhibits.map(|exhibit| format!("## {}\n\n{}\n\n", exhibit.caption, screen(&exhibit))).collect()
}

#[test]
fn on_matrix() {
    insta::assert_snapshot!(gallery(screens::matrix));
}

#[test]
fn on_discord() {
    insta::assert_snapshot!(gallery(screens::discord));
}

#[test]
fn on_slack() {
    insta::assert_snapshot!(gallery(screens::slack));
}

#[test]
fn every_reason_for_a_notice_is_shown() {
    let shown: Vec<_> = reasons::all().iter().map(|(_, record)| record.ask.reason()).collect();
    let missing: Vec<_> = Reason::VARIANTS.iter().filter(|reason| !shown.contains(reason)).collect();
    assert!(missing.is_empty(), "add these to the gallery: {missing:?}");
}
