//! A team's morning.

use super::*;

fn standups(world: &World) -> Vec<String> {
    let texts = world.matrix.messages_in(WEB).into_iter().map(|message| as_seen(&message.text));
    texts.filter(|text| text.starts_with("Stand-up")).collect()
}

#[tokio::test]
async fn it_lists_what_merged_what_waits_on_whom_and_old_drafts_once_and_in_its_own_time_zone() {
    let at_half_past_nine = "standup = 'Mon,Thu 09:30'\ntimezone = 'America/New_York'";
    let mut world = started(two_teams().roster(|roster| roster.team("web", at_half_past_nine))).await;
    let draft = |title| NewPr { paths: &["web/d.ts"], title, draft: true, ..NewPr::default() };
    world.advance("6h").await;
    world.github.open(draft("A forgotten draft")).await;
    world.advance("3d").await;
    assert_eq!(standups(&world), [""; 0], "with nothing to say, it says nothing");

    let merged = open(&world, "web/a.ts", "Merged on Thursday", &["eve"]).await;
    merged.approve("eve").await;
    merged.merge().await;
    world.advance("4d").await;
    assert_says(&standups(&world)[0], &["Stand-up for web: 1 merged\n", "Merged on Thursday"]);

    world.advance("71h").await;
    world.github.open(draft("A fresh draft")).await;
    open(&world, "web/b.ts", "Use the new logo", &["eve"]).await;
    open(&world, "platform/c.rs", "Raise the limit", &["cy"]).await;
    let theirs = NewPr { author: "ada", paths: &["platform/e.rs"], title: "Not ours", ..NewPr::default() };
    world.github.open(theirs).await;
    world.advance("29m").await;
    assert_eq!(standups(&world).len(), 1);
    world.advance("2m").await;
    world.restart().await;
    world.advance("1h").await;
    let [_, thursday] = standups(&world).try_into().unwrap();
    assert_says(&thursday, &["1 waiting on the team, 1 waiting on others, 1 old draft\n"]);
    assert_says(
        &thursday,
        &[
            "Waiting on the team\n• “Use the new logo”",
            "Waiting on others\n• “Raise the limit”",
            "Old drafts\n• “A forgotten",
        ],
    );
    assert_omits(&thursday, &["Merged", "fresh", "Not ours"]);
    assert!(world.matrix.messages_in(WEB).iter().all(|message| message.woke.is_empty()));
    world.abandon().await;
}
