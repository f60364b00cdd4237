//! An organisation's teams.

use serde::Deserialize;

use super::access::{User, unless_hidden};
use super::transport::Call;
use super::{Client, Error};
use crate::domain::base::account::Account;

impl Client {
    /// Each as `organization/slug`, in lower case and in order. There are none where the App may not see them.
    pub async fn teams(&self, organization: &str) -> Result<Vec<String>, Error> {
        #[derive(Deserialize)]
        struct Team {
            slug: String,
        }
        let call = Call::get(self.transport.rest(&["orgs", organization, "teams"]), "Members: read");
        let teams = unless_hidden(self.list(call, |page: Vec<Team>| page).await)?.unwrap_or_default();
        let mut names: Vec<_> =
            teams.iter().map(|team| format!("{organization}/{}", team.slug).to_lowercase()).collect();
        names.sort();
        Ok(names)
    }

    /// With those of its child teams. `name` is `organization/slug`.
    pub async fn team_members(&self, name: &str) -> Result<Vec<Account>, Error> {
        let (organization, slug) = name.split_once('/').unwrap_or_default();
        let url = self.transport.rest(&["orgs", organization, "teams", slug, "members"]);
        let members = self.list(Call::get(url, "Members: read"), |page: Vec<User>| page).await?;
        Ok(members.into_iter().map(Account::from).collect())
    }
}
