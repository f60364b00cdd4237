//! From an empty folder to a first mention.

mod browser;
mod day_two;
mod mistakes;
mod teams;

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Stdio;

use jiff::SignedDuration;

use crate::support::github::pr::NewPr;
use crate::support::process::Process;
use crate::support::synapse::{self, Scene};
use crate::support::world::*;
use crate::support::{discord, http, slack};

/// Only its stand-ins are used. Ada has reviewed before, and is asked now.
async fn acme() -> World {
    let world = World::build().system_clock().on_slack().stopped().await;
    world.github.state().user("cy");
    let age = SignedDuration::from_hours(5);
    world.github.merged_earlier(NewPr { age, reviewers: &["ada"], ..NewPr::default() });
    world.github.open(NewPr { age, reviewers: &["ada"], ..NewPr::default() }).await;
    world
}

fn assert_private(folder: &Path) {
    let secrets = std::fs::read_dir(folder.join("secrets")).unwrap().map(|entry| entry.unwrap().path());
    for path in secrets.chain(["secrets", "standcall.toml", "roster.toml"].map(|name| folder.join(name))) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "others may read {path:?}");
    }
}

async fn init(world: &World, folder: &Path, answers: &[&str]) -> Ran {
    init_with(world, folder, &[], answers).await
}

async fn init_with(world: &World, folder: &Path, flags: &[&str], answers: &[&str]) -> Ran {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all((answers.join("\r\n") + "\r\n").as_bytes()).unwrap();
    drop(writer);
    let mut command = world.command();
    command.current_dir(folder).stdin(Stdio::from(reader));
    command.args(["init", "--listen", "127.0.0.1:0", "--discord-url", &world.discord.url()]);
    command.args(["--slack-url", &world.slack.url()]).args(flags);
    world.run(command).await
}

#[tokio::test]
async fn init_does_the_same_without_a_browser_and_goes_on_after_a_wrong_answer() {
    let (world, folder) = (acme().await, tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("roster.toml"), "# mine").unwrap();
    let key = world.dir().join("app.pem").display().to_string();
    let wrong =
        init(&world, folder.path(), &["acme", "", &world.github.url(), "1", &key, "", "not-the-token"]).await;
    assert_eq!(wrong.code, 1);
    assert_says(&wrong.stderr, &["Discord did not accept that token"]);

    let ran =
        init(&world, folder.path(), &["", discord::TOKEN, CHANNEL, "y", BO_DISCORD, "", "", "ada", "n"])
            .await;
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    assert_says(
        &ran.stderr,
        &["ada (reviewed 1", "is confirmed", "acme/api#2", &format!("user:{BO_DISCORD} by direct message")],
    );
    assert_says(&world.only_text(BO_DISCORD), &["This is a test"]);
    assert_private(folder.path());
    assert_eq!(std::fs::read_to_string(folder.path().join("roster.toml.old1")).unwrap(), "# mine");

    let mut doctor = world.command();
    doctor.current_dir(&folder).arg("doctor");
    let report = world.run(doctor).await;
    assert_eq!(report.code, 0, "{}", report.stdout);
    assert_says(&report.stdout, &["This is a dry run"]);
    assert_eq!(init(&world, folder.path(), &[]).await.code, 2, "it never overwrites a configuration");
}

#[tokio::test]
async fn from_an_empty_folder_to_a_slack_mention_a_press_of_pass_and_the_next_reviewer() {
    let (world, folder) = (acme().await, tempfile::tempdir().unwrap());
    world.slack.state().user(ADA_SLACK).email = Some(("ada@example.org".into(), true));
    world.slack.state().user(CY_SLACK).email = Some(("cy@example.org".into(), false));
    let key = world.dir().join("app.pem").display().to_string();
    let run = async |answers: &[&str]| init(&world, folder.path(), answers).await;
    let swapped =
        run(&["acme", "", &world.github.url(), "1", &key, "slack", slack::APP_TOKEN, slack::BOT_TOKEN]).await;
    assert_says(&swapped.stderr, &["manifest_json=", "The app-level token cannot be used"]);
    assert_says(&run(&["slack", slack::BOT_TOKEN, ""]).await.stderr, &["Without an app-level token"]);
    let answers =
        ["slack", slack::BOT_TOKEN, slack::APP_TOKEN, "1", "y", "ada@example.org", "", "cy cy@example.org"];
    assert_says(&run(&answers).await.stderr, &["No account is known to have confirmed"]);
    // Each run goes on from the answer that was wrong.
    let (cy, mistyped) = (format!("cy {CY_SLACK}"), format!("cyy {CY_SLACK}"));
    assert_says(&run(&[&mistyped]).await.stderr, &["GitHub has no account called \"cyy\""]);
    assert_says(&run(&[&cy, "", "n"]).await.stderr, &[&format!("is {ADA_SLACK}"), "were not added"]);
    let ran = run(&["ada@example.org", "", "y", "cy", "y"]).await;
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    assert_says(&ran.stderr, &["is confirmed", &format!("user:{ADA_SLACK} by direct message")]);
    assert_private(folder.path());

    let config = folder.path().join("standcall.toml");
    let hasty = std::fs::read_to_string(&config)
        .unwrap()
        .replace("[policy]", "[policy]\nsettle = '0s'\ngrace = '0s'");
    std::fs::write(config, hasty).unwrap();
    let mut command = world.command();
    command.current_dir(&folder).arg("serve");
    let process = Process::spawn(command, world.dir().join("serve.log"));
    world.until(async || world.pings(ADA_SLACK) == 1 && world.slack.is_listening()).await;
    world.slack.press(&world.slack.sent_to(ADA_SLACK)[0], ADA_SLACK, "Hand off");
    world
        .until(async || world.pings(CY_SLACK) == 2 && world.texts(ADA_SLACK)[0].contains("You handed off"))
        .await;
    assert_says(&world.texts(CY_SLACK)[1], &["/pull/2"]);
    assert_omits(&process.log(), &["xoxb-", "xapp-", "ticket=", "/respond/"]);
}

