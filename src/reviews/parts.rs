//! Tells the map who has which part in a pull request.

use super::Reviews;
use crate::domain::review::parts::pull_facts;
use crate::domain::review::snapshot::Snapshot;
use crate::store::Changes;

impl Reviews {
    /// Writes only what differs between two snapshots of a pull request.
    pub fn note_parts(&self, changes: &mut Changes, before: Option<&Snapshot>, after: &Snapshot) {
        let [before, after] = [before, Some(after)]
            .map(|snapshot| snapshot.map(|pull| pull_facts(pull, self.storage.now())).unwrap_or_default());
        before.iter().filter(|fact| !after.contains(fact)).for_each(|fact| changes.drop_fact(fact));
        after.iter().filter(|fact| !before.contains(fact)).for_each(|fact| changes.save_fact(fact, true));
    }
}
