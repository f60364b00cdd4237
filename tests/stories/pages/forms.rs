//! What holds for every form: it acts once, offers only what may be done, and keeps what it refuses.

use reqwest::Method;
use serde_json::json;

use crate::support::browser::Browser;
use crate::support::postgres;
use crate::support::world::*;

/// request#1 is a customer's, and Cy holds it.
async fn ask_cy(world: &World) {
    let request = json!({
        "room": "reviews", "to": "cy", "subject": "Export", "horizon": "1d", "customer": "globex", "next_action": "Estimate"
    });
    let token = world.token("Pat's Stand", &[]).await;
    assert_eq!(world.call_as(&token, Method::POST, "/api/v1/tools/ask", Some(request)).await.0, 200);
    world.advance("1m").await;
}

async fn ask_of(world: &World, login: &str) -> String {
    let asks = world.asks().await;
    let ask = asks.iter().find(|ask| ask["holder"] == login && ask["repo"] == "acme/api").unwrap();
    format!("/asks/{}", ask["id"].as_str().unwrap())
}

/// Each form is sent twice at once, to the first replica and to the last, and then a third time.
async fn send_every_form_thrice(world: World) {
    world.github.open_for(&["cy"]).await;
    ask_cy(&world).await;
    for id in ["100000000000000077", "100000000000000088"] {
        world.map(&["note", &format!("discord:{id}"), "alias", "Kim"]).await;
    }
    world.map(&["merge", "100000000000000077", "cy"]).await;
    let correction = world.sql("SELECT id FROM corrections").await.remove(0);
    let (cy, boss, ask) =
        (world.sign_in("cy").await, world.sign_in("boss").await, ask_of(&world, "cy").await);
    let forms: [(_, &str, &[_], _); 6] = [
        (&cy, "/requests/1", &[("change", "customer_updated"), ("note", "Soon")], "Recorded"),
        (&cy, "/requests/1", &[("change", "handed_over"), ("to", "di"), ("note", "Hers")], "handed over"),
        (&cy, &ask, &[("act", "pass"), ("to", "eve")], "Handed off to Eve"),
        (&boss, "/people/edit", &[("name", "Zed")], "Zed is saved"),
        (&boss, "/map/review", &[("act", "undo"), ("id", &correction), ("confirmed", "true")], "Undone"),
        (
            &boss,
            "/map/review",
            &[("act", "merge"), ("id", "100000000000000088"), ("other", "di"), ("confirmed", "true")],
            "Merged",
        ),
    ];
    for (visitor, path, fields, words) in forms {
        let (token, elsewhere) = (visitor.token().await, visitor.at(world.replicas.last().unwrap().addr()));
        let (first, second) =
            tokio::join!(visitor.send(&token, path, fields), elsewhere.send(&token, path, fields));
        for answer in [first, second, visitor.send(&token, path, fields).await] {
            assert_says(&answer, &["=done", words]);
        }
    }
    let events = world.list("/api/v1/requests").await[0]["events"].to_string();
    assert_eq!(events.matches("Soon").count(), 1, "{events}");
    assert_eq!(world.sql("SELECT id FROM corrections").await.len(), 1);
    world.abandon().await;
}

