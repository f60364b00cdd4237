//! Linking yourself: GitHub vouches for the account, and a code said in chat for the chat id.

use std::time::Duration;

use super::People;
use crate::api::Window;
use crate::api::map::Linked;
use crate::chat::{Chats, Heard};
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
const NOT_ALLOWED: &str = "The operator does not let you link accounts yourself.";

impl People {
    pub async fn may_link(&self, account: &Account) -> Result<bool, Error> {
        match (self.access.self_link, self.map.context().await?.map.behind(account)) {
            (SelfLink::Off, _) => Ok(false),
            (_, Ok(entity)) => Ok(entity.active && entity.disabled.is_none() && entity.person().is_some()),
            (SelfLink::Roster, _) => Ok(false),
            (SelfLink::Members, Err(_)) => Ok(self.is_member(&account.into()).await? == Some(true)),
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
            return Err(Error::Forbidden(NOT_ALLOWED.into()));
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
    pub async fn redeem(&self, chats: &Chats, heard: &Heard, code: &str) -> Result<String, Error> {
        let key = digest(code);
        let Some(target) = self.storage.store.link_target(&key, self.storage.now()).await? else {
            return Ok(
                "That code is wrong, used or over ten minutes old. Get a new one on the link page.".into()
            );
        };
        // Whatever comes of it, it has now been said where others may have read it.
        self.storage.write(|changes| changes.use_link_code(&key)).await?;
        let (account, id) = (&target.account, Key::from(&heard.sender));
        if let Some(why) = self.objection_to_link(chats, heard, account).await? {
            return Ok(format!("That is not linked. {why}"));
        }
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

    async fn objection_to_link(
        &self,
        chats: &Chats,
        heard: &Heard,
        account: &Account,
    ) -> Result<Option<&'static str>, Error> {
        let no_answer = "It could not be checked just now. Get a new code, and try again.";
        match self.may_link(account).await {
            Ok(true) => {}
            Ok(false) => return Ok(Some(NOT_ALLOWED)),
            Err(Error::GitHub(_)) => return Ok(Some(no_answer)),
            Err(error) => return Err(error),
        }
        Ok(match chats.on(heard.sender.provider)?.is_guest(&heard.sender).await {
            Ok(false) => None,
            Ok(true) => {
                Some("A guest's account cannot link itself. Ask an operator to add it to the roster.")
            }
            Err(_) => Some(no_answer),
        })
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
