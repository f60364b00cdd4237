//! Other tools' lists of people.

use serde_json::json;

use crate::support::world::*;

const ZED_STAND: &str = "@zed-stand:example.org";

#[tokio::test]
async fn a_list_of_stands_is_previewed_then_imported_and_leads_to_a_mention() {
    let world = World::plain().config("operators = ['ada']").start().await;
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
    assert_says(&world.only_text(ZED_STAND), &["for Zed Example"]);
    world.finish().await;
}

#[tokio::test]
async fn a_coordination_file_and_a_spreadsheet_read_as_people_save_them() {
    let world = World::plain().start().await;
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
    let world = World::plain().config("operators = ['ada']").start().await;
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
        World::plain().roster(|roster| roster.person("Ada Abroad", "matrix = '@ada:example.org.uk'"));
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
    let world = World::plain().start().await;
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
    let world = World::plain().start().await;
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
