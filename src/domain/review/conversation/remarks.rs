//! Which reviews and comments the author is to answer.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::setting::Parties;
use crate::domain::base::account::Account;
use crate::domain::base::ids::{CommitId, RemarkId, UserId};
use crate::domain::review::comments::{Comment, Place, Shape};
use crate::domain::review::snapshot::{Review, ReviewKind};

/// What was said, and when.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    pub id: RemarkId,
    pub at: Timestamp,
}

pub(super) struct Remark<'a> {
    pub by: &'a Account,
    pub mark: Mark,
    pub kind: Kind,
    /// The head that it is about.
    pub seen: Option<&'a CommitId>,
    pub calls_for_ping: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    InThread(usize),
    /// A review that has no thread and asks nothing. It may only sum up its writer's earlier threads.
    Verdict,
    Other,
}

impl Remark<'_> {
    pub fn thread(&self) -> Option<usize> {
        match self.kind {
            Kind::InThread(thread) => Some(thread),
            Kind::Verdict | Kind::Other => None,
        }
    }
}

pub(super) struct Remarks<'a> {
    /// Oldest first.
    pub remarks: Vec<Remark<'a>>,
    /// Those whose last word is bare praise.
    pub praise: Vec<(&'a Account, Mark)>,
}

impl Mark {
    pub(super) fn of_comment(comment: &Comment) -> Self {
        Self { id: comment.id.clone(), at: comment.at }
    }

    pub(super) fn of_review(review: &Review) -> Self {
        Self { id: (&review.id).into(), at: review.at }
    }
}

impl<'a> Remarks<'a> {
    pub fn of(parties: &Parties<'a>) -> Self {
        let mut remarks = in_comments(parties);
        remarks.extend(in_reviews_alone(parties, &remarks));
        for hand_back in parties.setting.handed_back {
            if hand_back.as_reviewer {
                remarks.push(Remark {
                    by: &hand_back.by,
                    mark: Mark { id: hand_back.id.clone(), at: hand_back.at },
                    kind: Kind::Other,
                    seen: Some(&hand_back.head),
                    calls_for_ping: true,
                });
            }
        }
        remarks.sort_by_key(|remark| remark.mark.at);
        Self { praise: last_words_of_praise(parties, &remarks), remarks }
    }
}

fn in_comments<'a>(parties: &Parties<'a>) -> Vec<Remark<'a>> {
    let pull = parties.pull;
    let reviews: HashMap<_, _> = pull.reviews.iter().map(|review| (review.id.as_str(), review)).collect();
    let candidates: Vec<_> =
        pull.conversation.comments.iter().filter(|comment| is_for_the_author(parties, comment)).collect();
    let in_threads = candidates.iter().filter(|comment| matches!(comment.place, Place::Thread(_)));
    let reviews_with_threads: HashSet<_> = in_threads.map(|comment| &comment.id).collect();

    let mut remarks = Vec::new();
    for comment in &candidates {
        let review = reviews.get(comment.id.as_str()).copied();
        let kind = review.map(|review| review.kind);
        if kind == Some(ReviewKind::Dismissed) {
            continue;
        }
        let asks = comment.shape == Shape::Question;
        if comment.place == Place::Review && !asks {
            let approves = !matches!(kind, Some(ReviewKind::Commented | ReviewKind::ChangesRequested));
            let only_introduces_threads = reviews_with_threads.contains(&comment.id);
            if approves || only_introduces_threads {
                continue;
            }
        }
        let reviewed = review.and_then(|review| review.commit.as_ref());
        remarks.push(Remark {
            by: &comment.by,
            mark: Mark::of_comment(comment),
            kind: match comment.place {
                Place::Thread(thread) => Kind::InThread(thread),
                Place::Review if !asks => Kind::Verdict,
                Place::Review | Place::Plain => Kind::Other,
            },
            seen: reviewed.or_else(|| pull.head_at(comment.at)),
            calls_for_ping: comment.place != Place::Plain || asks || parties.names_author(comment),
        });
    }
    remarks
}

fn is_for_the_author(parties: &Parties, comment: &Comment) -> bool {
    let is_for_somebody_else = comment.is_addressed && !parties.names_author(comment);
    comment.shape.has_substance() && !is_for_somebody_else && is_heard(parties, comment)
}

fn is_heard(parties: &Parties, comment: &Comment) -> bool {
    if parties.is_authors_side(comment.by.id) {
        return false;
    }
    if parties.is_bot(&comment.by) {
        // An agent in the map reviews as a person does, but its other prose means nothing.
        return comment.place != Place::Plain && parties.is_in_map(&comment.by);
    }
    parties.has_a_say(&comment.by, comment.can_write)
}

/// A change request is a remark whatever it says, and so is a comment review whose words are not known.
fn in_reviews_alone<'a>(parties: &Parties<'a>, found: &[Remark<'a>]) -> Vec<Remark<'a>> {
    let pull = parties.pull;
    let with_remarks: HashSet<_> = found.iter().map(|remark| remark.mark.id.as_str()).collect();
    let with_words: HashSet<_> =
        pull.conversation.comments.iter().map(|comment| comment.id.as_str()).collect();

    let mut remarks = Vec::new();
    for review in &pull.reviews {
        let is_heard = if parties.is_bot(&review.by) {
            parties.is_in_map(&review.by)
        } else {
            parties.has_a_say(&review.by, review.can_write)
        };
        let id = review.id.as_str();
        let is_remark = match review.kind {
            ReviewKind::ChangesRequested => (is_heard || review.can_write) && !with_remarks.contains(id),
            ReviewKind::Commented => {
                is_heard && !parties.is_authors_side(review.by.id) && !with_words.contains(id)
            }
            _ => false,
        };
        if is_remark {
            remarks.push(Remark {
                by: &review.by,
                mark: Mark::of_review(review),
                kind: Kind::Verdict,
                seen: review.commit.as_ref(),
                calls_for_ping: true,
            });
        }
    }
    remarks
}

fn last_words_of_praise<'a>(parties: &Parties<'a>, remarks: &[Remark]) -> Vec<(&'a Account, Mark)> {
    let pull = parties.pull;
    let mut praise: HashMap<UserId, &Comment> = HashMap::new();
    for comment in &pull.conversation.comments {
        let is_for_somebody_else = comment.is_addressed && !parties.names_author(comment);
        if comment.shape == Shape::Praise && !is_for_somebody_else && is_heard(parties, comment) {
            praise.insert(comment.by.id, comment);
        }
    }
    let verdicts = pull.reviews.iter().filter(|review| review.kind != ReviewKind::Commented);
    let weightier = verdicts
        .map(|review| (review.by.id, review.at))
        .chain(remarks.iter().map(|remark| (remark.by.id, remark.mark.at)));
    for (user, at) in weightier {
        if praise.get(&user).is_some_and(|comment| comment.at <= at) {
            praise.remove(&user);
        }
    }
    praise.into_values().map(|comment| (&comment.by, Mark::of_comment(comment))).collect()
}
