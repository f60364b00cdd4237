//! One message to one exact roster name, with no fallback. Its text is never stored.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::context::Context;
use super::deliver::LANDING;
use super::{Chats, Error, Service, digest, new_notice_id, random_text};
use crate::chat::{Chat, ChatError, Outgoing, Receipt};
use crate::domain::audit::{AuditEntry, AuditKind, Cause, Outcome};
use crate::domain::ids::{Name, Provider};
use crate::domain::message::{Line, Message};
use crate::domain::notice::{Content, Notice};
use crate::domain::routing::{Addressee, Place, Target, route_tell};
use crate::domain::text::Untrusted;
use crate::domain::time::Later;

/// With what is put around it, this fits one Discord message.
const TEXT_LIMIT: usize = 1500;
const NAME_SHOWN: usize = 200;

/// A caller names a person. It cannot name a target or a room.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Tell {
    /// A canonical name, exactly as the roster has it.
    pub to: String,
    /// Up to 1,500 characters.
    pub text: Untrusted,
    pub via: Option<Provider>,
    /// Sending again with the same key repeats no message.
    pub idempotency_key: Option<String>,
}

/// How far a tell got.
struct Telling<'a> {
    tell: &'a Tell,
    key: String,
    chats: &'a Chats,
    context: &'a Context,
    /// Its outcome and reason are set last.
    entry: AuditEntry,
}

type Setback = (Outcome, Cause);

impl Service {
    /// The audit entry says what happened, for a refusal too.
    pub async fn tell(&self, tell: &Tell) -> Result<AuditEntry, Error> {
        let (chats, context) = (self.chats()?, self.context().await?);
        // A key is the caller's text too, so only its digest is kept.
        let key = digest(&tell.idempotency_key.clone().unwrap_or_else(|| random_text(32)));
        let _alone = chats.tells.lock(&key).await;
        let to = Untrusted::new(&*tell.to);
        let requested = if to.looks_secret() { "(withheld)".to_owned() } else { to.line(NAME_SHOWN) };
        let entry = AuditEntry::new(self.time.now(), AuditKind::Tell, Outcome::Refused, None);
        let entry = AuditEntry { requested: Some(requested), ..entry };
        let mut it = Telling { tell, key, chats: &chats, context: &context, entry };

        let sent = match self.store.tell(&it.key).await? {
            Some((notice, _)) if notice.recipient != Some(Name::from(&*tell.to)) => {
                Err((Outcome::Refused, Cause::KeyReused))
            }
            Some((_, Some(result))) => return Ok(result),
            earlier => self.relay(&mut it, earlier.map(|(notice, _)| notice)).await?,
        };
        let mut changes = self.changes();
        match sent {
            Ok((mut notice, receipt)) => {
                notice.message_id.clone_from(&receipt.message_id);
                it.entry = it.entry.of(&notice);
                (it.entry.outcome, it.entry.reason) =
                    notice.judge(&receipt.proof(), notice.mentions().first());
                changes.save_tell(&it.key, &notice, Some(&it.entry));
            }
            Err((outcome, cause)) => (it.entry.outcome, it.entry.reason) = (outcome, Some(cause)),
        }
        self.audit(&mut changes, &it.entry, &[]);
        self.store.commit(changes).await?;
        Ok(it.entry)
    }

