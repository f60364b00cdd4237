//! Who is working on what.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Agents;
use super::in_room::AgentInRoom;
use super::tools::Advice;
use crate::domain::base::denied::kept_line;
use crate::domain::base::ids::Name;
use crate::domain::base::message::OUTSIDE_LIMIT;
use crate::domain::base::provider::RoomId;
use crate::domain::base::text::Untrusted;
use crate::domain::base::time::Later;
use crate::domain::people::claim::{Area, Weighed, claim_span};
use crate::domain::people::disclosure::is_internal;
use crate::domain::people::fact::{Fact, Key, Predicate, Scope};
use crate::domain::people::principal::Principal;
use crate::shared::Error;
use crate::store::FactQuery;

const SHOWN: usize = 200;

#[derive(Deserialize, ToSchema)]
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

impl Advice for Claims {
    fn advice(&self) -> String {
        match self.granted {
            Some(true) => "It is yours. Release it when you are done.",
            Some(false) => {
                "Another agent has some of it. Leave it alone, and propose a split to its holder with `say`."
            }
            None => "These claims stand in this room. Claim your own work before you start.",
        }
        .to_owned()
    }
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

impl Agents {
    pub(super) async fn claim(
        &self,
        caller: &Principal,
        Claim { room, what, span, release }: Claim,
    ) -> Result<Claims, Error> {
        let in_room = self.agent_in_room(caller, &room).await?;
        let _alone = in_room.chats.calls.lock(&"claims".to_owned()).await;
        let all = self.stated_in(&in_room, Predicate::Claims).await?;
        let Some(what) = what else { return Ok(Claims::of(None, all)) };
        let what = kept_line("what", &what, OUTSIDE_LIMIT)?.line(OUTSIDE_LIMIT);
        let area = Area::new(&what).ok_or_else(|| {
            Error::Invalid("Name a path with no .. in it, a pull request or an area.".into())
        })?;
        if release {
            let (released, left): (Vec<_>, _) =
                all.into_iter().partition(|claim| in_room.is_own(claim) && area.is_in(claim));
            self.people.unlearn(&released).await?;
            return Ok(Claims::of(None, left));
        }

        let span = claim_span(span.as_deref())?;
        let mut elsewhere = self.claims_elsewhere(&in_room).await?;
        elsewhere.retain(|claim| !in_room.is_own(claim) && area.is_in(claim));
        if !elsewhere.is_empty() {
            // What was said in another room stays there, but who has it does not.
            return Ok(Claims::of(
                Some(false),
                elsewhere.into_iter().map(|claim| Fact { object: what.clone(), ..claim }).collect(),
            ));
        }
        let (respelled, rest) = match area.weigh(&what, &Key::from(&in_room.agent.name), all)? {
            Weighed::Taken(in_the_way) => return Ok(Claims::of(Some(false), in_the_way)),
            Weighed::Free { respelled, rest } => (respelled, rest),
        };
        self.people.unlearn(&respelled).await?;
        let now = self.storage.now();
        let claim = Fact { expires_at: Some(now.later(span)), ..in_room.says(Predicate::Claims, what, now) };
        self.people.learn(vec![claim.clone()]).await?;
        Ok(Claims::of(Some(true), [claim].into_iter().chain(rest).collect()))
    }

    /// Internal rooms share their work. A room that outsiders read neither sees nor blocks it.
    async fn claims_elsewhere(&self, in_room: &AgentInRoom) -> Result<Vec<Fact>, Error> {
        let is_inside = |room: &RoomId| is_internal(in_room.map(), room);
        let mut claims = self.storage.facts(FactQuery::saying(&[Predicate::Claims])).await?;
        claims.retain(|claim| match &claim.scope {
            Scope::Room(room) => room
                .room_id()
                .is_some_and(|room| room != in_room.room && is_inside(&room) && is_inside(&in_room.room)),
            _ => false,
        });
        Ok(claims)
    }
}
