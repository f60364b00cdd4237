//! `/api/v1/stands/test`

use actix_web::web::{Data, Json, Query, ReqData};
use actix_web::{HttpRequest, get, post};
use serde_json::{Value, json};

use super::Answer;
use crate::api::{StandTestView, WhichStand};
use crate::domain::people::principal::Principal;
use crate::ops::Features;
use crate::web::caller::Operator;
use crate::web::tools::Toolbox;

/// Mention a Stand with a test that only a deliberate answer passes
#[utoipa::path(post, path = "/stands/test", request_body = WhichStand, responses((status = 200, description = "Sent", body = StandTestView)))]
#[post("/stands/test")]
pub async fn send_test(
    operator: Operator<Features>,
    features: Data<Features>,
    caller: ReqData<Principal>,
    request: HttpRequest,
    which: Json<WhichStand>,
) -> Answer<Value> {
    let sent = operator.outbox.test_stand(&which.stand).await.map(|test| json!(test));
    Ok(Json(Toolbox::new(features, caller, &request).or_pass_on(sent, "stands/test", &json!(*which)).await?))
}

/// How a Stand's latest test stands
#[utoipa::path(get, path = "/stands/test", params(WhichStand), responses((status = 200, description = "Its result so far", body = StandTestView)))]
#[get("/stands/test")]
pub async fn read_test(features: Operator<Features>, which: Query<WhichStand>) -> Answer<StandTestView> {
    Ok(Json(features.outbox.stand_test(&which.stand).await?))
}
