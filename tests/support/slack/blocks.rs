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
        Some("actions") => each(block, 25, |element| {
            is_control(element)
                && fits(&element["action_id"], 255)
                && ids.insert(element["action_id"].to_string())
        }),
        Some("rich_text") => each(block, usize::MAX, |section| {
            matches!(section["type"].as_str(), Some("rich_text_section" | "rich_text_quote"))
                && each(section, usize::MAX, is_inline)
        }),
        _ => false,
    }
}

fn is_plain(text: &Value, most: usize) -> bool {
    text["type"] == "plain_text" && fits(&text["text"], most)
}

fn is_control(element: &Value) -> bool {
    match element["type"].as_str() {
        Some("button") => {
            is_plain(&element["text"], 75) && (fits(&element["value"], 2000) || fits(&element["url"], 3000))
        }
        Some("static_select") => {
            let options = element["options"].as_array().map_or(&[][..], Vec::as_slice);
            let is_option = |option: &Value| is_plain(&option["text"], 75) && fits(&option["value"], 150);
            is_plain(&element["placeholder"], 150)
                && (1..=100).contains(&options.len())
                && options.iter().all(is_option)
        }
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
