//! A message's actions as Discord's buttons.

use serde_json::{Value, json};
use twilight_model::channel::message::component::{ButtonStyle, ComponentType};

use crate::domain::base::choice::Action;
use crate::domain::base::message::{Entry, Message};

const MAX_ROWS: usize = 5;
const IN_A_ROW: usize = 5;
const ID_LIMIT: usize = 100;

/// One row for each of the first entries that have actions. They all stand below the text, so with
/// several entries each button bears its entry's number.
pub fn rows(message: &Message) -> Vec<Value> {
    let row = |(entry, number): (&Entry, usize)| {
        let lead = if message.entries.len() > 1 { format!("{number}. ") } else { String::new() };
        let button = |action: &Action| {
            Some(json!({
                "type": ComponentType::Button,
                "style": ButtonStyle::Secondary,
                "label": format!("{lead}{}", action.choice.tap()?.label),
                "custom_id": action.id().filter(|id| id.len() <= ID_LIMIT)?,
            }))
        };
        let buttons: Vec<_> = entry.actions.iter().filter_map(button).take(IN_A_ROW).collect();
        (!buttons.is_empty()).then(|| json!({ "type": ComponentType::ActionRow, "components": buttons }))
    };
    message.entries.iter().zip(1..).filter_map(row).take(MAX_ROWS).collect()
}
