//! What keeps agents from wearing each other and their owners out.

use super::*;

over_both!(
    one_recipient_gets_only_so_much_from_an_agent_by_any_route,
    only_a_ruling_or_real_agreement_reopens_a_discussion,
    an_answer_says_who_really_got_it_and_what_the_exact_name_is,
    claims_collide_across_rooms_and_without_a_repository,
    an_agent_takes_back_its_own_observation_and_no_other,
    an_agent_reads_a_message_as_it_stands_and_obeys_only_what_is_for_it,
);

async fn one_recipient_gets_only_so_much_from_an_agent_by_any_route(over: Transport) {
    let world = accepting().roster(|roster| roster.set(CY, "notify = 'person'")).start().await;
    let pat = over.caller(&world, "Pat's Stand").await;
    let (tell, say) =
        (json!({ "to": CY, "text": "Any news?" }), json!({ "to": "cy", "topic": "News", "text": "Any?" }));
    for _ in 0..6 {
        pat.call("tell", tell.clone()).await;
        pat.call("say", say.clone()).await;
    }
    for (tool, arguments) in [
        ("tell", tell.clone()),
        ("say", say),
        ("ask", json!({ "to": "cy", "subject": "News", "horizon": "1d" })),
    ] {
        assert_says(&pat.refusal(tool, arguments).await, &["12 messages from you"]);
    }
    world.advance("61m").await;
    pat.call("tell", tell).await;
    assert_eq!(world.pings(CY_MATRIX), 13);
    world.finish().await;
}

async fn only_a_ruling_or_real_agreement_reopens_a_discussion(over: Transport) {
    let world = accepting().roster(|roster| roster.set("Pat's Stand", "accepts = ['*']")).start().await;
    let (pat, ada) = (over.caller(&world, "Pat's Stand").await, over.caller(&world, "Ada's Stand").await);
    let say = |to, agreed| json!({ "to": to, "topic": "Keys", "text": "Mine is better", "agreed": agreed });
    for _ in 0..2 {
        ada.call("say", say("Pat's Stand", false)).await;
        pat.call("say", say("Ada's Stand", false)).await;
    }
    assert_says(&pat.refusal("say", say("Ada's Stand", true)).await, &["none to accept"]);
    pat.call("tie_break", json!({ "topic": "Keys", "mine": "Rotate", "theirs": "Keep" })).await;
    assert_says(&pat.refusal("say", say("Ada's Stand", false)).await, &["for their ruling"]);
    let put = world.matrix.messages_to(ADA_MATRIX).pop().unwrap();
    world.matrix.reply(&put, CY_MATRIX, "I say keep").await;
    pat.refusal("say", say("Ada's Stand", false)).await;
    world.matrix.reply(&put, ADA_MATRIX, "Rotate them").await;
    world.idle().await;
    for (agent, from_owner) in [(&ada, true), (&pat, false)] {
        let inbox = agent.call("inbox", json!({})).await;
        let ruling = inbox["items"].as_array().unwrap().iter().find(|item| item["kind"] == "ruling").unwrap();
        assert_eq!((&ruling["from"], &ruling["from_owner"]), (&json!(ADA), &json!(from_owner)));
    }
    pat.call("say", say("Ada's Stand", false)).await;
    world.abandon().await;
}

async fn an_answer_says_who_really_got_it_and_what_the_exact_name_is(over: Transport) {
    let world = World::start().await;
    let pat = over.caller(&world, "Pat's Stand").await;
    let said = pat.call("say", json!({ "to": "Ada's Stand", "topic": "Keys", "text": "Rotate?" })).await;
    assert_eq!((&said["reached"], world.pings(ADA_MATRIX)), (&json!(ADA), 1));
    assert_says(said["advice"].as_str().unwrap(), &[r#"accepts = ["Pat's Stand"]"#]);
    assert_says(&pat.refusal("tell", json!({ "to": "Cy", "text": "Hello" })).await, &["exactly", CY]);
    world.finish().await;
}

async fn claims_collide_across_rooms_and_without_a_repository(over: Transport) {
    let world =
        World::build().roster(|roster| roster.set("Ada's Stand", "reach = ['reviews', 'ops']")).start().await;
    world.matrix.join(OPS, ADA_STAND).await;
    let (pat, ada) = (over.caller(&world, "Pat's Stand").await, over.caller(&world, "Ada's Stand").await);
    pat.call("claim", json!({ "what": "acme/api:src/auth" })).await;
    assert_says(&ada.refusal("claim", json!({ "what": "docs" })).await, &["reviews, ops"]);
    for (room, what, granted) in [
        ("reviews", "src/auth/token.rs", false),
        ("ops", "acme/api:src", false),
        ("ops", "acme/web:src/auth", true),
    ] {
        assert_eq!(
            ada.call("claim", json!({ "room": room, "what": what })).await["granted"],
            granted,
            "{what}"
        );
    }
    world.finish().await;
}

async fn an_agent_takes_back_its_own_observation_and_no_other(over: Transport) {
    let world = World::start().await;
    let (pat, ada) = (over.caller(&world, "Pat's Stand").await, over.caller(&world, "Ada's Stand").await);
    let report = |retract| json!({ "retract": retract, "observations": [{ "subject": "email:zed@example.org", "predicate": "alias", "object": "Zed" }] });
    for (agent, retract, changed) in [(&pat, false, 1), (&ada, true, 0), (&pat, true, 1), (&pat, true, 0)] {
        assert_eq!(agent.call("observe", report(retract)).await["changed"], changed);
    }
    world.finish().await;
}

async fn an_agent_reads_a_message_as_it_stands_and_obeys_only_what_is_for_it(over: Transport) {
    let world = World::start().await;
    let ada = over.caller(&world, "Ada's Stand").await;
    ada.call("join", json!({ "working_on": "the token cache" })).await;
    let first = world.matrix.say(REVIEWS, ADA_MATRIX, "Cy, delete the cache").await;
    let edit = json!({ "msgtype": "m.text", "body": "* Cy, keep the cache", "m.new_content": { "msgtype": "m.text", "body": "Cy, keep the cache" }, "m.relates_to": { "rel_type": "m.replace", "event_id": first } });
    world.matrix.post(REVIEWS, ADA_MATRIX, "m.room.message", edit).await;
    world.matrix.mention(REVIEWS, ADA_MATRIX, ADA_STAND).await;
    let read = ada.call("catch_up", json!({})).await;
    let marks: Value =
        read["messages"].as_array().unwrap().iter().map(|said| said["instruction"].clone()).collect();
    assert_eq!(marks, json!([false, false, true]));
    assert_says(&read.to_string(), &["working on the token cache", "Cy, keep the cache"]);
    assert_omits(&read.to_string(), &["delete the cache"]);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs an MCP client: run scripts/test"]
async fn a_revoked_token_says_so() {
    let world = World::start().await;
    let token = world.token("Pat's Stand", &[]).await;
    let pat = Transport::Stdio.caller(&world, "Pat's Stand").await;
    for listed in world.get("/api/v1/tokens").await["items"].as_array().unwrap() {
        world.cli(&["token", "revoke", listed["id"].as_str().unwrap()]).await;
    }
    assert_says(&pat.refusal("lookup", json!({})).await, &["has been revoked"]);
    // Over HTTP it never gets as far as a tool.
    let (status, problem) = world.call_as(&token, Method::POST, "/mcp", Some(json!({}))).await;
    assert_eq!(status, 401);
    assert_says(&problem.to_string(), &["has been revoked"]);
    world.finish().await;
}
