//! The audit log.

use jiff::Timestamp;

use super::changes::id_prefix;
use super::page::page;
use super::sql::{json, sql};
use super::{Changes, Error, Store};
use crate::api::{Page, Window};
use crate::domain::base::ids::RepoId;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::Provider;
use crate::domain::base::subject::{Stored, Subject};
use crate::domain::messaging::audit::AuditEntry;

#[derive(Default)]
pub struct AuditQuery {
    pub repo: Option<RepoId>,
    pub number: Option<u32>,
    /// Who was requested or resolved: any of these, in any case.
    pub person: Option<Vec<String>>,
    pub via: Option<Provider>,
    pub outcome: Option<Outcome>,
    pub reason: Option<Cause>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Store {
    /// Newest first.
    pub async fn audit(&self, query: &AuditQuery, window: &Window) -> Result<Page<AuditEntry>, Error> {
        let mut select = sql!("SELECT id, body FROM audit WHERE 1 = 1");
        if let Some(repo) = query.repo {
            select.push(" AND id IN (SELECT audit_id FROM audit_subjects WHERE repo_id = ?", repo);
            select.push_some(" AND number = ?", query.number);
            select.text.to_mut().push(')');
        }
        if let Some(person) = &query.person {
            for (lead, column) in [(" AND ((1 = 1", "requested"), (") OR (1 = 1", "recipient")] {
                select.text.to_mut().push_str(lead);
                select.push_in(column, Some(person.iter().map(|called| called.to_lowercase())));
            }
            select.text.to_mut().push_str("))");
        }
        select.push_some(" AND via = ?", query.via.map(|via| via.to_string()));
        select.push_some(" AND outcome = ?", query.outcome.map(|outcome| outcome.to_string()));
        select.push_some(" AND reason = ?", query.reason.map(|reason| reason.to_string()));
        select.push_some(" AND id > ?", query.since.map(id_prefix));
        select.push_some(" AND id < ?", query.until.map(id_prefix));
        select.push_some(" AND id < ?", window.cursor.as_deref());
        select.push(" ORDER BY id DESC LIMIT ?", window.limit + 1);
        let rows: Vec<(String, String)> = self.db.all(select).await?;
        Ok(page(rows.into_iter().map(|(id, entry)| (id, self.db.read(&entry))).collect(), window.limit))
    }
}

impl Changes {
    pub fn audit(&mut self, entry: &AuditEntry, subjects: &[Subject]) {
        let id = self.row_id();
        self.run(sql!(
            "INSERT INTO audit (id, requested, recipient, via, outcome, reason, body) VALUES ($1, $2, $3, $4, $5, $6, $7)",
            id.as_str(),
            entry.requested.as_ref().map(|requested| requested.to_lowercase()),
            entry.recipient.as_ref().map(|recipient| recipient.as_str().to_lowercase()),
            entry.via.map(|via| via.to_string()),
            entry.outcome.to_string(),
            entry.reason.map(|reason| reason.to_string()),
            json(entry)
        ));
        for Stored { repo, number } in subjects.iter().map(|subject| subject.stored()) {
            let insert = "INSERT INTO audit_subjects (repo_id, number, audit_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
            self.run(sql!(insert, repo, number, id.as_str()));
        }
    }
}
