//! One thing that an agent or the operator reports, and the fact that it comes to.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::fact::{Fact, FactOrigin, Key, Object, Predicate, Scope, Source};
use super::hearing::{Hearing, key_of};
use super::map::Map;
use crate::domain::base::policy::RepoPattern;
use crate::domain::base::text::Untrusted;
use crate::domain::base::time::{Later, horizon_of};

const TEXT_LIMIT: usize = 300;

const LONGEST: Duration = Duration::from_hours(366 * 24);

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Observation {
    /// A native id such as `slack:U024`, or a name or a room of the roster.
    pub subject: String,
    /// `alias` is a display name, and `resembles` only a likeness of names. `puppet_of` is for a bridge's
    /// account, and `coverage` says how fully a room's members are known. Of customers: somebody is a
    /// `contact_of` one, which is `served_by` an agent and expects that it `responds_within` a span such as 1d.
    pub predicate: Predicate,
    pub object: String,
    /// The evidence for a link, which its subject may be shown, or the reason for a priority.
    pub detail: Option<Untrusted>,
    /// From 0 to 1. An agent's is 0.5 unless it says otherwise.
    pub confidence: Option<f64>,
    /// Such as `3d`, for what ends with an incident.
    pub expires_in: Option<String>,
}

impl Observation {
    pub fn new(subject: &str, predicate: Predicate, object: &str) -> Self {
        let (subject, object) = (subject.to_owned(), object.to_owned());
        Self { subject, predicate, object, detail: None, confidence: None, expires_in: None }
    }

    pub fn fact(&self, map: &Map, hearing: &Hearing, origin: &FactOrigin) -> Result<Fact, String> {
        let (predicate, by_agent) = (self.predicate, origin.source == Source::Agent);
        let key = |typed: &str| {
            let key =
                if hearing.hears(map, &Scope::Internal) { key_of(map, typed) } else { Key::parse(typed) };
            key.ok_or_else(|| {
                format!(
                    "\"{}\" is no id such as slack:U024, and no name in the map",
                    Untrusted::new(typed).line(60)
                )
            })
        };
        let texts =
            [Some(Untrusted::new(&*self.subject)), Some(Untrusted::new(&*self.object)), self.detail.clone()];
        let detail = self
            .detail
            .as_ref()
            .filter(|detail| !detail.is_blank())
            .map(|detail| Untrusted::new(detail.line(TEXT_LIMIT)));
        let confidence = self.confidence.unwrap_or(if by_agent { 0.5 } else { 1.0 });
        let objections = [
            (texts.iter().flatten().any(Untrusted::looks_secret), "it looks like it holds a secret"),
            (
                texts.iter().flatten().any(|text| text.char_count() > TEXT_LIMIT),
                "a text is over 300 characters",
            ),
            (Untrusted::new(&*self.object).is_blank(), "its object is blank"),
            (!(0.0..=1.0).contains(&confidence), "confidence must be from 0 to 1"),
            (by_agent && predicate.is_reserved(), "only the operator, or its own tool, can state that"),
            (
                by_agent && predicate == Predicate::SameAs && detail.is_none(),
                "a link needs its evidence as `detail`; for a mere name match use `resembles`",
            ),
            (
                predicate == Predicate::RespondsWithin && horizon_of(&self.object).is_none(),
                "its object is a span such as 4h or 1d",
            ),
            (predicate == Predicate::Priority && detail.is_none(), "a priority needs its reason"),
            (
                predicate == Predicate::Priority && RepoPattern::new(self.object.trim()).is_none(),
                "a priority's object is where it applies, such as acme/*",
            ),
        ];
        if let Some((_, why)) = objections.into_iter().find(|(applies, _)| *applies) {
            return Err(why.into());
        }
        let object = match predicate.object() {
            Object::Key => key(&self.object)?.to_string(),
            Object::Text => Untrusted::new(&*self.object).line(TEXT_LIMIT),
            Object::OneOf(values) => {
                let value = values.iter().find(|value| value.eq_ignore_ascii_case(self.object.trim()));
                value.ok_or_else(|| format!("{predicate} is one of {}", values.join(", ")))?.to_string()
            }
        };
        let fact = origin.says(key(&self.subject)?, predicate, object);
        let span = self
            .expires_in
            .as_deref()
            .map(|typed| humantime::parse_duration(typed).ok().filter(|span| *span <= LONGEST));
        let span = span
            .map(|parsed| parsed.ok_or("`expires_in` is a span of up to a year, such as 3d"))
            .transpose()?;
        Ok(Fact {
            detail,
            confidence,
            expires_at: span.map(|span| origin.at.later(span)).or(fact.expires_at),
            ..fact
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::people::samples::map;
    use jiff::Timestamp;

    fn fact(source: Source, predicate: Predicate, object: &str) -> Result<Fact, String> {
        let observation = Observation {
            subject: "slack:U01".into(),
            predicate,
            object: object.into(),
            detail: None,
            confidence: None,
            expires_in: None,
        };
        observation.fact(
            &map(),
            &Hearing::default(),
            &FactOrigin::new(source, Scope::Internal, Timestamp::UNIX_EPOCH),
        )
    }

    #[test]
    fn an_agents_word_is_less_sure_and_expires() {
        let [reported, stated] = [Source::Agent, Source::Operator]
            .map(|source| fact(source, Predicate::Role, " Customer").unwrap());
        assert_eq!(
            (&*reported.object, reported.confidence, reported.expires_at.is_some()),
            ("customer", 0.5, true)
        );
        assert_eq!((stated.confidence, stated.expires_at), (1.0, None));
    }

    #[test]
    fn some_things_only_the_operator_can_state_and_a_link_needs_evidence() {
        assert!(fact(Source::Operator, Predicate::Reach, "reviews").is_ok());
        assert!(fact(Source::Agent, Predicate::Reach, "reviews").unwrap_err().contains("only the operator"));
        assert!(fact(Source::Agent, Predicate::SameAs, "Ada").unwrap_err().contains("evidence"));
    }
}
