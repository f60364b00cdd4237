//! Finding a pull request, a person and a day.

use reqwest::Method;
use serde_json::json;

use crate::support::github::pr::NewPr;
use crate::support::world::*;

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn the_board_finds_a_title_a_number_or_an_address_and_its_tiles_follow() {
    let world = World::plain().start().await;
    let open = async |repo, title| world.github.open(NewPr { repo, title, ..NewPr::default() }).await;
    open("acme/api", "Cache the Überkey").await;
    open("acme/infra", "Drop 100% of the cache").await;
    let merged = open("acme/infra", "Rotate keys").await;
    world.idle().await;
    merged.merge().await;
    world.idle().await;
    let browser = world.browse_as_operator().await;
    for (typed, titles) in [
        ("CACHE", &["Cache the Überkey", "Drop 100% of the cache"][..]),
        (" überkey  cache ", &["Cache the Überkey"]),
        ("%", &["Drop 100% of the cache"]),
        ("acme/infra", &["Drop 100% of the cache"]),
        ("acme/infra#2", &["Rotate keys"]),
        ("#2", &["Rotate keys"]),
        (&format!("{}/files", merged.url()), &["Rotate keys"]),
    ] {
        browser.fill("Search", typed).await;
        browser.enter().await;
        assert_eq!(browser.texts("tbody th a").await, titles, "{typed}");
        assert_says(&browser.text("caption").await, &[&format!("{} pull request", titles.len())]);
        let stuck = titles.iter().filter(|title| **title != "Rotate keys").count();
        assert_eq!(browser.text(".totals b").await, stuck.to_string(), "{typed}");
    }
    assert_eq!(world.list("/api/v1/pulls?repo=acme/infra%231").await.len(), 1);

    world.github.move_repo("acme/infra", "acme/platform").await;
    world.advance("13h").await;
    browser.go(&(world.url() + "/pulls/acme/infra/2")).await;
    assert_says(&browser.text("section").await, &["Merged"]);
    assert_omits(&browser.text("section").await, &["losed"]);
    browser.go(&(world.url() + "/?repo=acme/typo&search=keys")).await;
    assert_says(&browser.text("[role=alert]").await, &["knows no repository"]);
    assert_eq!(browser.run("return document.querySelector('[name=search]').value", json!([])).await, "keys");
    world.finish().await;
}

