//! The audit log, alerts, what is learned, and what is forgotten.

use std::time::Duration;

use jiff::civil::date;

use super::samples::{ADA, API, BO, account, closed, key, notice, pull};
use super::{Bench, DAY, at, in_pages};
use crate::domain::asks::alert::Alert;
use crate::domain::asks::reasons::Silence;
use crate::domain::base::account::Account;
use crate::domain::base::calendar::Leave;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::{ChatId, Provider};
use crate::domain::messaging::audit::{AuditEntry, AuditKind};
use crate::domain::people::preferences::Preferences;
use crate::store::{AuditQuery, Changes, Lane, Setting};

on_both!(
    the_audit_log_is_newest_first_and_each_filter_narrows_it,
    an_alert_is_sent_once_until_it_has_healed,
    a_tell_is_kept_under_its_key,
    a_chat_event_is_acted_on_once,
    whatever_replicas_keep_a_copy_of_moves_the_version_on,
    retention_forgets_what_is_finished_and_nothing_that_is_open,
);

fn entry(second: i64, requested: &str) -> AuditEntry {
    let blank = AuditEntry::new(at(second), AuditKind::Ask, Outcome::Confirmed, None);
    AuditEntry { requested: Some(requested.into()), ..blank }
}

async fn the_audit_log_is_newest_first_and_each_filter_narrows_it(store: &Bench) {
    let told =
        AuditEntry { recipient: Some("Éda Example".into()), via: Some(Provider::Matrix), ..entry(0, "A") };
    let refused = AuditEntry { outcome: Outcome::Refused, reason: Some(Cause::NoStand), ..entry(1, "b") };
    store.write(0, |changes| changes.audit(&told, &[key(1).into(), key(2).into(), key(1).into()])).await;
    store.write(1, |changes| changes.audit(&refused, &[key(2).into()])).await;
    store
        .write(2, |changes| ["c", "d", "\0"].iter().for_each(|who| changes.audit(&entry(2, who), &[])))
        .await;

    let listed = async |query: AuditQuery| -> String {
        let entries = in_pages(async |window| store.audit(&query, &window).await).await;
        entries.into_iter().filter_map(|entry| entry.requested).collect()
    };
    let all = AuditQuery::default;
    assert_eq!(listed(all()).await, "\0dcbA");
    assert_eq!(listed(AuditQuery { repo: Some(API), ..all() }).await, "bA");
    assert_eq!(listed(AuditQuery { repo: Some(API), number: Some(1), ..all() }).await, "A");
    assert_eq!(listed(AuditQuery { person: Some(vec!["a".into()]), ..all() }).await, "A");
    assert_eq!(listed(AuditQuery { person: Some(vec!["éda example".into()]), ..all() }).await, "A");
    assert_eq!(listed(AuditQuery { via: Some(Provider::Discord), ..all() }).await, "");
    assert_eq!(listed(AuditQuery { outcome: Some(Outcome::Refused), ..all() }).await, "b");
    assert_eq!(listed(AuditQuery { reason: Some(Cause::NoStand), ..all() }).await, "b");
    assert_eq!(listed(AuditQuery { since: Some(at(1)), until: Some(at(2)), ..all() }).await, "b");
}

async fn an_alert_is_sent_once_until_it_has_healed(store: &Bench) {
    let alert = |cause| Alert::Provider { provider: Provider::Matrix, cause };
    store.write(0, |changes| changes.raise(&alert(Cause::Unreachable))).await;
    let unsent = store
        .unsent_alerts(Lane::Operator, 10)
        .await
        .unwrap()
        .into_iter()
        .map(|(alert, _)| alert)
        .collect::<Vec<_>>();
    assert_eq!(unsent, [alert(Cause::Unreachable)]);
    assert_eq!(store.unfinished_lanes().await.unwrap(), [Lane::Operator]);

    store.write(1, |changes| changes.set_sent(Lane::Operator, &unsent, true)).await;
    store.write(2, |changes| changes.raise(&alert(Cause::Unauthorized))).await;
    assert_eq!(
        store
            .unsent_alerts(Lane::Operator, 10)
            .await
            .unwrap()
            .into_iter()
            .map(|(alert, _)| alert)
            .collect::<Vec<_>>(),
        []
    );
    assert_eq!(store.lasting_alerts().await.unwrap(), [(alert(Cause::Unauthorized), at(0))]);

    store.write(3, |changes| changes.heal(&unsent[0])).await;
    assert_eq!(store.lasting_alerts().await.unwrap(), []);
    store.write(4, |changes| changes.raise(&unsent[0])).await;
    assert_eq!(
        store
            .unsent_alerts(Lane::Operator, 10)
            .await
            .unwrap()
            .into_iter()
            .map(|(alert, _)| alert)
            .collect::<Vec<_>>(),
        unsent
    );
}

