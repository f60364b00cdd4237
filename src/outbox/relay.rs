//! The one way for a caller's own words into chat. They are checked, sent at most once, and never stored.

use super::Outbox;
use crate::chat::{ChatError, Chats, Receipt, Sight};
use crate::domain::base::ids::{MessageId, Name};
use crate::domain::base::message::Message;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::{ChatId, Place};
use crate::domain::base::text::{Untrusted, digest};
use crate::domain::messaging::attempt::Attempt;
use crate::domain::messaging::audit::{AuditEntry, AuditKind};
use crate::domain::messaging::notice::{Content, Notice};
use crate::domain::people::disclosure::objection;
use crate::domain::people::principal::Principal;
use crate::domain::people::routing::Target;
use crate::shared::{Context, Error, new_notice_id, random_text};
use crate::store::Changes;

const KEY_LIMIT: usize = 1000;

pub struct Relay {
    pub kind: AuditKind,
    /// The name as the caller gave it, and who that is.
    pub requested: Option<String>,
    pub recipient: Option<Name>,
    pub to: Result<Destination, Cause>,
    /// Its `quote` holds the caller's words, if there are any.
    pub message: Message,
    /// Sending again with the same one repeats no message.
    pub key: Option<String>,
    pub topic: Option<Untrusted>,
}

pub struct Destination {
    pub place: Place,
    pub targets: Vec<Target>,
    pub detour: Option<Cause>,
    pub reply_to: Option<MessageId>,
    pub thread: Option<MessageId>,
}

impl Destination {
    pub fn new(place: Place, targets: Vec<Target>) -> Self {
        Self { place, targets, detour: None, reply_to: None, thread: None }
    }
}

impl Relay {
    pub fn new(kind: AuditKind, to: Result<Destination, Cause>, message: Message) -> Self {
        Self { kind, requested: None, recipient: None, to, message, key: None, topic: None }
    }
}

/// How far a relay got.
struct Progress<'a> {
    relay: &'a Relay,
    /// `None` if the words are Standcall's own.
    caller: Option<&'a Principal>,
    key: String,
    chats: &'a Chats,
    context: &'a Context,
    /// Its outcome and reason are set last.
    entry: AuditEntry,
}

type Setback = (Outcome, Cause);

impl Outbox {
    /// Whatever comes of it is in the audit log.
    pub async fn relay(&self, caller: &Principal, relay: Relay) -> Result<AuditEntry, Error> {
        if relay.key.as_ref().is_some_and(|key| key.chars().count() > KEY_LIMIT) {
            return Err(Error::Invalid(format!(
                "Nothing was sent. An idempotency key has at most {KEY_LIMIT} characters."
            )));
        }
        let mut entry = self.relay_once(Some(caller), &relay).await?;
        if caller.agent_name().is_some() {
            // An agent learns ids from the map, which knows what may be said where.
            (entry.target, entry.room) = (None, None);
        }
        if entry.outcome.is_told() { Ok(entry) } else { Err(Error::Unsent(Box::new(entry))) }
    }

    /// The same for words of Standcall's own, which are not worth storing for another try.
    pub(super) async fn say_once(&self, relay: Relay) -> Result<AuditEntry, Error> {
        self.relay_once(None, &relay).await
    }

    async fn relay_once(&self, caller: Option<&Principal>, relay: &Relay) -> Result<AuditEntry, Error> {
        let sender = caller.and_then(Principal::agent_name);
        let (chats, context) = (self.leader.chats()?, self.map.context().await?);
        // A key is the caller's text too, so only its digest is kept. Each caller has their own.
        let key = digest(&format!(
            "{:?} {}",
            sender.map(Name::as_str),
            relay.key.clone().unwrap_or_else(|| random_text(32))
        ));
        let _alone = chats.calls.lock(&key).await;
        let entry = AuditEntry {
            requested: relay.requested.clone(),
            recipient: relay.recipient.clone(),
            senders: Vec::from_iter(sender.cloned()),
            ..AuditEntry::new(self.storage.now(), relay.kind, Outcome::Refused, None)
        };
        let mut progress = Progress { relay, caller, key, chats: &chats, context: &context, entry };

        let sent = match self.storage.store.relay(&progress.key).await? {
            Some((notice, _)) if notice.recipient != relay.recipient => {
                Err((Outcome::Refused, Cause::KeyReused))
            }
            Some((_, Some(result))) => return Ok(result),
            earlier => {
                if earlier.is_none() {
                    self.storage.check_allowance(sender, relay.recipient.as_ref()).await?;
                }
                self.send_words(&mut progress, earlier.map(|(notice, _)| notice)).await.map_err(lost_term)?
            }
        };
        let mut changes = self.storage.changes();
        match sent {
            Ok((mut notice, receipt)) => {
                notice.message_id.clone_from(&receipt.message_id);
                let judged = |target: Option<&ChatId>| {
                    let (outcome, reason) = notice.judge(&receipt.proof(), target);
                    let entry = AuditEntry { outcome, reason, ..progress.entry.clone().of(&notice) };
                    target.into_iter().fold(entry, AuditEntry::to)
                };
                let targets = notice.mentions();
                targets
                    .iter()
                    .skip(1)
                    .for_each(|other| self.storage.audit(&mut changes, &judged(Some(other)), &[]));
                progress.entry = judged(targets.first());
                changes.save_relay(&progress.key, &notice, Some(&progress.entry));
                if progress.entry.outcome.is_told() {
                    self.wake_targets(&mut changes, &context.map, &notice, relay.topic.as_ref());
                }
            }
            Err((outcome, cause)) => (progress.entry.outcome, progress.entry.reason) = (outcome, Some(cause)),
        }
        self.storage.audit(&mut changes, &progress.entry, &[]);
        self.storage.store.commit(changes).await?;
        Ok(progress.entry)
    }

