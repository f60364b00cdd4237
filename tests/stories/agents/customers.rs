//! What a customer asks for: one owner, no promise without authority, and an outcome.

use super::*;

fn wish(customer: &str) -> Value {
    json!({ "room": "reviews", "customer": customer, "subject": "Export to CSV", "next_action": "Estimate it", "horizon": "1d" })
}

async fn with_globex(world: Builder) -> World {
    let world = world.start().await;
    for note in
        [["owned_by", ADA], ["responds_within", "8h"], ["served_by", "Pat's Stand"], ["reach", "slack:C01"]]
    {
        world.map(&["note", "customer:Globex", note[0], note[1]]).await;
    }
    world.map(&["note", "@kim:globex.example", "contact_of", "customer:globex", "--detail", "CTO"]).await;
    world.map(&["note", EVE, "may_commit", "globex"]).await;
    world
}

#[tokio::test]
async fn a_customers_contact_is_no_stranger_and_turns_a_room_mixed() {
    let world = with_globex(accepting()).await;
    assert_says(
        &world.map(&["who", "customer:globex"]).await,
        &["owned_by name:Ada Example", "responds_within 8h", "@kim:globex.example", "CTO"],
    );
    world.matrix.join(REVIEWS, "@kim:globex.example").await;
    world.idle().await;
    assert_says(&world.alerts(), &["now counts as mixed"]);
    assert_omits(&world.alerts(), &["does not know"]);
    world.finish().await;
}

#[tokio::test]
async fn its_owner_is_reminded_before_each_update_and_closes_it_with_an_outcome() {
    let world = with_globex(accepting()).await;
    let (pat, ada) =
        (Caller::new(&world, "Pat's Stand", &[]).await, Caller::new(&world, "Ada's Stand", &[]).await);
    let mut wish = wish("Globex");
    wish["horizon"] = Value::Null;
    let request = pat.call("ask", wish).await;
    assert_eq!(
        json!([request["holder"], request["update_due"], request["commitment"]]),
        json!([ADA, "2027-01-04T17:00:00Z", null])
    );
    world.advance("5h 59m").await;
    assert_says(&world.only_text(ADA_STAND), &["For the customer globex · Next: Estimate it"]);
    world.advance("2m").await;
    assert_says(&world.only_text(ADA_MATRIX), &["owed an update by Monday 17:00"]);

    let update = |change, confirmed: Option<bool>| json!({ "request": "request#1", "change": change, "note": "It ships today", "confirmed": confirmed });
    ada.call("update_ask", update("customer_updated", None)).await;
    world.advance("7h").await;
    assert_eq!((world.pings(ADA_MATRIX), world.alerts()), (2, String::new()));
    world.advance("2h").await;
    assert_says(&world.alerts(), &["The customer of request#1 is owed an update"]);

    assert_says(
        &ada.refusal("respond", json!({ "subject": "request#1", "action": "done" })).await,
        &["with its outcome"],
    );
    assert_says(&ada.refusal("update_ask", update("closed", None)).await, &["`confirmed`"]);
    let closed = ada.call("update_ask", update("closed", Some(true))).await;
    assert_eq!((&closed["open"], &closed["events"][1]["confirmed"]), (&json!(false), &json!(true)));
    assert_eq!(
        (world.pings(ADA_STAND), world.pings(ADA_MATRIX)),
        (4, 3),
        "the last is the horizon's question"
    );
    world.finish().await;
}

#[tokio::test]
async fn only_a_person_with_the_authority_commits() {
    let world = with_globex(accepting()).await;
    let pat = Caller::new(&world, "Pat's Stand", &[]).await;
    pat.call("ask", wish("globex")).await;
    assert_says(
        &pat.refusal("update_ask", json!({ "request": "request#1", "change": "committed" })).await,
        &["Only a person"],
    );
    let commits = async |who, link| {
        world.matrix.say(REVIEWS, who, &format!("commit request#1 {link}")).await;
        world.list("/api/v1/requests").await[0]["commitment"].clone()
    };
    for (who, link) in [
        (ADA_MATRIX, "https://crm.example/1"),
        (EVE_STAND, "https://crm.example/1"),
        (EVE_MATRIX, "javascript:soon"),
    ] {
        assert_eq!(commits(who, link).await, Value::Null, "{who}");
    }
    let commitment = commits(EVE_MATRIX, "https://crm.example/Deal-1").await;
    assert_eq!(json!([commitment["by"], commitment["link"]]), json!([EVE, "https://crm.example/Deal-1"]));
    world.advance("1m").await;
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn one_with_no_owner_is_flagged_until_somebody_is_given_it() {
    let world = accepting().start().await;
    let pat = Caller::new(&world, "Pat's Stand", &[]).await;
    assert_eq!(pat.call("ask", wish("initech")).await["holder"], Value::Null);
    world.advance("1m").await;
    assert_says(&world.alerts(), &["request#1 waits on nobody"]);
    assert_says(&world.only_text(PAT_STAND), &["Please find somebody", "Nobody has it"]);

    let browser = world.browse_as_operator().await;
    assert_says(&browser.text("main").await, &["request#1 waits on nobody"]);
    browser.follow("Export to CSV").await;
    for (to, answer) in [("Ada's Stand", "needs an internal person"), ("ada", "With Ada Example")] {
        browser.fill("Hand it to", to).await;
        browser.fill("Why", "She knows them").await;
        browser.follow("Hand over").await;
        assert_says(&browser.text("main").await, &[answer]);
    }
    browser.keep("request").await;
    browser.follow("Requests").await;
    assert_says(&browser.text("main").await, &["Export to CSV", "Nothing has been promised"]);
    world.advance("1m").await;
    assert_says(&world.only_text(ADA_STAND), &["She knows them"]);
    world.finish().await;
}

#[tokio::test]
async fn a_commitment_that_is_delivered_twice_is_recorded_once() {
    let world = with_globex(accepting()).await;
    Caller::new(&world, "Pat's Stand", &[]).await.call("ask", wish("Globex")).await;
    let said = world.matrix.say(REVIEWS, EVE_MATRIX, "commit request#1 https://crm.example/1").await;
    world.idle().await;
    let recorded = world.sql("SELECT body FROM requests").await;
    assert_says(&recorded[0], &["crm.example"]);
    world.matrix.deliver_again(&said).await;
    world.advance("1m").await;
    assert_eq!(world.sql("SELECT body FROM requests").await, recorded);
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}
