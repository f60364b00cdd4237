//! Asks that are about no pull request.

use super::*;

#[tokio::test]
async fn a_request_shares_a_notice_with_reviews_and_is_never_made_twice() {
    let world = accepting().start().await;
    let pat = Caller::new(&world, "Pat's Stand", &[]).await;
    world.github.open_for(&["ada"]).await;
    world.idle().await;
    let request = pat.ask("ada", "Rotate the @room staging keys").await;
    world.advance("1m").await;
    assert_eq!(pat.ask(ADA, "Rotate the @room staging keys").await["id"], request["id"]);
    world.advance("1m").await;
    insta::assert_snapshot!(world.only_text(ADA_STAND));
    assert_eq!(world.audit().await[0]["senders"], json!(["Pat's Stand"]));

    world.matrix.reply(&world.matrix.messages_to(ADA_STAND)[0], ADA_STAND, "done").await;
    world.let_settle().await;
    world.advance("1m").await;
    assert_says(&world.only_text(ADA_STAND), &["needs 1 review from you", "is closed · request#1"]);
    assert_eq!(pat.call("inbox", json!({})).await["items"][0]["kind"], "closed");
    world.finish().await;
}

#[tokio::test]
async fn an_ask_of_nobody_is_refused_with_suggestions() {
    let world = accepting()
        .roster(|roster| roster.set(EVE, "owns = ['acme/api:/src/auth/']").set(DI, "away_until = 2027-02-01"))
        .start()
        .await;
    let pat = Caller::new(&world, "Pat's Stand", &[]).await;
    let refusal = async |mut ask: Value| {
        (ask["room"], ask["subject"]) = (json!("reviews"), json!("Look at this"));
        pat.refusal("ask", ask).await
    };
    let unaddressed = refusal(json!({ "horizon": "1d", "about": "acme/api:src/auth/token.rs" })).await;
    assert_says(&unaddressed, &["needs a recipient", &format!("You could ask: {EVE}")]);
    assert_omits(&unaddressed, &[DI]);
    assert_says(
        &refusal(json!({ "horizon": "1d", "to": "Ada Exmaple" })).await,
        &[&format!("You could ask: {ADA}")],
    );
    assert_says(&refusal(json!({ "horizon": "1d", "to": "di" })).await, &["they are away"]);
    assert_says(&refusal(json!({ "to": "ada" })).await, &["needs a `horizon`"]);
    assert_eq!(world.list("/api/v1/requests").await, [Value::Null; 0]);
    world.finish().await;
}

#[tokio::test]
async fn news_pings_once_more_and_a_nudge_is_refused() {
    let world = accepting().start().await;
    let (pat, eve) =
        (Caller::new(&world, "Pat's Stand", &[]).await, Caller::new(&world, "Eve's Stand", &[]).await);
    pat.ask("ada", "Rotate the keys").await;
    world.advance("1h").await;
    let news = |note| json!({ "request": "request#1", "change": "unblocked", "note": note });
    assert_says(&pat.refusal("update_ask", news(" ")).await, &["blank"]);
    assert_says(&eve.refusal("update_ask", news("Hurry")).await, &["no part"]);
    pat.call("update_ask", news("The vault is back")).await;
    world.advance("1m").await;
    assert_says(&pat.refusal("update_ask", news("The vault is back")).await, &["no news"]);
    let [_, second] = world.texts(ADA_STAND).try_into().unwrap();
    assert_says(&second, &["Pat's Stand says unblocked: The vault is back"]);

    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    let hers = pat.call("asks", json!({ "room": "reviews", "person": "ada" })).await;
    assert_eq!(
        (hers["held"].as_array().unwrap().len(), &hers["last_contact"]),
        (2, &json!("2027-01-04T10:00:20Z"))
    );
    assert_eq!(
        (hers["changed"].as_array().unwrap().len(), &hers["changed"][0]["subject"]),
        (1, &json!("acme/api#1"))
    );

    pat.call(
        "update_ask",
        json!({ "request": "request#1", "change": "handed_over", "to": "eve", "note": "Ada is busy" }),
    )
    .await;
    world.advance("1m").await;
    assert_says(&world.only_text(EVE_MATRIX), &["Rotate the keys", "Ada is busy"]);
    assert_says(&world.texts(ADA_STAND)[1], &["no longer needs you"]);
    world.finish().await;
}

#[tokio::test]
async fn a_silent_holder_is_questioned_once_and_then_it_goes_back_to_its_sender() {
    let world = accepting().start().await;
    let pat = Caller::new(&world, "Pat's Stand", &[]).await;
    pat.ask("ada", "Rotate the keys").await;
    world.advance("25h").await;
    assert_says(&world.only_text(ADA_MATRIX), &["goes back to Pat's Stand", "unless you keep it"]);
    world.advance("5d").await;
    assert_eq!(world.pings(ADA_STAND), 2);
    assert_says(&world.only_text(PAT_STAND), &["no longer with Ada Example (lapsed)"]);
    assert_eq!(world.list("/api/v1/requests?unowned=true").await.len(), 1);

    pat.call("update_ask", json!({ "request": "request#1", "change": "closed" })).await;
    world.advance("91d").await;
    assert_eq!((world.list("/api/v1/requests").await, world.asks().await), (vec![], vec![]));
    assert_eq!(pat.ask("ada", "Again").await["id"], "request#2");
    world.advance("1m").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(ADA_MATRIX)), (3, 2), "her Stand has been silent since");
    world.finish().await;
}

#[tokio::test]
async fn it_can_be_passed_to_somebody_with_no_github_account_and_is_bare_in_a_mixed_room() {
    let world = accepting()
        .roster(|roster| roster.unset(CY, "github").set(CY, "notify = 'person'\nreach = ['lobby']"));
    let mut world = world
        .roster(|roster| roster.room("lobby", "matrix = '!lobby:example.org'\naudience = 'mixed'"))
        .stopped()
        .await;
    world.matrix.room("!lobby:example.org", &[CY_MATRIX, crate::support::matrix::BOT]);
    world.resume().await;
    let (pat, ada) =
        (Caller::new(&world, "Pat's Stand", &[]).await, Caller::new(&world, "Ada's Stand", &[]).await);
    pat.ask("ada", "Rotate the keys").await;
    assert_says(
        &pat.refusal("respond", json!({ "subject": "request#1", "action": "done" })).await,
        &["Nothing is waiting"],
    );
    ada.call("respond", json!({ "subject": "request#1", "action": "pass", "to": CY })).await;
    world.advance("1m").await;
    let text = world.only_text(CY_MATRIX);
    assert_says(&text, &["request#1 from Pat's Stand"]);
    assert_omits(&text, &["Rotate"]);

    world.map(&["forget", CY, "--yes"]).await;
    world.advance("1m").await;
    assert_omits(&world.database_text().await, &[CY, "cy example", CY_MATRIX]);
    assert_says(&world.only_text(PAT_STAND), &["Hand it to somebody else"]);
    world.finish().await;
}

#[tokio::test]
async fn a_restore_repeats_no_request() {
    let mut world = accepting().start().await;
    Caller::new(&world, "Pat's Stand", &[]).await.ask("ada", "Rotate the keys").await;
    world.cli(&["backup", "old.db"]).await;
    world.advance("1m").await;
    world.stop().await;
    world.advance("1m").await;
    world.resume_restored("old.db").await;
    assert_eq!(world.pings(ADA_STAND) + world.pings(ADA_MATRIX), 1);
    assert_eq!(world.outcomes("ada").await.last().unwrap(), "withheld: restored");
    world.finish().await;
}
