//! The JSON Schema of a tool's arguments. Models read it, so it is plain: no references, and no choice of shapes.

use serde_json::{Map, Value, json};
use utoipa::ToSchema;

type Object = Map<String, Value>;

pub fn of<T: ToSchema>() -> Object {
    let mut named = Vec::new();
    T::schemas(&mut named);
    let named: Object = named.into_iter().map(|(name, schema)| (name, json!(schema))).collect();
    spelled_out(&without_description(json!(T::schema())), &named)
}

fn spelled_out(schema: &Object, named: &Object) -> Object {
    let mut plain = Object::new();
    for (key, value) in schema {
        match (key.as_str(), value) {
            ("$ref", Value::String(path)) => {
                let name = path.rsplit('/').next().unwrap_or(path);
                plain.extend(spelled_out(&without_description(named[name].clone()), named));
            }
            // This is how an optional argument of a named type is written.
            ("oneOf", Value::Array(shapes)) if shapes.len() == 2 && shapes.iter().any(is_null) => {
                for shape in shapes.iter().filter(|shape| !is_null(shape)).filter_map(Value::as_object) {
                    plain.extend(or_null(spelled_out(shape, named)));
                }
            }
            (_, Value::Object(inner)) => {
                plain.insert(key.clone(), spelled_out(inner, named).into());
            }
            _ => {
                plain.insert(key.clone(), value.clone());
            }
        }
    }
    plain
}

/// A type's own comment is for programmers. The argument has one for the model.
fn without_description(schema: Value) -> Object {
    let Value::Object(mut schema) = schema else { return Object::new() };
    schema.remove("description");
    schema
}

fn is_null(shape: &Value) -> bool {
    shape["type"] == "null"
}

fn or_null(mut schema: Object) -> Object {
    if let Some(kind) = schema.get_mut("type") {
        *kind = json!([kind, "null"]);
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.push(Value::Null);
    }
    schema
}
