//! An entry's controls as one of Slack's action blocks.

use serde_json::{Value, json};

use crate::chat::defuse;
use crate::domain::base::control::{Control, Offer};
use crate::domain::base::text::Untrusted;

const LABEL_LIMIT: usize = 75;
const VALUE_LIMIT: usize = 150;
const MOST_OPTIONS: usize = 100;

/// Slack refuses a block or a menu that is empty.
pub fn block(controls: &[Control]) -> Option<Value> {
    let mut elements = Vec::new();
    for (place, control) in controls.iter().enumerate() {
        if let Some(mut element) = element(control) {
            element["action_id"] = json!(place.to_string());
            elements.push(element);
        }
    }
    (!elements.is_empty()).then(|| json!({ "type": "actions", "elements": elements }))
}

fn element(control: &Control) -> Option<Value> {
    match control {
        Control::Open { label, address } => {
            let url = defuse::address(address)?;
            Some(json!({ "type": "button", "style": "primary", "text": plain(label), "url": url }))
        }
        Control::Button(offer) => {
            let mut button = option(offer)?;
            button["type"] = json!("button");
            Some(button)
        }
        Control::Menu { label, offers } => {
            let options: Vec<_> = offers.iter().filter_map(option).take(MOST_OPTIONS).collect();
            (!options.is_empty())
                .then(|| json!({ "type": "static_select", "placeholder": plain(label), "options": options }))
        }
    }
}

fn option(offer: &Offer) -> Option<Value> {
    (offer.id.len() <= VALUE_LIMIT).then(|| json!({ "text": plain(&offer.label), "value": offer.id }))
}

fn plain(label: &str) -> Value {
    json!({ "type": "plain_text", "text": Untrusted::new(label).line(LABEL_LIMIT) })
}
