//! What is said to Standcall in chat. The text is read for a command, and dropped.

use super::{Replies, cards};
use crate::asks::{Answering, Reassignment, Reply};
use crate::chat::{Chats, Heard, Origin, Said};
use crate::domain::asks::alert::Alert;
use crate::domain::asks::amendment::Amendment;
use crate::domain::asks::answer::{Declined, RESPONSES_KEPT, among_open, meant, without_a_subject};
use crate::domain::asks::command::{self, Command, Speaker, Speech};
use crate::domain::asks::ledger::{Act, Record, Response, Utterance};
use crate::domain::asks::request::Change;
use crate::domain::base::choice::{About, Action, Choice};
use crate::domain::base::control::{Control, Offer};
use crate::domain::base::ids::AskId;
use crate::domain::base::message::{Entry, Line, Message, OUTSIDE_LIMIT};
use crate::domain::base::subject::Subject;
use crate::domain::base::text::Untrusted;
use crate::domain::messaging::notice::Notice;
use crate::domain::people::principal::Principal;
use crate::domain::people::roster::Entity;
use crate::domain::review::comments::Shape;
use crate::domain::review::shape::reduce;
use crate::shared::{Context, Error};
use crate::store::{self, Changes, Lane};

const NOT_UNDERSTOOD: &str = "I did not understand that, so nothing has changed. Try `later`, `hand off`, `queue` or \
                              `mine`, or say `help`.";

/// One thing that somebody in the map said, and what it comes to.
pub(super) struct Exchange<'a> {
    pub heard: &'a Heard,
    pub chats: &'a Chats,
    pub context: &'a Context,
    pub speaker: &'a Entity,
    pub actor: &'a Principal,
    /// The notice that it replies or reacts to.
    pub notice: Option<Notice>,
    pub changes: Changes,
}

/// What to say back.
pub(super) enum Answer {
    Nothing,
    Words(Message),
    /// In their direct conversation, wherever they spoke.
    Elsewhere(Box<Origin>, Message),
    Refusal,
}

impl Replies {
    pub(super) async fn heard(&self, chats: &Chats, context: &Context, heard: &Heard) -> Result<(), Error> {
        let notice = self.notice_about(chats, heard).await?;
        let speaker = context.map.speaker(&heard.sender);
        let kind = if is_a_bot(heard, speaker) { Speaker::Agent } else { Speaker::Person };
        if notice.is_none()
            && speaker.is_some()
            && kind == Speaker::Person
            && let Some(card) = self.card_about(heard).await?
        {
            let Some(speech) = cards::said_of(&card, &heard.said) else { return Ok(()) };
            return self.act_on(chats, context, heard, None, speech).await;
        }
        let speech = match &heard.said {
            Said::Text(text) if heard.addressed || notice.is_some() => command::parse(text, kind),
            // A Stand's runtime reacts to whatever it is sent, before any model has read it.
            Said::Reaction(_) if kind == Speaker::Agent => return Ok(()),
            Said::Reaction(key) if notice.is_some() => command::of_reaction(key),
            Said::Press(action) => Speech::Press(action.clone()),
            Said::Visit => Speech::Command(Command::Home),
            _ => return Ok(()),
        };
        let speech = match speech {
            // Only somebody who is known is refused a tap.
            Speech::Tap(_) if speaker.is_none() => Speech::Words,
            speech => speech,
        };
        self.act_on(chats, context, heard, notice, speech).await
    }

    /// The notice that it replies or reacts to. One that is on its way to that room is waited for.
    pub(super) async fn notice_about(&self, chats: &Chats, heard: &Heard) -> Result<Option<Notice>, Error> {
        drop(chats.turn_in(&heard.origin.room).await);
        let Some(message) = &heard.about else { return Ok(None) };
        let notice = self.storage.store.notice_sent_as(&heard.origin.room, message).await?;
        Ok(notice.filter(|notice| !notice.lines().is_empty()))
    }

