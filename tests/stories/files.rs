//! The files that an operator writes.

use crate::support::world::*;

#[tokio::test]
async fn a_faulty_configuration_stops_the_start_with_its_line_and_fix() {
    let world = World::build().policy("setle = '5s'").stopped().await;
    let ran = world.cli(&["serve"]).await;
    assert_eq!(ran.code, 2);
    assert_says(&ran.stderr, &["standcall.toml:", "setle", "Fix:", "settle"]);
}

#[tokio::test]
async fn a_second_process_on_one_sqlite_file_is_turned_away() {
    let mut world = World::start().await;
    world.configure("listen = '127.0.0.1:0'");
    let ran = world.cli(&["serve"]).await;
    assert_eq!(ran.code, 1);
    assert_says(&ran.stderr, &["in use by another Standcall"]);
    world.finish().await;
}

#[tokio::test]
async fn a_roster_that_does_not_parse_leaves_the_last_good_one_in_force() {
    let world = World::start().await;
    world.write("roster.toml", "[[people]\nname = 'Ada'");
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_eq!(world.pings(ADA_STAND), 1);
    assert_says(&world.alerts(), &["the last good one is still in force"]);
    assert_says(&world.get("/api/v1/status").await["problems"][0]["faults"].to_string(), &["roster.toml:1"]);

    world.edit_roster(|roster| roster).await;
    assert_eq!(world.get("/readyz").await["status"], "ready");
    world.finish().await;
}

#[tokio::test]
async fn a_roster_that_loses_everybody_at_once_ends_no_ask_even_at_a_start() {
    type Accident = fn(String) -> String;
    let accidents: [(Accident, &str); 5] = [
        (|text| text.replace("[[people]]", "[[poeple]]"), "Did you mean `people`?"),
        (|text| text.replace("[[agents]]", "[[agent]]"), "Did you mean `agents`?"),
        (|text| text.replace("name =", "nmae ="), "Did you mean `name`?"),
        (|_| "# Being written.\n".to_owned(), "it suddenly lists nobody"),
        (|_| String::new(), "`people = []`"),
    ];
    let mut world = World::start().await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    let asks = world.asks().await;
    for (accident, said) in accidents {
        world.write("roster.toml", &accident(Roster::cast().text()));
        for is_restarted in [false, true] {
            if is_restarted {
                world.restart().await;
            }
            world.advance("1m").await;
            let status = world.get("/api/v1/status").await;
            assert_says(&status["problems"].to_string(), &["the last good one is still in force"]);
            assert_says(&world.cli(&["doctor"]).await.stdout, &[said]);
            assert_eq!(status["people"], LOGINS.len());
            assert_eq!(world.asks().await, asks);
        }
        world.edit_roster(|roster| roster).await;
        assert_eq!(world.get("/readyz").await["status"], "ready");
    }
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn a_roster_can_be_emptied_on_purpose() {
    let world = World::start().await;
    world.write("roster.toml", "people = []\n");
    let status = world.get("/api/v1/status").await;
    assert_eq!(status["people"], 0);
    assert_omits(&status["problems"].to_string(), &["last good"]);
    let copy = std::fs::read_to_string(world.dir().join("data/last-good-roster.toml")).unwrap();
    assert_eq!(copy, "people = []\n", "nobody who was removed stays in the copy");
    world.finish().await;
}

#[tokio::test]
async fn a_roster_saved_by_notepad_reads_like_a_clean_one() {
    let world = World::start().await;
    let text = format!(
        "\u{feff}[rooms.channel]\r\ndiscord = {CHANNEL}\r\naudience = \"Internal\"\r\n\
         [[people]]\r\nname = \" Bo Example \"\r\ngithub = \"@Bo\"\r\ndiscord = {BO_DISCORD}\r\nreach = [\"channel\"]\r\n"
    );
    world.write("roster.toml", &text);
    world.github.open_for(&["bo"]).await;
    world.advance("1m").await;
    assert_says(&world.only_text(BO_DISCORD), &["needs your review"]);
    assert_says(&world.map(&["who", "bo"]).await, &["Bo Example"]);
    world.finish().await;
}

#[tokio::test]
async fn an_empty_map_is_loud() {
    let world = World::build().roster(|roster| roster.replace("")).start().await;
    assert_says(&world.get("/readyz").await.to_string(), &["degraded", "The map is empty"]);
    world.finish().await;
}
