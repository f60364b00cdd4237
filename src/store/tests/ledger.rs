//! Asks, pings and notices.

use std::collections::HashMap;

use super::samples::{ADA, API, BO, WEB, approved, closed, key, notice, pull, repo, room};
use super::{Bench, at, in_pages};
use crate::domain::asks::ask::Share;
use crate::domain::asks::delivery::Delivery;
use crate::domain::asks::ledger::{Act, Record, Response};
use crate::domain::base::account::HolderId;
use crate::domain::base::ids::UserId;
use crate::domain::base::outcome::Outcome;
use crate::domain::base::text::Untrusted;
use crate::domain::messaging::notice::Notice;
use crate::domain::review::snapshot::Snapshot;
use crate::store::{AskQuery, Lane, Queue};

on_both!(
    a_plan_is_read_back_whole_and_wakes_its_senders_when_they_are_due,
    a_plan_that_raced_with_a_send_does_not_undo_it,
    a_ping_whose_turn_has_ended_cannot_be_sent,
    responses_keep_their_order_and_bring_a_new_plan,
    asks_are_listed_newest_first_and_each_filter_narrows_the_list,
    a_notice_is_unfinished_until_it_is_settled_and_again_when_an_ask_changes,
    a_notice_is_found_by_its_message_and_a_discarded_one_leaves_nothing,
);

const ADAS: Lane = Lane::Holder(HolderId::GitHub(ADA));

fn sent(notice: Notice) -> Notice {
    let message_id = Some(format!("${}", notice.id).into());
    Notice { outcome: Some(Outcome::Confirmed), message_id, ..notice }
}

async fn a_plan_is_read_back_whole_and_wakes_its_senders_when_they_are_due(store: &Bench) {
    let ledger = store.evaluate(0, &pull(1, &[ADA, BO])).await.ledger;
    assert_eq!(store.ledger(key(1)).await.unwrap(), ledger);
    assert_eq!(store.ask(&ledger[1].ask.id).await.unwrap().as_ref(), Some(&ledger[1]));
    assert_eq!(store.unfinished_asks(ADA.into()).await.unwrap(), ledger[..1]);
    assert_eq!(store.unfinished_lanes().await.unwrap().len(), 2);
    assert_eq!(store.jobs_due(Queue::Deliver, at(19)).await.unwrap(), 0);
    assert_eq!(store.jobs_due(Queue::Deliver, at(20)).await.unwrap(), 2);
}

async fn a_plan_that_raced_with_a_send_does_not_undo_it(store: &Bench) {
    let before = store.evaluate(0, &pull(1, &[ADA])).await.ledger;
    let told = Delivery::taken_as_told(at(20));
    store.write(20, |changes| changes.save_delivery(&before[0].pings[0].0.id, &told)).await;

    let mut after = before.clone();
    after[0].pings[0].0.due_at = at(600);
    store.write(21, |changes| changes.save_ledger(&before, &after)).await;
    assert_eq!(store.ledger(key(1)).await.unwrap()[0].pings, [(after[0].pings[0].0.clone(), told)]);
    assert_eq!(store.unfinished_asks(ADA.into()).await.unwrap(), []);
}

async fn a_ping_whose_turn_has_ended_cannot_be_sent(store: &Bench) {
    let ledger = store.evaluate(0, &pull(1, &[ADA])).await.ledger;
    let ping = &ledger[0].pings[0].0.id;
    store.write(1, |changes| changes.still_wanted(ping)).await;
    store.evaluate(2, &approved(1, ADA)).await;

    let send = store.refusal(20, |changes| {
        changes.add_notice(ADAS, &notice("late", 20, &ledger));
        changes.still_wanted(ping);
    });
    assert!(matches!(send.await, crate::store::Error::Changed));
    assert_eq!(store.rows_in("notices").await, 0);
}

async fn responses_keep_their_order_and_bring_a_new_plan(store: &Bench) {
    let ask = store.evaluate(0, &pull(1, &[ADA])).await.ledger.remove(0).ask;
    let responses = [Act::Keep, Act::Reply, Act::Pass { to: None }].map(|act| Response {
        at: at(1),
        by: "Ada Example".into(),
        act,
        said: None,
    });
    store.write(1, |changes| responses.iter().for_each(|response| changes.respond(&ask, response))).await;
    assert_eq!(store.ledger(key(1)).await.unwrap()[0].responses, responses);
    assert_eq!(store.jobs_due(Queue::Urgent, at(1)).await.unwrap(), 1);
}

