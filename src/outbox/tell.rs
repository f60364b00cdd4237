//! One message to one exact roster name, with no fallback.

use crate::domain::base::outcome::Cause;
use crate::domain::people::disclosure::is_internal;
use crate::domain::people::roster::Reach;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Outbox;
use super::relay::{Destination, Relay, as_requested};
use crate::domain::base::ids::Name;
use crate::domain::base::message::{Line, Message};
use crate::domain::base::provider::Provider;
use crate::domain::base::text::Untrusted;
use crate::domain::messaging::audit::{AuditEntry, AuditKind};
use crate::domain::people::principal::Principal;
use crate::domain::people::routing::{Addressee, Target, route_tell};
use crate::domain::people::token::TokenScope;
use crate::shared::{Error, require_scope};

/// A caller names a person. It cannot name a target or a room.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Tell {
    /// A canonical name, exactly as the roster has it.
    pub to: String,
    /// Up to 1,500 characters.
    pub text: Untrusted,
    /// For somebody who is on both.
    pub via: Option<Provider>,
    /// Sending again with the same key repeats no message.
    pub idempotency_key: Option<String>,
}

impl Outbox {
    pub async fn tell(&self, caller: &Principal, tell: Tell) -> Result<AuditEntry, Error> {
        require_scope(caller, TokenScope::Send)?;
        let (context, name) = (self.map.context().await?, Name::from(&*tell.to));
        let map = context.map.stated();
        let entity = map.named(&name).ok();
        let to = route_tell(map, &name, caller.agent_name(), tell.via, &self.map.providers()).map(
            |(place, id)| {
                Destination::new(
                    place,
                    vec![Target { id, addressee: entity.map_or(Addressee::Person, Addressee::of) }],
                )
            },
        );
        let from = caller.agent_name().map(|sender| format!(" from {sender}")).unwrap_or_default();
        let headline = Line::of(format!("A message for you{from}, relayed by Standcall:"));
        let message = Message { quote: Some(tell.text), ..Message::saying(headline) };
        let relay = Relay {
            requested: Some(as_requested(&tell.to)),
            recipient: entity.map(|entity| entity.name.clone()),
            key: tell.idempotency_key,
            ..Relay::new(AuditKind::Tell, to, message)
        };
        match self.relay(caller, relay).await {
            Err(Error::Unsent(entry)) if entry.reason == Some(Cause::UnknownRecipient) => {
                // An agent whose every room is internal may hear who is in the map.
                let is_inside = |reach: &Reach| match reach {
                    Reach::Room(name) => {
                        map.room_named(name).is_some_and(|room| is_internal(&context.map, &room.id))
                    }
                    Reach::Direct(_) => true,
                };
                let may_see = caller
                    .agent()
                    .is_none_or(|agent| !map.is_outside(agent) && agent.reach.iter().all(is_inside));
                let near = map.near_names(&tell.to).filter(|_| may_see).map(ToString::to_string).collect();
                Err(Error::Inexact(entry, near))
            }
            outcome => outcome,
        }
    }
}
