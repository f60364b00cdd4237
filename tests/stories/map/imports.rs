//! Other tools' lists of people.

use serde_json::json;

use crate::support::world::*;

const ZED_STAND: &str = "@zed-stand:example.org";

#[tokio::test]
async fn a_list_of_stands_is_previewed_then_imported_and_leads_to_a_mention() {
    let world = World::build().config("operators = ['ada']").start().await;
    let file = json!({
"ada": { "gh": "ada", "stand": ADA_STAND, "room": REVIEWS },
"zed": { "github": "Zed", "human": "Zed Example", "stand": ZED_STAND, "room": REVIEWS, "allowlisted": true, "mood": 3 },
"zee": { "same_actor_as": "zed" }, });
    world.write("reviewer-stands.json", &file.to_string());
    world.matrix.join(REVIEWS, ZED_STAND).await;
    world.github.open_for(&["zed"]).await;
    world.advance("1m").await;

    let preview = world.map(&["import", "reviewer-stands.json"]).await;
    assert_says(
        &preview,
        &["Ada Example is in the map already", "Zed Example is a new person", "\"mood\" is not known"],
    );
    world.idle().await;
    assert_eq!(world.pings(ZED_STAND), 0);
    world.map(&["import", "reviewer-stands.json", "--apply"]).await;
    assert_eq!(
        world.cli(&["map", "import", "reviewer-stands.json", "--apply", "--json"]).await.json()["changed"],
        0
    );
    assert_says(&world.only_text(ZED_STAND), &["For Zed Example"]);
    world.finish().await;
}

#[tokio::test]
async fn a_coordination_file_and_a_spreadsheet_read_as_people_save_them() {
    let world = World::start().await;
    let file = json!({ "guild_id": "1", "channels": { "coordination": CHANNEL }, "personality": "old",
"human_owner": { "user_id": 100000000000000077_u64, "username": "zed" },
"agents": [{ "name": "Hermit", "bot_id": "200000000000000077" }, { "name": "Ghost", "bot_id": null }], });
    world.write(".discord-coordination.json", &file.to_string());
    assert_says(
        &world.map(&["import", ".discord-coordination.json", "--apply"]).await,
        &["\"Ghost\" has no id"],
    );
    assert_says(&world.map(&["owner", "200000000000000077"]).await, &["zed (person)"]);

    world.write("People.CSV", "\u{feff}Name, GitHub ,Matrix,Role\r\n\"Yan, Jr\",@yan,@yan:example.org,Customer\r\n\r\nAda Example,other,,\r\n");
    assert_says(&world.map(&["import", "People.CSV", "--apply"]).await, &["Ada Example shares only a name"]);
    assert_says(&world.map(&["who", "yan"]).await, &["Yan, Jr (person)", "role customer"]);
    assert_omits(&world.map(&["who", "ada"]).await, &["github:other"]);
    world.finish().await;
}

#[tokio::test]
async fn a_file_that_fails_its_own_checks_imports_nothing() {
    let world = World::build().config("operators = ['ada']").start().await;
    let faults = [
        ("name,discord\nZed,100000000000000077", "lists none of `operators`"),
        ("github,discord\nada,\nzed,10000000000000000", "looks like a cut-off copy of 100000000000000002"),
        ("github,discord\nada,\nzed,1E+17", "A spreadsheet spoils long numbers"),
        ("github\nada\nzed\nZed", "github:zed is listed twice"),
        ("github\nada\n@", "must be a login"),
        ("Who;Where\nZed;zed", "must name its columns"),
    ];
    for (text, fault) in faults {
        world.write("people.csv", text);
        let ran = world.cli(&["map", "import", "people.csv", "--apply"]).await;
        assert_eq!(ran.code, 3);
        assert_says(&ran.stderr, &["Nothing was imported", fault]);
    }
    assert_says(&world.map(&["who", "zed"]).await, &["Nothing is known"]);
    world.finish().await;
}