async fn asks_are_listed_newest_first_and_each_filter_narrows_the_list(store: &Bench) {
    store.evaluate(0, &pull(9, &[ADA, BO])).await;
    store.evaluate(1, &pull(10, &[ADA])).await;
    store.evaluate(1, &pull(2, &[ADA])).await;
    store.evaluate(2, &Snapshot { repo: repo(WEB), ..pull(3, &[BO]) }).await;
    store.evaluate(3, &closed(10)).await;

    let listed = async |query: AskQuery| -> Vec<(u32, UserId)> {
        let records = in_pages(async |window| store.asks(&query, &window).await).await;
        records
            .iter()
            .map(|Record { ask, .. }| (ask.subject.stored().number, ask.holder.account().id))
            .collect()
    };
    let all = AskQuery::default;
    assert_eq!(listed(all()).await, [(3, BO), (2, ADA), (10, ADA), (9, BO), (9, ADA)]);
    assert_eq!(listed(AskQuery { open: Some(false), ..all() }).await, [(10, ADA)]);
    assert_eq!(listed(AskQuery { repo: Some(API), number: Some(2), ..all() }).await, [(2, ADA)]);
    assert_eq!(listed(AskQuery { holders: Some(vec![BO.into()]), ..all() }).await, [(3, BO), (9, BO)]);
    assert_eq!(listed(AskQuery { holders: Some(Vec::new()), ..all() }).await, []);

    assert_eq!(
        (
            store.open_asks(ADA.into(), Share::Reviews).await.unwrap(),
            store.open_asks(ADA.into(), Share::Others).await.unwrap()
        ),
        (2, 0)
    );
    let everyone: Vec<_> = (0..1200).rev().map(UserId).collect();
    assert_eq!(store.loads(&everyone).await.unwrap(), HashMap::from([(ADA, 2), (BO, 2)]));
    let mut adas = store.pulls_of(ADA.into()).await.unwrap();
    adas.sort();
    assert_eq!(adas, [key(2).into(), key(9).into()]);
}

async fn a_notice_is_unfinished_until_it_is_settled_and_again_when_an_ask_changes(store: &Bench) {
    let ledger = store.evaluate(0, &pull(1, &[ADA])).await.ledger;
    let stored = notice("first", 20, &ledger);
    store.write(20, |changes| changes.add_notice(ADAS, &stored)).await;
    assert_eq!(store.unfinished_notices(ADAS).await.unwrap(), [(stored.clone(), 1)]);
    assert_eq!(store.asks_in(&stored.id).await.unwrap(), ledger);

    let sent = sent(stored);
    store
        .write(21, |changes| {
            changes.save_notice(ADAS, &sent);
            changes.save_delivery(&ledger[0].pings[0].0.id, &Delivery::taken_as_told(at(21)));
            changes.count_stale(&sent.id, -1);
        })
        .await;
    store.evaluate(22, &pull(1, &[ADA])).await;
    assert_eq!(store.unfinished_lanes().await.unwrap(), [], "its first horizon is no change");

    let retitled = |title| Snapshot { title: Untrusted::new(title), ..pull(1, &[ADA]) };
    store.evaluate(30, &retitled("Seen by the edit")).await;
    let (_, seen) = store.unfinished_notices(ADAS).await.unwrap().remove(0);
    store.evaluate(31, &retitled("Arrived during the edit")).await;
    store.write(32, |changes| changes.count_stale(&sent.id, -seen)).await;
    assert_eq!(store.unfinished_notices(ADAS).await.unwrap(), [(sent, 1)]);
    assert_eq!(store.unfinished_asks(ADA.into()).await.unwrap().len(), 1);
    assert_eq!(store.unfinished_lanes().await.unwrap(), [ADAS]);
}

async fn a_notice_is_found_by_its_message_and_a_discarded_one_leaves_nothing(store: &Bench) {
    let ledger = store.evaluate(0, &pull(1, &[ADA])).await.ledger;
    let (older, newer) = (sent(notice("older", 20, &ledger)), notice("newer", 30, &ledger));
    store
        .write(30, |changes| [&newer, &older].iter().for_each(|notice| changes.add_notice(ADAS, notice)))
        .await;
    assert_eq!(store.notice_sent_as(&room(), &"$older".into()).await.unwrap().as_ref(), Some(&older));
    assert_eq!(store.latest_notice(ADAS, &room(), None).await.unwrap().as_ref(), Some(&newer));
    assert_eq!(store.latest_notice(Lane::Holder(BO.into()), &room(), None).await.unwrap(), None);

    store.write(31, |changes| changes.discard_notice(&newer.id)).await;
    assert!(store.asks_in(&newer.id).await.unwrap().is_empty());
    assert_eq!(store.rows_in("notice_asks").await, 1);
}
