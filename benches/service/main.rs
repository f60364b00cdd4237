//! The whole service as a release process, measured from outside. Run it with `scripts/bench`.

#![allow(clippy::unwrap_used, reason = "a panic is how a benchmark fails")]

#[path = "../../tests/support/mod.rs"]
mod support;

mod comments;
mod fairness;
mod figures;
mod flood;
mod growth;
mod horizons;
mod intake;
mod load;
mod map;
mod mention;
mod probot;
mod replicas;
mod site;

/// One thread, so that the load and the stand-ins leave the service as much as they can.
#[tokio::main(flavor = "current_thread")]
async fn main() {
    let mut names: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if names.is_empty() {
        names =
            ["intake", "mention", "fairness", "flood", "map", "replicas", "growth", "horizons", "comments"]
                .map(String::from)
                .into();
    }
    println!("Each figure is a median, with the least and the most of its rounds.");
    for name in names {
        println!("\n== {name}");
        match &*name {
            "intake" => intake::run().await,
            "mention" => mention::run().await,
            "fairness" => fairness::run().await,
            "flood" => flood::run().await,
            "map" => map::run().await,
            "replicas" => replicas::run().await,
            "growth" => growth::run().await,
            "horizons" => horizons::run().await,
            "comments" => comments::run().await,
            _ => panic!("there is no benchmark {name}: see scripts/bench --help"),
        }
    }
}
