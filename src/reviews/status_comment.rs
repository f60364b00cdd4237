//! Keeps the one comment on a pull request that says who has the next step.

use crate::domain::base::message::Line;
use crate::domain::base::policy::StatusComments;
use crate::domain::base::text::digest;
use crate::domain::review::reading::Tracked;
use crate::domain::review::status_comment::{StatusComment, is_wanted};
use crate::domain::review::verdict::Verdict;
use crate::github::{Client, Error};
use crate::store::{PostedComment, Published};

/// Returns the comment as it is afterwards.
pub(super) async fn keep_comment_true(
    client: &Client,
    tracked: &Tracked,
    verdict: &Verdict,
    mode: StatusComments,
    published: &Published,
) -> Result<Option<PostedComment>, Error> {
    let memory = &tracked.memory;
    let comment = StatusComment::of(verdict, memory.out_of_chat, tracked.read_at);
    let step = comment.mention.as_ref().map(|mention| mention.step);
    let says = digest(&format!("{step:?} {:?}", comment.lines.iter().map(Line::plain).collect::<Vec<_>>()));
    let Some(posted) = published.comment.clone() else {
        if !is_wanted(mode, verdict, memory.out_of_chat, memory.backlog) {
            return Ok(None);
        }
        let id = post_afresh(client, verdict, &comment).await?;
        return Ok(Some(PostedComment { id: Some(id), says, mentioned_for: step }));
    };
    let Some(id) = posted.id.filter(|_| posted.says != says) else { return Ok(Some(posted)) };

    // GitHub does not promise to tell somebody of a mention that an edit adds.
    if step.is_some() && step != posted.mentioned_for {
        let id = post_afresh(client, verdict, &comment).await?;
        return Ok(Some(PostedComment { id: Some(id), says, mentioned_for: step }));
    }
    match client.edit_comment(&verdict.repo, id, &comment).await {
        Ok(()) => Ok(Some(PostedComment { says, ..posted })),
        Err(Error::Gone) => Ok(Some(PostedComment { id: None, ..posted })),
        Err(error) => Err(error),
    }
}

/// Leaves it as Standcall's only one. An earlier attempt whose reply was lost is taken up, and not repeated.
async fn post_afresh(client: &Client, verdict: &Verdict, comment: &StatusComment) -> Result<i64, Error> {
    let (repo, number) = (&verdict.repo, verdict.number);
    let earlier = client.own_comments(repo, number).await?;
    let id = match earlier.iter().rfind(|own| own.mentions_as(comment)) {
        Some(own) => {
            client.edit_comment(repo, own.id, comment).await?;
            own.id
        }
        None => client.add_comment(repo, number, comment).await?,
    };
    for own in earlier.iter().filter(|own| own.id != id) {
        client.delete_comment(repo, own.id).await?;
    }
    Ok(id)
}
