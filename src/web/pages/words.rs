//! How the pages put times, states and addresses.

use crate::domain::base::outcome::Cause;
use crate::web::query::Typed;
use actix_web::HttpRequest;
use jiff::Timestamp;
use jiff::civil::Date;
use url::form_urlencoded::{Serializer, parse};

use crate::api::{AskView, VerdictView};
use crate::domain::asks::finding::FindingKind;
use crate::domain::asks::ledger::AskState;
use crate::domain::base::outcome::Outcome;
use crate::domain::base::subject::SubjectRef;
pub use crate::domain::base::words::span;
use crate::domain::review::verdict::State;

pub fn address<'a>(path: &str, query: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    format!("{path}?{}", Serializer::new(String::new()).extend_pairs(query).finish())
}

/// A page with one filter.
pub fn about(path: &str, key: &str, value: &(impl ToString + ?Sized)) -> String {
    address(path, [(key, &*value.to_string())])
}

/// Somebody's form, which leads back to `next`.
pub fn person_form(who: &(impl ToString + ?Sized), next: &str) -> String {
    address("/people/edit", [("who", &*who.to_string()), ("next", next)])
}

/// The present page with one filter replaced, or taken off by an empty value.
pub fn with_filter(typed: &Typed, path: &str, without: &[&str], (key, value): (&str, &str)) -> String {
    let kept = typed.pairs().filter(|(key, _)| *key != "cursor" && !without.contains(key));
    address(path, kept.chain([(key, value)]).filter(|(_, value)| !value.is_empty()))
}

pub fn date_field(typed: &str) -> &'static str {
    let is_a_date = typed.parse::<Date>().is_ok_and(|date| date.to_string() == typed);
    if typed.is_empty() || is_a_date { "date" } else { "text" }
}

/// What to do with somebody's roster entry, if that is what mends this.
pub fn roster_fix(cause: &Cause) -> Option<&'static str> {
    use Cause::*;
    match cause {
        UnknownRecipient => Some("Add"),
        InvalidId | FaultyEntry | Inactive | NoStand | OffAllowlist | NotInRoom | NoRoute => Some("Edit"),
        _ => None,
    }
}

/// The present filters on `path`, from `cursor` on.
pub fn same_filters(request: &HttpRequest, path: &str, cursor: Option<&str>) -> String {
    let pairs: Vec<_> = parse(request.query_string().as_bytes()).filter(|(key, _)| key != "cursor").collect();
    address(
        path,
        pairs.iter().map(|(key, value)| (&**key, &**value)).chain(cursor.map(|cursor| ("cursor", cursor))),
    )
}

/// Where a pull request or a request is shown.
pub fn page_of(subject: &str) -> String {
    subject.parse::<SubjectRef>().map_or("/".to_owned(), |subject| subject.page())
}

pub fn moment(at: &Timestamp) -> String {
    at.strftime("%-d %b %H:%M").to_string()
}

/// Beside "Overdue", a date that is still to come is not the one that was missed.
pub fn due(verdict: &VerdictView) -> &'static str {
    if verdict.has(FindingKind::Overdue) { "next due" } else { "due" }
}

pub fn ago(at: &Timestamp, now: &Timestamp) -> String {
    span(*at, *now)
}

/// `no_stand` as `no stand`.
pub fn spaced(name: &impl ToString) -> String {
    name.to_string().replace('_', " ")
}

pub fn text_of(value: &Option<impl ToString>) -> String {
    value.as_ref().map(ToString::to_string).unwrap_or_default()
}

/// Names one of the stylesheet's tones.
pub trait Tone {
    fn tone(&self) -> &'static str;
}

impl Tone for FindingKind {
    fn tone(&self) -> &'static str {
        if matches!(self, Self::QueuedOnNobody | Self::HolderNotTold | Self::Overdue | Self::CannotMerge) {
            "bad"
        } else {
            "warn"
        }
    }
}

impl Tone for State {
    fn tone(&self) -> &'static str {
        match self {
            Self::Ready => "good",
            Self::Waiting => "info",
            _ => "plain",
        }
    }
}

impl Tone for Outcome {
    fn tone(&self) -> &'static str {
        match self {
            Self::Confirmed => "good",
            Self::Unconfirmed | Self::Unknown => "warn",
            Self::Withheld => "plain",
            Self::Refused | Self::Failed | Self::Mismatch => "bad",
        }
    }
}

impl Tone for AskView {
    fn tone(&self) -> &'static str {
        match self.state {
            AskState::NotTold => "bad",
            AskState::Told | AskState::Acknowledged => "info",
            AskState::Answered => "good",
            AskState::Pending | AskState::Ended => "plain",
        }
    }
}
