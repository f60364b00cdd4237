//! What holders and their Stands say back, on the stand-ins.

use crate::support::discord;
use crate::support::github::pr::{NewPr, Pr};
use crate::support::matrix::Message;
use crate::support::world::*;

const BOUNCE: &str = "👋 I only take requests from my allowlist.\n_(automated notice)_";

async fn asked(world: &World, login: &str, stand: &str) -> (Pr, Message) {
    let pr = world.github.open_for(&[login]).await;
    world.advance("1m").await;
    (pr, world.matrix.messages_to(stand).pop().unwrap())
}

/// Standcall's latest message in the room that woke nobody.
async fn answer(world: &World) -> String {
    world.idle().await;
    let unaddressed = world.matrix.messages_in(REVIEWS).into_iter().rfind(|message| message.woke.is_empty());
    unaddressed.map(|message| as_seen(&message.text)).unwrap_or_default()
}

#[tokio::test]
async fn keep_and_eyes_renew_the_horizon_and_snooze_moves_it() {
    let world = World::start().await;
    let (_, notice) = asked(&world, "ada", ADA_STAND).await;
    let horizon = async || world.asks().await[0]["horizon"].take();
    world.advance("1h").await;
    world.matrix.react(&notice, ADA_MATRIX, "👀").await;
    assert_eq!((horizon().await, answer(&world).await), ("2027-01-06T10:01:00Z".into(), String::new()));
    world.advance("59m 50s").await;
    world.matrix.reply(&notice, ADA_STAND, "Keep.").await;
    world.let_settle().await;
    assert_eq!(horizon().await, "2027-01-06T11:01:00Z");
    world.matrix.say(REVIEWS, ADA_MATRIX, "snooze 1d").await;
    assert_eq!(horizon().await, "2027-01-07T11:01:00Z");
    assert_says(&world.only_text(ADA_STAND), &["by Thursday 11:01"]);

    let ask = world.asks().await.remove(0);
    let by: Vec<_> = ask["responses"]
        .as_array()
        .unwrap()
        .iter()
        .map(|response| response["by"].as_str().unwrap())
        .collect();
    assert_eq!((ask["state"].as_str(), &by[..]), (Some("acknowledged"), &[ADA, "Ada's Stand", ADA][..]));
    world.finish().await;
}

