//! Whether Standcall helps: how pull requests move now, beside how they moved before.

use std::collections::HashMap;
use std::time::Duration;

use super::Ops;
use crate::api::{Insights, InsightsFilter, RepoInsights, TeamInsights, Week};
use crate::domain::base::account::HolderId;
use crate::domain::base::ids::Name;
use crate::domain::base::time::Later;
use crate::domain::people::map::Map;
use crate::domain::people::team::Team;
use crate::domain::review::trends::{self, BASELINE, Figures, WEEK};
use crate::domain::review::turnout::Spread;
use crate::shared::Error;
use crate::store::Setting;

const YEAR: Duration = Duration::from_hours(364 * 24);

impl Ops {
    pub async fn insights(&self, filter: &InsightsFilter) -> Result<Insights, Error> {
        let (store, context) = (&self.storage.store, self.map.context().await?);
        let team = filter.team.as_ref().map(|typed| context.team(typed)).transpose()?;
        let (mut repos, only) = match &filter.repo {
            Some(name) => {
                self.storage.known_repo(name).await.map(|known| (vec![known.clone()], Some(known.repo.id)))?
            }
            None => (store.repos(None).await?, None),
        };
        repos.sort_by_cached_key(|known| known.repo.name.as_str().to_lowercase());
        let installed_at = repos.iter().map(|known| known.first_seen_at).min();

        let end = self.storage.now().later(Duration::from_millis(1));
        let until = filter.until.map_or(end, |until| until.min(end));
        let began = installed_at.unwrap_or(until).min(until);
        // Whose pull request each was is not known for the time before Standcall.
        let usual = if team.is_some() && began < until { began } else { began.earlier(BASELINE) };
        let usual = usual.max(until.earlier(YEAR));
        // Nothing older is kept.
        let span = filter.since.unwrap_or(usual).max(end.earlier(2 * YEAR))..until;
        if span.is_empty() {
            return Err(Error::Invalid(
                "The first date (`since`) must be before the second (`until`), and in the last two years."
                    .into(),
            ));
        }
        let name = team.map(|team| &team.name);
        let members = team.map(|team| members_of(&context.map, team));
        let (mut paces, overdue, pings, reviewers, teams_reviewers) = tokio::try_join!(
            store.paces(only, name),
            store.overdue_by_week(only, name, &span),
            store.pings_by_week(only, members.clone(), &span),
            store.reviewers(only, name, &span),
            store.reviewers_by_team(only, name, &span)
        )?;
        let mut teams = Vec::new();
        for one in context.map.teams().iter().filter(|one| name.is_none_or(|name| *name == one.name)) {
            let in_span = paces.by_team.get(&one.name).iter().filter(|pace| span.contains(&pace.merged_at));
            teams.push(TeamInsights {
                team: one.name.clone(),
                after: Figures::of(in_span).into(),
                reviews: Spread::of(teams_reviewers.get(&one.name), &members_of(&context.map, one)).into(),
            });
        }

        let (mut before, mut after, mut each) = (Vec::new(), Vec::new(), Vec::new());
        for known in &repos {
            let Some(paces) = paces.by_repo.remove(&known.repo.id) else { continue };
            let (earlier, mut later): (Vec<_>, Vec<_>) =
                paces.into_iter().partition(|pace| pace.merged_at < known.first_seen_at);
            later.retain(|pace| span.contains(&pace.merged_at));
            let repo = known.repo.name.clone();
            each.push(RepoInsights {
                repo,
                before: Figures::of(&earlier).into(),
                after: Figures::of(&later).into(),
            });
            before.extend(earlier);
            after.extend(later);
        }

        let counting_since = context.settings.get(Setting::CountingSince);
        let (overdue, pings) = (HashMap::<_, _>::from_iter(overdue), HashMap::<_, _>::from_iter(pings));
        let weeks =
            trends::weeks(&[&before[..], &after].concat(), span.start, span.end).into_iter().map(|week| {
                let (start, week) = (week.0, Week::without_standcall(week));
                if installed_at.is_none_or(|at| start.later(WEEK) <= at) {
                    return week;
                }
                if counting_since.is_some_and(|at| start.later(WEEK) <= at) {
                    return Week { before: false, ..week };
                }
                let (pings, people) = pings.get(&start).copied().unwrap_or_default();
                Week {
                    before: false,
                    overdue: Some(overdue.get(&start).copied().unwrap_or(0)),
                    pings: Some(pings),
                    pings_per_person: Some(f64::from(pings) / f64::from(people.max(1))),
                    ..week
                }
            });
        Ok(Insights {
            installed_at,
            complete: repos.iter().all(|known| known.paced_until.is_some() || known.repo.archived),
            before: Figures::of(&before).into(),
            after: Figures::of(&after).into(),
            weeks: weeks.collect(),
            repos: each,
            reviews: Spread::of(&reviewers, &members.unwrap_or_default()).into(),
            teams,
        })
    }

    /// Everybody in the map who has an open review, by name, with how many.
    pub async fn loads(&self) -> Result<Vec<(Name, u32)>, Error> {
        let context = self.map.context().await?;
        let people = context.map.entities().iter();
        let names: HashMap<_, _> =
            people.filter_map(|entity| Some((context.map.user_id(entity)?, &entity.name))).collect();
        let loads = self.storage.store.loads(&Vec::from_iter(names.keys().copied())).await?;
        let mut loads: Vec<_> = loads.into_iter().map(|(id, count)| (names[&id].clone(), count)).collect();
        loads.sort_by_cached_key(|(name, _)| name.as_str().to_lowercase());
        Ok(loads)
    }
}

/// Those who have a GitHub account, and are not kept from every pick.
fn members_of(map: &Map, team: &Team) -> Vec<HolderId> {
    let members = map
        .members(team)
        .filter(|member| member.person().is_some_and(|person| person.max_open_asks != Some(0)));
    members.filter_map(|member| map.user_id(member)).map(HolderId::from).collect()
}
