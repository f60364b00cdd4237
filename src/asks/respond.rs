//! What a holder, their Stand or an operator may do about an ask, from chat or from a page.

use std::time::Duration;

use jiff::civil::Date;

use super::Asks;
use crate::domain::asks::ask::{Ask, TurnKind};
use crate::domain::asks::ledger::{Act, Record, Response, Utterance};
use crate::domain::asks::why::Why;
use crate::domain::base::account::{Account, Holder};
use crate::domain::base::choice::Choice;
use crate::domain::base::ids::{AskId, Name};
use crate::domain::base::time::Later;
use crate::domain::people::fact::Key;
use crate::domain::people::map::{Map, eligible};
use crate::domain::people::principal::Principal;
use crate::domain::people::routing::{RouteQuery, route};
use crate::shared::{Context, Error};
use crate::store::Changes;

/// An ask keeps no more responses than this, a pass aside.
pub const RESPONSES_KEPT: usize = 200;
const LONGEST_ABSENCE: Duration = Duration::from_hours(2 * 366 * 24);

/// Why a choice was not applied. None of these names a pull request, so each can be said in any room.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Declined {
    #[error("Sorry, only the holder, their Stand or an operator can answer for that.")]
    NotTheirs,
    #[error("Nothing is waiting there any more.")]
    NothingOpen,
    #[error("There is more than one. Say which, as in pass acme/api#7 or done request#12.")]
    WhichOne,
    #[error("Only a review or a request can be passed on.")]
    NotPassable,
    #[error("Only a request can be done. A review ends on GitHub.")]
    NotARequest,
    #[error("A customer's request is closed with its outcome, on its page or by an agent.")]
    NeedsOutcome,
    #[error("That has been kept or snoozed too often. Review it, or pass it on.")]
    TooOften,
    #[error("Nobody in the roster has exactly that name or login.")]
    Stranger,
    #[error("{0} cannot take it: {1}.")]
    Unable(Name, &'static str),
    #[error("Only a person, or their Stand, can be away.")]
    NotAPerson,
    #[error("Give the day you are back: after today, and within two years.")]
    BadDay,
}

impl Asks {
    /// Applies a choice to one ask. The text says what was done.
    pub async fn respond(
        &self,
        actor: &Principal,
        ask: &AskId,
        choice: &Choice,
    ) -> Result<Result<String, Declined>, Error> {
        let (context, mut changes) = (self.map.context().await?, self.storage.changes());
        let asks = Vec::from_iter(self.storage.store.ask(ask).await?);
        let outcome = self.apply_choice(&mut changes, &context, actor, asks, choice, None).await?;
        self.storage.store.commit(changes).await?;
        Ok(outcome)
    }

    pub async fn apply_choice(
        &self,
        changes: &mut Changes,
        context: &Context,
        actor: &Principal,
        mut asks: Vec<Record>,
        choice: &Choice,
        said: Option<Utterance>,
    ) -> Result<Result<String, Declined>, Error> {
        if !asks.iter().all(|record| actor.may_answer(record.ask.holder.id)) {
            return Ok(Err(Declined::NotTheirs));
        }
        asks.retain(|it| it.ask.is_open() && it.ask.turn.kind.holds() && it.pass().is_none());
        let meant: Vec<_> = asks
            .iter()
            .filter(|record| match choice {
                Choice::Done => record.ask.turn.kind == TurnKind::Request,
                _ => record.ask.can_be_passed(),
            })
            .collect();
        let (act, words, concerned) = match (choice, meant.as_slice()) {
            _ if asks.is_empty() => return Ok(Err(Declined::NothingOpen)),
            (Choice::Pass(_), []) => return Ok(Err(Declined::NotPassable)),
            (Choice::Done, []) => return Ok(Err(Declined::NotARequest)),
            (Choice::Done, [only]) if matches!(only.ask.item.why, Why::Asked { customer: Some(_), .. }) => {
                return Ok(Err(Declined::NeedsOutcome));
            }
            (Choice::Done, [_]) => (Act::Done, "Closed as done.".to_owned(), meant),
            (Choice::Pass(None), [only]) if only.ask.item.why.is_blocking() => {
                let words =
                    "A block cannot be passed on, so the author and the operator will hear that it is stuck.";
                (Act::Pass { to: None }, words.to_owned(), meant)
            }
            (Choice::Pass(None), [_]) => (Act::Pass { to: None }, "Passed on.".to_owned(), meant),
            (Choice::Pass(Some(name)), [only]) => match self.successor(context, &only.ask, name).await? {
                Ok((name, account)) => (Act::Pass { to: Some(account) }, format!("Passed to {name}."), meant),
                Err(declined) => return Ok(Err(declined)),
            },
            (Choice::Pass(_) | Choice::Done, _) => return Ok(Err(Declined::WhichOne)),
            _ if asks.iter().any(|it| it.responses.len() >= RESPONSES_KEPT) => {
                return Ok(Err(Declined::TooOften));
            }
            (Choice::Keep, _) => {
                (Act::Keep, "Kept. The horizon starts again.".to_owned(), asks.iter().collect())
            }
            (Choice::Snooze(span), _) => {
                let words = format!("Snoozed for {} of working time.", humantime::format_duration(*span));
                (Act::Snooze { span: *span }, words, asks.iter().collect())
            }
        };
        let response = Response { at: self.storage.now(), by: actor.label(), act, said };
        concerned.into_iter().for_each(|record| changes.respond(&record.ask, &response));
        Ok(Ok(words))
    }

