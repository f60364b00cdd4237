//! Puts names on what is still missing: the smallest set of reviewers that fills the vacancies.

use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::Timestamp;

use super::Situation;
use super::turns::{Turns, current, inability, is_current};
use crate::domain::asks::end::End;
use crate::domain::asks::ledger::{Act, Record};
use crate::domain::asks::reasons::Rule;
use crate::domain::asks::why::{Pick, Why};
use crate::domain::base::account::Account;
use crate::domain::base::ids::{Login, RepoName, UserId};
use crate::domain::base::policy::Policy;
use crate::domain::base::time::Later;
use crate::domain::people::map::Map;
use crate::domain::people::roster::{Entity, Reach};
use crate::domain::people::routing::{Reachability, RouteQuery, route};
use crate::domain::review::gate::{Gate, Need};
use crate::domain::review::rank::{Candidate, Ranked, Responsibility};
use crate::domain::review::snapshot::{Owners, Requested, Snapshot};
use crate::domain::review::verdict::{ReviewState, State};

/// A change that needs reviewers: a pull request, or only some paths.
pub struct Work<'a> {
    pub repo: &'a RepoName,
    pub author: Option<&'a Account>,
    pub paths: &'a [String],
    pub teams: Vec<&'a Owners>,
    pub code_owners: &'a [Owners],
}

impl<'a> Work<'a> {
    pub fn of(pull: &'a Snapshot) -> Self {
        let requested = pull.requests.iter().filter_map(|request| match &request.of {
            Requested::Team(team) => Some(team),
            _ => None,
        });
        Self {
            repo: &pull.repo.name,
            author: pull.author.as_ref(),
            paths: &pull.paths,
            teams: requested.chain(pull.rules.teams.iter().map(|rule| &rule.team)).collect(),
            code_owners: &pull.code_owners,
        }
    }
}

/// Those among `writers` who may be asked: never the author's own side, or anyone away, full or out of reach.
pub fn candidates(
    map: &Map,
    policy: &Policy,
    reachability: &Reachability,
    work: &Work,
    writers: &[(Account, u32)],
    now: Timestamp,
) -> Vec<Candidate> {
    let author = work.author.and_then(|author| map.behind(author).ok());
    let candidate = |(account, open_asks): &(Account, u32)| {
        let entity = map.behind(account).ok()?;
        let own = work.author.is_some_and(|author| author.id == account.id)
            || author.is_some_and(|author| map.same_person(author, entity));
        if own || map.back_at(entity, now).is_some() || *open_asks >= map.max_open_asks(entity, policy) {
            return None;
        }
        route(map, &RouteQuery::usual(account, policy), reachability).ok()?;
        let discussed = |reach: &Reach| {
            let Reach::Room(name) = reach else { return None };
            let repos = map.room_named(name)?.repos.as_ref()?;
            repos.iter().any(|pattern| pattern.matches(work.repo)).then(|| name.clone())
        };
        let stand = map.stand_of(entity).ok();
        Some(Candidate {
            account: account.clone(),
            responsibility: responsibility(entity, account.id, work),
            room: [Some(entity), stand].into_iter().flatten().flat_map(|it| &it.reach).find_map(discussed),
            at_work: map.calendar(account).opens_at(now) <= now,
            open_asks: *open_asks,
        })
    };
    writers.iter().filter_map(candidate).collect()
}

fn responsibility(entity: &Entity, user: UserId, work: &Work) -> Option<Responsibility> {
    let includes = |owners: &&Owners| owners.members.iter().any(|member| member.id == user);
    let owns = || {
        let mut owned = entity.person()?.owns.iter();
        owned.find(|owned| work.paths.iter().any(|path| owned.covers(work.repo, path)))
    };
    (work.teams.iter().copied().find(includes).map(|team| Responsibility::Team(team.label.clone())))
        .or_else(|| owns().map(|owned| Responsibility::Owns(owned.as_str().to_owned())))
        .or_else(|| {
            work.code_owners
                .iter()
                .find(includes)
                .map(|owners| Responsibility::CodeOwner(owners.label.clone()))
        })
}

