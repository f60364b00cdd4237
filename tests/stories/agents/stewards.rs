//! A Stand at work for its owner, with an official client.

use super::*;

over_both!(
    a_stand_answers_a_review_from_its_inbox_alone,
    a_stand_gets_its_owners_pull_request_reviewed,
    the_owners_of_a_folder_come_from_codeowners_too,
);

async fn a_stand_answers_a_review_from_its_inbox_alone(over: Transport) {
    let world = World::plain().start().await;
    let ada = over.agent(&world, "Ada's Stand").await;
    let (kept, done) = (world.github.open_for(&["ada"]).await, world.github.open_for(&["ada"]).await);
    world.advance("1m").await;
    done.approve("ada").await;
    world.idle().await;
    let inbox = ada.call("inbox", json!({})).await;
    let [ask] = &inbox["items"][0]["asks"].as_array().unwrap()[..] else { panic!("{inbox:#}") };
    assert_eq!([&ask["subject"], &ask["due"]], [&kept.name(), "2027-01-06T09:00:20Z"]);
    assert_says(&ask.to_string(), &["pat needs your review: acme/api#1", "`respond`"]);
    let answer =
        ada.call("respond", json!({ "subject": ask["subject"], "action": "snooze", "span": "Friday" })).await;
    assert_says(answer["advice"].as_str().unwrap(), &["Fri 8 Jan"]);
    kept.approve("ada").await;
    world.idle().await;
    assert_eq!((ada.call("inbox", json!({})).await["items"].take(), world.pings(ADA_STAND)), (json!([]), 1));
    world.finish().await;
}

async fn a_stand_gets_its_owners_pull_request_reviewed(over: Transport) {
    let world = World::plain().start().await;
    let (pat, ada) = (over.agent(&world, "Pat's Stand").await, over.agent(&world, "Ada's Stand").await);
    let pr = world.github.open_for(&[]).await;
    world.idle().await;
    assert_eq!(pat.call("asks", json!({})).await["pulls"][0]["headline"], "Waiting on nobody");
    assert_says(
        &pat.call("explain_pull", json!({ "pull": pr.name() })).await["advice"].to_string(),
        &["add_reviewer"],
    );
    let add = json!({ "subject": pr.name(), "action": "add_reviewer", "to": "bo" });
    assert_says(&ada.attempt("respond", add.clone()).await.unwrap_err(), &["Nothing is waiting"]);
    pat.call("respond", add).await;
    world.advance("1m").await;
    assert_says(&world.only_text(BO_STAND), &["Pat's Stand would like your review"]);
    assert_eq!(pat.call("asks", json!({})).await["pulls"][0]["holders"][0]["step"], "review");
    let place = pat.call("who_is", json!({ "about": pr.name(), "question": "where" })).await;
    assert_says(&place["matches"].to_string(), &[CHANNEL]);
    pr.approve("bo").await;
    world.idle().await;
    assert_eq!(world.asks().await[0]["end"], "answered");
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs an MCP client: run scripts/test"]
async fn the_tool_list_is_short_and_follows_the_scopes() {
    let world = World::start().await;
    let listed = Agent::over_http(&world, "Ada's Stand").await.tools.to_string();
    assert_says(&listed, &["inputSchema", r#""enum":["who","room","owner","where","reach",null]"#]);
    assert_omits(&listed, &["$ref", "oneOf", "let_go"]);
    assert!(listed.len() <= 15_600, "it has {} bytes", listed.len());
    let token = world.token("Pat's Stand", &["observe", "send"]).await;
    assert_eq!(
        world.call_as(&token, Method::GET, "/api/v1/tools", None).await.1,
        json!(["tell", "publish", "observe"])
    );
    world.finish().await;
}

async fn the_owners_of_a_folder_come_from_codeowners_too(over: Transport) {
    let world =
        World::build().roster(|roster| roster.set(CY, "owns = ['acme/api:/src/auth/']")).start().await;
    world.github.code_owners("* @ada\n/src/auth/ @bo\n");
    let pat = over.caller(&world, "Pat's Stand").await;
    for folder in ["acme/api:src/auth", "acme/api:/src/auth/"] {
        assert_eq!(
            pat.call("find_collaborators", json!({ "about": "acme/api", "paths": [folder[9..]] })).await["owners"],
            json!([CY, BO])
        );
        assert_says(&world.map(&["owner", folder]).await, &[CY, BO]);
        let suggested = world.cli(&["suggest", "acme/api", &folder[9..]]).await.stdout;
        assert_says(&suggested, &["1. cy", "2. bo", "is a code owner"]);
    }
    world.finish().await;
}
