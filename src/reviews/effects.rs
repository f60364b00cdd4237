//! What another policy would do to the open pull requests, by the real planner and with nothing stored.

use super::Reviews;
use super::explain::mentions;
use crate::domain::asks::ledger::Record;
use crate::domain::base::policy::{Policies, Policy};
use crate::domain::base::words::moment;
use crate::domain::people::map::Map;
use crate::domain::people::routing::{RouteQuery, route};
use crate::domain::review::plan::Plan;
use crate::domain::review::verdict::{Holding, Verdict};
use crate::shared::Error;

/// A page waits for this.
const PLANNED: usize = 2000;

pub struct Effects {
    /// Those on which something would change, each with what would.
    pub changed: Vec<(Verdict, Vec<String>)>,
    /// How many were planned, and how many are open.
    pub planned: usize,
    pub open: usize,
}

impl Reviews {
    pub async fn effects_of(&self, policies: &Policies) -> Result<Effects, Error> {
        let context = self.map.context().await?;
        let open = self.storage.store.open_pulls(None).await?;
        let mut effects = Effects { changed: Vec::new(), planned: open.len().min(PLANNED), open: open.len() };
        for pull in open.iter().take(PLANNED).filter_map(|subject| subject.pull()) {
            let Some(evaluation) = self.stored_evaluation(pull).await? else { continue };
            let snapshot = &evaluation.tracked.snapshot;
            let (repo, branch) = (&snapshot.repo.name, Some(snapshot.ruling_branch()));
            let (old_policy, new_policy) = (self.policies.of(repo, branch), policies.of(repo, branch));
            if old_policy == new_policy {
                continue;
            }
            let old = self.plan(&evaluation, &old_policy, &context, &[]);
            let new = self.plan(&evaluation, &new_policy, &context, &[]);
            let mut changes = changes_of_verdict(&context.map, &old, &new);
            let old_pings = self.pings(&context.map, &old_policy, &old);
            let new_pings = self.pings(&context.map, &new_policy, &new);
            changes.extend(changes_of_pings(&old_pings, &new_pings));
            if !changes.is_empty() {
                effects.changed.push((new.verdict, changes));
            }
        }
        Ok(effects)
    }

    /// Each holder who has a ping to come, with what would become of it.
    fn pings(&self, map: &Map, policy: &Policy, plan: &Plan) -> Vec<(String, String)> {
        if policy.dry_run {
            return Vec::new();
        }
        let reachability = self.map.reachability();
        let words = |record: &Record| {
            let (ping, _) = record.pending()?;
            let words = match route(map, &RouteQuery::of(&record.ask, ping.kind, policy), &reachability) {
                Ok(route) => {
                    let places: Vec<_> = route
                        .legs
                        .iter()
                        .flat_map(|leg| mentions(map, leg))
                        .map(|mention| mention.words())
                        .collect();
                    format!("would be told ({}): {}", record.ask.reason().words(), places.join("; "))
                }
                Err(cause) => format!("could not be told, because {}", cause.problem()),
            };
            Some((record.ask.holder.login.to_string(), words))
        };
        plan.ledger.iter().filter_map(words).collect()
    }
}

fn changes_of_verdict(map: &Map, old: &Plan, new: &Plan) -> Vec<String> {
    let mut changes = Vec::new();
    let (before, after) = (old.verdict.headline(), new.verdict.headline());
    if before != after {
        changes.push(format!("“{before}” would become “{after}”."));
    }
    if new.wants_candidates.is_some() && old.wants_candidates.is_none() {
        changes.push("Standcall would look for somebody to ask.".to_owned());
    }
    for Holding { login, reason, due, .. } in &new.verdict.holders {
        let earlier =
            old.verdict.holders.iter().find(|holder| holder.login == *login && holder.reason == *reason);
        let (Some(was), Some(due)) = (earlier.and_then(|holder| holder.due), *due) else { continue };
        let Some(record) = new.ledger.iter().rfind(|record| record.ask.holder.login == *login) else {
            continue;
        };
        if was != due {
            let calendar = map.calendar(&record.ask.holder);
            let (due, was) = (moment(due, calendar.zone()), moment(was, calendar.zone()));
            changes.push(format!("{login} would be due {due}, and is now due {was}."));
        }
    }
    changes
}

fn changes_of_pings(old: &[(String, String)], new: &[(String, String)]) -> Vec<String> {
    let mut changes = Vec::new();
    for ping @ (login, words) in new {
        if !old.contains(ping) {
            changes.push(format!("{login} {words}."));
        }
    }
    for (login, _) in old {
        if !new.iter().any(|(other, _)| other == login) {
            changes.push(format!("{login} would no longer be told."));
        }
    }
    changes
}
