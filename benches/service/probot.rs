//! The baseline: a Probot app that checks each signature and does nothing else.

use std::process::Command;

use crate::support::github::WEBHOOK_SECRET;
use crate::support::process::Process;
use crate::support::world::World;

const APP: &str = "
import { Probot, Server } from 'probot';
import pino from 'pino';
const [secret, privateKey] = [process.env.SECRET, process.env.KEY];
const log = pino({ level: 'silent' });
const Quiet = Probot.defaults({ appId: 1, secret, privateKey, log });
const server = new Server({ Probot: Quiet, log, host: '127.0.0.1', port: +process.env.PORT, webhookPath: '/webhooks/github' });
await server.load((app) => app.on('pull_request', () => {}));
await server.start();
console.log(`serving at http://127.0.0.1:${process.env.PORT} now`);";

pub async fn serve(world: &World) -> Process {
    let home = std::env::var("STANDCALL_BENCH_PROBOT")
        .expect("STANDCALL_BENCH_PROBOT is not set: run scripts/bench");
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut node = Command::new("node");
    node.current_dir(home).args(["--input-type=module", "--eval", APP]).env("NODE_ENV", "production");
    node.env("SECRET", WEBHOOK_SECRET).env("KEY", world.github.private_key()).env("PORT", port.to_string());
    let mut process = Process::spawn(node, world.dir().join("probot.log"));
    process.url = process.printed(r"serving at (\S+) now").await;
    process.rest().await;
    process
}
