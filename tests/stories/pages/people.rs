//! Keeping the roster without editing it.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::world::*;

const ZED: &str = "@zed:example.org";
const ROSTER: &str = r#"# Ask Ada before you change this.

[rooms.reviews]
matrix = "!reviews:example.org"
audience = "internal"

[rooms.ops]
matrix = "!ops:example.org"
audience = "internal"

# The auth team
[[people]]
github = 'ada'   # not ada-l
name = "Ada Example"
matrix = "@ada:example.org"
# She starts early.
hours = "Mon-Fri 07:00-15:00"
timezone = "Europe/London" # until March
reach = ["reviews"]

[[agents]]
name = "Scout"
owner = "Ada Example"
matrix = "@ada-stand:example.org"
reach = ["reviews"]

[[people]]
name = "Cy Example"
github = "cy"
"#;

async fn world_with(roster: &str) -> World {
    let mut world = World::build().stopped().await;
    world.write("roster.toml", roster);
    world.resume().await;
    world
}

fn roster(world: &World) -> String {
    fs::read_to_string(world.dir().join("roster.toml")).unwrap()
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn somebody_is_added_right_where_their_refusal_is_shown() {
    let world = world_with(ROSTER).await;
    world.matrix.join(REVIEWS, ZED).await;
    world.github.open_for(&["zed"]).await;
    world.advance("1m").await;
    let browser = world.browse_as_operator().await;
    browser.go(&(world.url() + "/pulls/acme/api/1")).await;
    assert_says(&browser.text("section").await, &["To review: zed", "has not been told", "Add zed"]);
    browser.follow("Audit").await;
    browser.follow("Add zed").await;

    browser.fill("Matrix id", ADA_MATRIX).await;
    browser.fill("Working hours", "nine to five").await;
    browser.follow("Save").await;
    assert_says(&browser.text("[role=alert]").await, &["Nothing was saved", "nine to five", ADA_MATRIX]);
    assert_eq!(roster(&world), ROSTER);

    browser.fill("Matrix id", &format!("https://matrix.to/#/{ZED}")).await;
    browser.fill("Working hours", "").await;
    browser.follow("Save").await;
    assert_says(&browser.text("main").await, &["zed is saved", "Audit log"]);
    assert!(roster(&world).starts_with(ROSTER));
    world.advance("1m").await;
    assert_says(&world.only_text(ZED), &["acme/api#1"]);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn an_edit_keeps_the_comments_the_order_and_what_was_changed_meanwhile() {
    let world = world_with(&ROSTER.replace('\n', "\r\n")).await;
    let browser = world.browse_as_operator().await;
    browser.follow("People").await;
    browser.follow(ADA).await;
    let meanwhile = ROSTER.replace("github = \"cy\"", "github = \"cyril\"");
    world.write("roster.toml", &meanwhile.replace('\n', "\r\n"));
    browser.fill("Name", "Ada Lovell").await;
    browser.fill("Time zone", "Europe/Paris").await;
    browser.fill("Working hours", "").await;
    let leave = "document.querySelector('[name=from]').value = '2027-02-01'; document.querySelector('[name=until]').value = '2027-02-08'";
    browser.run(leave, json!([])).await;
    browser.click("[name=stand_allowlisted] [value=true]").await;
    browser.follow("Save").await;
    let expected = meanwhile
        .replace(ADA, "Ada Lovell")
        .replace("London", "Paris")
        .replace("# She starts early.\nhours = \"Mon-Fri 07:00-15:00\"\n", "")
        .replace("[[people]]\ngithub = 'ada'", "[[people]]\n# She starts early.\ngithub = 'ada'")
        .replace("]\n\n[[agents]]", "]\naway = [{ from = 2027-02-01, until = 2027-02-08 }]\n\n[[agents]]")
        .replace("]\n\n[[people]]\nname = \"Cy", "]\nallowlisted = true\n\n[[people]]\nname = \"Cy");
    assert_eq!(roster(&world), expected.replace('\n', "\r\n"));

    browser.follow(CY).await;
    world.write("roster.toml", &expected.replace("cyril", "cy"));
    browser.click("[name=active] [value=false]").await;
    browser.follow("Save").await;
    assert_says(&browser.text("[role=alert]").await, &["changed in the file meanwhile"]);
    browser.go(&(world.url() + "/people/edit?who=cy")).await;
    browser.click("[name=active] [value=false]").await;
    browser.follow("Save").await;
    assert_says(&browser.text("tbody").await, &["Cy Example inactive"]);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn a_roster_that_is_read_only_gets_the_lines_to_paste() {
    let world = world_with(ROSTER).await;
    fs::set_permissions(world.dir().join("roster.toml"), fs::Permissions::from_mode(0o444)).unwrap();
    let browser = world.browse_as_operator().await;
    browser.go(&(world.url() + "/people/edit?who=zed")).await;
    browser.fill("Matrix id", ZED).await;
    browser.fill("Stand's Matrix id", "@zed-stand:example.org").await;
    browser.follow("Save").await;
    assert_eq!(roster(&world), ROSTER);
    world.write("roster.toml", &format!("{ROSTER}{}", browser.text("pre").await));
    assert_says(&world.map(&["owner", "@zed-stand:example.org"]).await, &["zed (person)"]);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn an_imported_customer_stays_one_and_a_stand_can_be_retired() {
    let world = world_with(ROSTER).await;
    world.write("people.csv", &format!("github,matrix,role\nzed,{ZED},customer"));
    world.map(&["import", "people.csv", "--apply"]).await;
    let browser = world.browse_as_operator().await;
    browser.go(&(world.url() + "/people/edit?who=zed")).await;
    browser.follow("Save").await;
    assert_says(&roster(&world), &["role = \"customer\""]);

    browser.follow(ADA).await;
    browser.click("[name=stand_active] [value=false]").await;
    browser.follow("Save").await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_eq!((world.pings(ADA_MATRIX), world.pings(ADA_STAND)), (1, 0));
    assert_omits(&roster(&world), &["notify"]);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn a_blank_place_is_never_some_room_and_saving_leads_back_to_the_pull_request() {
    let world =
        world_with(&format!("{ROSTER}[rooms.channel]\ndiscord = '{CHANNEL}'\naudience = 'internal'\n")).await;
    world.github.open_for(&["zed"]).await;
    world.advance("1m").await;
    let (browser, pull) = (world.browse_as_operator().await, world.url() + "/pulls/acme/api/1");
    browser.go(&pull).await;
    browser.follow("Add zed").await;
    browser.follow("Cancel").await;
    assert_eq!(browser.url().await, pull);

    browser.follow("Add zed").await;
    browser.fill("Matrix id", ZED).await;
    browser.fill("Stand's Discord id", BO_STAND).await;
    browser.follow("Save").await;
    assert_says(&browser.text("[role=alert]").await, &["name a room that it is in"]);
    browser.fill("Stand's Discord id", "").await;
    browser.follow("Save").await;
    assert_eq!(browser.url().await, pull);
    assert_omits(&roster(&world), &["zed's Stand"]);
    world.advance("1m").await;
    assert_says(&world.only_text(ZED), &["acme/api#1"]);
    assert!(world.matrix.messages_in(REVIEWS).iter().all(|message| !message.text.contains("api#1")));
    world.abandon().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn comments_inside_lists_stay_with_their_values() {
    let with_lists = |lists: &str| ROSTER.replacen("reach = [\"reviews\"]\n", lists, 1);
    let world = world_with(&with_lists(
        "reach = [ # in order
    # She reads this first.
    'reviews', # muted at night
    \"ops\"      # on call only
]
away = [
  { from = 2027-02-01, until = 2027-02-08 }, # skiing
]
",
    ))
    .await;
    let browser = world.browse_as_operator().await;
    browser.go(&(world.url() + "/people/edit?who=ada")).await;
    browser.fill("Where to reach them", "dm:matrix, reviews").await;
    let clear =
        "document.querySelector('[name=from]').value = ''; document.querySelector('[name=until]').value = ''";
    browser.run(clear, json!([])).await;
    browser.follow("Save").await;
    let expected = with_lists(
        "reach = [ # in order
    \"dm:matrix\",
    # She reads this first.
    'reviews', # muted at night
    # on call only
]
",
    );
    assert_eq!(roster(&world), expected.replacen("[[people]]\n", "[[people]]\n# skiing\n", 1));
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn clearing_a_stands_ids_removes_it_with_all_that_names_it() {
    let chosen = ROSTER.replace("# She starts early.", "stand = 'Scout'\nnotify = 'stand'");
    let helper = "[[agents]]\nname = 'Helper'\nowner = 'Cy Example'\naccepts = ['Scout', 'Ada Example']\n";
    let world = world_with(&(chosen.replace("\"Scout\"\n", "\"Scout\" # on her laptop\n") + helper)).await;
    let browser = world.browse_as_operator().await;
    browser.go(&(world.url() + "/people/edit?who=ada")).await;
    browser.fill("Stand's Matrix id", "").await;
    browser.follow("Save").await;
    assert_omits(&roster(&world), &["Scout", "notify"]);
    assert_says(&roster(&world), &["# on her laptop", "accepts = [\"Ada Example\"]"]);

    browser.follow(CY).await;
    browser.follow("Save").await;
    assert_says(&roster(&world), &["name = 'Helper'"]);
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_eq!((world.pings(ADA_MATRIX), world.pings(ADA_STAND)), (1, 0));
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn a_self_linked_stand_is_shown_and_can_be_renamed_or_removed() {
    const STAND: &str = "@cy-stand:example.org";
    for (field, typed, pinged) in [("Stand's name", "Ranger", STAND), ("Stand's Matrix id", "", CY_MATRIX)] {
        let world = World::build().with_github_sign_in().start().await;
        let page = world.sign_in("cy").await.post("/link", &[("stand", "true")]).await;
        world.matrix.join(REVIEWS, STAND).await;
        world
            .matrix
            .say(REVIEWS, STAND, page.split("<pre>").nth(1).unwrap().split('<').next().unwrap())
            .await;
        world.let_settle().await;
        let agents = world.get("/api/v1/status").await["agents"].as_u64().unwrap();

        let browser = world.browse_as("boss", "/people/edit?who=cy").await;
        assert_eq!(
            browser.run("return document.querySelector('[name=stand_matrix]').value", json!([])).await,
            STAND
        );
        browser.fill(field, typed).await;
        browser.follow("Save").await;
        assert_eq!(world.get("/api/v1/status").await["agents"], agents - u64::from(typed.is_empty()));
        world.github.open_for(&["cy"]).await;
        world.advance("1m").await;
        assert_says(&world.only_text(pinged), &["acme/api#1"]);
        world.abandon().await;
    }
}