    pub(super) async fn act_on(
        &self,
        chats: &Chats,
        context: &Context,
        heard: &Heard,
        notice: Option<Notice>,
        speech: Speech,
    ) -> Result<(), Error> {
        let origin = &heard.origin;
        let event = format!("{} {}", origin.room, origin.id);
        if self.storage.store.was_heard(&event).await? {
            return Ok(());
        }
        let principal = self.people.speaker(&context.map, &heard.sender);
        let speaker = principal.as_ref().and_then(Principal::entity);
        let is_bot = is_a_bot(heard, speaker);
        let about = notice.as_ref().map_or(origin.room.to_string(), |notice| notice.id.to_string());

        let (answer, mut changes) = match principal.as_ref().zip(speaker) {
            _ if let Speech::Command(Command::Link { code }) = &speech => {
                (Answer::Words(saying(self.people.redeem(chats, heard, code).await?)), self.storage.changes())
            }
            Some((actor, speaker)) => {
                let mut exchange = Exchange {
                    heard,
                    chats,
                    context,
                    speaker,
                    actor,
                    notice,
                    changes: self.storage.changes(),
                };
                (self.take_in(&mut exchange, speech).await?, exchange.changes)
            }
            None if matches!(speech, Speech::Words | Speech::Bounce) && !heard.is_a_direct_message() => {
                return Ok(());
            }
            None => (Answer::Refusal, self.storage.changes()),
        };

        let mut destination = origin.clone();
        let message = match answer {
            Answer::Words(message) => Some(message),
            Answer::Elsewhere(direct, message) => {
                destination = *direct;
                Some(message)
            }
            // Two bots could refuse each other for ever.
            Answer::Refusal if !is_bot => {
                // A slash command shows an error unless it is answered, and only its sender sees that.
                if origin.interaction.is_none() {
                    changes.hear_once(&format!("refused {} {about}", heard.sender));
                }
                Some(if speaker.is_some() { saying(Declined::NotTheirs) } else { self.how_to_be_known() })
            }
            _ => None,
        };
        changes.hear_once(&event);
        match self.storage.store.commit(changes).await {
            Err(store::Error::AlreadyHeard) => return Ok(()),
            committed => committed?,
        }

        let silenced =
            origin.interaction.is_none() && (context.is_paused() || self.policies.is_all_a_dry_run());
        if let Some(message) = message.filter(|_| !silenced)
            && let Err(error) =
                async { chats.on(origin.room.provider)?.answer(&destination, &message).await }.await
        {
            tracing::warn!(room = %origin.room, %error, "a command could not be answered");
        }
        Ok(())
    }

    fn how_to_be_known(&self) -> Message {
        let sorry = Line::of("Sorry, Standcall does not know whose account this is. ");
        Message::saying(match self.links.to_own("/link").filter(|_| self.people.lets_people_link()) {
            Some(page) => sorry.text("Link it to your GitHub account here: ").link(page),
            None => sorry.text("Ask an operator to add it to the roster."),
        })
    }

    async fn take_in(&self, exchange: &mut Exchange<'_>, speech: Speech) -> Result<Answer, Error> {
        let latest = self.notice_answered(exchange).await?;
        let mention = latest.clone().filter(|notice| notice.mentions().contains(&exchange.heard.sender));
        // Only a deliberate answer to a mention, or a bounce, shows how a Stand treats Standcall's mentions.
        if mention.is_some() && (speech.is_a_choice() || speech == Speech::Bounce) {
            note_allowlisted(exchange.context, &mut exchange.changes, exchange.speaker, speech.is_a_choice());
        }
        let prose = if exchange.speaker.agent().is_some() { Act::Prose } else { Act::Reply };
        match (&speech, mention.clone().or(exchange.notice.clone())) {
            (Speech::Words, Some(notice)) => self.record(exchange, &notice, prose).await?,
            (Speech::Bounce, Some(notice)) if mention.is_some() => {
                self.record(exchange, &notice, Act::Bounce).await?
            }
            _ => {}
        }
        let command = match speech {
            Speech::Command(command) => command,
            Speech::Press(Action { about: About::Pull(pull), choice }) => {
                return self.choose(exchange, Vec::new(), Some(pull.into()), choice).await;
            }
            Speech::Press(Action { about: About::Ask(ask), choice }) => {
                let asks = Vec::from_iter(self.storage.store.ask(&ask).await?);
                return self.choose(exchange, asks, None, choice).await;
            }
            Speech::Tap(choice) => {
                let asks = self.asks_meant(exchange, None, latest).await?;
                return self.choose(exchange, asks, None, choice).await;
            }
            Speech::Mistyped(how) => return Ok(Answer::Words(saying(how))),
            Speech::Words if needs_an_answer(exchange) => return Ok(Answer::Words(saying(NOT_UNDERSTOOD))),
            Speech::Words | Speech::Bounce => return Ok(Answer::Nothing),
        };
        let (subject, choice) = match command {
            Command::Link { .. } | Command::Confirm { .. } => return Ok(Answer::Nothing),
            Command::Help => return self.help(exchange).await.map(Answer::Words),
            Command::Queue => return self.show_queue(exchange).await.map(Answer::Words),
            Command::Stuck => return self.show_stuck(exchange).await.map(Answer::Words),
            Command::Mine => return self.show_own_pulls(exchange).await.map(Answer::Words),
            Command::Status(named) => return self.show_status(exchange, named).await.map(Answer::Words),
            Command::Home => return self.show_home(exchange).await.map(Answer::Words),
            Command::Settings => return Ok(Answer::Words(exchange.settings())),
            Command::Set(wish) => return self.set(exchange, wish).await.map(reply),
            Command::SignIn => return self.send_sign_in_link(exchange).await,
            Command::Leave(change) => {
                return self
                    .asks
                    .change_leave(&mut exchange.changes, &exchange.context.map, exchange.actor, change)
                    .await
                    .map(reply);
            }
            Command::Reassign { subject, from, to } => {
                let reassignment = Reassignment { subject: &subject, from: from.as_deref(), to: &to };
                let (changes, context) = (&mut exchange.changes, exchange.context);
                return patiently(self.asks.reassign(changes, context, exchange.actor, reassignment).await);
            }
            Command::Commit { subject, link } => {
                let amendment = Amendment {
                    link: Some(Untrusted::new(link)),
                    ..Amendment::new(&subject, Change::Committed)
                };
                // It is committed by itself, so it needs its own guard against an event that comes again.
                let mut changes = self.storage.changes();
                changes.hear_once(&format!(
                    "amended {} {}",
                    exchange.heard.origin.room, exchange.heard.origin.id
                ));
                let amended = self.asks.amend_with(changes, exchange.actor, amendment).await;
                return answer(amended.map(drop), "Recorded as a commitment.");
            }
            Command::Personality { label } => {
                let own = exchange.speaker.agent().map(|_| exchange.speaker);
                let Some(agent) = own.or(exchange.context.map.stand_of(exchange.speaker).ok()) else {
                    return Ok(Answer::Words(saying("You have no Stand.")));
                };
                return answer(
                    self.agents
                        .set_personality(&agent.name, &exchange.speaker.name, &Untrusted::new(label))
                        .await,
                    "Noted.",
                );
            }
            Command::Accept { sender, accepted } => {
                let map = &exchange.context.map;
                return match self
                    .people
                    .set_accepted(map, exchange.speaker, sender.as_deref(), accepted)
                    .await
                {
                    Ok(done) => Ok(Answer::Words(saying(done))),
                    Err(error) => refusal_of(error),
                };
            }
            Command::Choose { subject, choice } => (subject, choice),
        };
        let subject = match subject {
            Some(named) => match self.people.subject_for(exchange.actor, &named).await? {
                Some(subject) => Some(subject),
                None => return Ok(reply(Err(Declined::NothingOpen))),
            },
            None => None,
        };
        let (asks, subject) = match choice {
            Choice::Undo => (Vec::new(), subject),
            Choice::AddReviewer(_) if subject.is_none() && exchange.notice.is_none() => {
                (Vec::new(), self.only_own_pull(exchange).await?)
            }
            _ => (self.asks_meant(exchange, subject, latest).await?, subject),
        };
        self.choose(exchange, asks, subject, choice).await
    }

