//! What goes wrong around a team: outages, lost replies, jumps of the clock, and restores.

use jiff::Timestamp;

use super::Team;
use crate::support::clock::FastClock;
use crate::support::http::{Fault, Reply};
use crate::support::matrix;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trouble {
    /// Standcall is down for a round, and its webhooks are lost.
    Outage,
    /// The database is lost after a round, and comes back as it was before that.
    Restore,
    /// The homeserver takes a message, and its answer is lost.
    LostReply,
    /// GitHub answers the next read with 502.
    FailedRead,
    /// The clock leaps over a night, as that of a machine which was suspended.
    Leap,
    /// It starts in the evening with a clock that is eight hours fast, and is corrected.
    FastClock,
}

impl Trouble {
    /// What is said in chat meanwhile would be lost, which the manual says. So people act only on GitHub.
    pub(super) fn loses_answers(self) -> bool {
        matches!(self, Self::Outage | Self::Restore)
    }
}

impl Team {
    /// One of these, in half of the cases.
    fn draw(&mut self, among: &[Trouble]) -> Option<Trouble> {
        self.troubles.as_ref()?;
        let trouble = *among.get(self.random.usize(..2 * among.len()))?;
        self.troubles.as_mut()?.push(trouble);
        self.note(self.world.matrix.sent_count(), &format!("Trouble: {trouble:?}"));
        Some(trouble)
    }

    pub(super) async fn pass_the_night(&mut self, morning: Timestamp) {
        let is_night = self.world.clock.time() < morning;
        match self.draw(if is_night { &[Trouble::Leap, Trouble::FastClock] } else { &[Trouble::Leap] }) {
            Some(Trouble::FastClock) => {
                self.world.advance("2h").await;
                self.world.stop().await;
                let clock = FastClock::beside(&self.world.clock);
                self.world.launch(clock.clone()).await;
                self.world.advance("5s").await;
                clock.correct();
                self.world.restart().await;
            }
            Some(_) => self.world.clock.set(morning - jiff::SignedDuration::from_mins(10)),
            None => {}
        }
        self.world.advance_to(morning).await;
    }

    pub(super) async fn trouble_begins(&mut self) {
        self.trouble =
            self.draw(&[Trouble::Outage, Trouble::Restore, Trouble::LostReply, Trouble::FailedRead]);
        match self.trouble {
            Some(Trouble::Outage) => self.world.stop().await,
            Some(Trouble::Restore) => {
                std::fs::remove_file(self.world.dir().join("earlier.db")).ok();
                assert_eq!(self.world.cli(&["backup", "earlier.db"]).await.code, 0);
            }
            Some(Trouble::LostReply) => self.world.matrix.server.fail(matrix::SEND, 1, Fault::LoseReply),
            Some(Trouble::FailedRead) => {
                self.world.github.server.fail("graphql", 1, Fault::Reply(Reply::text(502, "")))
            }
            _ => {}
        }
    }

    /// Returns whether the round counts as time in which somebody should have been told.
    pub(super) async fn trouble_ends(&mut self) -> bool {
        let trouble = self.trouble.take();
        match trouble {
            Some(Trouble::Outage) => self.world.resume().await,
            Some(Trouble::Restore) => {
                self.world.stop().await;
                self.oracles.iter_mut().for_each(|oracle| oracle.was_restored = true);
                self.world.resume_restored("earlier.db").await;
            }
            _ => {
                self.world.matrix.server.heal();
                self.world.github.server.heal();
                return true;
            }
        }
        // The author's grace, and then a message's wait for others to share it.
        self.world.advance("12m").await;
        self.check_truth().await;
        self.look();
        false
    }
}
