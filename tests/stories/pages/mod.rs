//! The pages, in Chromium and over plain HTTP. With STANDCALL_TEST_SCREENSHOTS naming a folder, each
//! page is saved there.

mod corrections;
mod finding;
mod forms;
mod insights;
mod people;
mod status;

use reqwest::{Method, Response};

use crate::support::browser::{Browser, TAB};
use crate::support::github::pr::NewPr;
use crate::support::github::site::CLIENT_SECRET;
use crate::support::world::*;

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn every_page_tells_the_weeks_story_on_a_desk_and_on_a_phone() {
    let world = World::for_week().start().await;
    play_week(&world, |_| {}).await;
    let browser = world.browse_as_operator().await;
    assert_says(&browser.text("tbody tr").await, &["Explain how keys are rotated", "Queued on nobody"]);

    let pages: [(&str, &str, &[&str]); 10] = [
        ("board", "/", &["Stale approval", "Holder not told", "approval went stale"]),
        (
            "pull",
            "/pulls/acme/api/1",
            &["Waiting on ada and bo", "Notice for ada: confirmed", "Nothing new for ada", ADA_STAND],
        ),
        (
            "queue",
            "/queue?person=ada",
            &[
                "Waiting for Ada Example",
                "Cache the signing keys",
                "the code has changed since",
                "GitHub still counts it · see what changed",
                "One more day",
            ],
        ),
        ("audit", "/audit", &["Add them to the roster", "1 open ask has not reached zed"]),
        ("insights", "/insights", &["Time to first review", "Pings per person", "Ada Example 2"]),
        ("people", "/people", &["6 people", "Ada's Stand"]),
        ("person", "/people/edit?who=ada", &["Hours and leave"]),
        ("settings", "/settings", &["The defaults.", "acme/*", "Add a room"]),
        ("policy", "/settings/policy", &["Time to respond", "Urgent labels"]),
        ("status", "/status", &["listening", "of 5000 points", "Pause sending"]),
    ];
    for (width, dark) in [(1280, false), (380, true)] {
        browser.viewport(width, 800).await;
        browser.dark(dark).await;
        for (name, path, words) in pages {
            browser.go(&(world.url() + path)).await;
            browser.keep(&format!("{name}-{width}")).await;
            assert_says(&browser.text("main").await, words);
            if name == "board" {
                let bottom = "return document.querySelector('tbody th').getBoundingClientRect().bottom";
                assert!(
                    browser.run(bottom, serde_json::json!([])).await.as_f64().unwrap() < 667.0,
                    "at {width}"
                );
            }
            assert!(!browser.scrolls_sideways().await, "{name} is too wide for {width}");
        }
    }
    assert_eq!(browser.errors().await, [""; 0]);
    world.abandon().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn an_operator_filters_and_pauses_by_keyboard_and_a_title_stays_text() {
    let world = World::plain().start().await;
    let browser = world.browse_as_operator().await;
    assert_says(&browser.text("main").await, &["No open pull requests", "standcall doctor"]);

    let title = "<img src=x onerror=alert(1)> `code`";
    world.github.open(NewPr { title, ..NewPr::default() }).await;
    world.github.open_for(&["ada"]).await;
    world.idle().await;
    browser.go(&world.url()).await;
    assert_eq!(browser.texts("tbody th a").await, [title, "Tighten token expiry"]);
    browser.press([TAB]).await;
    assert_eq!(browser.focused().await, "Skip to the content");
    browser.click("summary").await;
    browser.fill("Holder", "ADA").await;
    browser.enter().await;
    assert_eq!(browser.texts("tbody th a").await, ["Tighten token expiry"]);

    browser.follow("Status").await;
    browser.follow("Pause sending").await;
    world.advance("1h").await;
    assert_eq!(world.pings(ADA_STAND), 0);
    browser.follow("Resume sending").await;
    world.idle().await;
    assert_eq!(world.pings(ADA_STAND), 1);

    world.write("roster.toml", "[[people]");
    world.idle().await;
    browser.follow("Status").await;
    assert_says(&browser.text("[role=alert]").await, &["The roster cannot be read", "roster.toml:1"]);
    assert_eq!(browser.errors().await, [""; 0]);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn a_bare_ask_leads_its_holder_and_nobody_else_to_their_queue() {
    let world = World::plain()
        .roster(|roster| roster.room("reviews", "audience = 'mixed'"))
        .with_github_sign_in()
        .config("self_link = 'roster'")
        .start()
        .await;
    world.github.configure("acme/web", |settings| settings.closed_to.push("ada"));
    let hers = world.github.open_for(&["ada"]).await;
    let his = world.github.open(NewPr { repo: "acme/web", reviewers: &["bo"], ..NewPr::default() }).await;
    world.advance("1m").await;
    let notice = world.only_text(ADA_STAND);
    let link = notice.split_whitespace().find(|word| word.contains("/n/")).unwrap().trim_end_matches(')');
    let browser = Browser::start().await;
    let visit = async |login: &str| {
        world.github.state().site.visitor = login.into();
        browser.go(link).await;
        browser.follow("Sign in with GitHub").await;
        browser.text("main").await
    };
    let sign_out = async || {
        browser.go(&format!("{}/queue", world.url())).await;
        browser.follow("Sign out").await;
    };
    assert_says(&visit("zed").await, &["zed is not in the roster"]);
    assert_says(&visit("di").await, &["That link is for somebody else"]);
    sign_out().await;
    assert_says(&visit("boss").await, &["Tighten token expiry"]);
    sign_out().await;

    assert_says(&visit("ada").await, &["Tighten token expiry"]);
    assert_eq!(browser.texts("nav a").await, ["Board", "My queue", "My pull requests", "Link"]);
    for (path, words) in [
        ("/", "acme/api#1"),
        ("/audit", "for operators"),
        ("/pulls/acme/web/1", "no word from GitHub"),
        ("/pulls/acme/api/1", "Timeline"),
        ("/queue?person=bo", "acme/api#1"),
    ] {
        browser.go(&(world.url() + path)).await;
        assert_says(&browser.text("main").await, &[words]);
        assert_omits(&browser.text("main").await, &[BO, &his.name()]);
    }

    assert_says(&browser.text("article").await, &["due Wed 6 Jan"]);
    browser.follow("One more day").await;
    assert_says(&browser.text("[role=status]").await, &["1 day more"]);
    assert_says(&browser.text("article").await, &["due Thu 7 Jan"]);
    browser.fill("Hand off to", "di").await;
    browser.follow("Hand off").await;
    assert_says(&browser.text("main").await, &["Handed off to Di Example", "Nothing is waiting"]);
    browser.run("document.querySelector('[name=until]').value = '2027-02-01'", serde_json::json!([])).await;
    browser.follow("Set away").await;
    browser.follow("I am back").await;
    world.advance("1m").await;
    assert_eq!(world.holders(&hers).await, ["di: solicited"]);
    assert_eq!((world.pings(DI_MATRIX), world.pings(BO_STAND)), (1, 1));

    world.edit_roster(|roster| roster.remove(ADA)).await;
    browser.go(&format!("{}/queue", world.url())).await;
    assert_eq!(browser.text("h1").await, "Sign in", "leaving the roster ends the session");
    world.assert_not_stored(&["ghu_", CLIENT_SECRET]).await;
    world.finish().await;
}

/// One request, with no redirect followed.
async fn visit(world: &World, path: &str, headers: &[(&str, &str)], form: &[(&str, &str)]) -> Response {
    let client =
        reqwest::Client::builder().no_proxy().tls_certs_only([]).redirect(reqwest::redirect::Policy::none());
    let method = if form.is_empty() { Method::GET } else { Method::POST };
    let request = client.build().unwrap().request(method, world.url() + path).form(form);
    headers.iter().fold(request, |request, (name, value)| request.header(*name, *value)).send().await.unwrap()
}

fn header(response: &Response, name: &str) -> String {
    response.headers().get(name).map(|value| value.to_str().unwrap().to_owned()).unwrap_or_default()
}

async fn session(world: &World) -> String {
    let response =
        visit(world, "/sign-in", &[], &[("token", ADMIN_TOKEN), ("next", "//elsewhere.example")]).await;
    assert_eq!(header(&response, "location"), "/");
    assert_says(&header(&response, "set-cookie"), &["HttpOnly", "SameSite=Lax"]);
    header(&response, "set-cookie").split(';').next().unwrap().to_owned()
}

#[tokio::test]
async fn no_page_opens_without_a_session_and_no_form_works_from_elsewhere() {
    let world = World::build().with_github_sign_in().start().await;
    for path in ["/", "/queue", "/audit", "/audit.csv", "/insights", "/status", "/pulls/acme/api/1", "/n/x"] {
        assert!(
            header(&visit(&world, path, &[("cookie", "standcall_session=x")], &[]).await, "location")
                .starts_with("/sign-in")
        );
    }
    assert_eq!(visit(&world, "/sign-in", &[], &[("token", "wrong")]).await.status(), 401);
    assert_eq!(visit(&world, "/sign-in/callback?code=x&state=", &[], &[]).await.status(), 401);

    let cookie = &session(&world).await;
    let page = visit(&world, "/status", &[("cookie", cookie)], &[]).await;
    assert_says(&header(&page, "content-security-policy"), &["default-src 'none'", "frame-ancestors 'none'"]);
    let html = page.text().await.unwrap();
    let token = &html.split("name=\"token\" value=\"").nth(1).unwrap()[..32];
    for (site, token, status) in
        [("same-origin", "wrong", 403), ("cross-site", token, 403), ("same-origin", token, 303)]
    {
        let headers = [("cookie", &**cookie), ("sec-fetch-site", site)];
        assert_eq!(
            visit(&world, "/status", &headers, &[("token", token), ("paused", "true")]).await.status(),
            status
        );
        assert_eq!(world.get("/api/v1/status").await["paused_at"].is_null(), status == 403);
    }
    assert_eq!(visit(&world, "/api/v1/audit", &[("cookie", cookie)], &[]).await.status(), 401);
    assert_says(
        &header(&visit(&world, "/audit.csv", &[("cookie", cookie)], &[]).await, "content-type"),
        &["text/csv"],
    );
    world.assert_not_stored(&[cookie.split_once('=').unwrap().1]).await;

    visit(&world, "/sign-out", &[("cookie", cookie)], &[("token", token)]).await;
    assert_eq!(visit(&world, "/", &[("cookie", cookie)], &[]).await.status(), 303);
    world.finish().await;
}

#[tokio::test]
async fn a_session_ends_after_a_week_or_with_the_admin_token() {
    let mut world = World::start().await;
    let status = async |world: &World, cookie| visit(world, "/", &[("cookie", cookie)], &[]).await.status();
    let old = session(&world).await;
    world.advance("6d").await;
    let new = session(&world).await;
    world.advance("25h").await;
    world.restart().await;
    assert_eq!([status(&world, &old).await, status(&world, &new).await], [303, 200]);
    world.configure("admin_token = 'another-token-for-the-operator'");
    world.restart().await;
    assert_eq!(status(&world, &new).await, 303);
}