    async fn choose(
        &self,
        exchange: &mut Exchange<'_>,
        asks: Vec<Record>,
        subject: Option<Subject>,
        choice: Choice,
    ) -> Result<Answer, Error> {
        let given_away = given_away(exchange, &choice, &asks);
        let answering = Answering {
            actor: exchange.actor,
            choice: &choice,
            asks,
            subject,
            said: Some(utterance(exchange.heard)),
        };
        match self.asks.apply_choice(&mut exchange.changes, exchange.context, answering).await {
            Ok(Err(Declined::NotTheirs)) => Ok(Answer::Refusal),
            Ok(Err(why @ (Declined::WhichOne | Declined::CannotVolunteer(..)))) => Ok(reply(Err(why))),
            Ok(Ok(words)) if let Some(ask) = given_away => Ok(Answer::Words(with_undo(words, ask))),
            Ok(_) if matches!(exchange.heard.said, Said::Reaction(_)) => Ok(Answer::Nothing),
            outcome => patiently(outcome),
        }
    }

    /// The notice replied to, or else the speaker's latest in that room.
    async fn notice_answered(&self, exchange: &Exchange<'_>) -> Result<Option<Notice>, Error> {
        let (origin, mut latest) = (&exchange.heard.origin, exchange.notice.clone());
        for account in exchange.actor.holder_ids().iter().filter(|_| exchange.notice.is_none()) {
            let lane = Lane::Holder(*account);
            let found = self.storage.store.latest_notice(lane, &origin.room, origin.missed_at).await?;
            latest = latest.into_iter().chain(found).max_by_key(|notice| notice.created_at);
        }
        Ok(latest)
    }

    async fn record(&self, exchange: &mut Exchange<'_>, notice: &Notice, act: Act) -> Result<(), Error> {
        let response = Response {
            at: self.storage.now(),
            by: exchange.actor.label(),
            act,
            said: Some(utterance(exchange.heard)),
        };
        for record in self.storage.store.asks_in(&notice.id).await? {
            if exchange.actor.holds(record.ask.holder.id) && record.responses.len() < RESPONSES_KEPT / 2 {
                exchange.changes.respond(&record.ask, &response);
            }
        }
        Ok(())
    }

