//! A real PostgreSQL.

use sqlx::{AssertSqlSafe, Connection, PgConnection};
use url::Url;

/// The address of a new, empty database.
pub async fn new_database() -> String {
    let server = std::env::var("STANDCALL_TEST_POSTGRES")
        .expect("STANDCALL_TEST_POSTGRES is not set: run scripts/test");
    let name = format!("story_{:x}", fastrand::u64(..));
    let mut connection = PgConnection::connect(&server).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}"))).execute(&mut connection).await.unwrap();
    let mut url = Url::parse(&server).unwrap();
    url.set_path(&name);
    url.into()
}
