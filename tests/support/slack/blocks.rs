//! Block Kit's rules, for the kinds of block that a notice could use.

use std::collections::HashSet;

use serde_json::Value;

pub fn are_valid(blocks: &Value, most: usize) -> bool {
    blocks.as_array().is_some_and(|all| all.len() <= most && all.iter().all(is_block))
}

fn fits(text: &Value, most: usize) -> bool {
    text.as_str().is_some_and(|text| (1..=most).contains(&text.chars().count()))
}

fn each(parent: &Value, most: usize, is_valid: impl FnMut(&Value) -> bool) -> bool {
    parent["elements"]
        .as_array()
        .is_some_and(|all| (1..=most).contains(&all.len()) && all.iter().all(is_valid))
}

fn is_block(block: &Value) -> bool {
    let mut ids = HashSet::new();
    match block["type"].as_str() {
        Some("divider") => true,
        Some("section") => fits(&block["text"]["text"], 3000),
        Some("actions") => each(block, 25, |button| {
            button["type"] == "button"
                && button["text"]["type"] == "plain_text"
                && fits(&button["text"]["text"], 75)
                && fits(&button["value"], 2000)
                && fits(&button["action_id"], 255)
                && ids.insert(button["action_id"].to_string())
        }),
        Some("rich_text") => each(block, usize::MAX, |section| {
            matches!(section["type"].as_str(), Some("rich_text_section" | "rich_text_quote"))
                && each(section, usize::MAX, is_inline)
        }),
        _ => false,
    }
}

fn is_inline(element: &Value) -> bool {
    let needs = match element["type"].as_str() {
        Some("text") => "text",
        Some("link") => "url",
        Some("user") => "user_id",
        _ => return false,
    };
    fits(&element[needs], usize::MAX)
}
