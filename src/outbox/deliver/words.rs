//! A notice's words as things stand now. Every send, retry and edit gets them here, through the guard.

use jiff::tz::TimeZone;

use super::Round;
use crate::domain::asks::alert::Alert;
use crate::domain::asks::summary::Summary;
use crate::domain::base::message::Message;
use crate::domain::base::outcome::Cause;
use crate::domain::messaging::lists::{self, Digest};
use crate::domain::messaging::notice::{Content, Notice};
use crate::domain::messaging::standup::Standup;
use crate::domain::messaging::wording::{self, Answers, Reader, Shown};
use crate::domain::people::disclosure::{Secret, is_among_colleagues, is_still_internal, may_hear};
use crate::domain::people::routing::Addressee;
use crate::domain::people::voice::Voice;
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

    pub(super) fn voice(&self, notice: &Notice, zone: &TimeZone) -> Voice<'_> {
        let map = &self.context.map;
        let is_inside = is_among_colleagues(map, &notice.place, &self.checks.reachability.public);
        Voice { map: is_inside.then_some(map), zone: zone.clone(), said_at: notice.created_at }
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
        Message {
            more: self.outbox.links.to(page),
            ..lists::alerts(alerts, &endings, is_bare, &self.voice(notice, &TimeZone::UTC))
        }
    }

    fn message_of_digest(&self, notice: &Notice, digest: &Digest) -> Message {
        let is_bare = |summary: &Summary| !self.may_hear(notice, summary.secret(&self.listed.private_repos));
        let page = if digest.recipient.is_some() { "/queue" } else { STUCK_PAGE };
        Message {
            more: self.outbox.links.to(page),
            ..digest.message(is_bare, &self.voice(notice, &TimeZone::UTC))
        }
    }

    fn message_of_standup(&self, notice: &Notice, standup: &Standup) -> Message {
        let is_bare = |summary: &Summary| !self.may_hear(notice, summary.secret(&self.listed.private_repos));
        Message {
            more: self.outbox.links.to_board_of(&standup.team),
            ..standup.message(is_bare, &self.voice(notice, &TimeZone::UTC))
        }
    }

    fn message_of_asks(&self, notice: &Notice) -> Message {
        let map = &self.context.map;
        let mut lines = Vec::new();
        for line in notice.lines() {
            let Some(record) = self.asks.get(&line.ask) else { continue };
            let bare = line.bare || !self.may_hear(notice, record.ask.item.secret());
            lines.push(Shown { record, bare, line: Some(line) });
        }
        let holder = lines.first().map(|shown| &shown.record.ask.holder);
        let calendar = holder.map(|holder| map.calendar(holder)).unwrap_or_default();
        let is_a_guess = notice.detour == Some(Cause::UnknownRecipient);
        if !is_a_guess
            && let Some(theirs) = holder.and_then(|holder| map.accounts_of(holder))
            && !notice.targets.iter().any(|target| theirs.contains(&&target.id))
        {
            return wording::withdrawn();
        }
        let is_a_stand = notice.targets.iter().any(|target| target.addressee == Addressee::Stand);
        let is_heard = !is_a_guess && self.chats.is_listening(notice.room.provider);
        let reader = Reader {
            voice: self.voice(notice, calendar.zone()),
            page: self.outbox.links.to(&format!("/n/{}", notice.id)),
            answers: match (is_heard, is_a_stand) {
                (false, _) => Answers::NotHere { is_a_stand },
                (true, true) => Answers::AsAStand,
                (true, false) => Answers::AsAPerson,
            },
        };
        let message = wording::notice(&reader, &lines);
        if is_a_guess
            && let Some(holder) = holder
            && let Some((_, evidence)) = map.candidate_link(&holder.login)
        {
            return wording::guessed(message, &holder.login, evidence);
        }
        match &notice.recipient {
            Some(owner) if notice.targets.iter().all(|target| target.addressee == Addressee::Stand) => {
                wording::for_owner(message, owner)
            }
            _ => message,
        }
    }
}
