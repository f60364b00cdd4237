//! How one holder's due times are counted.

use std::ops::Range;

use jiff::Timestamp;

use super::pause::{OnTime, Pause, PauseReason};
use crate::domain::base::calendar::Calendar;
use crate::domain::base::work_span::WorkSpan;

#[derive(Clone)]
pub struct Timing {
    calendar: Calendar,
    /// One horizon.
    pub span: WorkSpan,
    uncounted: Vec<Range<Timestamp>>,
    restarted_at: Timestamp,
    /// While this lasts, nothing is due.
    pub stopped_for: Option<PauseReason>,
}

impl Timing {
    pub fn new<'a>(calendar: Calendar, span: WorkSpan, pauses: impl IntoIterator<Item = &'a Pause>) -> Self {
        let mut timing =
            Self { calendar, span, uncounted: Vec::new(), restarted_at: Timestamp::MIN, stopped_for: None };
        for pause in pauses {
            let (on_time, _) = pause.why.effect();
            match on_time {
                OnTime::Nothing => continue,
                OnTime::Stops => timing.uncounted.push(pause.during.clone()),
                OnTime::Restarts if pause.has_no_end() => {}
                OnTime::Restarts => timing.restarted_at = timing.restarted_at.max(pause.during.end),
            }
            if pause.has_no_end() {
                timing.stopped_for.get_or_insert(pause.why);
            }
        }
        timing
    }

    /// Leave stops a holder's own time, but whoever waits for them waits all the same.
    pub fn through_leave(self) -> Self {
        Self { calendar: self.calendar.without_leave(), ..self }
    }

    pub fn around_the_clock(self) -> Self {
        Self { calendar: self.calendar.around_the_clock(), ..self }
    }

    pub fn horizon_from(&self, start: Timestamp) -> Timestamp {
        self.after(start.max(self.restarted_at), self.span)
    }

    pub fn after(&self, start: Timestamp, span: WorkSpan) -> Timestamp {
        self.calendar.horizon(start, span, &self.uncounted)
    }
}
