//! Replaces and removes the values of an entry without losing a comment.

use toml_edit::{Array, Decor, Item, RawString, Table, TableLike, Value};

/// One value of a list, with its comments.
struct Row {
    value: Value,
    above: Vec<String>,
    beside: Option<String>,
}

pub fn replace(entry: &mut Table, key: &str, mut value: Value) {
    match entry.get(key).and_then(Item::as_value) {
        Some(old) => {
            if let (Value::Array(old), Value::Array(new)) = (old, &mut value) {
                carry_over(old, new);
            }
            *value.decor_mut() = old.decor().clone();
        }
        None => remove(entry, key),
    }
    entry[key] = Item::Value(value);
}

/// The comments above, beside and within a key outlive it, under the entry's header.
pub fn remove(entry: &mut Table, key: &str) {
    let Some((key, item)) = entry.remove_entry(key) else { return };
    put_under_header(entry, [around(key.leaf_decor()), of_item(&item)].concat());
}

pub fn put_under_header(entry: &mut Table, comments: Vec<String>) {
    let mut header = text(entry.decor().suffix()).to_owned();
    for comment in comments {
        header = format!("{header}\n{comment}");
    }
    entry.decor_mut().set_suffix(header);
}

pub fn of_table(table: &Table) -> Vec<String> {
    [around(table.decor()), of_keys(table)].concat()
}

fn of_keys(table: &dyn TableLike) -> Vec<String> {
    let mut comments = Vec::new();
    for (name, item) in table.iter() {
        comments.extend(table.key(name).into_iter().flat_map(|key| around(key.leaf_decor())));
        comments.extend(of_item(item));
    }
    comments
}

fn of_item(item: &Item) -> Vec<String> {
    match item {
        Item::None => Vec::new(),
        Item::Value(value) => of_value(value),
        Item::Table(table) => of_table(table),
        Item::ArrayOfTables(tables) => tables.iter().flat_map(of_table).collect(),
    }
}

fn of_value(value: &Value) -> Vec<String> {
    let decor = value.decor();
    [lines(text(decor.prefix())), within(value), lines(text(decor.suffix()))].concat()
}

fn within(value: &Value) -> Vec<String> {
    match value {
        Value::Array(list) => {
            list.iter().flat_map(of_value).chain(lines(text(Some(list.trailing())))).collect()
        }
        Value::InlineTable(table) => [of_keys(table), lines(text(Some(table.trailing())))].concat(),
        _ => Vec::new(),
    }
}

/// A value that stays keeps its comments. Those of one that goes stay at the end of the list.
fn carry_over(old: &Array, new: &mut Array) {
    if within(&old.clone().into()).is_empty() {
        return;
    }
    let (mut beside, mut rows, closing) = rows_of(old);
    let indent = old.get(0).and_then(|first| text(first.decor().prefix()).rsplit_once('\n'));
    let new_line = format!("\n{}", indent.map_or("  ", |(_, indent)| indent));
    let gap = |beside: Option<String>, own_lines: &[String]| {
        let mut gap = beside.map(|comment| format!(" {comment}")).unwrap_or_default();
        for comment in own_lines {
            gap = format!("{gap}{new_line}{comment}");
        }
        gap
    };
    for value in new.iter_mut() {
        let row = match rows.iter().position(|row| text_of(&row.value) == text_of(value)) {
            Some(position) => rows.remove(position),
            None => Row { value: value.clone(), above: Vec::new(), beside: None },
        };
        *value = row.value.decorated(gap(beside, &row.above) + new_line.as_str(), "");
        beside = row.beside;
    }
    let mut left = Vec::new();
    for row in rows {
        left.extend([row.above, within(&row.value), Vec::from_iter(row.beside)].concat());
    }
    new.set_trailing(gap(beside, &[left, closing].concat()) + "\n");
    new.set_trailing_comma(true);
}

/// The comment beside the opening bracket, the rows, and the comments above the closing one.
fn rows_of(list: &Array) -> (Option<String>, Vec<Row>, Vec<String>) {
    // What stands before each value and before the closing bracket, but for the commas.
    let mut gaps = Vec::new();
    let mut after_last = "";
    for value in list {
        gaps.push(format!("{after_last}{}", text(value.decor().prefix())));
        after_last = text(value.decor().suffix());
    }
    gaps.push(format!("{after_last}{}", text(Some(list.trailing()))));

    let first_line = |gap: &str| lines(gap.split('\n').next().unwrap_or_default()).pop();
    let other_lines = |gap: &str| lines(gap.split_once('\n').map_or("", |(_, rest)| rest));
    let mut rows = Vec::new();
    for (position, value) in list.iter().enumerate() {
        let (above, beside) = (other_lines(&gaps[position]), first_line(&gaps[position + 1]));
        rows.push(Row { value: value.clone(), above, beside });
    }
    (first_line(&gaps[0]), rows, other_lines(&gaps[list.len()]))
}

fn around(decor: &Decor) -> Vec<String> {
    [lines(text(decor.prefix())), lines(text(decor.suffix()))].concat()
}

fn text(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

/// What stands between values is only white space and comments.
fn lines(gap: &str) -> Vec<String> {
    gap.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

/// As a form shows it.
pub fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.value().trim().to_owned(),
        Value::Array(list) => list.iter().map(text_of).collect::<Vec<_>>().join(", "),
        Value::InlineTable(range) => {
            ["from", "until"].map(|key| range.get(key).map(text_of).unwrap_or_default()).join("..")
        }
        other => other.clone().decorated("", "").to_string(),
    }
}
