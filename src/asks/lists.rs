//! The ledger and the audit log, by the names that people use.

use super::Asks;
use crate::api::{AskFilter, AskView, AuditFilter, Page, Window};
use crate::domain::messaging::audit::AuditEntry;
use crate::shared::{Error, unknown_person};
use crate::store::{AskQuery, AuditQuery};

impl Asks {
    pub async fn asks(&self, filter: &AskFilter, window: &Window) -> Result<Page<AskView>, Error> {
        let (repo, number) = self.storage.subject(filter.subject.as_deref()).await?;
        let mut query = AskQuery { repo, number, open: filter.open, ..AskQuery::default() };
        if let Some(typed) = &filter.person {
            let context = self.map.context().await?;
            let entity = context.map.called(typed).map_err(|_| unknown_person(typed))?;
            query.holders = Some(context.map.answers_for(entity));
        }
        Ok(self.storage.store.asks(&query, window).await?.map(AskView::from))
    }

    pub async fn audit_log(&self, filter: &AuditFilter, window: &Window) -> Result<Page<AuditEntry>, Error> {
        let &AuditFilter { ref subject, ref person, via, outcome, reason, since, until } = filter;
        let (repo, number) = self.storage.subject(subject.as_deref()).await?;
        let context = self.map.context().await?;
        let person = person.as_deref().map(|typed| context.map.known_as(typed)).map(|known| {
            known
                .logins
                .iter()
                .map(ToString::to_string)
                .chain(known.names.iter().map(ToString::to_string))
                .collect()
        });
        Ok(self
            .storage
            .store
            .audit(&AuditQuery { repo, number, person, via, outcome, reason, since, until }, window)
            .await?)
    }
}
