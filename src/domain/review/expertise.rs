//! Who knows what in one repository, learned from its merged pull requests.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;

use super::snapshot::Merge;
use crate::domain::asks::ground::Count;
use crate::domain::base::ids::UserId;

const DAY: i64 = 86_400;
const HALF_LIFE_DAYS: f64 = 60.0;
const SHORT_HALF_LIFE_DAYS: f64 = 14.0;
const BRIEF_HALF_LIFE_DAYS: f64 = 2.0;
/// A folder's shares start out as its parent's, with the weight of this many fresh merges.
const PRIOR: f64 = 1.0;
/// GitHub lists no more files than this for a pull request.
const PATH_LIMIT: usize = 3000;
const DEPTH_LIMIT: usize = 32;
/// A count is given for the first of these windows, in days, that holds anything.
const WINDOWS: [u32; 2] = [90, 365];

/// A dense number for an account, so that a query can add up in plain vectors.
type Who = usize;
type Tallies = BTreeMap<Who, Tally>;

#[derive(Clone, Debug)]
pub struct Expertise {
    accounts: HashMap<UserId, Who>,
    /// A tree of folders and files. The first is the whole repository.
    places: Vec<Place>,
    reviewers_of: HashMap<Who, Tallies>,
}

impl Default for Expertise {
    fn default() -> Self {
        Self { accounts: HashMap::new(), places: vec![Place::default()], reviewers_of: HashMap::new() }
    }
}

#[derive(Clone, Debug, Default)]
struct Place {
    children: HashMap<String, usize>,
    reviewed: Tallies,
    wrote: Tallies,
}

/// One person's merges of one kind.
#[derive(Clone, Debug, Default)]
struct Tally {
    /// Unix seconds, oldest first.
    times: Vec<i64>,
    /// Faded counts as of `latest`.
    long: f64,
    short: f64,
    brief: f64,
    latest: i64,
}

impl Tally {
    fn add(&mut self, at: i64) {
        let latest = if self.times.is_empty() { at } else { self.latest.max(at) };
        self.long = self.long(latest) + fade(latest - at, HALF_LIFE_DAYS);
        self.short = self.short(latest) + fade(latest - at, SHORT_HALF_LIFE_DAYS);
        self.brief = self.brief(latest) + fade(latest - at, BRIEF_HALF_LIFE_DAYS);
        self.latest = latest;
        self.times.insert(self.times.partition_point(|time| *time <= at), at);
    }

    fn long(&self, now: i64) -> f64 {
        self.long * fade(now - self.latest, HALF_LIFE_DAYS)
    }

    fn short(&self, now: i64) -> f64 {
        self.short * fade(now - self.latest, SHORT_HALF_LIFE_DAYS)
    }

    fn brief(&self, now: i64) -> f64 {
        self.brief * fade(now - self.latest, BRIEF_HALF_LIFE_DAYS)
    }

    fn count(&self, now: i64) -> Option<Count> {
        WINDOWS.into_iter().find_map(|days| {
            let older = self.times.partition_point(|time| *time <= now - i64::from(days) * DAY);
            (older < self.times.len()).then(|| Count { pulls: self.times.len() - older, days })
        })
    }
}

fn fade(age: i64, half_life_days: f64) -> f64 {
    if age <= 0 { 1.0 } else { (-(age as f64) / (half_life_days * DAY as f64)).exp2() }
}

/// One person's shares of the recent work, each from 0 to 1, with the author's own left aside.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shares {
    /// Of the reviews on these paths.
    pub reviewed: f64,
    /// Of the changes to these paths.
    pub wrote: f64,
    /// Of the reviews of this author.
    pub reviewed_author: f64,
    /// The same, over the last days.
    pub just_reviewed_author: f64,
    /// Of all reviews, over the last months and over the last weeks.
    pub usual: f64,
    pub lately: f64,
}

