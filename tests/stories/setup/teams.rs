//! The set-up offers the organisation's teams.

use super::*;

#[tokio::test]
async fn init_puts_a_team_of_githubs_in_the_roster_and_refuses_one_that_is_not_there() {
    let (world, folder) = (acme().await, tempfile::tempdir().unwrap());
    world.github.set_team("acme/platform", &["ada"]).await;
    let key = world.dir().join("app.pem").display().to_string();
    let answers =
        ["acme", "", &world.github.url(), "1", &key, "", discord::TOKEN, CHANNEL, "y", BO_DISCORD, "", ""];
    let mistyped = init_with(&world, folder.path(), &["--team", "platfrom"], &answers).await;
    assert_says(&mistyped.stderr, &["GitHub shows the App no team \"platfrom\""]);

    let ran = init_with(&world, folder.path(), &["--team", "Platform"], &["", "", "n"]).await;
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    let mut doctor = world.command();
    doctor.current_dir(&folder).arg("doctor");
    assert_says(&world.run(doctor).await.stdout, &["The team platform has 1 member."]);
}