#[tokio::test]
async fn a_form_that_comes_again_is_acted_on_once_and_answered_alike() {
    send_every_form_thrice(World::build().with_github_sign_in().start().await).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_form_that_comes_to_two_replicas_is_acted_on_once() {
    let database = postgres::new_database().await;
    let mut world = World::build().with_github_sign_in().database(&database).start().await;
    world.configure("listen = '127.0.0.1:0'");
    world.add_replica().await;
    send_every_form_thrice(world).await;
}

#[tokio::test]
async fn the_same_form_from_a_new_page_is_meant_again_and_an_answer_is_forgotten_with_its_person() {
    let world = World::start().await;
    let operator = world.sign_in_as_operator().await;
    for _ in 0..2 {
        operator.post("/status", &[("paused", "true")]).await;
        assert!(!world.get("/api/v1/status").await["paused_at"].is_null());
        assert_eq!(world.cli(&["resume"]).await.code, 0);
    }
    operator.post("/people/edit", &[("name", "Zed Example"), ("github", "zed")]).await;
    world.map(&["forget", "zed", "--yes"]).await;
    assert_omits(&world.database_text().await, &["Zed Example"]);
    world.finish().await;
}

async fn value(browser: &Browser, selector: &str) -> String {
    let value = browser.run("return document.querySelector(arguments[0]).value", json!([selector])).await;
    value.as_str().unwrap().to_owned()
}

/// A date field takes keys in the order of the browser's language, so it is set directly. It keeps the focus.
async fn set_date(browser: &Browser, selector: &str, date: &str) {
    let script = "const it = document.querySelector(arguments[0]); it.value = arguments[1]; it.focus()";
    browser.run(script, json!([selector, date])).await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn a_refusal_keeps_what_was_typed_and_enter_never_ends_leave() {
    let world = World::build().with_github_sign_in().start().await;
    world.github.open_for(&["cy"]).await;
    ask_cy(&world).await;
    let browser = world.browse_as("cy", "/requests/1").await;
    browser.fill("Hand it to", "dii").await;
    browser.fill("Why", "Она знает \"экспорт\"; <b>").await;
    browser.follow("Hand over").await;
    assert_says(&browser.text("[role=status]").await, &["Say who takes it"]);
    assert_eq!(value(&browser, "[name=to]").await, "dii");
    assert_eq!(value(&browser, "[name=note]").await, "Она знает \"экспорт\"; <b>");

    browser.follow("My queue").await;
    browser.fill("Hand off to", "evee").await;
    browser.enter().await;
    let typed = "return [...document.querySelectorAll('[name=to]')].map(it => it.value)";
    assert_eq!(browser.run(typed, json!([])).await, json!(["evee", ""]));
    browser.follow("My queue").await;
    assert_eq!(browser.run(typed, json!([])).await, json!(["", ""]));

    let (from, until) = ("[aria-label=Leave] [name=from]", "[aria-label=Leave] [name=until]");
    set_date(&browser, until, "2026-01-08").await;
    browser.enter().await;
    assert_says(&browser.text("[role=status]").await, &["Give the day you are back"]);
    assert_eq!(value(&browser, until).await, "2026-01-08");
    set_date(&browser, until, "2027-01-08").await;
    browser.enter().await;
    set_date(&browser, from, "2027-02-01").await;
    set_date(&browser, until, "2027-02-08").await;
    browser.enter().await;
    assert_says(
        &browser.text("[aria-label=Leave]").await,
        &["You are away until", "2027-02-01 until 2027-02-08"],
    );
    world.abandon().await;
}

#[tokio::test]
async fn a_page_offers_only_what_its_viewer_may_do() {
    let world = World::build().with_github_sign_in().start().await;
    ask_cy(&world).await;
    world.map(&["note", DI, "may_commit", "*"]).await;
    let (holders, committers) = ([">Hand over<", ">Record the update<", ">Close<"], [">Commit<"]);
    for (login, offered, withheld) in [("cy", &holders[..], &committers[..]), ("di", &committers, &holders)] {
        let page = world.sign_in(login).await.get("/requests/1").await;
        assert_says(&page, offered);
        assert_omits(&page, withheld);
    }
    assert_says(&world.sign_in("cy").await.get("/queue").await, &["Set away"]);
    assert_omits(&world.sign_in("zed").await.get("/queue").await, &["Set away"]);
    assert_says(&world.sign_in("zed").await.get("/link").await, &["Link an account"]);
    world.github.set_write_access("boss", false);
    let link = world.sign_in("boss").await.get("/link").await;
    assert_says(&link, &["Only an operator can link"]);
    assert_omits(&link, &["Link an account"]);
    world.abandon().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn a_parked_review_shows_as_parked_and_its_holder_or_author_can_unpark_it() {
    let world = World::build().with_github_sign_in().start().await;
    let pr = world.github.open_for(&["cy"]).await;
    world.advance("1m").await;
    let browser = world.browse_as("cy", "/queue").await;
    let park = async || {
        set_date(&browser, "article [name=until]", "2027-01-15").await;
        browser.follow("Park").await;
        assert_says(&browser.text("article").await, &["Parked until Fri 15 Jan", "Unpark"]);
        world.advance("1m").await;
    };
    park().await;
    browser.follow("Unpark").await;
    assert_omits(&browser.text("article").await, &["Parked", "Unpark"]);
    world.advance("1m").await;

    park().await;
    let (author, bystander) = (world.sign_in("pat").await, world.sign_in("di").await);
    assert_omits(&bystander.get("/pulls/acme/api/1").await, &["Unpark"]);
    assert_says(&bystander.post("/pulls/acme/api/1/unpark", &[]).await, &["=declined"]);
    assert_says(&author.get("/pulls/acme/api/1").await, &["Unpark"]);
    assert_says(&author.post("/pulls/acme/api/1/unpark", &[]).await, &["not parked any more"]);
    assert!(world.verdict(&pr).await["parked"].is_null());
    world.abandon().await;
}
