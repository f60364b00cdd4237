//! Linking yourself: GitHub vouches for the account, and a code said in chat for the chat id.

use std::collections::BTreeMap;
use std::time::Duration;

use super::People;
use super::correct::merge;
use crate::api::map::Linked;
use crate::chat::Heard;
use crate::domain::base::account::Account;
use crate::domain::base::policy::SelfLink;
use crate::domain::base::text::digest;
use crate::domain::base::time::Later;
use crate::domain::people::fact::{Fact, FactOrigin, Key, Predicate, Scope, Source};
use crate::domain::people::map::Map;
use crate::shared::{Error, random_text};
use crate::store::LinkTarget;

const CODE_LASTS: Duration = Duration::from_mins(10);

impl People {
    pub async fn may_link(&self, account: &Account) -> Result<bool, Error> {
        match (self.access.self_link, self.map.context().await?.map.behind(account)) {
            (SelfLink::Off, _) => Ok(false),
            (_, Ok(entity)) => Ok(entity.active && entity.disabled.is_none() && entity.person().is_some()),
            (SelfLink::Roster, _) => Ok(false),
            (SelfLink::Members, Err(_)) => {
                let repos = self.storage.store.repos(None).await?;
                let owners: BTreeMap<_, _> =
                    repos.iter().map(|it| (it.repo.name.owner_and_name().0, it.installation)).collect();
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
        let [own, stand] = [person, person.and_then(|it| context.map.stand_of(it))]
            .map(|entity| entity.map(|it| it.chat_ids.clone()).unwrap_or_default());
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
        match self.proven(&self.map.context().await?.map, &target, heard) {
            Ok(facts) => self.learn(facts).await?,
            Err(why) => return Ok(format!("That is not linked. {why}")),
        };
        Ok(format!(
            "This account is now linked {} {} on GitHub.",
            if target.stand { "as the Stand of" } else { "to" },
            account.login
        ))
    }

    fn proven(
        &self,
        map: &Map,
        LinkTarget { account, stand }: &LinkTarget,
        heard: &Heard,
    ) -> Result<Vec<Fact>, &'static str> {
        let (proof, id) =
            (FactOrigin::new(Source::Proof, Scope::Internal, self.storage.now()), Key::from(&heard.sender));
        let entity = map.behind(account).ok();
        if entity.is_none() && map.pinned(&account.login) != Some(account.id) {
            return Err("That login was once another account's, so ask the operator.");
        }
        let person = entity.map_or_else(|| Key::from(&account.login), |it| Key::from(&it.name));
        if !stand {
            return if heard.automated {
                Err("That code is for a person.")
            } else {
                merge(map, &proof, &id, &person)
            };
        }
        let owner = entity.ok_or("Link your own chat account first.")?;
        if map.at(&id).is_some() || map.stand_of(owner).is_ok() {
            return Err("This account is in the map already, or its owner has a Stand.");
        }
        let room = &heard.origin.room;
        let reach = match map.room(room) {
            Some(_) => Key::from(room).to_string(),
            None if heard.origin.direct => format!("dm:{}", room.provider),
            None => return Err("Say it in a room of the roster, where it should be mentioned."),
        };
        let name = Key::from(&map.free_name(&format!("{}'s Stand", owner.name)));
        let facts = [
            (Predicate::Kind, "agent".to_owned()),
            (Predicate::OwnedBy, person.to_string()),
            (Predicate::Reach, reach),
        ];
        let facts = facts.map(|(predicate, object)| proof.says(name.clone(), predicate, object));
        Ok(facts.into_iter().chain([proof.says(id, Predicate::SameAs, &name)]).collect())
    }
}