/// Adds the picks to `turns`. Returns whether it had to look among the candidates.
pub fn fill(at: &Situation, gate: &Gate, ledger: &[Record], turns: &mut Turns, solicits: bool) -> bool {
    if gate.state == State::Waiting {
        hand_over(at, gate, ledger, turns);
    }
    if !solicits {
        return false;
    }
    let mut searched = false;
    // Named groups go first, since whoever serves one also serves a plain count.
    for for_anyone in [false, true] {
        let open = |turns: &Turns, user| -> Vec<Need> {
            let fits = |need: &&Need| need.is_for_anyone() == for_anyone && need.is_helped_by(user);
            turns.needs.iter().filter(fits).cloned().collect()
        };
        for (account, pick) in earlier_picks(at, gate, ledger) {
            if !open(turns, account.id).is_empty() && is_free(at, gate, ledger, turns, &account) {
                turns.give(gate, &account, Why::Solicited, Some(pick.clone()));
            }
        }
        while turns.needs.iter().any(|need| need.is_for_anyone() == for_anyone && need.missing > 0) {
            searched = true;
            let free =
                at.candidates.iter().filter(|ranked| is_free(at, gate, ledger, turns, &ranked.account));
            let useful = free
                .map(|ranked| (ranked, open(turns, ranked.account.id)))
                .filter(|(_, needs)| !needs.is_empty());
            // The first of those who serve the most needs, which keeps the ranking's order.
            let Some((Ranked { account, grounds }, needs)) =
                useful.min_by_key(|(_, needs)| Reverse(needs.len()))
            else {
                break;
            };
            let need = needs.iter().find(|need| need.rule == Rule::TeamRequest).unwrap_or(&needs[0]);
            let pick =
                Pick { rule: need.rule, of: need.of.clone(), passed_by: None, grounds: grounds.clone() };
            turns.give(gate, account, Why::Solicited, Some(pick));
        }
    }
    searched
}

/// Who would be picked if this holder let go.
pub fn successor(
    at: &Situation,
    gate: &Gate,
    ledger: &[Record],
    turns: &Turns,
    of: &Record,
) -> Option<Login> {
    if of.ask.item.why.is_blocking() {
        return None;
    }
    let mut needs = gate.needs.clone();
    let others = gate
        .reviewers
        .iter()
        .map(|reviewer| reviewer.account.id)
        .chain(turns.held.iter().map(|held| held.by.id));
    for user in others.filter(|user| of.ask.holder.id != *user && turns.involves(*user)) {
        needs.iter_mut().for_each(|need| need.expect(user));
    }
    let need = needs
        .iter()
        .filter(|need| need.is_helped_by(of.ask.holder.account().id))
        .min_by_key(|need| need.is_for_anyone())?;
    let mut accounts = at.candidates.iter().map(|ranked| &ranked.account);
    let next = accounts
        .find(|account| need.is_helped_by(account.id) && is_free(at, gate, ledger, turns, account))?;
    Some(next.login.clone())
}

/// `pass to NAME` is a pick that a person made, so it holds whatever `solicit` says.
fn hand_over(at: &Situation, gate: &Gate, ledger: &[Record], turns: &mut Turns) {
    for record in ledger.iter().filter(|record| is_current(gate, &record.ask)) {
        let Some(pass) = record.pass() else { continue };
        let Act::Pass { to: Some(to) } = &pass.act else { continue };
        let to = &to.account();
        let reviewed = gate
            .reviewer(to.id)
            .and_then(|reviewer| reviewer.latest)
            .is_some_and(|review| review.at >= pass.at);
        if !reviewed && !turns.involves(to.id) && inability(at, gate, ledger, to).is_none() {
            let passed_by = Some(record.ask.holder.login.clone());
            turns.give(
                gate,
                to,
                Why::Solicited,
                Some(Pick { rule: Rule::Approvals, of: None, passed_by, grounds: Vec::new() }),
            );
        }
    }
}

/// Earlier picks that are open or were only interrupted, with those who were told first.
fn earlier_picks<'a>(at: &Situation, gate: &Gate, ledger: &'a [Record]) -> Vec<(Account, &'a Pick)> {
    let latest: HashMap<_, _> = ledger
        .iter()
        .filter(|record| is_current(gate, &record.ask))
        .map(|record| (record.ask.holder.id, record))
        .collect();
    let mut records: Vec<_> = latest.into_values().collect();
    records.retain(|record| {
        record.ask.ended.is_none_or(|ended| {
            matches!(ended.how, End::Draft | End::Closed | End::NotNeeded)
                && at.now < ended.at.later(at.policy.horizon)
        })
    });
    records.sort_by_key(|record| (!record.ask.is_open(), record.told_at().is_none(), record.ask.id.clone()));
    records
        .into_iter()
        .filter_map(|record| Some((record.ask.holder.account(), record.ask.item.pick.as_ref()?)))
        .collect()
}

fn is_free(at: &Situation, gate: &Gate, ledger: &[Record], turns: &Turns, account: &Account) -> bool {
    // Somebody whose request was taken back is not who the author wants.
    let unrequested =
        current(gate, ledger, account.id).is_some_and(|record| record.ask.requested_at.is_some());
    let approved =
        gate.reviewer(account.id).is_some_and(|reviewer| reviewer.review_state() == ReviewState::Approved);
    !turns.involves(account.id) && !unrequested && !approved && inability(at, gate, ledger, account).is_none()
}
