//! Runs a tool on whichever replica can.

use std::time::Duration;

use actix_web::HttpRequest;
use actix_web::http::StatusCode;
use actix_web::http::header::AUTHORIZATION;
use actix_web::web::{Data, ReqData};
use serde_json::Value;

use super::problem::Problem;
use crate::domain::people::principal::Principal;
use crate::ops::Features;
use crate::shared::Error;

/// Marks a request from another replica, which is never passed on again.
const RELAYED: &str = "x-standcall-relayed";
const PATIENCE: Duration = Duration::from_secs(60);

/// All that a call needs from its request.
#[derive(Clone)]
pub struct Toolbox {
    features: Data<Features>,
    caller: Principal,
    /// `None` if another replica has passed this on.
    authorization: Option<Vec<u8>>,
}

impl Toolbox {
    pub fn new(features: Data<Features>, caller: ReqData<Principal>, request: &HttpRequest) -> Self {
        let header =
            request.headers().get(AUTHORIZATION).filter(|_| !request.headers().contains_key(RELAYED));
        Self {
            features,
            caller: caller.into_inner(),
            authorization: header.map(|value| value.as_bytes().to_vec()),
        }
    }

    pub async fn call(&self, name: &str, arguments: &Value) -> Result<Value, Problem> {
        let answer = self.features.agents.use_tool(&self.caller, name, arguments).await;
        self.or_pass_on(answer, &format!("tools/{name}"), arguments).await
    }

    /// If only the replica that talks to chat can answer, posts the same to its `path` of the API.
    pub async fn or_pass_on(
        &self,
        answer: Result<Value, Error>,
        path: &str,
        arguments: &Value,
    ) -> Result<Value, Problem> {
        match (answer, &self.authorization) {
            (Err(Error::NotLeading), Some(authorization)) => {
                self.pass_on(path, arguments, authorization).await
            }
            (answer, _) => Ok(answer?),
        }
    }

    /// A caller's words are never stored, so they cannot wait in the database for the replica that talks to chat.
    async fn pass_on(&self, path: &str, arguments: &Value, authorization: &[u8]) -> Result<Value, Problem> {
        let leader = self.features.ops.leader_url().await?;
        let passing = async {
            let client = reqwest::Client::builder().no_proxy().timeout(PATIENCE).build()?;
            let request = client.post(format!("{}/api/v1/{path}", leader.trim_end_matches('/')));
            let reply = request
                .header(RELAYED, "1")
                .header("authorization", authorization)
                .json(arguments)
                .send()
                .await?;
            Ok::<_, reqwest::Error>(if reply.status().is_success() {
                Ok(reply.json().await?)
            } else {
                Err(reply.json().await?)
            })
        };
        passing.await.unwrap_or_else(|_| {
            let detail = format!(
                "The replica that talks to chat did not answer at {leader}.\n\
                 Fix: send it again with the same idempotency key. If this lasts, check replica_url."
            );
            Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "no_leader", detail))
        })
    }
}