#[tokio::test]
async fn a_pass_moves_it_on_and_tells_the_author() {
    let world = World::start().await;
    let (pr, notice) = asked(&world, "ada", ADA_STAND).await;
    world.matrix.reply(&notice, ADA_STAND, "pass").await;
    world.let_settle().await;
    world.advance("11m").await;
    assert_eq!(world.holders(&pr).await, ["bo: solicited"]);
    assert_says(&world.only_text(ADA_STAND), &["You handed off"]);
    assert_says(&world.only_text(PAT_STAND), &["goes to Bo Example for review", "Ada Example handed it off"]);
    assert_eq!(world.pings(BO_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn a_pass_to_a_name_needs_somebody_who_can_take_it() {
    let world = World::plain().roster(|roster| roster.set(CY, "notify = 'stand'")).start().await;
    let (pr, notice) = asked(&world, "ada", ADA_STAND).await;
    for (to, why) in [
        ("Zed", "Nobody in the roster"),
        ("pat", "their own pull request"),
        ("cy", "no Stand"),
        ("ada", "already"),
    ] {
        world.matrix.reply(&notice, ADA_MATRIX, &format!("pass to {to}")).await;
        assert_says(&answer(&world).await, &[why]);
    }
    world.matrix.reply(&notice, ADA_STAND, "pass acme/api#1 to di example").await;
    world.let_settle().await;
    world.advance("1m").await;
    assert_eq!(world.holders(&pr).await, ["di: solicited"]);
    assert_says(&world.only_text(DI_MATRIX), &["Ada Example handed it to you"]);
    world.finish().await;
}

#[tokio::test]
async fn with_several_reviews_a_pass_must_say_which() {
    let world = World::plain().start().await;
    let first = world.github.open_for(&["ada"]).await;
    let (second, notice) = asked(&world, "ada", ADA_STAND).await;
    world.matrix.reply(&notice, ADA_MATRIX, "pass").await;
    assert_says(&answer(&world).await, &["more than one"]);
    world.matrix.say(REVIEWS, ADA_STAND, &format!("pass {}", second.url())).await;
    world.let_settle().await;
    assert_eq!((world.holders(&first).await.len(), world.holders(&second).await.len()), (1, 0));
    world.finish().await;
}

#[tokio::test]
async fn a_block_cannot_be_passed_on() {
    let world = World::plain().start().await;
    let pr = world.github.open_for(&[]).await;
    pr.block("ada").await;
    pr.push().await;
    world.advance("11m").await;
    world.matrix.reply(&world.matrix.messages_to(ADA_STAND)[0], ADA_STAND, "pass").await;
    world.let_settle().await;
    assert_says(&answer(&world).await, &["Nobody else can lift your request for changes"]);
    assert_says(&world.alerts(), &["it is stuck"]);
    world.finish().await;
}

#[tokio::test]
async fn another_person_is_refused_once_another_bot_never_and_an_operator_is_obeyed() {
    let world = World::plain().config("operators = ['CY']").start().await;
    let (pr, notice) = asked(&world, "ada", ADA_STAND).await;
    world.matrix.join(REVIEWS, "@stranger:example.org").await;
    for speaker in [DI_STAND, DI_MATRIX, DI_MATRIX, "@stranger:example.org", "@stranger:example.org"] {
        world.matrix.reply(&notice, speaker, "pass").await;
    }
    world.let_settle().await;
    assert_eq!(world.holders(&pr).await, ["ada: review_requested"]);
    let refusals = world.matrix.messages().into_iter().filter(|message| message.text.starts_with("Sorry"));
    assert_eq!(refusals.count(), 2);

    world.matrix.say(REVIEWS, CY_MATRIX, "pass acme/api#1").await;
    assert_eq!(world.asks().await[0]["responses"][0]["by"], CY);
    world.finish().await;
}

#[tokio::test]
async fn somebody_who_is_away_is_replaced_and_is_not_picked_until_they_are_back() {
    let world = World::build().policy("notify_author = false").start().await;
    let (pr, _) = asked(&world, "ada", ADA_STAND).await;
    world.matrix.say(REVIEWS, ADA_STAND, "away until 2020-01-01").await;
    world.let_settle().await;
    assert_says(&answer(&world).await, &["after today"]);
    world.matrix.say(REVIEWS, ADA_STAND, "away until 2027-02-01").await;
    world.let_settle().await;
    world.advance("11m").await;
    assert_eq!((world.holders(&pr).await, world.pings(BO_STAND)), (vec!["bo: solicited".into()], 1));
    assert_omits(&world.cli(&["suggest", "acme/api"]).await.stdout, &[ADA]);

    world.matrix.say(REVIEWS, ADA_MATRIX, "back").await;
    assert_eq!((world.holders(&pr).await, world.pings(ADA_STAND)), (vec!["bo: solicited".into()], 1));
    assert_says(&world.cli(&["suggest", "acme/api"]).await.stdout, &[ADA]);
    world.finish().await;
}

#[tokio::test]
async fn queue_and_help_answer_within_what_the_room_may_hear() {
    let world = World::build()
        .roster(|roster| roster.room("reviews", "audience = 'internal'\nrepos = ['acme/api']"))
        .start()
        .await;
    world.github.open(NewPr { repo: "acme/takeover", reviewers: &["ada"], ..NewPr::default() }).await;
    asked(&world, "ada", ADA_STAND).await;
    world.matrix.say(REVIEWS, ADA_STAND, "queue").await;
    world.let_settle().await;
    let queue = answer(&world).await;
    assert_says(
        &queue,
        &["Waiting for you", "acme/api#1", "review is needed on a pull request in a private repository"],
    );
    assert_omits(&queue, &["takeover"]);
    world.matrix.say(REVIEWS, ADA_MATRIX, "help").await;
    assert_says(&answer(&world).await, &["`later`"]);
    world.matrix.say(REVIEWS, ADA_MATRIX, "snooze whenever").await;
    assert_says(&answer(&world).await, &["Say for how long"]);
    world.finish().await;
}

#[tokio::test]
async fn a_stands_next_mention_is_a_reply_to_its_last_answer() {
    let world = World::start().await;
    let (pr, notice) = asked(&world, "eve", EVE_STAND).await;
    let reply = world.matrix.reply(&notice, EVE_STAND, "Looking at xyzzy now; I may pass on the docs.").await;
    world.let_settle().await;
    pr.block("eve").await;
    pr.push().await;
    world.advance("11m").await;
    assert_eq!(world.pings(EVE_MATRIX), 2, "prose shows nothing of its allowlist");
    let again = world.matrix.messages_to(EVE_STAND).remove(1);
    assert_eq!(again.content["m.relates_to"]["m.in_reply_to"]["event_id"], reply);
    world.assert_not_stored(&["xyzzy"]).await;
    world.finish().await;
}

#[tokio::test]
async fn a_bounce_marks_a_stand_off_or_contradicts_the_roster_and_goes_through_the_owner() {
    let world = World::start().await;
    let (_, notice) = asked(&world, "ada", ADA_STAND).await;
    world.matrix.reply(&notice, ADA_STAND, BOUNCE).await;
    world.let_settle().await;
    world.advance("1m").await;
    assert_says(&world.only_text(ADA_MATRIX), &["Your Stand turned this away"]);
    assert_says(&world.alerts(), &["Ada's Stand turned a mention away, though the roster says"]);

    let (_, notice) = asked(&world, "eve", EVE_STAND).await;
    world.matrix.reply(&notice, EVE_STAND, BOUNCE).await;
    world.let_settle().await;
    asked(&world, "eve", EVE_STAND).await;
    assert_eq!((world.pings(EVE_STAND), world.pings(EVE_MATRIX)), (1, 2));
    world.finish().await;
}

#[tokio::test]
async fn discord_hears_replies_reactions_and_slash_commands_and_resumes_after_a_drop() {
    let world = World::plain().with_gateway().start().await;
    world.until(async || world.discord.is_listening()).await;
    let pr = world.github.open_for(&["bo"]).await;
    world.advance("1m").await;
    let notice = world.discord.sent_to(BO_STAND).remove(0);
    let responses = async || world.asks().await[0]["responses"].as_array().unwrap().len();

    world.discord.react(&notice, BO_DISCORD, "👀");
    world.until(async || responses().await == 1).await;
    world.discord.drop_connection();
    world.discord.reply(&notice, BO_STAND, "snooze 4h");
    world.hear_stand().await;
    world.until(async || responses().await == 2).await;
    assert_eq!(
        {
            let state = world.discord.state();
            (state.identifies, state.resumes)
        },
        (1, 1)
    );

    let slash = async |user, name, options| {
        let id = world.discord.slash(CHANNEL, user, name, options);
        world.until(async || world.discord.interaction(&id).answer.is_some()).await;
        assert!(world.discord.interaction(&id).ephemeral);
        as_seen(&world.discord.interaction(&id).answer.unwrap())
    };
    assert_says(&slash(BO_DISCORD, "queue", &[]).await, &["Tighten token expiry"]);
    assert_says(&slash("100000000000000009", "pass", &[]).await, &["Sorry"]);
    assert_says(&slash(BO_DISCORD, "pass", &[("to", ADA)]).await, &["Handed off to Ada Example"]);
    world.advance("1m").await;
    assert_eq!((world.holders(&pr).await, world.pings(ADA_STAND)), (vec!["ada: solicited".into()], 1));

    world.discord.expire_session();
    world.until(async || world.discord.state().identifies == 2 && world.discord.is_listening()).await;
    world.discord.say(CHANNEL, BO_DISCORD, &format!("<@{}> away until 2027-02-01", discord::BOT));
    world
        .until(async || world.discord.sent().iter().any(|message| message.content.contains("is away until")))
        .await;
    world.finish().await;
}
