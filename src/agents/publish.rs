//! Context for a room, which asks nothing of anybody.

use super::tools::Advice;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Agents;
use crate::domain::base::denied::kept_line;
use crate::domain::base::message::OUTSIDE_LIMIT;
use crate::domain::base::text::Untrusted;
use crate::domain::base::time::Later;
use crate::domain::messaging::audit::AuditKind;
use crate::domain::messaging::notice::Bulletin;
use crate::domain::people::fact::{Key, Predicate};
use crate::domain::people::observation::Observation;
use crate::domain::people::principal::Principal;
use crate::people::Report;
use crate::shared::Error;
use crate::store::{Job, Lane};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Publish {
    /// The room that it is for.
    room: String,
    kind: Kind,
    /// One line of up to 300 characters. It stays in the room's context for a week.
    text: Untrusted,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Decision,
    Blocker,
    Handoff,
    Question,
}

#[derive(Serialize)]
pub struct Published {
    /// When it goes to the room, with whatever else has been published by then. Null for a repeat.
    due_at: Option<Timestamp>,
}

impl Advice for Published {
    fn advice(&self) -> String {
        match self.due_at {
            Some(_) => "It goes to the room shortly, and mentions nobody. Expect no answer.",
            None => "The room has that already, so nothing is sent.",
        }
        .to_owned()
    }
}

impl Agents {
    pub(super) async fn publish_context(
        &self,
        caller: &Principal,
        Publish { room, kind, text }: Publish,
    ) -> Result<Published, Error> {
        let in_room = self.agent_in_room(caller, &room).await?;
        let text = kept_line("text", &text, OUTSIDE_LIMIT)?;
        self.unless_barred(caller, &in_room, AuditKind::Publish).await?;
        let kind = match kind {
            Kind::Decision => Predicate::Decision,
            Kind::Blocker => Predicate::Blocker,
            Kind::Handoff => Predicate::Handoff,
            Kind::Question => Predicate::Question,
        };
        let subject = Key::from(&in_room.room).to_string();
        let (object, confidence) = (text.line(OUTSIDE_LIMIT), Some(1.0));
        let observation =
            Observation { subject, predicate: kind, object, detail: None, confidence, expires_in: None };
        if self
            .people
            .record_report(
                caller,
                &Report { room: Some(room), observations: vec![observation], retract: false },
            )
            .await?
            .changed
            == 0
        {
            return Ok(Published { due_at: None });
        }
        let due_at = self.storage.now().later(self.policies.base().settle);
        let mut changes = self.storage.changes();
        changes.mark_at(Job::Deliver(Lane::of(&in_room.room)), due_at);
        let (id, outreach) = (changes.row_id(), caller.may_reach_out());
        changes.add_bulletin(&Bulletin {
            id,
            room: in_room.room,
            sender: in_room.agent.name,
            kind,
            text,
            outreach,
            due_at,
        });
        self.storage.store.commit(changes).await?;
        Ok(Published { due_at: Some(due_at) })
    }
}
