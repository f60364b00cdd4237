//! The kinds of value that keys take, each read as people type it.

use std::fmt::Display;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use strum::VariantArray;
use url::Url;

use super::document::{Bad, Node, Value};
use crate::domain::base::hours::{Daily, Hours};
use crate::domain::base::ids::{Login, Name, RoomName};
use crate::domain::base::policy::{
    Bots, BranchPattern, CheckRun, Notify, RepoPattern, SelfLink, Solicit, StaleWhen, StatusComments,
};
use crate::domain::base::text::without_hidden;
use crate::domain::people::owned::Owned;
use crate::domain::people::roster::{Audience, Role};

pub const DAY_MS: u64 = 86_400_000;
pub const NAME_LIMIT: usize = 200;
pub const TEXT_LIMIT: usize = 2000;

impl Value for bool {
    fn read(node: Node) -> Result<Self, Bad> {
        let text = node.text()?;
        match text.to_ascii_lowercase().as_str() {
            "true" | "yes" => Ok(true),
            "false" | "no" => Ok(false),
            _ => Err(Bad::value(&text, "must be true or false")),
        }
    }
}

impl Value for String {
    fn read(node: Node) -> Result<Self, Bad> {
        bounded(node, TEXT_LIMIT)
    }
}

fn bounded(node: Node, limit: usize) -> Result<String, Bad> {
    let text = node.text()?;
    if text.chars().count() > limit {
        return Err(Bad::new(format!("is longer than the limit of {limit} characters")).fix("shorten it."));
    }
    Ok(text)
}

/// Names are shown in messages, where a line break could forge a line.
fn name(node: Node) -> Result<String, Bad> {
    let text = without_hidden(&bounded(node, NAME_LIMIT)?).replace('\u{a0}', " ");
    if text.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')) {
        return Err(Bad::value(&text, "a name is one line with no control characters"));
    }
    Ok(text)
}

impl Value for Name {
    fn read(node: Node) -> Result<Self, Bad> {
        name(node).map(Self::from)
    }
}

impl Value for RoomName {
    fn read(node: Node) -> Result<Self, Bad> {
        name(node).map(Self::from)
    }
}

impl Value for Login {
    fn read(node: Node) -> Result<Self, Bad> {
        let text = node.text()?;
        let but = "a GitHub login has only letters, digits, - and _, and an App's ends in [bot]";
        Self::typed(&text).ok_or_else(|| Bad::value(&text, but))
    }
}

impl Value for PathBuf {
    fn read(node: Node) -> Result<Self, Bad> {
        Ok(node.document.resolve(&String::read(node)?))
    }
}

/// A whole number within bounds.
pub struct Count<const MIN: u32, const MAX: u32>(pub u32);

impl<const MIN: u32, const MAX: u32> Value for Count<MIN, MAX> {
    fn read(node: Node) -> Result<Self, Bad> {
        let text = node.text()?;
        let count = text.parse().ok().filter(|count| (MIN..=MAX).contains(count));
        count
            .map(Self)
            .ok_or_else(|| Bad::value(&text, format!("must be a whole number from {MIN} to {MAX}")))
    }
}

impl<const MIN: u32, const MAX: u32> From<Count<MIN, MAX>> for u32 {
    fn from(count: Count<MIN, MAX>) -> Self {
        count.0
    }
}

/// A number that GitHub gave to an App or an account.
pub struct GitHubId(pub i64);

impl Value for GitHubId {
    fn read(node: Node) -> Result<Self, Bad> {
        let text = node.text()?;
        let id = text.parse().ok().filter(|id| *id > 0);
        id.map(Self).ok_or_else(|| Bad::value(&text, "must be a whole number above 0"))
    }
}

/// A duration within bounds.
pub struct Period<const MIN_MS: u64, const MAX_DAYS: u64>(pub Duration);

impl<const MIN_MS: u64, const MAX_DAYS: u64> Value for Period<MIN_MS, MAX_DAYS> {
    fn read(node: Node) -> Result<Self, Bad> {
        let text = node.text()?;
        if text.split(|c: char| !c.is_alphabetic()).any(|unit| unit == "M") {
            return Err(
                Bad::value(&text, "M could mean minutes or months").fix("use m for minutes, or d for days.")
            );
        }
        let period = humantime::parse_duration(&text.to_lowercase())
            .map_err(|_| Bad::value(&text, "a duration is a number and a unit: ms, s, m, h or d"))?;
        let (min, max) = (Duration::from_millis(MIN_MS), Duration::from_millis(MAX_DAYS * DAY_MS));
        if !(min..=max).contains(&period) {
            let min = humantime::format_duration(min).to_string().replace("day", "d");
            return Err(Bad::value(&text, format!("must be from {min} to {MAX_DAYS}d")));
        }
        Ok(Self(period))
    }
}

