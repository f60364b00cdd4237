//! Who may be asked to review a change at all.

use jiff::Timestamp;
use jiff::civil::Date;

use super::sides::{acts_for, is_by_a_bot, is_one_side};
use crate::domain::base::account::Account;
use crate::domain::base::ids::{RepoName, RoomName, UserId};
use crate::domain::base::policy::Policy;
use crate::domain::people::map::Map;
use crate::domain::people::owned::Owned;
use crate::domain::people::roster::{Entity, Reach};
use crate::domain::people::routing::{Reachability, RouteQuery, route};
use crate::domain::people::team::Team;
use crate::domain::review::rank::{Candidate, Responsibility};
use crate::domain::review::snapshot::{Owners, Requested, Snapshot};
use crate::domain::review::workload::Workload;

/// A change that needs reviewers: a pull request, or only some paths.
pub struct Work<'a> {
    pub repo: &'a RepoName,
    pub author: Option<&'a Account>,
    pub paths: &'a [String],
    pub teams: Vec<&'a Owners>,
    pub code_owners: &'a [Owners],
    /// It is urgent, or a bot's, so nobody is too busy for it.
    pub uncapped: bool,
    /// Bots' pull requests go round by themselves.
    pub by_bot: bool,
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
            by_bot: is_by_a_bot(map, policy, pull),
            uncapped: policy.is_urgent(&pull.labels) || is_by_a_bot(map, policy, pull),
            paths: &pull.paths,
            teams: requested.chain(pull.rules.teams.iter().map(|rule| &rule.team)).collect(),
            code_owners: &pull.code_owners,
        }
    }
}

/// Somebody with write access, and what they have had to review.
pub struct Writer {
    pub account: Account,
    pub open_asks: u32,
    pub reviews_by_day: Vec<(Date, u32)>,
}

/// Those among `writers` who may be asked: never the author's own side, or anyone away, full or out of reach.
/// A team's members stay in when they are full, since its request must not leave the team.
pub fn candidates(
    map: &Map,
    policy: &Policy,
    reachability: &Reachability,
    work: &Work,
    writers: &[Writer],
    now: Timestamp,
) -> Vec<Candidate> {
    let with_its_part = |team| Some((team, Team::owned(team, work.repo, work.paths)?));
    let owning_teams: Vec<_> = map.teams().iter().filter_map(with_its_part).collect();
    let mut candidates = Vec::new();
    for Writer { account, open_asks, reviews_by_day } in writers {
        let Ok(entity) = map.behind(account) else { continue };
        let responsibility = responsibility(map, entity, account.id, work, &owning_teams);
        let most_asks = map.max_open_asks(entity, policy);
        let is_capped = !work.uncapped && !matches!(responsibility, Some(Responsibility::Team(_)));
        let is_full = most_asks == 0 || (is_capped && *open_asks >= most_asks);
        let is_their_own = work.author.is_some_and(|author| is_one_side(map, author, account));
        if is_their_own || is_full || map.is_deactivated(entity) || map.back_at(entity, now).is_some() {
            continue;
        }
        if route(map, &RouteQuery::usual(account, policy), reachability).is_err() {
            continue;
        }
        let calendar = map.calendar(account);
        candidates.push(Candidate {
            account: account.clone(),
            responsibility,
            room: room_for(map, entity, work.repo),
            at_work: calendar.opens_at(now) <= now,
            open_asks: *open_asks,
            workload: Workload::of(reviews_by_day, &calendar, now),
        });
    }
    candidates
}

/// A room that is for this repository, and that they or their Stand are in.
fn room_for(map: &Map, entity: &Entity, repo: &RepoName) -> Option<RoomName> {
    let is_for_it = |reach: &Reach| {
        let Reach::Room(name) = reach else { return None };
        let repos = map.room_named(name)?.repos.as_ref()?;
        repos.iter().any(|pattern| pattern.matches(repo)).then(|| name.clone())
    };
    let both = [entity].into_iter().chain(map.stand_of(entity).ok());
    both.flat_map(|entity| &entity.reach).find_map(is_for_it)
}

fn responsibility(
    map: &Map,
    entity: &Entity,
    user: UserId,
    work: &Work,
    owning_teams: &[(&Team, &Owned)],
) -> Option<Responsibility> {
    let includes = |owners: &&Owners| owners.members.iter().any(|member| member.id == user);
    if let Some(team) = work.teams.iter().copied().find(includes) {
        return Some(Responsibility::Team(team.label.clone()));
    }
    let mut owned = entity.person().into_iter().flat_map(|person| &person.owns);
    if let Some(owned) = owned.find(|owned| work.paths.iter().any(|path| owned.covers(work.repo, path))) {
        return Some(Responsibility::Owns(owned.as_str().to_owned()));
    }
    if let Some((_, owned)) = owning_teams.iter().find(|(team, _)| map.is_member(team, entity)) {
        return Some(Responsibility::Owns(owned.as_str().to_owned()));
    }
    work.code_owners.iter().find(includes).map(|owners| Responsibility::CodeOwner(owners.label.clone()))
}
