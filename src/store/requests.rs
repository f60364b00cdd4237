//! Requests. Their asks are in the ledger.

use super::sql::{json, sql};
use super::{Changes, Error, Store};
use crate::api::{Page, Window};
use crate::domain::asks::request::Request;
use crate::domain::base::account::HolderId;
use crate::domain::base::ids::Name;
use crate::domain::base::subject::Subject;
use crate::store::page::page;

#[derive(Default)]
pub struct RequestQuery {
    pub sender: Option<Name>,
    pub open: Option<bool>,
    pub unowned: Option<bool>,
}

impl Store {
    pub async fn request(&self, number: u32) -> Result<Option<Request>, Error> {
        let select = sql!("SELECT body FROM requests WHERE number = $1", number);
        let row: Option<(String,)> = self.db.first(select).await?;
        row.map(|(body,)| self.db.read_or_fail(&body, "a request")).transpose()
    }

    /// Newest first.
    pub async fn requests(&self, query: &RequestQuery, window: &Window) -> Result<Page<Request>, Error> {
        let mut select = sql!("SELECT number, body FROM requests WHERE 1 = 1");
        select.push_some(" AND sender_id = ?", query.sender.as_ref().map(HolderId::named));
        select.push_some(" AND open = ?", query.open);
        select.push_some(" AND unowned = ?", query.unowned);
        select.push_some(
            " AND number < ?",
            window.cursor.as_ref().map(|cursor| cursor.parse::<u32>().unwrap_or(0)),
        );
        select.push(" ORDER BY number DESC LIMIT ?", window.limit + 1);
        let rows: Vec<(i64, String)> = self.db.all(select).await?;
        Ok(page(
            rows.into_iter().map(|(number, body)| (number.to_string(), self.db.read(&body))).collect(),
            window.limit,
        ))
    }

    /// Every open pull request and request.
    pub async fn open_subjects(&self) -> Result<Vec<Subject>, Error> {
        let both = "SELECT repo_id, number FROM pulls WHERE open = 1
                    UNION ALL SELECT 0, number FROM requests WHERE open = 1";
        self.select_keys(sql!(both)).await
    }

    /// No number is given twice, even once its request is long gone.
    pub async fn next_request_number(&self) -> Result<u32, Error> {
        let count = sql!("UPDATE settings SET value = value + 1 WHERE name = 'requests' RETURNING value");
        let counted = self.db.returning::<(i64,)>(count).await?.pop();
        counted
            .map(|(number,)| number as u32)
            .ok_or_else(|| Error::Database("it has no count of requests".into()))
    }
}

impl Changes {
    /// Commits only if it still has the `known` events that it was read with.
    pub fn save_request(&mut self, request: &Request, known: usize) {
        self.require(sql!(
            "INSERT INTO requests (number, sender_id, open, unowned, revision, changed_at, body)
             VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (number) DO UPDATE
             SET sender_id = $2, open = $3, unowned = $4, revision = $5, changed_at = $6, body = $7 WHERE requests.revision = $8",
            request.number,
            request.source.sender.as_ref().map_or(0, |sender| i64::from(HolderId::named(sender))),
            request.is_open(),
            request.is_unowned(),
            request.events.len() as i64,
            self.now,
            json(request),
            known as i64
        ));
    }
}
