//! What earlier releases could store of people, and the released databases happen not to have.

use jiff::Timestamp;

use super::Bench;
use crate::domain::people::fact::{Fact, FactOrigin, Key, Predicate, Scope, Source};
use crate::store::sql::sql;
use crate::store::{Changes, FactQuery};

on_both!(a_slack_key_that_is_no_id_can_still_be_named_and_dropped);

const NOW: Timestamp = Timestamp::UNIX_EPOCH;

fn resembles(subject: &str, object: &str, room: &str) -> Fact {
    let stored = |text: &str| serde_json::from_value::<Key>(text.into()).unwrap();
    let origin = FactOrigin::new(Source::Operator, Scope::Room(stored(room)), NOW);
    origin.says(stored(subject), Predicate::Resembles, object)
}

async fn a_slack_key_that_is_no_id_can_still_be_named_and_dropped(bench: &Bench) {
    let proper = resembles("slack:U024", "slack:U025", "slack:C024");
    let mut changes = Changes::at(NOW);
    changes.save_fact(&proper, true);
    changes.save_fact(&resembles("slack:kim", "slack:kim.w", "slack:#general"), true);
    changes.run(sql!("INSERT INTO settings (name, value) VALUES ('old_bodies', 1) ON CONFLICT DO NOTHING"));
    bench.store.commit(changes).await.unwrap();
    bench.store.finish_upgrade(NOW).await.unwrap();

    let moved = resembles("slack_name:kim", "slack_name:kim.w", "slack_name:#general");
    let subjects = [Key::parse("slack_name:kim").unwrap()];
    assert_eq!(
        bench.store.facts(&FactQuery::about(&subjects), NOW).await.unwrap(),
        std::slice::from_ref(&moved)
    );
    let mut changes = Changes::at(NOW);
    changes.drop_fact(&moved);
    bench.store.commit(changes).await.unwrap();
    assert_eq!(bench.store.facts(&FactQuery::default(), NOW).await.unwrap(), [proper]);
    assert_eq!(Key::parse("slack:kim"), None);
}
