//! Who is working on what. Agents are equals, so the first claim stands and none can be taken over.

use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Seat;
use crate::domain::claim::Area;
use crate::domain::fact::{Fact, Key, Predicate};
use crate::domain::ids::Name;
use crate::domain::message::OUTSIDE_LIMIT;
use crate::domain::text::Untrusted;
use crate::domain::time::Later;
use crate::service::map::Caller;
use crate::service::requests::{horizon_of, kept_line};
use crate::service::{Error, Service};

const USUAL: Duration = Duration::from_hours(2);
const LONGEST: Duration = Duration::from_hours(24);
const FOR_EACH_AGENT: usize = 50;
const SHOWN: usize = 200;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    /// The room where you coordinate.
    room: String,
    /// Such as acme/api:src/auth, acme/api#7, or an area in a few words.
    what: Option<Untrusted>,
    /// Up to 24h. The default is 2h, and claiming again renews it.
    span: Option<String>,
    /// Give up your claims on it instead.
    #[serde(default)]
    release: bool,
}

#[derive(Serialize)]
pub struct Claims {
    /// Null unless something was claimed.
    granted: Option<bool>,
    /// Those in the way, or else all in the room.
    claims: Vec<Held>,
}

#[derive(Serialize)]
struct Held {
    what: String,
    holder: Option<Name>,
    until: Option<Timestamp>,
}

impl Claims {
    fn of(granted: Option<bool>, facts: Vec<Fact>) -> Self {
        let held =
            |fact: Fact| Held { holder: fact.subject.name(), what: fact.object, until: fact.expires_at };
        Self { granted, claims: facts.into_iter().take(SHOWN).map(held).collect() }
    }
}

impl Service {
    pub(super) async fn claim(
        &self,
        caller: &Caller,
        Claim { room, what, span, release }: Claim,
    ) -> Result<Claims, Error> {
        let seat = self.seat(caller, &room).await?;
        let _alone = seat.chats.calls.lock(&format!("claims in {}", seat.room)).await;
        let all = self.stated_in(&seat, Predicate::Claims).await?;
        let Some(what) = what else { return Ok(Claims::of(None, all)) };
        let what = kept_line("what", &what, OUTSIDE_LIMIT)?.line(OUTSIDE_LIMIT);
        let area = Area::new(&what).ok_or_else(|| {
            Error::Invalid("Name a path with no .. in it, a pull request or an area.".into())
        })?;
        let span = span.map_or(Some(USUAL), |typed| horizon_of(&typed).filter(|span| *span <= LONGEST));
        let span = span.ok_or_else(|| Error::Invalid("A claim lasts from a minute to 24h.".into()))?;

        let overlaps = |fact: &Fact| Area::new(&fact.object).is_some_and(|other| other.overlaps(&area));
        let (mut own, mut others): (Vec<_>, Vec<_>) = all.into_iter().partition(|fact| seat.is_own(fact));
        others.retain(overlaps);
        let count = own.iter().filter(|fact| fact.object != what).count();
        own.retain(|fact| {
            if release {
                overlaps(fact)
            } else {
                Area::new(&fact.object).as_ref() == Some(&area) && fact.object != what
            }
        });
        if !release && !others.is_empty() {
            return Ok(Claims::of(Some(false), others));
        } else if !release && count >= FOR_EACH_AGENT {
            return Err(Error::Invalid(format!(
                "You have {FOR_EACH_AGENT} claims. Release some, or claim their folder."
            )));
        }
        self.unlearn(&own).await?;
        if !release {
            let now = self.time.now();
            self.learn(vec![Fact {
                expires_at: Some(now.later(span)),
                ..seat.says(Predicate::Claims, what, now)
            }])
            .await?;
        }
        Ok(Claims::of((!release).then_some(true), self.stated_in(&seat, Predicate::Claims).await?))
    }
}

impl Seat {
    pub(super) fn is_own(&self, fact: &Fact) -> bool {
        fact.subject == Key::from(&self.agent)
    }
}
