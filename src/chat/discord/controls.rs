//! A message's controls as Discord's components.

use serde_json::{Value, json};
use twilight_model::channel::message::component::{ButtonStyle, ComponentType};

use crate::chat::defuse;
use crate::domain::base::control::{Control, Offer};
use crate::domain::base::text::Untrusted;

const MOST_ROWS: usize = 5;
const IN_A_ROW: usize = 5;
const MOST_OPTIONS: usize = 25;
const LABEL_LIMIT: usize = 80;
const ID_LIMIT: usize = 100;
const ADDRESS_LIMIT: usize = 512;

pub struct Components {
    pub rows: Vec<Value>,
    /// Every entry that has controls has got them.
    pub is_complete: bool,
}

/// They all stand below the text, for as many of the first entries as have room.
pub fn of(entries: &[&[Control]]) -> Components {
    let mut rows = Vec::new();
    for controls in entries {
        let more = rows_of(controls, rows.len());
        if rows.len() + more.len() > MOST_ROWS {
            return Components { rows, is_complete: false };
        }
        rows.extend(more);
    }
    Components { rows, is_complete: true }
}

/// The buttons share a row, and each menu takes one of its own.
fn rows_of(controls: &[Control], rows_above: usize) -> Vec<Value> {
    let row = |components: Vec<Value>| json!({ "type": ComponentType::ActionRow, "components": components });
    let buttons: Vec<_> = controls.iter().filter_map(button).take(IN_A_ROW).collect();
    let mut rows = Vec::from_iter((!buttons.is_empty()).then(|| row(buttons)));
    for control in controls {
        let Control::Menu { label, offers } = control else { continue };
        let options: Vec<_> = offers.iter().filter_map(option).take(MOST_OPTIONS).collect();
        if !options.is_empty() {
            rows.push(row(vec![json!({
                "type": ComponentType::TextSelectMenu,
                "custom_id": format!("menu {}", rows_above + rows.len()),
                "placeholder": shown(label),
                "options": options,
            })]));
        }
    }
    rows
}

fn button(control: &Control) -> Option<Value> {
    let (style, label, key, value) = match control {
        Control::Open { label, address } => {
            let address = defuse::address(address).filter(|address| address.len() <= ADDRESS_LIMIT)?;
            (ButtonStyle::Link, *label, "url", address)
        }
        Control::Button(offer) if offer.id.len() <= ID_LIMIT => {
            (ButtonStyle::Secondary, offer.label.as_str(), "custom_id", offer.id.clone())
        }
        _ => return None,
    };
    Some(json!({ "type": ComponentType::Button, "style": style, "label": shown(label), key: value }))
}

fn option(offer: &Offer) -> Option<Value> {
    (offer.id.len() <= ID_LIMIT).then(|| json!({ "label": shown(&offer.label), "value": offer.id }))
}

fn shown(label: &str) -> String {
    Untrusted::new(label).line(LABEL_LIMIT)
}
