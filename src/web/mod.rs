//! Everything that is served over HTTP.

mod api;
mod caller;
mod health;
mod html;
pub mod mcp;
mod pages;
mod problem;
mod query;
pub mod setup;
mod tools;
mod webhook;

use std::net::TcpListener;
use std::sync::Arc;

use actix_web::dev::Server;
use actix_web::middleware::from_fn;
use actix_web::web::{Data, scope};
use actix_web::{App, HttpServer};

use crate::ops::Features;

/// Handlers only verify, store and read, so a few threads are plenty.
const MAX_THREADS: usize = 4;
const LAST_REQUESTS_SECONDS: u64 = 8;

pub fn serve(features: Arc<Features>, listener: TcpListener) -> std::io::Result<Server> {
    let (features, budget) = (Data::from(features), Data::new(webhook::Budget::default()));
    let app = move || {
        App::new()
            .app_data(features.clone())
            .app_data(Data::from(Arc::clone(&features.people)))
            .app_data(Data::from(Arc::clone(&features.asks)))
            .app_data(Data::from(Arc::clone(&features.reviews)))
            .app_data(Data::from(Arc::clone(&features.ops)))
            .app_data(features.links.clone())
            .app_data(budget.clone())
            .service(webhook::receive)
            .configure(health::routes)
            .configure(api::routes)
            .configure(mcp::routes)
            .service(scope("").wrap(from_fn(pages::once)).configure(pages::routes))
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    let server =
        HttpServer::new(app).workers(threads).disable_signals().shutdown_timeout(LAST_REQUESTS_SECONDS);
    Ok(server.listen(listener)?.run())
}
