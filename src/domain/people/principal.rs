//! Whoever is acting, established once from a native id, and what they may do.

use super::clearance::Onlooker;
use super::fact::Key;
use super::map::Map;
use super::roster::Entity;
use super::token::TokenScope;
use crate::domain::base::account::{Account, HolderId};
use crate::domain::base::ids::Name;

#[derive(Clone)]
pub struct Principal {
    who: Who,
    /// Those whose asks are theirs to answer.
    holds: Vec<HolderId>,
    operator: bool,
    onlooker: Onlooker,
    /// `None` unless they came with an agent's token.
    scopes: Option<Vec<TokenScope>>,
    /// On the pages, the account that GitHub vouched for.
    account: Option<Account>,
}

#[derive(Clone)]
enum Who {
    /// Whoever has the admin token.
    Admin,
    Person(Box<Entity>),
    Agent(Box<Entity>),
    /// Signed in, and not in the map. Their login may be somebody else's name there.
    Guest(Account),
}

impl Principal {
    pub fn admin() -> Self {
        Self {
            who: Who::Admin,
            holds: Vec::new(),
            operator: true,
            onlooker: Onlooker::Operator,
            scopes: None,
            account: None,
        }
    }

    pub fn entity_in(map: &Map, entity: &Entity, operator: bool) -> Self {
        let who = if entity.agent().is_some() { Who::Agent } else { Who::Person };
        Self {
            who: who(Box::new(entity.clone())),
            holds: map.answers_for(entity),
            operator,
            onlooker: Onlooker::of(map, entity),
            scopes: None,
            account: None,
        }
    }

    pub fn guest(account: &Account, operator: bool) -> Self {
        Self {
            who: Who::Guest(account.clone()),
            holds: vec![account.id.into()],
            operator,
            onlooker: Onlooker::Users(vec![account.into()]),
            scopes: None,
            account: None,
        }
    }

    pub fn with_scopes(self, scopes: Vec<TokenScope>) -> Self {
        Self { scopes: Some(scopes), ..self }
    }

    pub fn signed_in_as(self, account: &Account) -> Self {
        Self { account: Some(account.clone()), onlooker: Onlooker::Users(vec![account.into()]), ..self }
    }

    /// For showing and recording. It must never be looked up.
    pub fn label(&self) -> Name {
        match &self.who {
            Who::Admin => "the operator".into(),
            Who::Person(entity) | Who::Agent(entity) => entity.name.clone(),
            Who::Guest(account) => account.login.as_str().into(),
        }
    }

    pub fn entity(&self) -> Option<&Entity> {
        if let Who::Person(entity) | Who::Agent(entity) = &self.who { Some(entity) } else { None }
    }

    pub fn agent(&self) -> Option<&Entity> {
        if let Who::Agent(agent) = &self.who { Some(agent) } else { None }
    }

    pub fn agent_name(&self) -> Option<&Name> {
        self.agent().map(|agent| &agent.name)
    }

    pub fn account(&self) -> Option<&Account> {
        self.account.as_ref()
    }

    pub fn is_operator(&self) -> bool {
        self.operator
    }

    /// Whose eyes decide which repositories they are shown.
    pub fn onlooker(&self) -> &Onlooker {
        if self.operator { &Onlooker::Operator } else { &self.onlooker }
    }

    /// A customer or an outside collaborator.
    pub fn is_outsider(&self) -> bool {
        !self.operator && self.entity().is_some_and(Entity::is_outsider)
    }

    pub fn holder_ids(&self) -> &[HolderId] {
        &self.holds
    }

    pub fn holds(&self, holder: HolderId) -> bool {
        self.holds.contains(&holder)
    }

    pub fn may_answer(&self, holder: HolderId) -> bool {
        self.operator || self.holds(holder)
    }

    /// A request that this name has sent, or holds.
    pub fn may_amend(&self, name: Option<&Name>) -> bool {
        self.operator || name.is_some_and(|name| self.holds(HolderId::named(name)))
    }

    pub fn has_scope(&self, scope: TokenScope) -> bool {
        self.scopes.as_ref().map_or(self.operator, |scopes| scopes.contains(&scope))
    }

    pub fn may_reach_out(&self) -> bool {
        self.has_scope(TokenScope::Outreach)
    }

    /// The ids under which the operator may have let them commit to a customer. Only an insider can.
    pub fn committer_keys(&self) -> Vec<Key> {
        match &self.who {
            Who::Person(person) if !person.is_outsider() => {
                person.ids().chain([Key::from(&person.name)]).collect()
            }
            _ => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::people::samples::{account, entity, map};

    #[test]
    fn a_guest_whose_login_is_somebodys_name_has_nothing_of_theirs() {
        let (map, guest) = (map(), Principal::guest(&account(99, "Ada"), false));
        let ada = Principal::entity_in(&map, entity(&map, "Ada"), false);
        assert_eq!(guest.label(), ada.label());
        let name = Name::from("Ada");
        let rights = |who: &Principal| {
            [who.may_answer(1.into()), who.may_amend(Some(&name)), !who.committer_keys().is_empty()]
        };
        assert_eq!((rights(&ada), rights(&guest)), ([true; 3], [false; 3]));
    }

    #[test]
    fn a_stand_answers_for_its_owner_within_its_scopes_and_commits_to_nothing() {
        let map = map();
        let stand = Principal::entity_in(&map, entity(&map, "Ada's Stand"), false)
            .with_scopes(vec![TokenScope::Read]);
        assert!(stand.may_answer(1.into()) && !stand.may_answer(2.into()));
        assert!(
            stand.has_scope(TokenScope::Read) && !stand.may_reach_out() && stand.committer_keys().is_empty()
        );
        assert!(Principal::admin().may_reach_out());
    }
}
