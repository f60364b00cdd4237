//! What is said to Standcall is obeyed, once, however the client wrote it.

use crate::support::world::*;

#[tokio::test]
async fn slacks_bold_and_its_no_break_space_are_obeyed() {
    let world = World::build().on_slack().start().await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    let notice = world.slack.sent_to(ADA_SLACK).remove(0);
    for (words, answer) in [("*keep*", "Kept."), ("snooze\u{a0}1d", "1 day more")] {
        world.slack.reply(&notice, ADA_SLACK, words);
        world.until(async || world.slack.sent().iter().any(|sent| sent.text.contains(answer))).await;
    }
    assert_eq!(world.asks().await[0]["responses"].as_array().unwrap().len(), 2);
    world.finish().await;
}
