//! The ledger.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::asks::delivery::Trouble;
use crate::domain::asks::end::End;
use crate::domain::asks::ledger::{AskState, PingKind, Record};
use crate::domain::asks::why::Reason;
use crate::domain::base::ids::{AskId, Login, Name, RepoName};
use crate::domain::base::subject::Stored;
use crate::domain::base::text::Untrusted;
use crate::domain::messaging::wording;

/// One person's turn on one pull request or request.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct AskView {
    pub id: AskId,
    /// `acme/api#7` or `request#12`.
    pub subject: String,
    /// `request`, for one.
    pub repo: RepoName,
    pub number: u32,
    pub title: Untrusted,
    pub url: String,
    pub holder: Login,
    pub reason: Reason,
    /// The reason as its notice words it.
    pub detail: String,
    /// The address of what has changed since they last looked.
    pub difference: Option<String>,
    pub state: AskState,
    pub opened_at: Timestamp,
    pub told_at: Option<Timestamp>,
    pub horizon: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    pub end: Option<End>,
    /// What keeps the holder from hearing of it.
    pub trouble: Option<Trouble>,
    pub pings: Vec<PingView>,
    pub responses: Vec<ResponseView>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PingView {
    pub kind: PingKind,
    pub due_at: Timestamp,
    pub told_at: Option<Timestamp>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ResponseView {
    pub at: Timestamp,
    pub by: Name,
    /// `reply`, `keep`, `snooze`, `remind`, `pass`, `not_mine`, `fine`, `undo`, `done` or `bounce`, and from a Stand
    /// `to_owner`, `prose` or `unclear`.
    pub act: String,
}

impl From<Record> for AskView {
    fn from(record: Record) -> Self {
        let (state, told_at, trouble) = (record.state(), record.told_at(), record.trouble());
        let Record { ask, pings, responses } = record;
        let Stored { repo, number } = ask.item.subject.clone().into();
        Self {
            reason: ask.reason(),
            detail: wording::detail(&ask),
            horizon: ask.horizon.filter(|_| ask.is_open()),
            id: ask.id,
            subject: ask.item.subject.to_string(),
            repo,
            number,
            title: ask.item.title,
            url: ask.item.url,
            difference: ask.item.difference,
            holder: ask.holder.login,
            state,
            opened_at: ask.opened_at,
            told_at,
            ended_at: ask.ended.map(|ended| ended.at),
            end: ask.ended.map(|ended| ended.how),
            trouble,
            pings: (pings.into_iter())
                .map(|(ping, delivery)| PingView {
                    kind: ping.kind,
                    due_at: ping.due_at,
                    told_at: delivery.told_at(),
                })
                .collect(),
            responses: (responses.into_iter())
                .map(|response| ResponseView {
                    at: response.at,
                    by: response.by,
                    act: response.act.to_string(),
                })
                .collect(),
        }
    }
}
