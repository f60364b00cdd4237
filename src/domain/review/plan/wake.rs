//! When to look again, and when a pick is requested on GitHub.

use jiff::Timestamp;

use super::alerts::alert_at;
use super::facts::Facts;
use super::memory::Condition;
use super::pauses::{capped_until, end_of_grace_for_breakage};
use super::steps::{Steps, news};
use crate::domain::asks::ledger::{Act, Record};
use crate::domain::asks::pause::PauseReason;
use crate::domain::base::account::Account;
use crate::domain::base::ids::Login;
use crate::domain::base::policy::Solicit;
use crate::domain::review::status_comment::OutOfChat;

/// The picks whose review should be requested on GitHub by now.
pub fn requests(facts: &Facts) -> Vec<Login> {
    let is_due = |record: &&Record| request_at(facts, record).is_some_and(|due| due <= facts.now);
    facts.ledger.iter().filter(is_due).map(|record| record.ask.holder.login.clone()).collect()
}

/// As its ping falls due, and no sooner.
fn request_at(facts: &Facts, record: &Record) -> Option<Timestamp> {
    let ask = &record.ask;
    let makes_requests = facts.policy.solicit == Solicit::Request && !facts.policy.dry_run;
    let is_an_unrequested_pick = ask.is_open() && ask.item.pick.is_some() && ask.requested_at.is_none();
    if !makes_requests || !is_an_unrequested_pick {
        return None;
    }
    if record.told_at().is_some() || ask.backlog.is_some() {
        return record.told_at();
    }
    record.announcement().map(|(ping, _)| ping.due_at)
}

/// The next time at which the plan changes, once a fresh snapshot agrees, though no ask falls due.
pub fn next_due(facts: &Facts, steps: &Steps) -> Option<Timestamp> {
    let mut dues: Vec<_> = steps.held().filter_map(|link| link.unasked_until()).collect();
    dues.extend(facts.memory.running().map(|clock| steps.overdue_at(facts, clock)));
    dues.extend(facts.horizon_of(Condition::WithGithub));
    dues.extend(steps.reviews.awaits_bot);
    if let Some(OutOfChat::HasAStep(step)) = facts.memory.out_of_chat {
        dues.push(step.due);
    }
    dues.extend(news::long_hold_at(facts));
    dues.into_iter().filter(|due| !facts.has_passed(*due) && *due < Timestamp::MAX).min()
}

pub fn wake_at(facts: &Facts, steps: &Steps) -> Option<Timestamp> {
    if !facts.is_followed() {
        return None;
    }
    // A due time that has come still needs a fresh snapshot, whereas a timer that has come is done with.
    let mut dues = Vec::from_iter(facts.memory.next_due);
    let mut timers = Vec::from_iter(alert_at(facts));
    for why in [PauseReason::Parked, PauseReason::ReviewBots] {
        timers.extend(facts.pause(why).map(|pause| pause.during.end));
    }
    timers.extend(end_of_grace_for_breakage(facts));
    for record in &facts.ledger {
        timers.extend(capped_until(facts, record.ask.holder.id));
        timers.extend(request_at(facts, record));
        if !record.ask.is_open() {
            continue;
        }
        timers.extend(record.reminder());
        if let Some(horizon) = record.ask.horizon
            && (!facts.has_passed(horizon) || record.trouble().is_none())
        {
            dues.push(horizon);
        }
    }

    let mut people: Vec<_> = facts.gate.reviewers.iter().map(|reviewer| reviewer.account.clone()).collect();
    people.extend(steps.held().map(|link| link.holder.account()));
    people.extend(facts.talk.exchanges.iter().map(|exchange| exchange.with.clone()));
    for pass in facts.ledger.iter().filter_map(Record::pass) {
        if let Act::Pass { to: Some(to) } = &pass.act {
            people.push(to.account());
        }
    }
    people.extend(facts.owner());
    timers.extend(people.iter().filter_map(|account| next_coming_or_going(facts, account)));

    timers.retain(|timer| *timer > facts.now && *timer < Timestamp::MAX);
    dues.into_iter().chain(timers).min()
}

fn next_coming_or_going(facts: &Facts, account: &Account) -> Option<Timestamp> {
    facts.back_at(account).or_else(|| facts.map.calendar(account).next_leave(facts.now))
}