impl<const MIN_MS: u64, const MAX_DAYS: u64> From<Period<MIN_MS, MAX_DAYS>> for Duration {
    fn from(period: Period<MIN_MS, MAX_DAYS>) -> Self {
        period.0
    }
}

impl Value for SocketAddr {
    fn read(node: Node) -> Result<Self, Bad> {
        let text = node.text()?;
        let address = text.to_ascii_lowercase().replacen("localhost:", "127.0.0.1:", 1).parse();
        address.map_err(|_| Bad::value(&text, "must be an IP address and a port"))
    }
}

impl Value for Url {
    fn read(node: Node) -> Result<Self, Bad> {
        web_address(&String::read(node)?)
    }
}

/// The address is never quoted, since it may hold a password.
pub fn web_address(text: &str) -> Result<Url, Bad> {
    let url =
        Url::parse(text.trim_end_matches('/')).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| Bad::new("is not an address that starts with https:// or http://"))?;
    if !url.username().is_empty() || url.password().is_some() || url.query().or(url.fragment()).is_some() {
        return Err(Bad::new("holds a user name, password, query or fragment, but must be a plain address"));
    }
    Ok(url)
}

impl Value for RepoPattern {
    fn read(node: Node) -> Result<Self, Bad> {
        let text = bounded(node, NAME_LIMIT)?;
        Self::new(&text).ok_or_else(|| Bad::value(&text, "must be owner/name, where * stands for any text"))
    }
}

impl Value for BranchPattern {
    fn read(node: Node) -> Result<Self, Bad> {
        let text = bounded(node, NAME_LIMIT)?;
        let name = text.trim_start_matches("refs/heads/");
        if name.is_empty() || name.contains([' ', '?', '[', '^', '~', ':', '\\']) {
            return Err(Bad::value(&text, "must be a branch's name, where * stands for any text"));
        }
        Ok(Self(name.to_owned()))
    }
}

impl Value for Owned {
    fn read(node: Node) -> Result<Self, Bad> {
        let text = String::read(node)?;
        Self::new(&text)
            .ok_or_else(|| Bad::value(&text, "must be owner/name, then optionally a colon and a path"))
    }
}

impl Value for TimeZone {
    fn read(node: Node) -> Result<Self, Bad> {
        let text = bounded(node, NAME_LIMIT)?;
        Self::get(&text.replace(' ', "_"))
            .map_err(|_| Bad::value(&text, "this machine's time zone database (tzdata) has no such zone"))
    }
}

impl Value for Hours {
    fn read(node: Node) -> Result<Self, Bad> {
        let text = bounded(node, NAME_LIMIT)?;
        text.parse().map_err(|why| Bad::value(&text, why))
    }
}

impl Value for Daily {
    fn read(node: Node) -> Result<Self, Bad> {
        let text = bounded(node, NAME_LIMIT)?;
        text.parse()
            .map_err(|()| Bad::value(&text, "must be a 24-hour time, which may follow days such as Mon-Fri"))
    }
}

impl Value for Date {
    fn read(node: Node) -> Result<Self, Bad> {
        let text = node.text()?;
        text.parse().map_err(|_| Bad::value(&text, "must be a real date, written year-month-day"))
    }
}

fn choice<T: VariantArray + Display + Copy>(node: Node) -> Result<T, Bad> {
    let text = node.text()?;
    let word = text.to_ascii_lowercase().replace(['-', ' '], "_");
    T::VARIANTS.iter().copied().find(|choice| choice.to_string() == word).ok_or_else(|| {
        let choices: Vec<_> = T::VARIANTS.iter().map(T::to_string).collect();
        Bad::value(&text, format!("must be one of: {}", choices.join(", ")))
    })
}

macro_rules! choices {
    ($($kind:ty),+) => {$(
        impl Value for $kind {
            fn read(node: Node) -> Result<Self, Bad> {
                choice(node)
            }
        }
    )+};
}

choices!(Audience, Bots, CheckRun, Notify, Role, SelfLink, Solicit, StaleWhen, StatusComments);
