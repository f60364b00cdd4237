//! Lookups among 10,000 entities and 1,000 rooms, each through the API.

use serde_json::Value;

use crate::figures::{Samples, judge};
use crate::site;
use crate::support::world::{ADMIN_TOKEN, World};
use crate::support::{http, matrix};

const ROOMS: usize = 1000;
const PEOPLE: usize = 10_000;

pub async fn run() {
    let (id, room) = (|number| format!("@p{number}:example.org"), |number| format!("!r{number}:example.org"));
    let builder =
        World::plain().system_clock().without("discord").without("operator_room").roster(|roster| {
            roster.replace("");
            for number in 0..ROOMS {
                roster.room(
                    &format!("r{number}"),
                    &format!("matrix = '{}'\naudience = 'internal'", room(number)),
                );
            }
            for number in 0..PEOPLE {
                let keys = format!(
                    "github = 'p{number}'\nmatrix = '{}'\nreach = ['r{}']",
                    id(number),
                    number % ROOMS
                );
                roster.person(&format!("Person {number}"), &keys);
            }
            roster
        });
    let world = builder.stopped().await;
    for number in 0..ROOMS {
        // Everybody is in two rooms.
        let members: Vec<_> = (0..PEOPLE).skip(number % (ROOMS / 2)).step_by(ROOMS / 2).map(id).collect();
        world
            .matrix
            .room(&room(number), &Vec::from_iter(members.iter().map(String::as_str).chain([matrix::BOT])));
    }
    let (process, client) = (site::serve(&world).await, http::client());
    let api = format!("{}/api/v1/map", process.url);
    while world.sql("SELECT subject FROM facts WHERE predicate = 'coverage'").await.len() < ROOMS {
        client
            .post(format!("{api}/settle"))
            .bearer_auth(ADMIN_TOKEN)
            .body(r#"{"action":"sweep"}"#)
            .send()
            .await
            .unwrap();
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
    site::settle(&world, &process).await;

    let questions: [(_, _, &dyn Fn(usize) -> String); 4] = [
        ("who", "an id", &id),
        ("who", "a name", &|number| format!("person {number}")),
        ("reach", "a login", &|number| format!("p{number}")),
        ("room", "a room of 20", &|number| format!("r{}", number % ROOMS)),
    ];
    for (question, what, about) in questions {
        let mut waits = Samples::default();
        for number in (0..PEOPLE).step_by(11) {
            let query = [("about", about(number)), ("room", format!("r{}", number % ROOMS))];
            let asking =
                client.get(format!("{api}/{question}")).query(&query).bearer_auth(ADMIN_TOKEN).send();
            let answer: Value = waits.time(async { asking.await.unwrap().json().await.unwrap() }).await;
            assert_eq!(answer["matches"].as_array().map(Vec::len), Some(1), "{answer}");
        }
        let p99 = waits.quantile(0.99);
        judge(
            &format!("{question}, by {what}, ms: p99 under 5"),
            format!("{waits}, p99 {p99:.1}"),
            p99 < 5.0,
        );
    }
}