#[tokio::test]
async fn every_way_to_name_somebody_finds_all_that_is_theirs_through_renames() {
    let world = World::start().await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_eq!(world.cli(&["tell", ADA, "Hello"]).await.code, 0);
    world.github.rename_user("ada", "ada-l");
    world
        .edit_roster(|roster| {
            roster.set("Ada's Stand", "owner = 'Ada Lovell'").set(ADA, "name = 'Ada Lovell'")
        })
        .await;
    world.github.open_for(&["ada-l"]).await;
    world.advance("1m").await;

    let link = format!("https://matrix.to/#/{ADA_MATRIX}");
    for typed in ["ada", "@Ada-L", " ada  lovell ", ADA, ADA_MATRIX, &link, "Ada’s Stand", ADA_STAND] {
        let query = |key| serde_urlencoded::to_string([(key, typed)]).unwrap();
        for (list, key, count) in [("audit", "person", 3), ("asks", "person", 2), ("pulls", "holder", 2)] {
            let found = world.list(&format!("/api/v1/{list}?{}", query(key))).await;
            assert_eq!(found.len(), count, "{list} of {typed}");
        }
        let explained = world.cli(&["explain", "acme/api#2", "--person", typed]).await;
        assert_says(&explained.stdout, &["Ada Lovell"]);
    }
    assert_eq!((world.pings(ADA_STAND), world.pings(ADA_MATRIX)), (2, 1));
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn the_audit_log_takes_dates_and_a_typo_keeps_its_form() {
    let world = World::start().await;
    for _ in 0..2 {
        world.github.open_for(&["ada"]).await;
        world.advance("1d").await;
    }
    assert_eq!(
        world.list("/api/v1/audit?person=ada&since=2027-01-05").await[0]["subjects"],
        json!(["acme/api#2"])
    );
    assert_eq!(
        world.list("/api/v1/audit?person=ada&until=2027-01-05").await[0]["subjects"],
        json!(["acme/api#1"])
    );
    assert_eq!(world.call(Method::GET, "/api/v1/audit?since=5/1/2027", None).await.0, 400);

    let browser = world.browse_as_operator().await;
    browser.go(&(world.url() + "/audit?person=ada&since=2027-01-55")).await;
    assert_says(&browser.text("[role=alert]").await, &["2027-01-55", "no date such as"]);
    browser.fill("From", "2027-01-05").await;
    browser.follow("Filter").await;
    assert_eq!(browser.texts("tbody a").await, ["acme/api#2"]);
    assert_eq!(browser.run("return document.querySelector('[name=since]').type", json!([])).await, "date");
    world.abandon().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn an_author_sees_their_own_pull_request_and_a_holder_can_hand_a_request_over() {
    let world = World::build().with_github_sign_in().start().await;
    world.github.open_for(&["ada"]).await;
    let request = json!({ "room": "reviews", "to": "eve", "subject": "Export", "horizon": "1d" });
    world
        .call_as(&world.token("Pat's Stand", &[]).await, Method::POST, "/api/v1/tools/ask", Some(request))
        .await;
    world.advance("1m").await;
    assert_says(&world.sign_in("pat").await.get("/pulls/acme/api/1").await, &["To review: ada", "due 6 Jan"]);
    let hers = world.sign_in("ada").await.get("/pulls/acme/api/1").await;
    assert_says(&hers, &["<dt>Pinged</dt>"]);
    assert_omits(&hers, &["No ping"]);

    let browser = world.browse_as("eve", "/requests/1").await;
    browser.fill("Hand it to", "di").await;
    browser.fill("Why", "It is hers").await;
    browser.follow("Hand over").await;
    assert_says(&browser.text("main").await, &["request#1 is handed over", "Nothing is waiting"]);
    world.abandon().await;
}

#[tokio::test]
async fn a_stranger_whose_login_is_somebodys_name_is_still_found() {
    let world = World::build().roster(|roster| roster.person("Sam", "github = 'samantha'")).start().await;
    world.github.open_for(&["sam"]).await;
    world.advance("1m").await;
    assert_eq!(world.list("/api/v1/pulls?holder=sam").await.len(), 1);
    assert_eq!(
        world.get("/api/v1/pulls/acme/api/1/explain?person=sam").await["audit"][0]["requested"],
        "sam"
    );
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn the_search_takes_what_people_remember_of_a_pull_request() {
    let world = World::start().await;
    let open = async |repo, author, title| {
        world.github.open(NewPr { repo, author, title, ..NewPr::default() }).await
    };
    open("acme/api", "pat", "Return 404 for a gone key").await;
    open("acme/infra", "dependabot[bot]", "Bump serde").await;
    let merged = open("acme/infra", "pat", "Rotate keys").await;
    world.idle().await;
    merged.merge().await;
    world.idle().await;
    let browser = world.browse_as_operator().await;
    for (typed, titles) in [
        ("404", &["Return 404 for a gone key"][..]),
        ("#404", &[]),
        ("2", &["Rotate keys"]),
        ("Infra#1", &["Bump serde"]),
        ("infra", &["Bump serde", "Rotate keys"]),
        ("infra key", &["Rotate keys"]),
        ("key", &["Return 404 for a gone key", "Rotate keys"]),
        ("dependabot", &["Bump serde"]),
    ] {
        browser.fill("Search", typed).await;
        browser.enter().await;
        assert_eq!(browser.texts("tbody th a").await, titles, "{typed}");
    }
    assert_eq!(world.list("/api/v1/pulls?author=dependabot").await.len(), 1);
    assert_eq!(world.list("/api/v1/pulls?search=key").await.len(), 1, "a program gets only the open ones");

    browser.viewport(380, 800).await;
    browser.go(&(world.url() + "/?finding=cannot_merge")).await;
    let edge = "return document.querySelector('.totals [aria-current]').getBoundingClientRect().right";
    assert!(browser.run(edge, json!([])).await.as_f64().unwrap() <= 380.0);
    world.abandon().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn a_mistyped_person_or_reversed_dates_never_look_like_nothing_and_the_csv_has_what_was_typed() {
    let world = World::start().await;
    world.github.open_for(&["ada", "cy"]).await;
    world.advance("1m").await;
    let browser = world.browse_as_operator().await;
    let meant = "Did you mean Ada Example?";
    for (path, words) in [
        ("/audit?person=adda", meant),
        ("/audit.csv?person=adda", meant),
        ("/?holder=adda", meant),
        ("/?author=xyzzy", "Nobody in the map is called \"xyzzy\""),
        ("/queue?person=adda", meant),
        ("/audit?since=2027-01-05&until=2027-01-04", "must be later than"),
        ("/audit.csv?since=2027-01-04&until=2027-01-04", "that day and the next"),
        ("/insights?since=2027-01-04&until=2027-01-01", "must be before"),
    ] {
        browser.go(&(world.url() + path)).await;
        assert_says(&browser.text("[role=alert]").await, &[words]);
    }
    browser.go(&(world.url() + "/audit?person=eve")).await;
    assert_says(&browser.text("main").await, &["No entry matches"]);
    assert_omits(&browser.text("main").await, &["Nobody in the map"]);

    browser.fill("Person", "cy").await;
    let address = "const it = document.querySelector('[formaction]');
        return `${it.getAttribute('formaction')}?${new URLSearchParams(new FormData(it.form))}`";
    let address = browser.run(address, json!([])).await;
    let csv = world.sign_in_as_operator().await.get(address.as_str().unwrap()).await;
    assert_says(&csv, &[CY_MATRIX]);
    assert_omits(&csv, &[ADA_STAND]);
    world.abandon().await;
}

#[tokio::test]
async fn overdue_stands_beside_the_day_that_was_missed() {
    let world = World::start().await;
    world.github.open_for(&["cy"]).await;
    world.advance("2d 1h").await;
    let operator = world.sign_in_as_operator().await;
    for path in ["/", "/pulls/acme/api/1"] {
        assert_says(&operator.get(path).await, &["Overdue", "it was due on Wed 6 Jan", "next due 8 Jan"]);
    }
    world.abandon().await;
}