/// The plain counts behind someone's shares. An empty folder is the whole repository.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counts<'a> {
    pub reviewed: Option<(Count, &'a str)>,
    pub wrote: Option<(Count, &'a str)>,
    pub reviewed_author: Option<Count>,
}

/// A value for every account. One with no history gets the default.
pub struct PerAccount<'a, T> {
    accounts: &'a HashMap<UserId, Who>,
    values: Vec<T>,
}

impl<T: Clone + Default> PerAccount<'_, T> {
    pub fn of(&self, account: UserId) -> T {
        self.accounts.get(&account).map(|who| self.values[*who].clone()).unwrap_or_default()
    }
}

impl Expertise {
    /// Merges may come in any order of time, each once.
    pub fn learn(&mut self, merge: &Merge) {
        let at = merge.at.as_second();
        let author = merge.author.map(|account| self.enrol(account));
        let mut reviewers: BTreeSet<_> = merge.reviewers.iter().map(|account| self.enrol(*account)).collect();
        reviewers.retain(|reviewer| Some(*reviewer) != author);

        let mut touched = BTreeSet::from([0]);
        for path in merge.paths.iter().take(PATH_LIMIT) {
            let mut place = 0;
            for name in path.split('/').filter(|name| !name.is_empty()).take(DEPTH_LIMIT) {
                place = self.child(place, name);
                touched.insert(place);
            }
        }
        let credit_reviewers =
            |tallies: &mut Tallies| reviewers.iter().for_each(|who| tallies.entry(*who).or_default().add(at));
        for place in touched {
            credit_reviewers(&mut self.places[place].reviewed);
            if let Some(author) = author {
                self.places[place].wrote.entry(author).or_default().add(at);
            }
        }
        if let Some(author) = author {
            credit_reviewers(self.reviewers_of.entry(author).or_default());
        }
    }

    /// How many merges the busiest reviewer has reviewed.
    pub fn most_reviews(&self) -> usize {
        self.places[0].reviewed.values().map(|tally| tally.times.len()).max().unwrap_or(0)
    }

    pub fn shares(&self, paths: &[String], author: Option<UserId>, now: Timestamp) -> PerAccount<'_, Shares> {
        let (author, now) = (self.who(author), now.as_second());
        let mut trails: Vec<Vec<usize>> = paths
            .iter()
            .take(PATH_LIMIT)
            .map(|path| self.trail(path).map(|(place, _)| place).collect())
            .collect();
        if trails.is_empty() {
            trails.push(vec![0]);
        }

