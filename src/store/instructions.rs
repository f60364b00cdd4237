//! What people have said of a pull request as a whole.

use super::sql::{Json, json, sql};
use super::{Changes, Error, Store};
use crate::domain::asks::instruction::Instruction;
use crate::domain::base::subject::PullKey;

impl Store {
    /// Oldest first.
    pub async fn instructions(&self, pull: PullKey) -> Result<Vec<Instruction>, Error> {
        let select = "SELECT body FROM instructions WHERE repo_id = $1 AND number = $2 ORDER BY id";
        let rows = self.db.all(sql!(select, pull.repo, pull.number)).await?;
        Ok(rows.into_iter().map(|(Json(instruction),)| instruction).collect())
    }
}

impl Changes {
    pub fn instruct(&mut self, pull: PullKey, instruction: &Instruction) {
        let insert = "INSERT INTO instructions (id, repo_id, number, body) VALUES ($1, $2, $3, $4)";
        self.run(sql!(insert, self.row_id(), pull.repo, pull.number, json(instruction)));
        self.replan(pull);
    }
}
