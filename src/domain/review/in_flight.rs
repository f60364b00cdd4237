//! Who is already reviewing work that a change belongs with.

use std::collections::{HashMap, HashSet};

use crate::domain::asks::ground::Ground;
use crate::domain::base::ids::UserId;

/// A path in the same folder is this much of the same path.
const SAME_FOLDER: f64 = 0.5;

/// Another pull request of the same stack, or by the same author.
pub struct Related {
    pub number: u32,
    pub in_stack: bool,
    pub paths: Vec<String>,
    pub reviewers: Vec<UserId>,
}

impl Related {
    /// How many are looked at for one pick.
    pub const MOST: usize = 20;
}

/// For each reviewer, how close their closest such pull request is, from 0 to 1, and which it is.
#[derive(Default)]
pub struct InFlight(HashMap<UserId, (f64, Ground)>);

impl InFlight {
    pub fn of<'a>(paths: &[String], related: impl IntoIterator<Item = &'a Related>) -> Self {
        let mut closest: HashMap<_, (f64, _)> = HashMap::new();
        for &Related { number, in_stack, paths: ref theirs, ref reviewers } in related {
            let closeness = if in_stack { 1.0 } else { overlap(paths, theirs) };
            for reviewer in reviewers {
                if in_stack || closeness > closest.get(reviewer).map_or(0.0, |(best, _)| *best) {
                    closest.insert(*reviewer, (closeness, Ground::Reviewing { number, in_stack }));
                }
            }
        }
        Self(closest)
    }

    pub(super) fn closeness(&self, reviewer: UserId) -> f64 {
        self.0.get(&reviewer).map_or(0.0, |(closeness, _)| *closeness)
    }

    pub(super) fn is_in_stack(&self, reviewer: UserId) -> bool {
        matches!(self.0.get(&reviewer), Some((_, Ground::Reviewing { in_stack: true, .. })))
    }

    pub(super) fn ground(&self, reviewer: UserId) -> Option<Ground> {
        self.0.get(&reviewer).map(|(_, ground)| ground.clone())
    }
}

/// The share of `paths` that the other change touches too.
fn overlap(paths: &[String], theirs: &[String]) -> f64 {
    fn folder(path: &str) -> &str {
        path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }
    let files: HashSet<_> = theirs.iter().collect();
    let folders: HashSet<_> = theirs.iter().map(|path| folder(path)).collect();
    let shared = |path: &String| match files.contains(path) {
        true => 1.0,
        false => SAME_FOLDER * f64::from(folders.contains(folder(path))),
    };
    paths.iter().map(shared).sum::<f64>() / paths.len().max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stack_is_closest_then_the_same_file_then_the_same_folder() {
        let related = [(true, "docs/a.md"), (false, "src/a.rs"), (false, "src/c.rs"), (false, "web/a.js")];
        let related = (0..).zip(related).map(|(number, (in_stack, path))| Related {
            number,
            in_stack,
            paths: vec![path.into()],
            reviewers: vec![UserId(number.into())],
        });
        let in_flight = InFlight::of(&["src/a.rs".into(), "src/b.rs".into()], &related.collect::<Vec<_>>());
        assert_eq!([0, 1, 2, 3].map(|id| in_flight.closeness(UserId(id))), [1.0, 0.75, 0.5, 0.0]);
        assert_eq!(in_flight.ground(UserId(3)), None);
    }
}
