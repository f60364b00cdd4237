//! A replica that no longer leads no longer speaks.

use jiff::SignedDuration;
use reqwest::Method;
use serde_json::json;

use crate::support::postgres;
use crate::support::world::*;

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_send_is_cut_off_when_the_term_ends() {
    let world = World::build().database(&postgres::new_database().await).start().await;
    // The last thing that is asked before a message is posted.
    let last_check = "^GET .*direct.*/state/m.room.encryption";
    let hang = world.matrix.hang(last_check);
    let tell = world.call(Method::POST, "/api/v1/tell", Some(json!({ "to": ADA, "text": "xyzzy" })));
    let depose = async {
        world.until_busy(async || world.matrix.server.calls(last_check) > 0).await;
        world.sql("UPDATE jobs SET token = 'another replica' WHERE key = 'lead'").await;
        world.clock.set(world.clock.time() + SignedDuration::from_secs(5));
        let status = async || world.call(Method::GET, "/api/v1/status", None).await.1;
        world.until_busy(async || status().await["leading"] == false).await;
        drop(hang);
    };
    let ((status, _), ()) = tokio::join!(tell, depose);
    assert_eq!((status, world.pings(ADA_MATRIX)), (502, 0));
    assert_eq!(world.outcomes(ADA).await, ["unknown: no_reply"]);
    world.abandon().await;
}