    async fn send_words(
        &self,
        progress: &mut Progress<'_>,
        earlier: Option<Notice>,
    ) -> Result<Result<(Notice, Receipt), Setback>, Error> {
        let mut notice = match self.address(progress).await {
            Ok(notice) => notice,
            Err(setback) => return Ok(Err(setback)),
        };
        let (chats, message) = (progress.chats, &progress.relay.message);
        let _turn = chats.turn_in(&notice.room).await;
        let may_resend = |notice: &Notice| self.next_attempt(chats, notice, false) == Attempt::Send;
        let mut in_doubt = false;
        match earlier {
            Some(earlier)
                if (&earlier.room, &earlier.targets) == (&notice.room, &notice.targets)
                    && may_resend(&earlier) =>
            {
                (notice, in_doubt) = (earlier, true)
            }
            Some(earlier) => match self.search(chats, &earlier, message.clone()).await {
                Ok(Some(receipt)) => return Ok(Ok((earlier, receipt))),
                Ok(None) => {}
                Err(error) if error.passes() => return Ok(Err((Outcome::Unknown, Cause::NoReply))),
                Err(_) => return Ok(Err((Outcome::Unknown, Cause::HistoryUnreadable))),
            },
            None => {}
        }

        progress.entry = progress.entry.clone().of(&notice);
        let store = |changes: &mut Changes, notice: &Notice| changes.save_relay(&progress.key, notice, None);
        let mut sent = self.send_once(chats, &mut notice, message.clone(), store).await?;
        if matches!(sent, Err(ChatError::Unknown(_))) {
            in_doubt = true;
            if may_resend(&notice)
                && let Ok(again) = self.send_once(chats, &mut notice, message.clone(), store).await
            {
                sent = again;
            }
        }
        Ok(match sent {
            Ok(receipt) => Ok((notice, receipt)),
            Err(_) if in_doubt => Err((Outcome::Unknown, Cause::NoReply)),
            Err(error) => {
                self.storage.write(|changes| changes.discard_relay(&progress.key)).await?;
                Err(setback(error))
            }
        })
    }

    /// Every check that comes before the text leaves this process.
    async fn address(&self, progress: &mut Progress<'_>) -> Result<Notice, Setback> {
        let refused = |cause| (Outcome::Refused, cause);
        let Destination { place, targets, detour, reply_to, thread } =
            progress.relay.to.as_ref().map_err(|cause| refused(*cause))?;
        progress.entry =
            targets.iter().take(1).fold(progress.entry.clone(), |entry, target| entry.to(&target.id));
        let objection = match progress.caller {
            Some(caller) => {
                self.objection(progress.context, caller, place, progress.relay.message.quote.as_ref())
            }
            None if progress.context.is_paused() => Some(Cause::Paused),
            None => self.policies.is_all_a_dry_run().then_some(Cause::DryRun),
        };
        if let Some(cause) = objection {
            return Err(refused(cause));
        }
        let room = match place {
            Place::Direct(with) => {
                let room = progress.chats.direct(with).await.map_err(setback)?;
                room.ok_or((Outcome::Mismatch, Cause::WrongRecipient))?
            }
            Place::Room(room) => {
                let sight = progress
                    .chats
                    .look(room, targets.first().map(|target| &target.id))
                    .await
                    .map_err(setback)?;
                match sight {
                    Sight { absent: true, .. } => return Err(refused(Cause::NotInRoom)),
                    Sight { public: true, .. }
                        if progress.caller.is_some_and(|caller| !caller.may_reach_out()) =>
                    {
                        return Err(refused(Cause::NoOutreach));
                    }
                    _ => room.clone(),
                }
            }
        };
        let notice = Notice {
            targets: targets.clone(),
            recipient: progress.relay.recipient.clone(),
            sender: progress.caller.and_then(Principal::agent_name).cloned(),
            detour: *detour,
            reply_to: reply_to.clone(),
            thread: thread.clone(),
            ..Notice::new(new_notice_id(), place.clone(), room, Content::Relayed, self.storage.now())
        };
        Ok(notice)
    }

    /// What can be told without asking chat.
    pub fn objection(
        &self,
        context: &Context,
        caller: &Principal,
        place: &Place,
        text: Option<&Untrusted>,
    ) -> Option<Cause> {
        objection(&context.map, caller, place, text).or(context.is_paused().then_some(Cause::Paused)).or(self
            .policies
            .base()
            .dry_run
            .then_some(Cause::DryRun))
    }
}

fn setback(error: ChatError) -> Setback {
    tracing::warn!(%error, "a caller's words were not sent");
    (if error == ChatError::TooLong { Outcome::Refused } else { Outcome::Failed }, error.cause())
}

/// Nothing was sent, and another replica may be able to.
fn lost_term(error: Error) -> Error {
    if error.is_overtaken() { Error::NotLeading } else { error }
}

/// A name as the audit log may show it.
pub fn as_requested(typed: &str) -> String {
    let typed = Untrusted::new(typed);
    if typed.looks_secret() { "(withheld)".to_owned() } else { typed.line(200) }
}