    async fn relay(
        &self,
        it: &mut Telling<'_>,
        earlier: Option<Notice>,
    ) -> Result<Result<(Notice, Receipt), Setback>, Error> {
        let (chat, mut notice) = match self.address(it).await {
            Ok(addressed) => addressed,
            Err(setback) => return Ok(Err(setback)),
        };
        let _turn = it.chats.turn_in(&notice.room).await;
        let headline = Line::of(format!("A message for {}, relayed by Standcall:", it.tell.to));
        let message = Message { quote: Some(it.tell.text.clone()), ..Message::saying(headline) };

        let mut in_doubt = false;
        if let Some(earlier) = earlier {
            let same = earlier.room == notice.room && earlier.targets == notice.targets;
            if same && chat.deduplicates(earlier.created_at, self.time.now()) {
                (notice, in_doubt) = (earlier, true);
            } else {
                let outgoing = Outgoing::of(&earlier, message.clone());
                let landed = earlier.attempted_at.later(LANDING) <= self.time.now();
                match async { it.chats.on(earlier.room.provider)?.find(&outgoing, earlier.created_at).await }
                    .await
                {
                    Ok(Some(receipt)) => return Ok(Ok((earlier, receipt))),
                    Ok(None) if landed => {}
                    Err(error) if !error.passes() => {
                        return Ok(Err((Outcome::Unknown, Cause::HistoryUnreadable)));
                    }
                    _ => return Ok(Err((Outcome::Unknown, Cause::NoReply))),
                }
            }
        }

        notice.attempted_at = self.time.now();
        self.write(|changes| changes.save_tell(&it.key, &notice, None)).await?;
        it.entry = it.entry.clone().of(&notice);
        let outgoing = Outgoing::of(&notice, message);
        let mut sent = chat.send(&outgoing).await;
        if matches!(sent, Err(ChatError::Unknown(_))) {
            in_doubt = true;
            if chat.deduplicates(notice.created_at, self.time.now()) {
                sent = chat.send(&outgoing).await;
            }
        }
        Ok(match sent {
            Ok(receipt) => Ok((notice, receipt)),
            Err(_) if in_doubt => Err((Outcome::Unknown, Cause::NoReply)),
            Err(error) => {
                self.write(|changes| changes.discard_tell(&it.key)).await?;
                Err(setback(&error))
            }
        })
    }

    /// Every check that comes before the text leaves this process.
    async fn address<'a>(&self, it: &mut Telling<'a>) -> Result<(&'a dyn Chat, Notice), Setback> {
        let (Tell { to, text, via, .. }, refused) = (it.tell, |cause| (Outcome::Refused, cause));
        let name = Name::from(&**to);
        it.entry.recipient = it.context.map.stated().named(&name).ok().map(|entity| entity.name.clone());
        let (place, id) =
            route_tell(it.context.map.stated(), &name, *via, &self.config.providers()).map_err(refused)?;
        it.entry = it.entry.clone().to(&id);
        let objections = [
            (text.char_count() > TEXT_LIMIT, Cause::TooLong),
            (text.is_blank(), Cause::EmptyText),
            (text.looks_secret(), Cause::LooksSecret),
            (it.context.is_paused(), Cause::Paused),
            (self.config.policies.base.dry_run, Cause::DryRun),
        ];
        if let Some((_, cause)) = objections.into_iter().find(|(applies, _)| *applies) {
            return Err(refused(cause));
        }

        let (room, addressee) = match &place {
            Place::Direct(with) => {
                let room = it.chats.direct(with).await.map_err(|error| setback(&error))?;
                (room.ok_or((Outcome::Mismatch, Cause::WrongRecipient))?, Addressee::Person)
            }
            Place::Room(room) => {
                match it.chats.look(room, Some(&id)).await.map_err(|error| setback(&error))?.absent {
                    true => return Err(refused(Cause::NotInRoom)),
                    false => (room.clone(), Addressee::Stand),
                }
            }
        };
        let chat = it.chats.on(id.provider).map_err(|error| setback(&error))?;
        let notice = Notice::new(new_notice_id(), place, room, Content::Tell, self.time.now());
        Ok((chat, Notice { targets: vec![Target { id, addressee }], recipient: Some(name), ..notice }))
    }
}

fn setback(error: &ChatError) -> Setback {
    tracing::warn!(%error, "a tell was not sent");
    (if *error == ChatError::TooLong { Outcome::Refused } else { Outcome::Failed }, error.cause())
}
