//! Linking yourself: GitHub vouches for the account, and a code said in chat for the chat id.

use std::collections::BTreeMap;
use std::time::Duration;

use super::People;
use crate::api::Window;
use crate::api::map::Linked;
use crate::chat::Heard;
use crate::domain::base::account::Account;
use crate::domain::base::policy::SelfLink;
use crate::domain::base::text::digest;
use crate::domain::base::time::Later;
use crate::domain::people::fact::Key;
use crate::domain::people::linking::{CodeSaid, proven};
use crate::shared::{Error, random_text};
use crate::store::{AskQuery, LinkTarget};

const WAITING: u32 = 1000;
const CODE_LASTS: Duration = Duration::from_mins(10);

impl People {
    pub async fn may_link(&self, account: &Account) -> Result<bool, Error> {
        match (self.access.self_link, self.map.context().await?.map.behind(account)) {
            (SelfLink::Off, _) => Ok(false),
            (_, Ok(entity)) => Ok(entity.active && entity.disabled.is_none() && entity.person().is_some()),
            (SelfLink::Roster, _) => Ok(false),
            (SelfLink::Members, Err(_)) => {
                let repos = self.storage.store.repos(None).await?;
                let owners: BTreeMap<_, _> = repos
                    .iter()
                    .map(|known| (known.repo.name.owner_and_name().0, known.installation))
                    .collect();
                for (owner, installation) in owners {
                    if self.github.installation(installation).is_member(owner, &account.login).await? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        }
    }

    pub async fn linked(&self, account: &Account) -> Result<Linked, Error> {
        let context = self.map.context().await?;
        let person = context.map.behind(account);
        let [own, stand] = [person, person.and_then(|owner| context.map.stand_of(owner))]
            .map(|entity| entity.map(|linked| linked.chat_ids.clone()).unwrap_or_default());
        Ok(Linked { own, stand })
    }

    /// A code that works once, for their own chat account or for their Stand's.
    pub async fn link_code(&self, account: &Account, stand: bool) -> Result<String, Error> {
        if !self.may_link(account).await? {
            return Err(Error::Forbidden("The operator does not let you link accounts yourself.".into()));
        }
        let (code, target) = (random_text(12), LinkTarget { account: account.clone(), stand });
        self.storage
            .write(|changes| {
                changes.add_link_code(&digest(&code), &target, self.storage.now().later(CODE_LASTS))
            })
            .await?;
        Ok(code)
    }

    /// What to answer somebody who said a code.
    pub async fn redeem(&self, heard: &Heard, code: &str) -> Result<String, Error> {
        let key = digest(code);
        let Some(target) = self.storage.store.link_target(&key, self.storage.now()).await? else {
            return Ok(
                "That code is wrong, used or over ten minutes old. Get a new one on the link page.".into()
            );
        };
        // Whatever comes of it, it has now been said where others may have read it.
        self.storage.write(|changes| changes.use_link_code(&key)).await?;
        let (account, id) = (&target.account, Key::from(&heard.sender));
        // Somebody who was forgotten may come back by their own choice.
        self.admit(&[id, Key::from(&account.login), Key::from(account.id)]).await?;
        self.storage.write(|changes| changes.pin(account)).await?;
        let said = CodeSaid {
            by: &heard.sender,
            by_a_bot: heard.automated,
            room: &heard.origin.room,
            directly: heard.origin.direct,
        };
        match proven(&self.map.context().await?.map, account, target.stand, &said, self.storage.now()) {
            Ok(facts) => self.learn(facts).await?,
            Err(why) => return Ok(format!("That is not linked. {why}")),
        };
        if target.stand {
            self.tell_the_stand(account).await?;
        }
        Ok(format!(
            "This account is now linked {} {} on GitHub.",
            if target.stand { "as the Stand of" } else { "to" },
            account.login
        ))
    }

    /// What its owner has been told and has not answered goes out once more, to the Stand alone.
    async fn tell_the_stand(&self, owner: &Account) -> Result<(), Error> {
        let query =
            AskQuery { holders: Some(vec![owner.id.into()]), open: Some(true), ..AskQuery::default() };
        let mut changes = self.storage.changes();
        for record in self.storage.store.asks(&query, &Window::first(WAITING)).await?.items {
            if let Some((ping, delivery)) = record.owed_to_a_new_stand() {
                changes.save_delivery(&ping.id, &delivery.reopened());
            }
        }
        self.storage.store.commit(changes).await?;
        self.storage.retry_unsent().await
    }
}
