//! Writes a transaction's marks in few statements, since a statement costs more than a row.

use jiff::Timestamp;

use super::Queue;
use super::db::Step;
use super::sql::sql;

/// Rows are padded to a power of two up to this, so that only a few statements are ever prepared.
const AT_ONCE: usize = 64;

const INSERT: &str =
    "INSERT INTO jobs (key, queue, run_at, hint, not_before, marks, hint_mark, failures, set_at)
    SELECT column1, column2, column3, column4, 0, 1, 1, 0, column5 FROM (VALUES ";

/// A job that has not begun, and will do all that a mark asks as soon as it may, is left as it is.
const OR_UPDATE: &str = ") AS given WHERE column1 IS NOT NULL ON CONFLICT (key) DO UPDATE SET
    marks = jobs.marks + 1,
    set_at = CASE WHEN excluded.set_at > jobs.set_at THEN excluded.set_at ELSE jobs.set_at END,
    queue = CASE WHEN excluded.queue < jobs.queue THEN excluded.queue ELSE jobs.queue END,
    run_at = CASE WHEN jobs.run_at <= excluded.run_at THEN jobs.run_at
                  WHEN jobs.not_before > excluded.run_at THEN jobs.not_before
                  ELSE excluded.run_at END,
    hint = CASE WHEN excluded.queue = 0 THEN COALESCE(excluded.hint, jobs.hint)
                ELSE COALESCE(jobs.hint, excluded.hint) END,
    hint_mark = CASE WHEN excluded.hint IS NULL THEN jobs.hint_mark ELSE jobs.marks + 1 END
    WHERE jobs.token IS NOT NULL OR excluded.queue < jobs.queue
       OR (jobs.run_at > excluded.run_at AND jobs.run_at <> jobs.not_before)
       OR COALESCE(excluded.hint, jobs.hint, '') <> COALESCE(jobs.hint, '')";

pub enum JobStep {
    Mark(Mark),
    Other(Step),
}

pub struct Mark {
    pub queue: Queue,
    pub at: Timestamp,
    pub hint: Option<String>,
}

/// Any two transactions that touch the same ask share a job. Locking jobs first, and in one order,
/// is what keeps PostgreSQL free of deadlocks.
pub fn in_order(mut jobs: Vec<(String, JobStep)>, now: Timestamp) -> Vec<Step> {
    jobs.sort_by(|(one, _), (other, _)| one.cmp(other));
    let (mut steps, mut run) = (Vec::new(), Vec::<(String, Mark)>::new());
    for (key, step) in jobs {
        // One statement may not touch a row twice.
        if matches!(step, JobStep::Other(_)) || run.last().is_some_and(|(last, _)| *last == key) {
            flush(&mut run, now, &mut steps);
        }
        match step {
            JobStep::Mark(mark) => run.push((key, mark)),
            JobStep::Other(step) => steps.push(step),
        }
    }
    flush(&mut run, now, &mut steps);
    steps
}

fn flush(run: &mut Vec<(String, Mark)>, now: Timestamp, steps: &mut Vec<Step>) {
    let mut marks = run.drain(..);
    while marks.len() > 0 {
        let mut sql = sql!(INSERT);
        for row in 0..marks.len().next_power_of_two().min(AT_ONCE) {
            let (key, mark) = marks.next().unzip();
            sql.push(if row == 0 { "(?" } else { ", (?" }, key);
            sql.push(", ?", mark.as_ref().map(|mark| mark.queue as i64));
            sql.push(", ?", mark.as_ref().map(|mark| mark.at));
            sql.push(", ?", mark.and_then(|mark| mark.hint));
            sql.push(", ?)", now);
        }
        sql.text.to_mut().push_str(OR_UPDATE);
        steps.push(Step { sql, otherwise: None });
    }
}
