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
    let mut world = World::plain().stopped().await;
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
    assert_says(&browser.text("main").await, &["zed is saved", ZED]);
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
    world.finish().await;
}
