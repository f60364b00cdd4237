//! Who stands for the author of a pull request.

use crate::domain::asks::instruction::{Instruction, Says};
use crate::domain::base::account::Account;
use crate::domain::base::policy::Policy;
use crate::domain::people::map::Map;
use crate::domain::review::conversation::is_bot;
use crate::domain::review::snapshot::Snapshot;

/// Whose work it is: the author's, unless that is a coding agent with an assignee. They do not review it.
pub fn acts_for<'a>(map: &Map, pull: &'a Snapshot) -> Option<&'a Account> {
    let author = pull.author.as_ref()?;
    let is_coding_agent = match map.behind(author) {
        Ok(entity) => entity.agent().is_some_and(|agent| agent.works_for_assignee),
        Err(_) => pull.is_by_copilot(),
    };
    let assignee = pull.assignees.iter().find(|assignee| !assignee.bot && assignee.id != author.id);
    match assignee {
        Some(assignee) if is_coding_agent => Some(assignee),
        _ => Some(author),
    }
}

/// Whose the author's steps are: whoever took them over, or else a bot's assignee, or else the author.
pub fn owner(map: &Map, policy: &Policy, pull: &Snapshot, instructions: &[Instruction]) -> Option<Account> {
    if let Some(taker) = take_over(instructions).and_then(|instruction| instruction.by.as_ref()) {
        return Some(taker.account());
    }
    let author = acts_for(map, pull)?;
    if !is_bot(author, policy, map) {
        return Some(author.clone());
    }
    let is_a_known_person =
        |account: &&Account| !is_bot(account, policy, map) && map.behind(*account).is_ok();
    Some(pull.assignees.iter().find(is_a_known_person).unwrap_or(author).clone())
}

/// The latest word that somebody takes the pull request over.
pub fn take_over(instructions: &[Instruction]) -> Option<&Instruction> {
    instructions.iter().rfind(|instruction| instruction.says == Says::Take)
}

/// Whether it is the work of a bot that acts for nobody.
pub fn is_by_a_bot(map: &Map, policy: &Policy, pull: &Snapshot) -> bool {
    acts_for(map, pull).is_some_and(|author| is_a_lone_bot(map, policy, author))
}

pub fn is_a_lone_bot(map: &Map, policy: &Policy, account: &Account) -> bool {
    let agent = map.behind(account).ok().and_then(|entity| entity.agent());
    is_bot(account, policy, map) && agent.is_none_or(|agent| agent.owner.is_none())
}

/// Whether two accounts are one, or a person's and their agent's.
pub fn is_one_side(map: &Map, one: &Account, other: &Account) -> bool {
    match (map.behind(one), map.behind(other)) {
        (Ok(one), Ok(other)) => map.same_person(one, other),
        _ => one.id == other.id,
    }
}