#[tokio::test]
#[ignore = "needs Synapse: run scripts/test"]
async fn on_matrix_the_test_is_a_direct_message_whose_invitation_must_be_accepted() {
    let (world, folder, scene) = (acme().await, tempfile::tempdir().unwrap(), Scene::set().await);
    let (key, site) = (world.dir().join("app.pem").display().to_string(), world.github.url());
    let homeserver = synapse::url();
    let bot = ["acme", "", &site, "1", &key, &homeserver, &scene.bot.id, synapse::PASSWORD];
    let rest = [&scene.room, "y", &scene.ada.id, "", "", "ada", "n"];
    let ran = init(&world, folder.path(), &[&bot[..], &rest[..]].concat()).await;
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    assert_says(
        &ran.stderr,
        &["Sent.", "is unconfirmed", "accept the bot's invitation", "by direct message"],
    );
    assert!(scene.ada.events_from(&scene.bot, &scene.room).await.is_empty(), "the room hears nothing");
}

#[tokio::test]
async fn a_matrix_token_that_expires_within_minutes_is_refused() {
    let (world, folder) = (acme().await, tempfile::tempdir().unwrap());
    let key = world.dir().join("app.pem").display().to_string();
    let answers = ["acme", "", &world.github.url(), "1", &key, &world.matrix.url(), "", "mat_from_element"];
    assert_says(&init(&world, folder.path(), &answers).await.stderr, &["expires within minutes"]);
}

#[tokio::test]
async fn an_address_that_the_configuration_would_refuse_is_refused_before_an_app_is_made() {
    let (world, folder) = (acme().await, tempfile::tempdir().unwrap());
    for (organization, address, cause) in [
        ("acme", "standcall.example/?from=mail", "The public address is not a plain web address"),
        ("acme", "foo", "GitHub cannot reach that address"),
        ("acme", "example.org/standcall", "cannot be served under a path"),
        ("acme/api", "", "That is a repository"),
        ("https://github.com/acme/api", "", "That is a repository"),
        ("github.com/orgs/acme/people", "", "/organizations/acme/settings"),
    ] {
        assert_says(
            &init(&world, folder.path(), &[organization, address, &world.github.url()]).await.stderr,
            &[cause],
        );
    }
}

#[tokio::test]
async fn the_starter_files_say_what_is_left_to_fill_in() {
    let world = World::build().stopped().await;
    assert_eq!(world.cli(&["init", "--starter", "--config", "new/standcall.toml"]).await.code, 0);
    let ran = world.cli(&["serve", "--config", "new/standcall.toml"]).await;
    assert_eq!(ran.code, 2);
    assert_says(&ran.stderr, &["app_id", "allow", "STANDCALL_ADMIN_TOKEN"]);
}

#[tokio::test]
async fn a_repository_that_is_slow_still_gives_its_reviewers() {
    let (world, folder) = (acme().await, tempfile::tempdir().unwrap());
    world.github.configure("acme/api", |repo| repo.slow_above = Some(10));
    let key = world.dir().join("app.pem").display().to_string();
    let answers = ["acme", "", &world.github.url(), "1", &key, "", discord::TOKEN, CHANNEL, "y"];
    assert_says(&init(&world, folder.path(), &answers).await.stderr, &["ada (reviewed 1"]);
}
