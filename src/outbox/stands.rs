//! What Standcall says to a Stand besides its notices. Each mentions it, or it would not be woken.

use std::collections::HashSet;

use super::Outbox;
use super::relay::{Destination, Relay};
use crate::api::StandTestView;
use crate::domain::base::ids::MessageId;
use crate::domain::base::outcome::Cause;
use crate::domain::base::provider::Place;
use crate::domain::messaging::audit::AuditKind;
use crate::domain::messaging::stand_answer::Mention;
use crate::domain::messaging::stand_test::{StandTest, TestResult};
use crate::domain::messaging::wording;
use crate::domain::people::disclosure::may_hear;
use crate::domain::people::map::Map;
use crate::domain::people::roster::Entity;
use crate::domain::people::routing::{Addressee, Leg, route_test};
use crate::shared::{Error, unknown_person};

impl Outbox {
    /// Tells a Stand what to send. `mentions` are those that wait for it in one room, newest first.
    pub async fn hint_stand(
        &self,
        map: &Map,
        mentions: &[Mention],
        reply_to: &MessageId,
    ) -> Result<(), Error> {
        let Some(Mention { notice: latest, .. }) = mentions.first() else { return Ok(()) };
        let mut lines = Vec::new();
        for Mention { notice, asks } in mentions {
            for record in asks {
                let Some(line) = notice.lines().iter().find(|line| line.ask == record.ask.id) else {
                    continue;
                };
                let bare =
                    line.bare || !may_hear(map, &notice.place, record.ask.item.secret(), &HashSet::new());
                lines.push((&record.ask, bare));
            }
        }
        let message = wording::stands::hint(&lines);

        let mut targets = latest.targets.clone();
        targets.retain(|target| target.addressee == Addressee::Stand);
        let recipient =
            targets.first().and_then(|stand| map.speaker(&stand.id)).map(|stand| stand.name.clone());
        let to = Destination {
            reply_to: Some(reply_to.clone()),
            ..Destination::new(latest.place.clone(), targets)
        };
        let relay = Relay { recipient, ..Relay::new(AuditKind::Hint, Ok(to), message) };
        // If it is not sent, the audit log has why, and the due question will say it all again.
        self.say_once(relay).await.map(drop)
    }

    /// It replaces any earlier test of that Stand.
    pub async fn test_stand(&self, typed: &str) -> Result<StandTestView, Error> {
        self.leader.chats()?;
        let context = self.map.context().await?;
        let stand = stand_called(&context.map, typed)?;
        let out_of_reach = |cause: Cause| {
            Error::Invalid(format!(
                "{} cannot be mentioned: {}.\nFix: {}",
                stand.name,
                cause.problem(),
                cause.fix()
            ))
        };
        let Leg { place, targets, .. } =
            route_test(&context.map, stand, &self.map.reachability()).map_err(out_of_reach)?;
        let room = match &place {
            Place::Room(room) => room.clone(),
            Place::Direct(with) => {
                self.leader.chats()?.direct(with).await?.ok_or_else(|| out_of_reach(Cause::WrongRecipient))?
            }
        };
        let code = fastrand::u32(100_000..1_000_000).to_string();
        let test = StandTest { room, code, sent_at: self.storage.now(), result: TestResult::Silent };
        let mut changes = self.storage.changes();
        for target in &targets {
            changes.save_stand_test(&target.id, &test);
        }
        self.storage.store.commit(changes).await?;

        let relay = Relay::new(AuditKind::Test, Ok(Destination::new(place, targets)), test.message());
        let entry = self.say_once(Relay { recipient: Some(stand.name.clone()), ..relay }).await?;
        if !entry.outcome.is_told() {
            return Err(Error::Unsent(Box::new(entry)));
        }
        self.stand_test(typed).await
    }

    pub async fn stand_test(&self, typed: &str) -> Result<StandTestView, Error> {
        let context = self.map.context().await?;
        let stand = stand_called(&context.map, typed)?;
        let mut tests = Vec::new();
        for id in &stand.chat_ids {
            tests.extend(self.storage.store.stand_test(id).await?);
        }
        let Some(StandTest { sent_at, result, .. }) = tests.into_iter().max_by_key(|test| test.sent_at)
        else {
            return Err(Error::NotFound(format!("{} has not been tested.", stand.name)));
        };
        Ok(StandTestView {
            stand: stand.name.clone(),
            sent_at,
            result,
            allowlisted: context.map.allowlisted(stand),
        })
    }
}

fn stand_called<'m>(map: &'m Map, typed: &str) -> Result<&'m Entity, Error> {
    let entity = map.called(typed).map_err(|_| unknown_person(typed))?;
    if entity.agent().is_some() {
        return Ok(entity);
    }
    map.stand_of(entity).map_err(|cause| {
        Error::Invalid(format!(
            "{} is a person, and {}.\nFix: name the agent itself.",
            entity.name,
            cause.problem()
        ))
    })
}