    /// The account of somebody who is named to take an ask over, if they could.
    async fn successor(
        &self,
        context: &Context,
        ask: &Ask,
        typed: &str,
    ) -> Result<Result<(Name, Holder), Declined>, Error> {
        let mentioned = Key::parse(typed).and_then(|key| context.map.speaker(&key.chat_id()?));
        let Some(named) = mentioned.or(context.map.called(typed).ok()) else {
            return Ok(Err(Declined::Stranger));
        };
        if let Some(source) = &ask.item.request {
            let is_customers = matches!(ask.item.why, Why::Asked { customer: Some(_), .. });
            let is_holder = context.map.behind(&ask.holder).is_ok_and(|holder| holder.name == named.name);
            let objection =
                self.offer(&context.map, source.sender.as_ref(), is_customers, false).objection(named);
            return Ok(match objection.or(is_holder.then_some("it is theirs already")) {
                Some(why) => Err(Declined::Unable(named.name.clone(), why)),
                None => Ok((named.name.clone(), context.map.holder_named(&named.name))),
            });
        }
        let Some(pull) = ask.subject.pull() else { return Ok(Err(Declined::NothingOpen)) };
        let (stored, known) =
            tokio::try_join!(self.storage.store.tracked(pull), self.storage.store.repo(pull.repo))?;
        let Some(((tracked, ..), known)) = stored.zip(known) else { return Ok(Err(Declined::NothingOpen)) };
        let writers = self.github.installation(known.installation).writers(&known.repo).await?;
        let context = self.map.context_knowing(&writers.iter().collect::<Vec<_>>()).await?;
        let (map, policy) = (&context.map, self.policies.of(&known.repo.name));

        let entity = map.owner_if_stand(named).filter(|_| named.github.is_none()).unwrap_or(named);
        let unable = |why| Ok(Err(Declined::Unable(entity.name.clone(), why)));
        let Some(account) = writers.into_iter().find(|writer| Some(writer.id) == map.user_id(entity)) else {
            return unable("they have no write access there");
        };
        let is_side_of =
            |other: &Account| map.behind(other).is_ok_and(|other| map.same_person(other, entity));
        let query = RouteQuery::usual(&account, &policy);
        if tracked.snapshot.author.as_ref().is_some_and(is_side_of) {
            unable("it is their own pull request")
        } else if ask.holder.id == account.id {
            unable("it is theirs already")
        } else if map.back_at(entity, self.storage.now()).is_some() {
            unable("they are away")
        } else if let Err(cause) = eligible(entity).and(route(map, &query, &self.map.reachability())) {
            unable(cause.problem())
        } else {
            Ok(Ok((entity.name.clone(), (&account).into())))
        }
    }

    /// `None` is "back".
    pub async fn set_away(
        &self,
        actor: &Principal,
        until: Option<Date>,
    ) -> Result<Result<String, Declined>, Error> {
        let (context, mut changes) = (self.map.context().await?, self.storage.changes());
        let outcome = self.away(&mut changes, &context.map, actor, until).await?;
        self.storage.store.commit(changes).await?;
        Ok(outcome)
    }

    pub async fn away(
        &self,
        changes: &mut Changes,
        map: &Map,
        actor: &Principal,
        until: Option<Date>,
    ) -> Result<Result<String, Declined>, Error> {
        let entity = actor.entity().map(|it| map.owner_if_stand(it).unwrap_or(it));
        let Some((entity, person)) = entity.and_then(|it| Some((it, it.person()?))) else {
            return Ok(Err(Declined::NotAPerson));
        };
        let (now, name) = (self.storage.now(), &entity.name);
        if until
            .map(|day| person.calendar.start_of(day))
            .is_some_and(|back| back <= now || back > now.later(LONGEST_ABSENCE))
        {
            return Ok(Err(Declined::BadDay));
        }
        changes.set_absence(name, until);
        for user in map.holder_ids(entity) {
            self.storage.store.pulls_of(user).await?.into_iter().for_each(|pull| changes.replan(pull));
        }
        Ok(Ok(match (until, person.away_until.filter(|day| person.calendar.start_of(*day) > now)) {
            (Some(day), _) => format!("{name} is away until {day}. Others will be asked meanwhile."),
            (None, Some(day)) => {
                format!("The roster says that {name} is away until {day}. Only the operator can change that.")
            }
            (None, None) => format!("Welcome back, {name}."),
        }))
    }
}
