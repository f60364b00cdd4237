//! A notice's words as things stand now. Every send, retry and edit gets them here, through the guard.

use super::Round;
use crate::domain::asks::alert::Alert;
use crate::domain::asks::summary::Summary;
use crate::domain::base::ids::Name;
use crate::domain::base::message::Message;
use crate::domain::base::outcome::Cause;
use crate::domain::messaging::lists::{self, Digest};
use crate::domain::messaging::notice::{Content, Notice};
use crate::domain::messaging::standup::Standup;
use crate::domain::messaging::wording::{self, Reader};
use crate::domain::people::disclosure::{Secret, is_still_internal, may_hear};
use crate::domain::people::routing::Addressee;
use crate::shared::STUCK_PAGE;

impl Round<'_> {
    pub(super) fn message(&self, notice: &Notice) -> Message {
        match &notice.content {
            Content::Bulletins(bulletins) => wording::bulletins(bulletins),
            Content::Alerts(alerts) => self.message_of_alerts(notice, alerts),
            Content::Digest(digest) => self.message_of_digest(notice, digest),
            Content::Standup(standup) => self.message_of_standup(notice, standup),
            Content::Card(_) => self.message_of_card(notice),
            Content::Asks(_) | Content::Relayed => self.message_of_asks(notice),
        }
    }

    pub(super) fn may_hear(&self, notice: &Notice, secret: Option<Secret>) -> bool {
        may_hear(&self.context.map, &notice.place, secret, &self.checks.reachability.public)
    }

    fn message_of_alerts(&self, notice: &Notice, alerts: &[Alert]) -> Message {
        let is_internal =
            is_still_internal(&self.context.map, &notice.room, &self.checks.reachability.public);
        let is_bare = |alert: &Alert| {
            let names_members_outside = alert.is_about_members() && !is_internal;
            names_members_outside || !self.may_hear(notice, alert.secret(&self.listed.private_repos))
        };
        let page = if alerts.iter().all(Alert::is_about_a_stuck_pull) { STUCK_PAGE } else { "/audit" };
        let endings = self.listed.endings.get(&notice.id).cloned().unwrap_or_default();
        Message { more: self.outbox.links.to(page), ..lists::alerts(alerts, &endings, is_bare) }
    }

    fn message_of_digest(&self, notice: &Notice, digest: &Digest) -> Message {
        let is_bare = |summary: &Summary| !self.may_hear(notice, summary.secret(&self.listed.private_repos));
        let page = if digest.recipient.is_some() { "/queue" } else { STUCK_PAGE };
        Message { more: self.outbox.links.to(page), ..digest.message(is_bare, notice.created_at) }
    }

    fn message_of_standup(&self, notice: &Notice, standup: &Standup) -> Message {
        let is_bare = |summary: &Summary| !self.may_hear(notice, summary.secret(&self.listed.private_repos));
        Message {
            more: self.outbox.links.to_board_of(&standup.team),
            ..standup.message(is_bare, notice.created_at)
        }
    }

    fn message_of_asks(&self, notice: &Notice) -> Message {
        let map = &self.context.map;
        let mut lines = Vec::new();
        for line in notice.lines() {
            let Some(record) = self.asks.get(&line.ask) else { continue };
            let mut line = line.clone();
            line.bare |= !self.may_hear(notice, record.ask.item.secret());
            lines.push((line, &record.ask));
        }
        let holder = lines.first().map(|(_, ask)| &ask.holder);
        let calendar = holder.map(|holder| map.calendar(holder)).unwrap_or_default();
        let is_a_guess = notice.detour == Some(Cause::UnknownRecipient);
        if !is_a_guess
            && let Some(theirs) = holder.and_then(|holder| map.accounts_of(holder))
            && !notice.targets.iter().any(|target| theirs.contains(&&target.id))
        {
            return wording::withdrawn();
        }
        let is_to_people = notice.targets.iter().all(|target| target.addressee == Addressee::Person);
        let reader = Reader {
            name: &notice.recipient.clone().unwrap_or_else(|| Name::from("you")),
            zone: calendar.zone(),
            is_person: is_to_people && !is_a_guess,
            has_a_stand: !is_to_people,
            link: self.outbox.links.to_own(&format!("/n/{}", notice.id)),
        };
        let message = wording::notice(&reader, &lines);
        if is_a_guess
            && let Some(holder) = holder
            && let Some((_, evidence)) = map.candidate_link(&holder.login)
        {
            return wording::guessed(message, &holder.login, evidence);
        }
        message
    }
}