async fn a_tell_is_kept_under_its_key(store: &Bench) {
    let (notice, result) = (notice("tell", 0, &[]), entry(1, "Ada Example"));
    store.write(0, |changes| changes.save_relay("key", &notice, None)).await;
    assert_eq!(store.relay("key").await.unwrap(), Some((notice.clone(), None)));
    store.write(1, |changes| changes.save_relay("key", &notice, Some(&result))).await;
    assert_eq!(store.relay("key").await.unwrap(), Some((notice, Some(result))));
    assert_eq!(store.relay("KEY").await.unwrap(), None);
    store.write(2, |changes| changes.discard_relay("key")).await;
    assert_eq!(store.relay("key").await.unwrap(), None);
}

async fn a_chat_event_is_acted_on_once(store: &Bench) {
    let obey = |changes: &mut Changes| {
        changes.audit(&entry(0, "ada"), &[]);
        changes.hear_once("$event");
    };
    store.write(0, obey).await;
    assert!(matches!(store.refusal(1, obey).await, crate::store::Error::AlreadyHeard));
    assert_eq!(store.rows_in("audit").await, 1);
}

async fn whatever_replicas_keep_a_copy_of_moves_the_version_on(store: &Bench) {
    let (stand, name) = (ChatId::new(Provider::Matrix, "@stand:example.org").unwrap(), "Ada Example".into());
    let writes: [&dyn Fn(&mut Changes); 10] = [
        &|changes| changes.pin(&account(ADA)),
        &|changes| changes.pin(&Account { id: BO, ..account(ADA) }),
        &|changes| changes.set_preferences(&name, &away_until(date(2027, 1, 4))),
        &|changes| changes.set_preferences(&name, &away_until(date(2027, 2, 1))),
        &|changes| changes.set_allowlisted(&stand, true),
        &|changes| changes.set_allowlisted(&stand, false),
        &|changes| changes.add_downtime(at(0)..at(5)),
        &|changes| changes.add_downtime(at(0)..at(9)),
        &|changes| changes.set(Setting::PausedAt, Some(at(1))),
        &|changes| changes.set(Setting::PausedAt, Some(at(2))),
    ];
    for (version, write) in (1..).zip(writes) {
        store.write(0, write).await;
        assert_eq!(store.version().await.unwrap(), version);
    }
    let learned = store.learned(at(0)).await.unwrap();
    assert_eq!(learned.pins, [("ada".into(), ADA)].into(), "the first account keeps a login");
    assert_eq!(learned.preferences, [(name.clone(), away_until(date(2027, 2, 1)))].into());
    assert_eq!(learned.allowlists, [(stand.clone(), false)].into());
    assert_eq!(store.downtime().await.unwrap(), [at(0)..at(9)]);
    assert_eq!(store.settings().await.unwrap().get(Setting::PausedAt), Some(at(2)));

    store
        .write(1, |changes| {
            changes.set(Setting::PausedAt, None);
            changes.set_preferences(&name, &Preferences::default());
            changes.lead_from("http://127.0.0.1:1");
            changes.lead_from("http://127.0.0.1:2");
        })
        .await;
    assert_eq!(store.settings().await.unwrap().get(Setting::PausedAt), None);
    assert!(store.learned(at(0)).await.unwrap().preferences.is_empty());
    assert_eq!(store.leader().await.unwrap().as_deref(), Some("http://127.0.0.1:2"));
}

async fn retention_forgets_what_is_finished_and_nothing_that_is_open(store: &Bench) {
    for number in 1..=3 {
        let ledger = store.evaluate(0, &pull(number, &[ADA])).await.ledger;
        store
            .write(0, |changes| {
                changes.add_notice(Lane::Holder(ADA.into()), &notice(&number.to_string(), 0, &ledger));
                changes.audit(&entry(0, "ada"), &[key(number).into()]);
                changes.decide(key(number), &"ada".into(), Silence::AlreadyTold);
                changes.save_relay(&number.to_string(), &notice("tell", 0, &[]), None);
                changes.hear_once(&number.to_string());
            })
            .await;
    }
    store.write(0, |changes| changes.raise(&Alert::Roster { error: "line 3".into() })).await;
    store.evaluate(DAY, &closed(1)).await;
    store.evaluate(20 * DAY, &closed(2)).await;
    store.write(20 * DAY, |changes| changes.audit(&entry(20 * DAY, "ada"), &[key(2).into()])).await;

    store.write(100 * DAY, |changes| changes.expire(Duration::from_hours(90 * 24))).await;
    assert!(store.pull(key(1)).await.unwrap().is_none());
    for table in ["pulls", "asks", "pings", "decisions", "notices", "notice_asks"] {
        assert_eq!(store.rows_in(table).await, 2, "{table}");
    }
    for (table, rows) in [("audit", 1), ("audit_subjects", 1), ("alerts", 1), ("relays", 0), ("heard", 0)] {
        assert_eq!(store.rows_in(table).await, rows, "{table}");
    }
}

fn away_until(until: jiff::civil::Date) -> Preferences {
    Preferences { leave: vec![Leave { from: None, until }], ..Preferences::default() }
}