    /// What a command is about: the pull request that it names, the notice that it answers, or the
    /// speaker's whole queue.
    async fn asks_meant(
        &self,
        exchange: &Exchange<'_>,
        subject: Option<Subject>,
        latest: Option<Notice>,
    ) -> Result<Vec<Record>, Error> {
        let is_a_reply = exchange.notice.is_some();
        let mut told = match &latest {
            Some(notice) => self.storage.store.asks_in(&notice.id).await?,
            None => Vec::new(),
        };
        let Some(subject) = subject else {
            if let Some(told) = without_a_subject(told, is_a_reply) {
                return Ok(told);
            }
            let mut queue = self.asks.queue_of(exchange.actor.holder_ids()).await?;
            queue.retain(|record| exchange.heard.origin.could_be_about(record.ask.opened_at));
            return Ok(queue);
        };
        told.retain(|record| {
            record.ask.subject == subject
                && record.ask.is_open()
                && !record.ask.turn.kind.is_news()
                && is_a_reply
        });
        Ok(if told.is_empty() {
            among_open(exchange.actor, self.storage.store.ledger(subject).await?)
        } else {
            told
        })
    }
}

fn is_a_bot(heard: &Heard, speaker: Option<&Entity>) -> bool {
    heard.automated || speaker.is_some_and(|speaker| speaker.agent().is_some())
}

pub(super) fn note_allowlisted(context: &Context, changes: &mut Changes, stand: &Entity, allowed: bool) {
    let Some(agent) = stand.agent() else { return };
    if context.map.seen_allowing(stand) != Some(allowed) {
        for id in &stand.chat_ids {
            changes.set_allowlisted(id, allowed);
        }
    }
    let contradiction = Alert::Bounced { stand: stand.name.clone() };
    match agent.allowlisted {
        Some(true) if allowed => context.heal(changes, |alert| *alert == contradiction),
        Some(true) => context.raise(changes, &contradiction),
        _ => {}
    }
}

fn reply(reply: Reply) -> Answer {
    Answer::Words(reply.map_or_else(saying, saying))
}

fn patiently(outcome: Result<Reply, Error>) -> Result<Answer, Error> {
    match outcome {
        Err(Error::GitHub(_)) => {
            Ok(Answer::Words(saying("GitHub did not answer, so nothing was done. Say it again later.")))
        }
        outcome => outcome.map(reply),
    }
}

fn answer(outcome: Result<(), Error>, done: &str) -> Result<Answer, Error> {
    match outcome {
        Ok(()) | Err(Error::Store(store::Error::AlreadyHeard)) => Ok(Answer::Words(saying(done))),
        Err(error) => refusal_of(error),
    }
}

/// What is the speaker's own mistake is said back to them.
fn refusal_of(error: Error) -> Result<Answer, Error> {
    match error {
        Error::Forbidden(_) | Error::NotFound(_) | Error::Invalid(_) => Ok(Answer::Words(saying(error))),
        error => Err(error),
    }
}

pub(super) fn utterance(heard: &Heard) -> Utterance {
    let typed = matches!(heard.said, Said::Text(_)) && heard.origin.interaction.is_none();
    Utterance {
        speaker: heard.sender.clone(),
        room: heard.origin.room.clone(),
        message: typed.then(|| heard.origin.id.clone()),
    }
}

pub(super) fn saying(words: impl ToString) -> Message {
    Message::saying(Line::default().prose(&words.to_string()))
}

/// Nobody else reads a direct message, so silence would look like consent. Thanks need no answer.
fn needs_an_answer(exchange: &Exchange) -> bool {
    let Said::Text(text) = &exchange.heard.said else { return false };
    let words = text.line(OUTSIDE_LIMIT).to_lowercase();
    let is_thanks =
        reduce(&words).shape == Shape::Praise || matches!(words.trim_end_matches(['.', '!']), "ok" | "okay");
    exchange.heard.is_a_direct_message() && exchange.speaker.person().is_some() && !is_thanks
}

/// The ask that a person would let go of by this choice.
fn given_away(exchange: &Exchange, choice: &Choice, asks: &[Record]) -> Option<AskId> {
    if !choice.gives_away() || exchange.speaker.person().is_none() {
        return None;
    }
    Some(meant(exchange.actor, choice, asks.to_vec()).ok()?.pop()?.ask.id)
}

fn with_undo(words: String, ask: AskId) -> Message {
    let undo = Offer::of("Undo", &Action { about: About::Ask(ask), choice: Choice::Undo });
    let entry =
        Entry { controls: Vec::from_iter(undo.map(Control::Button)), ..Entry::new(Line::of(words), []) };
    let hint = Line::default().prose("Say `undo` within ten minutes to take it back.");
    Message { hint: Some(hint), ..Message::about(entry) }
}
