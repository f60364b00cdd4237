//! Sending on Slack, against a stand-in that nobody here wrote.

use super::*;
use crate::support::emulate::{BOT_TOKEN, Emulate};

#[tokio::test]
#[ignore = "needs emulate: run scripts/test"]
async fn emulate_takes_a_direct_message_a_mention_in_a_channel_and_their_edits() {
    let slack = Emulate::start().await;
    let (ada, cy, channel) =
        (slack.id_of("ada").await, slack.id_of("cy").await, slack.id_of("reviews").await);
    let join = crate::support::http::client().post(format!("{}/conversations.join", slack.url));
    join.bearer_auth(BOT_TOKEN).form(&[("channel", &channel)]).send().await.unwrap();
    let world = in_person().config(&format!("[slack]\napi_url = '{}'\nbot_token = '{BOT_TOKEN}'", slack.url));
    let world = world.roster(|roster| {
        roster.room("team", &format!("slack = '{channel}'\naudience = 'internal'"));
        roster.set(ADA, &format!("slack = '{ada}'\nreach = ['dm:slack']"));
        roster.set(CY, &format!("slack = '{cy}'\nreach = ['team']"))
    });
    let world = world.start().await;
    let pr = opened(&world, &["ada", "cy"]).await;
    assert_eq!([world.outcomes("ada").await, world.outcomes("cy").await], [["confirmed"], ["confirmed"]]);

    let direct = slack.call("conversations.open", &[("users", "U0STANDCALL")]).await["channel"]["id"].take();
    let places = [(direct.as_str().unwrap(), &ada), (&channel, &cy)];
    for (place, id) in places {
        let [message] = slack.messages_in(place).await.try_into().unwrap();
        assert!(
            message["text"].as_str().unwrap().starts_with(&format!("<@{id}> Pat Example needs your review")),
            "{message}"
        );
        assert_says(&message["blocks"].to_string(), &["rich_text", &pr.url()]);
        assert_eq!(message["metadata"]["event_type"], "standcall_notice");
    }

    pr.close().await;
    world.advance("1m").await;
    for (place, id) in places {
        let [message] = slack.messages_in(place).await.try_into().unwrap();
        assert_says(message["text"].as_str().unwrap(), &[id, "✓", "is closed"]);
    }
    world.finish().await;
}
