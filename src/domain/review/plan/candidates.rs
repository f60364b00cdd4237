//! Who may be asked to review a change at all.

use jiff::Timestamp;

use super::sides::{acts_for, is_by_a_bot};
use crate::domain::base::account::Account;
use crate::domain::base::ids::{RepoName, UserId};
use crate::domain::base::policy::Policy;
use crate::domain::people::map::Map;
use crate::domain::people::roster::{Entity, Reach};
use crate::domain::people::routing::{Reachability, RouteQuery, route};
use crate::domain::review::rank::{Candidate, Responsibility};
use crate::domain::review::snapshot::{Owners, Requested, Snapshot};

/// A change that needs reviewers: a pull request, or only some paths.
pub struct Work<'a> {
    pub repo: &'a RepoName,
    pub author: Option<&'a Account>,
    pub paths: &'a [String],
    pub teams: Vec<&'a Owners>,
    pub code_owners: &'a [Owners],
    /// It is urgent, or a bot's, so nobody is too busy for it.
    pub uncapped: bool,
}

impl<'a> Work<'a> {
    pub fn of(pull: &'a Snapshot, map: &Map, policy: &Policy) -> Self {
        let requested = pull.requests.iter().filter_map(|request| match &request.of {
            Requested::Team(team) => Some(team),
            _ => None,
        });
        Self {
            repo: &pull.repo.name,
            author: acts_for(map, pull),
            uncapped: policy.is_urgent(&pull.labels) || is_by_a_bot(map, policy, pull),
            paths: &pull.paths,
            teams: requested.chain(pull.rules.teams.iter().map(|rule| &rule.team)).collect(),
            code_owners: &pull.code_owners,
        }
    }
}

/// Those among `writers` who may be asked: never the author's own side, or anyone away, full or out of reach.
/// A team's members stay in when they are full, since its request must not leave the team.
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
        let responsibility = responsibility(entity, account.id, work);
        let is_capped = !work.uncapped && !matches!(responsibility, Some(Responsibility::Team(_)));
        if own
            || map.back_at(entity, now).is_some()
            || (is_capped && *open_asks >= map.max_open_asks(entity, policy))
        {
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
            responsibility,
            room: [Some(entity), stand]
                .into_iter()
                .flatten()
                .flat_map(|entity| &entity.reach)
                .find_map(discussed),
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
