//! An agent's view of the ledger, and its answers.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Agents;
use super::tools::Advice;
use crate::api::{AskView, HolderView, PullFilter, RequestView, VerdictView, Window};
use crate::asks::Answering;
use crate::domain::asks::answer::{Declined, among_open};
use crate::domain::asks::end::End;
use crate::domain::asks::ledger::{AskState, Record};
use crate::domain::base::choice::Choice;
use crate::domain::base::denied::kept_line;
use crate::domain::base::ids::{Login, Name};
use crate::domain::base::message::OUTSIDE_LIMIT;
use crate::domain::base::subject::SubjectRef;
use crate::domain::base::text::Untrusted;
use crate::domain::base::when::When;
use crate::domain::base::words::counted;
use crate::domain::people::disclosure::Secret;
use crate::domain::people::fact::Scope;
use crate::domain::people::map::Map;
use crate::domain::people::principal::Principal;
use crate::domain::people::roster::Entity;
use crate::people::{ScopedMap, repos_of};
use crate::shared::{Error, require_agent, unknown_person};
use crate::store::{AskQuery, AuditQuery, RequestQuery};

const SHOWN: u32 = 50;
/// How far back in somebody's log and ledger a last contact and its changes are sought.
const SEARCHED: u32 = 200;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Whose {
    /// The room that the answer is for.
    room: String,
    /// A name or a login. Without it, you and your owner.
    person: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Holdings {
    /// Open asks, newest first.
    held: Vec<Brief>,
    /// The open requests that you sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    sent: Option<Vec<RequestView>>,
    /// Your owner's open pull requests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pulls: Option<Vec<OwnPull>>,
    last_contact: Option<Timestamp>,
    /// Their asks that were opened, answered or ended since.
    changed: Vec<Brief>,
    withheld: bool,
}

impl Advice for Holdings {
    fn advice(&self) -> String {
        match self.held.len() as u32 {
            0 if self.withheld => {
                "Nothing that may be said to you in this room is waiting. Ask in an internal one.".to_owned()
            }
            0 => "Nothing is waiting. `inbox` says when something is.".to_owned(),
            count => {
                format!("Waiting: {}. Do what is yours, or answer it with `respond`.", counted(count, "ask"))
            }
        }
    }
}

#[derive(Serialize)]
struct OwnPull {
    subject: String,
    title: Untrusted,
    headline: String,
    holders: Vec<HolderView>,
}

#[derive(Serialize)]
struct Brief {
    subject: String,
    title: Untrusted,
    holder: Login,
    why: String,
    state: AskState,
    horizon: Option<Timestamp>,
    end: Option<End>,
}

impl From<Record> for Brief {
    fn from(record: Record) -> Self {
        let AskView { subject, title, holder, detail: why, state, horizon, end, .. } = record.into();
        Self { subject, title, holder, why, state, horizon, end }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    /// Such as acme/api#7 or request#12.
    subject: String,
    action: Action,
    /// For pass and add_reviewer: a name, a login or a team. Without it, a pass goes to whoever is next.
    to: Option<String>,
    /// For snooze, remind and park: a span such as 1d, or a day such as friday or 2027-01-08.
    span: Option<String>,
    /// For to_owner: one line for your owner, of up to 300 characters.
    note: Option<Untrusted>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Keep,
    Snooze,
    Pass,
    ToOwner,
    Done,
    Remind,
    NotMine,
    Fine,
    Park,
    Unpark,
    Mute,
    AddReviewer,
}

#[derive(Serialize)]
pub struct Answered {
    result: String,
}

impl Advice for Answered {
    fn advice(&self) -> String {
        format!("{} Standcall takes it from here.", self.result)
    }
}

impl Agents {
    pub(super) async fn asks_of(
        &self,
        caller: &Principal,
        Whose { room, person }: Whose,
    ) -> Result<Holdings, Error> {
        let (agent, scoped) =
            (&require_agent(caller)?.name, self.people.scoped_map(caller, Some(&room)).await?);
        let map = scoped.map();
        if person.is_some() && !scoped.admits(&Scope::Internal) {
            return Ok(Holdings { withheld: true, ..Holdings::default() });
        }
        let entity = match person.as_deref() {
            Some(typed) => {
                map.named(&typed.into()).or(map.called(typed)).map_err(|_| unknown_person(typed))?
            }
            None => require_agent(caller)?,
        };
        let holders = map.answers_for(entity);
        let mut holdings = Holdings {
            held: briefs(&scoped, self.asks.queue_of(&holders).await?).await?,
            ..Holdings::default()
        };
        if person.is_none() {
            holdings.pulls = Some(self.owners_pulls(&scoped, entity).await?);
            let query = RequestQuery { sender: Some(agent.clone()), open: Some(true), unowned: None };
            let sent = self.storage.store.requests(&query, &Window::first(SHOWN)).await?.items.into_iter();
            let sent =
                sent.filter(|request| scoped.admits_secret(Some(Secret::Said(request.source.room.as_ref()))));
            holdings.sent = Some(sent.map(|request| RequestView::of(request, map)).collect());
        } else if let Some(since) = self.last_contact(map, agent, entity).await? {
            let query = AskQuery { holders: Some(holders), ..AskQuery::default() };
            let mut records = self.storage.store.asks(&query, &Window::first(SEARCHED)).await?.items;
            records.retain(|Record { ask, responses, .. }| {
                let times =
                    responses.iter().map(|response| response.at).chain(ask.ended.map(|ended| ended.at));
                times.chain([ask.opened_at]).any(|at| at > since)
            });
            holdings.last_contact = Some(since);
            holdings.changed = briefs(&scoped, records).await?;
        }
        Ok(Holdings { withheld: scoped.has_withheld(), ..holdings })
    }

    async fn owners_pulls(&self, scoped: &ScopedMap, agent: &Entity) -> Result<Vec<OwnPull>, Error> {
        let Some(login) = scoped.map().person_of(agent).ok().and_then(|owner| owner.github.clone()) else {
            return Ok(Vec::new());
        };
        let page = self
            .reviews
            .pulls(&PullFilter { author: Some(login), ..PullFilter::default() }, &Window::first(SHOWN))
            .await?;
        scoped.ask_about(page.items.iter().map(|pull| pull.verdict.repo.clone()).collect()).await?;
        let heard =
            page.items.into_iter().map(|pull| pull.verdict).filter(|verdict| {
                scoped.admits_secret(verdict.private.then_some(Secret::Repo(&verdict.repo)))
            });
        Ok(heard
            .map(|VerdictView { repo, number, title, headline, holders, .. }| OwnPull {
                subject: format!("{repo}#{number}"),
                title,
                headline,
                holders,
            })
            .collect())
    }

    /// With the person or with any of their agents.
    async fn last_contact(&self, map: &Map, agent: &Name, with: &Entity) -> Result<Option<Timestamp>, Error> {
        let (person, mut latest) = (map.person_of(with).unwrap_or(with), None);
        for entity in map.agents_of(person).chain([person]) {
            let query = AuditQuery { person: Some(vec![entity.name.to_string()]), ..AuditQuery::default() };
            let entries = self.storage.store.audit(&query, &Window::first(SEARCHED)).await?.items;
            latest = latest.max(
                entries
                    .iter()
                    .find(|entry| entry.outcome.is_told() && entry.senders.contains(agent))
                    .map(|entry| entry.at),
            );
        }
        Ok(latest)
    }

    pub(super) async fn answer_ask(
        &self,
        caller: &Principal,
        Answer { subject, action, to, span, note }: Answer,
    ) -> Result<Answered, Error> {
        let span = span.unwrap_or_default().to_lowercase();
        let when = || {
            When::read(&span.split_whitespace().collect::<Vec<_>>()).ok_or_else(|| {
                Error::Invalid("Give a `span` of up to 30 days, such as 1d, or a day such as friday.".into())
            })
        };
        let choice = &match action {
            Action::Keep => Choice::Keep,
            Action::Done => Choice::Done,
            Action::Pass => Choice::Pass(to),
            Action::ToOwner => Choice::ToOwner(match note {
                Some(note) => kept_line("note", &note, OUTSIDE_LIMIT)?,
                None => Untrusted::default(),
            }),
            Action::Snooze => Choice::Snooze(when()?),
            Action::Remind => Choice::Remind(when()?),
            Action::NotMine => Choice::NotMine,
            Action::Fine => Choice::Fine,
            Action::AddReviewer => Choice::AddReviewer(to.ok_or_else(|| {
                Error::Invalid("Say whom to ask, as `to`. `find_collaborators` ranks them.".into())
            })?),
            Action::Park => Choice::Park(Some(when()?)),
            Action::Unpark => Choice::Park(None),
            Action::Mute => Choice::Mute,
        };
        let named = subject
            .parse::<SubjectRef>()
            .map_err(|_| Error::Invalid("Name it as acme/api#7 or request#12.".into()))?;
        require_agent(caller)?;
        let declined = |why: Declined| Error::Invalid(why.to_string());
        // What is not theirs looks like what does not exist.
        let subject =
            self.people.subject_for(caller, &named).await?.ok_or(declined(Declined::NothingOpen))?;
        let asks = among_open(caller, self.storage.store.ledger(subject).await?);
        let reply = self
            .asks
            .answer(Answering { actor: caller, choice, asks, subject: Some(subject), said: None })
            .await?;
        Ok(Answered { result: reply.map_err(declined)? })
    }
}

async fn briefs(scoped: &ScopedMap, mut records: Vec<Record>) -> Result<Vec<Brief>, Error> {
    scoped.ask_about(repos_of(&records)).await?;
    records.retain(|record| scoped.admits_secret(record.ask.item.secret()));
    Ok(records.into_iter().take(SHOWN as usize).map(Brief::from).collect())
}
