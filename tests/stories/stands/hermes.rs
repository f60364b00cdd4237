//! The real Hermes Agent, on a real Synapse.

use super::*;
use crate::support::github::pr::NewPr;
use crate::support::hermes::{Hermes, Move};
use crate::support::synapse::{self, Account, Scene};

/// The model goes by the title, and copies its commands from the notice.
fn script(message: &str) -> Move {
    let command = |verb: &str| {
        let mut quoted = message.split('`').skip(1).step_by(2);
        quoted.find(|words| words.starts_with(verb)).unwrap_or_else(|| panic!("no {verb} in {message}"))
    };
    if message.contains("This is a test") {
        Move::Say(command("confirm").into())
    } else if message.contains("Not for me") {
        Move::Say(format!("`{}` — I have no access to that repository.", command("pass")))
    } else if message.contains("Takes a while") {
        let subject = command("keep").trim_start_matches("keep ");
        Move::Call("respond", json!({ "subject": subject, "action": "snooze", "span": "3d" }))
    } else {
        Move::Fail
    }
}

/// Ada, her Stand of which nothing is known, and Bo, on the default policy.
async fn team() -> (World, Scene, Account) {
    let (scene, bo) = tokio::join!(Scene::set(), Account::register("bo"));
    scene.ada.invite(&scene.room, &bo).await;
    bo.join(&scene.room).await;
    let world = World::build()
        .without("discord")
        .without("operator_room")
        .homeserver(&synapse::url(), &scene.bot.token);
    let world = world.roster(|roster| {
        let reach = |who: &Account| format!("matrix = '{}'\nreach = ['reviews']", who.id);
        roster.replace("").room("reviews", &format!("matrix = '{}'\naudience = 'internal'", scene.room));
        roster.person(ADA, &format!("github = 'ada'\n{}", reach(&scene.ada)));
        roster.person(BO, &format!("github = 'bo'\n{}", reach(&bo)));
        roster.agent("Ada's Stand", &format!("owner = '{ADA}'\n{}", reach(&scene.stand)))
    });
    (world.start().await, scene, bo)
}

/// Returns once Hermes has finished with so many mentions, which it marks ✅, and all that it said has settled.
async fn dealt_with(world: &World, scene: &Scene, count: usize) {
    let ticks = async || scene.ada.reactions_in(&scene.room).await.iter().filter(|key| *key == "✅").count();
    world.until(async || ticks().await >= count).await;
    // What Ada says now is answered after all that Hermes has sent has been heard.
    let sent = async || scene.ada.events_from(&scene.bot, &scene.room).await;
    let question = scene.ada.say_to(&scene.room, &scene.bot, "help").await;
    world.until(async || json!(sent().await).to_string().contains(&question)).await;
    world.let_settle().await;
}

/// The `count`th review to be asked of Ada.
async fn reviewed(world: &World, scene: &Scene, count: usize, title: &str) -> Pr {
    let pr = world.github.open(NewPr { title, reviewers: &["ada"], ..NewPr::default() }).await;
    world.advance("1m").await;
    dealt_with(world, scene, count).await;
    pr
}

async fn mentions(who: &Account, pr: &Pr) -> usize {
    let names_it = |event: &&Value| as_seen(&event["content"]["body"].to_string()).contains(&pr.url());
    who.highlights().await.iter().filter(names_it).count()
}

#[tokio::test]
#[ignore = "needs Synapse and Hermes: run scripts/test"]
async fn hermes_passes_one_review_snoozes_another_and_loses_one_when_its_model_fails() {
    let (world, scene, bo) = team().await;
    let _hermes = Hermes::start(&world, &scene, &[&scene.ada.id, &scene.bot.id], script).await;

    let passed = reviewed(&world, &scene, 1, "Not for me").await;
    world.advance("11m").await;
    assert_eq!(
        (world.holders(&passed).await, mentions(&bo, &passed).await),
        (vec!["bo: solicited".into()], 1)
    );
    passed.close().await;

    let snoozed = reviewed(&world, &scene, 2, "Takes a while").await;
    let failed = reviewed(&world, &scene, 3, "Breaks the model").await;
    assert_eq!(mentions(&scene.ada, &failed).await, 0, "its pass showed that it allows Standcall");

    world.advance("2d").await;
    dealt_with(&world, &scene, 4).await;
    assert_eq!((mentions(&scene.ada, &failed).await, mentions(&bo, &failed).await), (1, 0));
    world.advance("2d 1h").await;
    assert_eq!(
        (world.holders(&failed).await, mentions(&bo, &failed).await),
        (vec!["bo: solicited".into()], 1)
    );
    assert!(is_adas(&world, &snoozed).await);
    assert_eq!((mentions(&scene.stand, &snoozed).await, mentions(&scene.ada, &snoozed).await), (1, 0));

    let (ran, ()) = tokio::join!(world.cli(&["doctor", "--stand", "ada"]), dealt_with(&world, &scene, 5));
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    world.abandon().await;
}

#[tokio::test]
#[ignore = "needs Synapse and Hermes: run scripts/test"]
async fn hermes_that_rejects_standcall_is_never_learned_as_allowing_it() {
    let (world, scene, _) = team().await;
    let hermes = Hermes::start(&world, &scene, &[&scene.ada.id], script).await;
    for count in 1..=2 {
        let pr = reviewed(&world, &scene, count, "Not for me").await;
        assert_eq!((mentions(&scene.ada, &pr).await, &world.asks().await[0]["state"]), (1, &json!("told")));
    }
    assert_eq!(hermes.model.calls("completions"), 0);
    assert_says(&world.cli(&["doctor"]).await.stdout, &["not known whether Ada's Stand allows"]);
    world.abandon().await;
}