        let mut values = vec![Shares::default(); self.accounts.len()];
        let weigh = |tallies: &Tallies| weights(tallies, author, |tally| tally.long(now));
        blend(
            &trails,
            |place| weigh(&self.places[place].reviewed),
            |who, share| values[who].reviewed += share,
        );
        blend(&trails, |place| weigh(&self.places[place].wrote), |who, share| values[who].wrote += share);
        if let Some(tallies) = author.and_then(|author| self.reviewers_of.get(&author)) {
            let Weights { each, total } = weigh(tallies);
            each.into_iter().for_each(|(who, weight)| values[who].reviewed_author = weight / total);
            let Weights { each, total } = weights(tallies, author, |tally| tally.brief(now));
            each.into_iter().for_each(|(who, weight)| values[who].just_reviewed_author = weight / total);
        }
        let long = weigh(&self.places[0].reviewed);
        let short = weights(&self.places[0].reviewed, author, |tally| tally.short(now));
        for ((who, usual), (_, lately)) in long.each.into_iter().zip(short.each) {
            values[who].usual = usual / long.total;
            values[who].lately = (lately + PRIOR * values[who].usual) / short.total;
        }
        PerAccount { accounts: &self.accounts, values }
    }

    /// Each count is for the deepest folder above `paths` in which that person has done anything.
    pub fn counts<'a>(
        &'a self,
        paths: &'a [String],
        author: Option<UserId>,
        now: Timestamp,
    ) -> PerAccount<'a, Counts<'a>> {
        let now = now.as_second();
        let trails = paths.iter().take(PATH_LIMIT).flat_map(|path| self.trail(path));
        let folders: BTreeSet<_> = trails
            .filter(|(place, _)| !self.places[*place].children.is_empty())
            .chain([(0, "")])
            .map(|(place, folder)| (folder, place))
            .collect();

        let merit = |(count, folder): (Count, &str)| {
            let depth = if folder.is_empty() { 0 } else { folder.split('/').count() };
            (std::cmp::Reverse(count.days), depth, count.pulls)
        };
        let mut values = vec![Counts::default(); self.accounts.len()];
        for (folder, place) in folders {
            let keep_better = |best: &mut Option<(Count, &'a str)>, tally: &Tally| {
                let found = tally.count(now).map(|count| (count, folder));
                if found.map(merit) > best.map(merit) {
                    *best = found;
                }
            };
            let Place { reviewed, wrote, .. } = &self.places[place];
            reviewed.iter().for_each(|(who, tally)| keep_better(&mut values[*who].reviewed, tally));
            wrote.iter().for_each(|(who, tally)| keep_better(&mut values[*who].wrote, tally));
        }
        for (who, tally) in
            self.who(author).and_then(|author| self.reviewers_of.get(&author)).into_iter().flatten()
        {
            values[*who].reviewed_author = tally.count(now);
        }
        PerAccount { accounts: &self.accounts, values }
    }

    /// The known places from the top of the repository down to `path`, each with its own path.
    fn trail<'p>(&self, path: &'p str) -> impl Iterator<Item = (usize, &'p str)> {
        let path = path.trim_start_matches("./").trim_start_matches('/');
        let below = path.split('/').scan((0, 0), move |(place, start), name| {
            *place = *self.places[*place].children.get(name)?;
            let end = *start + name.len();
            *start = end + 1;
            Some((*place, &path[..end]))
        });
        [(0, "")].into_iter().chain(below)
    }

    fn who(&self, account: Option<UserId>) -> Option<Who> {
        self.accounts.get(&account?).copied()
    }

    fn enrol(&mut self, account: UserId) -> Who {
        let next = self.accounts.len();
        *self.accounts.entry(account).or_insert(next)
    }

    fn child(&mut self, parent: usize, name: &str) -> usize {
        if let Some(known) = self.places[parent].children.get(name) {
            return *known;
        }
        let new = self.places.len();
        self.places.push(Place::default());
        self.places[parent].children.insert(name.to_owned(), new);
        new
    }
}

struct Weights {
    each: Vec<(Who, f64)>,
    /// Their sum and the prior.
    total: f64,
}

fn weights(tallies: &Tallies, author: Option<Who>, weigh: impl Fn(&Tally) -> f64) -> Weights {
    let mut weights = Weights { each: Vec::with_capacity(tallies.len()), total: PRIOR };
    for (who, tally) in tallies {
        if Some(*who) != author {
            let weight = weigh(tally);
            weights.each.push((*who, weight));
            weights.total += weight;
        }
    }
    weights
}

/// Credits everyone with their mean share over the files. A file with little history leans on its
/// folder, and that on its parent. Each place is read once, however many files lie under it.
fn blend(trails: &[Vec<usize>], weigh: impl Fn(usize) -> Weights, mut credit: impl FnMut(Who, f64)) {
    let mut places = BTreeMap::new();
    for trail in trails {
        let mut left = 1.0 / trails.len() as f64;
        for place in trail.iter().rev() {
            let (weights, factor) = places.entry(place).or_insert_with(|| (weigh(*place), 0.0));
            *factor += left / weights.total;
            left *= PRIOR / weights.total;
        }
    }
    for (weights, factor) in places.into_values() {
        for (who, weight) in weights.each {
            credit(who, weight * factor);
        }
    }
}

#[cfg(test)]
mod tests;
