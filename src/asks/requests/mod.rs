//! Requests: asks that are about no pull request.

mod amend;
mod open;

pub use self::open::NewRequest;
use super::Asks;
use crate::api::{Page, RequestFilter, RequestView, Window};
use crate::domain::asks::alert::Ending;
use crate::domain::asks::amendment::Offer;
use crate::domain::asks::amendment::Part;
use crate::domain::asks::plan::{Planned, Situation, plan};
use crate::domain::asks::request::Change;
use crate::domain::base::ids::Name;
use crate::domain::people::map::Map;
use crate::domain::people::principal::Principal;
use crate::shared::Error;
use crate::store::{Lease, Next, RequestQuery, Wake, WakeKind};

impl Asks {
    pub async fn requests(
        &self,
        filter: &RequestFilter,
        window: &Window,
    ) -> Result<Page<RequestView>, Error> {
        let (context, query) = (
            self.map.context().await?,
            RequestQuery { sender: None, open: filter.open, unowned: filter.unowned },
        );
        Ok(self
            .storage
            .store
            .requests(&query, window)
            .await?
            .map(|request| RequestView::of(request, &context.map)))
    }

    /// To somebody who has no part in it, it does not exist.
    pub async fn request(&self, actor: &Principal, number: u32) -> Result<(RequestView, Part), Error> {
        let (request, part) = self.request_of(actor, number).await?;
        Ok((RequestView::of(request, &self.map.context().await?.map), part))
    }

    pub async fn evaluate_request(&self, lease: &Lease, number: u32) -> Result<(), Error> {
        let Some(before) = self.storage.store.request(number).await? else {
            return self.storage.finish(lease, Next::default()).await;
        };
        let (context, old) = (self.map.context().await?, self.storage.store.ledger(before.key()).await?);
        let (now, policy) = (self.storage.now(), &self.policies.base());
        let url = self.links.to(&before.reference().page()).unwrap_or_default();
        let situation = Situation { now, policy, map: &context.map, downtime: &context.downtime, url };
        let Planned { request, ledger, alerts, wake_at } = plan(&situation, before.clone(), old.clone());

        let mut changes = self.storage.changes();
        if request != before {
            changes.save_request(&request, before.events.len());
        }
        changes.save_ledger(&old, &ledger);
        if !policy.dry_run {
            for alert in &alerts {
                changes.raise_about(request.key(), alert);
            }
        }
        for announced in self.storage.store.announced(request.key()).await? {
            let stands = alerts.contains(&announced.alert) || announced.alert.is_still_untold(&ledger);
            changes.set_ending(&announced, if stands { None } else { Some(Ending::Over) });
        }
        if let (Some(sender), Some(closing)) = (&request.source.sender, request.latest(Change::Closed))
            && closing.by != *sender
            && old.iter().any(|record| record.ask.is_open())
        {
            let id = request.reference().to_string();
            let wake = Wake::new(sender, WakeKind::Closed, &id, now);
            changes.wake(&Wake { from: Some(closing.by.clone()), request: Some(id), ..wake });
        }
        changes.finish(lease, Next::at(wake_at));
        Ok(self.storage.store.commit(changes).await?)
    }

    pub(super) fn offer<'a>(
        &'a self,
        map: &'a Map,
        sender: Option<&'a Name>,
        is_customers: bool,
        outreach: bool,
    ) -> Offer<'a> {
        let (policy, reachability) = (self.policies.base(), self.map.reachability());
        Offer { map, policy, reachability, now: self.storage.now(), sender, is_customers, outreach }
    }
}