#[tokio::test]
async fn two_ids_of_the_roster_that_look_alike_stop_no_import_and_hide_no_third() {
    let builder =
        World::build().roster(|roster| roster.person("Ada Abroad", "matrix = '@ada:example.org.uk'"));
    let world = builder.start().await;
    world.write("people.csv", "github,matrix\nada,@ada:example.org\nzed,@zed:example.org");
    assert_says(&world.map(&["import", "people.csv"]).await, &["zed is a new person"]);

    world.write("people.csv", "github,matrix\nzed,@ada:example.org.za");
    let refused = world.cli(&["map", "import", "people.csv"]).await;
    assert_says(&refused.stderr, &["@ada:example.org looks like a cut-off copy of @ada:example.org.za"]);
    world.finish().await;
}

#[tokio::test]
async fn one_list_reads_the_same_however_a_team_has_saved_it() {
    let world = World::start().await;
    let id = "100000000000000021";
    let files = [
        ("a.csv", "sep=;\r\nGitHub ID;Discord ID\r\n@gil;<@NUMBER>\r\n"),
        (
            "b.csv",
            "Our team, as of January,\n,\nGitHub Username,Discord User ID,Notes\ngil,\"=\"\"NUMBER\"\"\",\n",
        ),
        ("c.tsv", "github_login\tDiscord\nhttps://github.com/gil\t'NUMBER\n"),
        ("d.json", r#"{ "_comment": "ours", "gil": NUMBER }"#),
        ("e.yml", "# ours\n---\nusers:\n  gil: NUMBER # Gil\n"),
        ("f.txt", "# ours\n@gil: <@!NUMBER>\n"),
        ("g", "gil:NUMBER,"),
        ("i.csv", "GitHub,GitHub ID,Username,Discord ID,Discord Username\ngil,583231,gilly,'NUMBER,gilly"),
    ];
    for (name, text) in files {
        world.write(name, &text.replace("NUMBER", id));
        assert_says(
            &world.map(&["import", name]).await,
            &[&format!("gil is a new person: github:gil, discord:{id}.")],
        );
    }
    world.write("h.csv", &format!("GitHub;Discord;Channel\ngil;{id};#Channel"));
    world.map(&["import", "h.csv", "--apply"]).await;
    assert_says(&world.map(&["reach", "gil"]).await, &[CHANNEL]);
    world.finish().await;
}

#[tokio::test]
async fn importing_nobody_is_an_error() {
    let world = World::start().await;
    for (name, text, cause) in [
        ("a.csv", "Name,Forge,Messenger\nGil,gil,21", "\"Forge\" is not known"),
        ("b.json", "{}", "It lists nobody"),
        ("c.yaml", "gil: @gil:example.org", "needs quotes"),
        ("d.yaml", "gil:\n  slack: U0000000021", "a flat map"),
    ] {
        world.write(name, text);
        let ran = world.cli(&["map", "import", name, "--apply", "--json"]).await;
        assert_eq!(ran.code, 3, "{name}");
        assert_says(&ran.stderr, &["Nothing was imported", cause]);
    }
    world.finish().await;
}

#[tokio::test]
async fn slacks_export_is_imported_only_with_a_github_column() {
    let world = World::build().on_slack().start().await;
    let export = |added: [&str; 5]| {
        let rows = [
            "username,email,status,billing-active,has-2fa,has-sso,userid,fullname,displayname",
            "ada,gil@example.org,Admin,1,1,0,U0000000021,\"Gil Example\",gil",
            "hal,hal@example.org,Member,1,0,0,U0000000022,\"Hal Example\",hal",
            "ivy,ivy@example.org,Deactivated,0,0,0,U0000000023,\"Ivy Example\",ivy",
            "ci,,Bot,0,0,0,U0000000024,Builds,",
        ];
        rows.iter().zip(added).map(|(row, added)| format!("{row}{added}\n")).collect::<String>()
    };
    world.write("members.csv", &export([""; 5]));
    let refused = world.cli(&["map", "import", "members.csv", "--apply"]).await;
    assert_eq!(refused.code, 3);
    assert_says(&refused.stderr, &["It has no GitHub column", "\"username\""]);

    let text = export([",github", ",gil-gh", ",", ",ivy-gh", ",ci"]);
    world.write("members.csv", &text.replace("billing-active,has-2fa", "Billing Active,Has 2FA"));
    let said = world.map(&["import", "members.csv", "--apply"]).await;
    assert_says(
        &said,
        &[
            "Gil Example is a new person: github:gil-gh, slack:U0000000021.",
            "has no GitHub login",
            "(\"ivy-gh\") is deactivated",
            "(\"ci\") is no person",
        ],
    );
    assert_omits(&said, &["github:ada", "U0000000023"]);
    assert_says(&world.map(&["who", "ivy-gh"]).await, &["Nothing is known"]);
    world.finish().await;
}

#[tokio::test]
async fn records_are_imported_and_what_is_no_person_is_skipped_with_a_note() {
    let world = World::build().config("operators = ['hal-gh']").start().await;
    let records =
        json!([{ "github_username": "gil-gh", "slack_id": "U0000000021" }, { "github_username": "hal-gh" }]);
    let files = [
        ("a.json", records.to_string()),
        ("b.json", json!({ "version": 2, "users": records }).to_string()),
        (
            "c.yml",
            "users:\n- github: gil-gh\n  teams: [a, b]\n  slack: U0000000021\n- github: hal-gh\n  slack:\n"
                .into(),
        ),
        ("d.yml", "- gil-gh: U0000000021\n- hal-gh:\n".into()),
        ("e.csv", "github,slack\nPlatform team,\ngil-gh,U0000000021\ngithub,slack\nhal-gh\nTotal,2\n".into()),
        ("f.txt", "Our people\nGitHub: Slack\nPlatform team:\ngil-gh: U0000000021\nhal-gh:\n".into()),
    ];
    for (name, text) in files {
        world.write(name, &text);
        let said = world.map(&["import", name]).await;
        assert_says(
            &said,
            &["gil-gh is a new person: github:gil-gh, slack:U0000000021.", "\"hal-gh\"", "is skipped"],
        );
        assert_eq!(said.matches("is a new person").count(), 1, "{name}: {said}");
    }
    world.finish().await;
}

#[tokio::test]
async fn a_real_list_of_stands_takes_no_agent_for_its_owner_and_routes_to_nobody_who_is_refused() {
    let world = World::start().await;
    let file = json!({
        "_schema": { "name": "reviewer-identity", "version": 2 },
        "gil": { "github": "gil", "discord_id": "200000000000000021", "stand": "@gil-stand:example.org" },
        "hal": { "gh": "hal", "human": "Hal Example", "same_actor_as": "hal-at-work" },
        "hal-at-work": { "human_discord_id": "100000000000000022", "same_actor_as": "hal" },
        "hals-stand": {
            "stand_discord_id": "200000000000000022",
            "other_stand_discord_ids": [{ "id": "200000000000000032" }],
            "home_channel": CHANNEL,
            "same_actor_as": "hal-at-work",
        },
        "ivy": { "github": "ivy", "stand": "@ivy-stand:example.org", "room": REVIEWS, "same_actor_as": "ivy2" },
        "ivy2": { "refusal_basis": "asked not to be contacted", "same_actor_as": "ivy" },
    });
    world.write("reviewer-stands.json", &file.to_string());
    let said = world.map(&["import", "reviewer-stands.json", "--apply"]).await;
    assert_says(
        &said,
        &[
            "gil is a new person: github:gil.",
            "The discord_id of \"gil\" may be the person's or their Stand's",
            "Hal Example is a new person: github:hal, discord:100000000000000022.",
            "Hal Example's Stand is a new agent: discord:200000000000000022.",
            "A further Stand",
            "\"ivy2\" has a refusal_basis",
        ],
    );
    assert_omits(&said, &["_schema", "200000000000000021"]);
    assert_says(&world.map(&["who", "ivy"]).await, &["Nothing is known"]);
    world.finish().await;
}
