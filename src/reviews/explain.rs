//! Answers "why was Bo pinged?" and "why was Bo not?" from what was stored and from the real router.

use super::Reviews;
use crate::api::{AskView, Chain, Explanation, Mention, VerdictView, Window};
use crate::domain::asks::ledger::Record;
use crate::domain::asks::reasons::Silence;
use crate::domain::base::account::Account;
use crate::domain::base::ids::UserId;
use crate::domain::base::policy::Policy;
use crate::domain::base::provider::Place;
use crate::domain::base::subject::PullRef;
use crate::domain::messaging::audit::{AuditEntry, AuditKind};
use crate::domain::people::disclosure::Secret;
use crate::domain::people::map::Map;
use crate::domain::people::routing::{Leg, RouteQuery, route};
use crate::domain::review::verdict::{Participant, ReviewState};
use crate::outbox::Survey;
use crate::shared::{Context, Error, unknown_person};
use crate::store::AuditQuery;

const ENTRIES_SHOWN: u32 = 1000;

impl Reviews {
    /// With `person`, only what concerns them, even if they have no part in it.
    pub async fn explain(&self, pull: &PullRef, person: Option<&str>) -> Result<Explanation, Error> {
        let (view, key, context) =
            (self.pull(pull).await?, self.storage.key_of(pull).await?, self.map.context().await?);
        let query = AuditQuery { repo: Some(key.repo), number: Some(key.number), ..AuditQuery::default() };
        let window = Window::first(ENTRIES_SHOWN);
        let (mut ledger, audit, mut decisions) = tokio::try_join!(
            self.storage.store.ledger(key),
            self.storage.store.audit(&query, &window),
            self.storage.store.decisions(key)
        )?;
        let mut audit: Vec<_> = audit.items.into_iter().rev().collect();
        // A digest names it every morning, and changes nothing.
        audit.retain(|entry| entry.kind != AuditKind::Digest);

        let (map, mut participants) = (&context.map, view.verdict.participants.clone());
        if let Some(typed) = person {
            let one = find(map, participants, typed)?;
            let login = &one.account.login;
            ledger.retain(|record| record.ask.holder.id == one.account.id);
            let mut logins =
                map.behind(&one.account).map(|entity| map.aliases(entity).logins).unwrap_or_default();
            logins.push(login.clone());
            let is_theirs =
                |other: &str| logins.iter().any(|login| login.as_str().eq_ignore_ascii_case(other));
            audit.retain(|entry| entry.requested.as_deref().is_some_and(is_theirs));
            decisions.retain(|decision| is_theirs(decision.login.as_str()));
            participants = vec![one];
        }
        let branch = self.storage.store.pull(key).await?.and_then(|row| row.verdict.branch);
        let policy = self.policies.of(&view.verdict.repo, branch.as_deref());
        let mut chains = Vec::new();
        for participant in participants {
            chains.push(self.chain(&context, &view.verdict, &policy, participant, &ledger, &audit).await?);
        }
        Ok(Explanation {
            pull: view,
            chains,
            asks: ledger.into_iter().map(AskView::from).collect(),
            audit,
            decisions,
        })
    }

    async fn chain(
        &self,
        context: &Context,
        verdict: &VerdictView,
        policy: &Policy,
        participant: Participant,
        ledger: &[Record],
        audit: &[AuditEntry],
    ) -> Result<Chain, Error> {
        let (map, account) = (&context.map, &participant.account);
        let open = ledger.iter().rfind(|record| record.ask.holder.id == account.id && record.ask.is_open());
        let waits_for = match open {
            Some(record) => self.waits_for(context, record).await?,
            None => None,
        };
        let query = match open.and_then(|record| Some((&record.ask, record.announcement()?.0.kind))) {
            Some((ask, kind)) => RouteQuery::of(ask, kind, policy),
            None => RouteQuery {
                secret: verdict.private.then_some(Secret::Repo(&verdict.repo)),
                ..RouteQuery::usual(account, policy)
            },
        };
        let routed = route(map, &query, &self.map.reachability());
        let entity = map.behind(account).ok();
        let stand =
            entity.and_then(
                |entity| if entity.agent().is_some() { Some(entity) } else { map.stand_of(entity).ok() },
            );
        Ok(Chain {
            name: entity.map(|entity| entity.name.clone()),
            stand: stand.map(|stand| stand.name.clone()),
            allowlisted: stand.and_then(|stand| map.allowlisted(stand)),
            mentions: routed
                .iter()
                .flat_map(|route| &route.legs)
                .flat_map(|leg| mentions(map, leg))
                .collect(),
            waits_for,
            refusal: routed.err(),
            receipt: audit
                .iter()
                .rfind(|entry| entry.requested.as_deref() == Some(account.login.as_str()))
                .cloned(),
            participant,
        })
    }

    async fn waits_for(&self, context: &Context, record: &Record) -> Result<Option<String>, Error> {
        let reachability = self.map.reachability();
        let survey =
            Survey { storage: &self.storage, context, policies: &self.policies, reachability: &reachability };
        survey.waits_for(&record.ask).await
    }
}

/// A participant by login or roster name, or else somebody in the roster who has no part in it.
fn find(map: &Map, participants: Vec<Participant>, typed: &str) -> Result<Participant, Error> {
    let entity = map
        .called(typed)
        .ok()
        .map(|entity| map.owner_if_stand(entity).filter(|_| entity.github.is_none()).unwrap_or(entity));
    let (id, login) = (entity.and_then(|entity| map.user_id(entity)), typed.trim().trim_start_matches('@'));
    let is_them = |participant: &Participant| {
        Some(participant.account.id) == id || participant.account.login.as_str().eq_ignore_ascii_case(login)
    };
    let bystander = || {
        // Somebody whose account was never seen is known by their login alone.
        let account = Account { id: id.unwrap_or(UserId(0)), login: entity?.github.clone()?, bot: false };
        Some(Participant { account, review_state: ReviewState::Pending, silence: Some(Silence::NotInvolved) })
    };
    participants.into_iter().find(is_them).or_else(bystander).ok_or_else(|| unknown_person(typed))
}

pub fn mentions<'a>(map: &'a Map, leg: &'a Leg) -> impl Iterator<Item = Mention> + 'a {
    leg.targets.iter().map(move |target| Mention {
        addressee: target.addressee,
        via: target.id.provider,
        target: target.id.to_string(),
        room: match &leg.place {
            Place::Room(id) => Some(map.room(id).map_or(id.to_string(), |room| room.name.to_string())),
            Place::Direct(_) => None,
        },
        bare: leg.bare,
    })
}
