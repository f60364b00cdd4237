//! A link that somebody made themselves lasts only while they could make it again.
//! Its end is recorded as a correction, so the operator sees it and can undo it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;

use super::People;
use crate::chat::Chats;
use crate::domain::base::ids::Name;
use crate::domain::base::policy::SelfLink;
use crate::domain::base::time::Later;
use crate::domain::people::clearance::GitHubUser;
use crate::domain::people::correction::Corrected;
use crate::domain::people::fact::{Fact, Key};
use crate::domain::people::map::Map;
use crate::domain::people::roster::Entity;
use crate::locks::lock;
use crate::shared::Error;
use crate::store::Lease;

/// For those who say nothing and open no page.
const CHECK_EVERY: Duration = Duration::from_hours(1);
const CHECKS_A_RUN: usize = 25;

/// When each person's links were last checked in the background.
#[derive(Default)]
pub struct Checked(Mutex<HashMap<Name, Timestamp>>);

impl People {
    /// Whether they belong to an account that has the App. `None` while it has no repository anywhere.
    pub(super) async fn is_member(&self, user: &GitHubUser) -> Result<Option<bool>, Error> {
        let mut owners = BTreeMap::new();
        for known in self.storage.store.repos(None).await? {
            owners.insert(known.repo.name.owner_and_name().0.to_owned(), known.installation);
        }
        if owners.is_empty() {
            return Ok(None);
        }
        let mut answer = Ok(Some(false));
        for (owner, installation) in owners {
            match self.github.installation(installation).is_member(&owner, user).await {
                Ok(true) => return Ok(Some(true)),
                Ok(false) => {}
                Err(error) => answer = Err(error.into()),
            }
        }
        answer
    }

    /// Only GitHub's clear word ends anything. Without one, private repositories are hidden anyway.
    pub(super) async fn has_left(&self, user: &GitHubUser) -> Result<bool, Error> {
        match self.is_member(user).await {
            Ok(answer) => Ok(answer == Some(false)),
            Err(Error::GitHub(_)) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Ends the links that `self_link` does not allow.
    pub(super) async fn apply_self_link(&self) -> Result<(), Error> {
        let context = self.map.context().await?;
        let map = &context.map;
        let mut facts = Vec::new();
        for person in map.self_linked() {
            if !self.setting_allows(map, person) {
                facts.extend(map.own_links(person));
            }
        }
        if facts.is_empty() {
            return Ok(());
        }
        self.end_links(facts, "The links that `self_link` no longer allows have ended.".to_owned()).await
    }

    fn setting_allows(&self, map: &Map, person: &Entity) -> bool {
        match self.access.self_link {
            SelfLink::Off => false,
            SelfLink::Roster => map.is_vouched_for(person),
            SelfLink::Members => true,
        }
    }

    /// For a person, or for the owner of an agent. Returns whether a link has ended, which outdates `map`.
    /// Without `chats`, nothing is asked of chat.
    pub async fn check_links(
        &self,
        chats: Option<&Chats>,
        map: &Map,
        entity: &Entity,
    ) -> Result<bool, Error> {
        let Ok(person) = map.person_of(entity) else { return Ok(false) };
        let links = map.own_links(person);
        if links.is_empty() {
            return Ok(false);
        }
        if let Some(why) = self.lost_grounds(map, person).await? {
            self.end_links(links, format!("The links that {} made have ended, because {why}.", person.name))
                .await?;
            return Ok(true);
        }
        let Some(chats) = chats else { return Ok(false) };
        for id in links.iter().filter_map(|fact| fact.subject.chat_id()).collect::<Vec<_>>() {
            let Ok(chat) = chats.on(id.provider) else { continue };
            let link = map.link_of(&id);
            if !link.is_empty() && chat.is_guest(&id).await == Ok(true) {
                let words = format!(
                    "{} is no longer linked to {}, because it is a guest.",
                    Key::from(&id),
                    person.name
                );
                self.end_links(link, words).await?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn lost_grounds(&self, map: &Map, person: &Entity) -> Result<Option<&'static str>, Error> {
        if !self.setting_allows(map, person) {
            return Ok(Some("`self_link` no longer allows them"));
        }
        if !map.is_vouched_for(person)
            && let Some(user) = GitHubUser::of(map, person)
            && self.has_left(&user).await?
        {
            return Ok(Some("they have left the organisation"));
        }
        Ok(None)
    }

    /// Those that have gone longest unchecked.
    pub(super) async fn check_some_links(&self, chats: &Chats, lease: &Lease) -> Result<(), Error> {
        let context = self.map.context().await?;
        for person in self.checked.take_due(&context.map, self.storage.now()) {
            self.check_links(Some(chats), &context.map, person).await?;
            self.storage.renew(lease).await?;
        }
        Ok(())
    }

    async fn end_links(&self, removed: Vec<Fact>, words: String) -> Result<(), Error> {
        tracing::info!(facts = removed.len(), "a self-link has ended; the Map page says whose, and why");
        self.make(Corrected { at: self.storage.now(), by: None, words, added: Vec::new(), removed }).await
    }
}

impl Checked {
    fn take_due<'a>(&self, map: &'a Map, now: Timestamp) -> Vec<&'a Entity> {
        let mut checked = lock(&self.0);
        let last_checked = |person: &Entity| checked.get(&person.name).copied().unwrap_or(Timestamp::MIN);
        let mut due: Vec<_> =
            map.self_linked().filter(|person| last_checked(person) <= now.earlier(CHECK_EVERY)).collect();
        due.sort_by_key(|person| last_checked(person));
        due.truncate(CHECKS_A_RUN);
        for person in &due {
            checked.insert(person.name.clone(), now);
        }
        due
    }
}
