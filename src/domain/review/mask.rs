//! Keeps those who were forgotten out of what is read from GitHub.

use super::snapshot::Snapshot;
use crate::domain::base::account::Account;
use crate::domain::people::erasure::Erasure;
use crate::domain::people::fact::Key;
use crate::domain::people::map::Map;

impl Map {
    /// GitHub goes on naming those who were forgotten, so each snapshot has them taken out.
    pub fn mask(&self, pull: &mut Snapshot) {
        let is_forgotten = |account: &&Account| {
            self.has_forgotten(&Key::from(account.id))
                || (account.id.0 > 0 && self.has_forgotten(&Key::from(&account.login)))
        };
        let groups = pull.code_owners.iter().chain(pull.rules.teams.iter().map(|rule| &rule.team));
        let mut erasure = Erasure::default();
        for account in
            pull.accounts().into_iter().chain(groups.flat_map(|group| &group.members)).filter(is_forgotten)
        {
            erasure.logins.push(account.login.folded().to_string());
            erasure.accounts.push(account.id);
        }
        if !erasure.accounts.is_empty() {
            erasure.apply(pull);
        }
    }
}
