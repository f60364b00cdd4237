//! Whether a pull request comes back to somebody who has spoken on it, and why.

use jiff::Timestamp;

use crate::domain::asks::why::{Reply, Stake, Why};
use crate::domain::base::account::Account;
use crate::domain::base::time::is_later;
use crate::domain::review::conversation::{Answer, How};
use crate::domain::review::gate::Reviewer;
use crate::domain::review::plan::ability::{latest_remark, review_turn};
use crate::domain::review::plan::facts::Facts;
use crate::domain::review::plan::sides::is_one_side;
use crate::domain::review::verdict::ReviewState;

/// `None` for a passer-by, and for somebody with nothing left to say.
pub fn stake(facts: &Facts, reviewer: &Reviewer) -> Option<Stake> {
    let user = reviewer.account.id;
    if reviewer.blocks() {
        return Some(Stake::Block);
    }
    let is_needed = facts.gate.needs.iter().any(|need| need.is_helped_by(user));
    let is_a_reviewer = reviewer.decisive.is_some() || was_asked(facts, reviewer.account);
    if is_needed && is_a_reviewer && has_only_commented(facts, reviewer) && !is_picked_since(facts, reviewer)
    {
        return Some(Stake::Review);
    }
    let has_open_threads = facts.talk.with(user).is_some_and(|exchange| exchange.open_threads > 0);
    (has_open_threads && facts.pull.merging.needs_resolved_threads).then_some(Stake::Thread)
}

/// They, or their Stand or its owner, were requested or picked.
pub fn was_asked(facts: &Facts, account: &Account) -> bool {
    let is_them = |other: &Account| is_one_side(facts.map, account, other);
    let mut asks = facts.ledger.iter().map(|record| &record.ask).filter(|ask| ask.is_review());
    facts.pull.requests_of_accounts().any(|(requested, _)| is_them(requested))
        || asks.any(|ask| is_them(&ask.holder.account()))
}

/// They have spoken on the code as they last saw it, and given no verdict on that.
fn has_only_commented(facts: &Facts, reviewer: &Reviewer) -> bool {
    let pull = facts.pull;
    let remarked_at = latest_remark(facts, reviewer.account.id).map(|remark| remark.at);
    match (reviewer.review_state(), reviewer.decisive) {
        (ReviewState::StaleApproval, Some(approval)) => {
            let seen = remarked_at.filter(|at| *at > approval.at).and_then(|at| pull.head_at(at));
            seen.is_some_and(|head| pull.differs(approval.commit.as_ref(), head))
        }
        (ReviewState::Dismissed, _) => is_later(remarked_at, reviewer.latest.map(|review| review.at)),
        (ReviewState::Commented, _) => true,
        (ReviewState::Pending, _) => facts.talk.with(reviewer.account.id).is_some(),
        _ => false,
    }
}

/// A passer-by whom Standcall then picked has a whole review to give.
fn is_picked_since(facts: &Facts, reviewer: &Reviewer) -> bool {
    let user = reviewer.account.id;
    let Some(record) = facts.record(user, &review_turn(facts, user)) else { return false };
    let has_praised_since = praised_at(facts, reviewer).is_some_and(|at| at > record.ask.opened_at);
    record.ask.item.why == Why::Solicited && !has_praised_since
}

/// Whether they have said something since their review was requested. A review would have used the request up.
pub fn has_spoken_since(facts: &Facts, reviewer: &Reviewer, requested_at: Timestamp) -> bool {
    let remarked_at = latest_remark(facts, reviewer.account.id).map(|remark| remark.at);
    let reviewed_at = reviewer.latest.map(|review| review.at);
    let mut words = remarked_at.into_iter().chain(praised_at(facts, reviewer));
    words.any(|at| at >= requested_at && is_later(Some(at), reviewed_at))
}

/// Why it is their turn, once their remarks are answered.
pub fn why_it_returns(facts: &Facts, reviewer: &Reviewer, stake: Stake) -> Why {
    let user = reviewer.account.id;
    let remarked_at = latest_remark(facts, user).map(|remark| remark.at);
    let reviewed_at = reviewer.latest.map(|review| review.at);
    let looked_at = [remarked_at, reviewed_at, praised_at(facts, reviewer)].into_iter().flatten().max();
    let answer = facts.talk.with(user).and_then(|exchange| exchange.answer.as_ref());
    let is_a_fix = answer.is_some_and(|answer| answer.how == How::Code) && looked_at == remarked_at;
    let changed_at = facts.talk.code_changed.as_ref().map(|push| push.at);
    if is_a_fix || is_later(changed_at, looked_at) {
        return Why::FindingAddressed { stake };
    }
    let is_unseen = |answer: &&Answer| looked_at == remarked_at || is_later(Some(answer.at), looked_at);
    match answer.filter(is_unseen).and_then(|answer| reply(answer, reviewer)) {
        Some(reply) => Why::AuthorReplied { stake, reply },
        None => Why::ReviewUnfinished { stake },
    }
}

/// `None` where it was the reviewer who settled it.
fn reply(answer: &Answer, reviewer: &Reviewer) -> Option<Reply> {
    match answer.how {
        How::Comment | How::Request | How::Code => Some(Reply::Comment),
        How::HandedBack => Some(Reply::HandedBack),
        How::Resolved if answer.by != Some(reviewer.account.id) => Some(Reply::Resolved),
        How::Resolved | How::Withdrawn => None,
    }
}

fn praised_at(facts: &Facts, reviewer: &Reviewer) -> Option<Timestamp> {
    Some(facts.talk.with(reviewer.account.id)?.praise.as_ref()?.at)
}
