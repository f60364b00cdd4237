//! Reads enough of a GraphQL document to price it, and to see which fields and page sizes it asks for.

use std::collections::HashMap;
use std::iter::Peekable;
use std::sync::{Arc, LazyLock, Mutex};

use regex::Regex;
use serde_json::Value;

/// Operations and fragments, by name.
type Document = HashMap<String, Vec<Field>>;

#[derive(Default)]
struct Field {
    /// Never its alias. An inline fragment has its type's name.
    name: String,
    is_spread: bool,
    /// The value of `first`, `last` or `ids`.
    size: Option<String>,
    fields: Vec<Field>,
}

pub struct Query<'a> {
    pub operation: &'a str,
    pub variables: &'a Value,
    document: Arc<Document>,
}

impl<'a> Query<'a> {
    pub fn of(body: &'a Value) -> Self {
        static PARSED: LazyLock<Mutex<HashMap<String, Arc<Document>>>> = LazyLock::new(Mutex::default);
        let text = body["query"].as_str().unwrap();
        let document =
            Arc::clone(PARSED.lock().unwrap().entry(text.into()).or_insert_with(|| parse(text).into()));
        Self { operation: body["operationName"].as_str().unwrap(), variables: &body["variables"], document }
    }

    /// One request for each connection of each parent that there could be, in hundreds, and at least one.
    pub fn points(&self) -> u32 {
        let mut requests = 0;
        self.visit(&self.document[self.operation], 1, &mut |field, parents| {
            requests += if field.size.is_some() { parents } else { 0 };
        });
        ((requests as u32 + 50) / 100).max(1)
    }

    /// The largest page of this connection that the operation asks for.
    pub fn page_size(&self, connection: &str) -> usize {
        let mut largest = 0;
        self.visit(&self.document[self.operation], 1, &mut |field, _| {
            largest = largest.max(self.size(field).filter(|_| field.name == connection).unwrap_or(0));
        });
        largest
    }

    /// Whether any operation names this field or type. GitHub validates the whole document.
    pub fn names(&self, name: &str) -> bool {
        fn any(fields: &[Field], name: &str) -> bool {
            fields.iter().any(|field| field.name == name || any(&field.fields, name))
        }
        self.document.values().any(|fields| any(fields, name))
    }

    fn visit(&self, fields: &[Field], parents: usize, see: &mut impl FnMut(&Field, usize)) {
        for field in fields {
            see(field, parents);
            let inner = if field.is_spread { &self.document[&field.name] } else { &field.fields };
            self.visit(inner, parents * self.size(field).unwrap_or(1), see);
        }
    }

    fn size(&self, field: &Field) -> Option<usize> {
        let size = field.size.as_ref()?;
        let Some(variable) = size.strip_prefix('$') else { return size.parse().ok() };
        let given = &self.variables[variable];
        Some(given.as_array().map_or_else(|| given.as_u64().expect("a page has a size") as usize, Vec::len))
    }
}

fn parse(text: &str) -> Document {
    let token = Regex::new(r"#.*|\.\.\.|[$\w]+|[{}():]").unwrap();
    let tokens = token.find_iter(text).map(|found| found.as_str());
    let (mut tokens, mut document) =
        (tokens.filter(|token| !token.starts_with('#')).peekable(), Document::new());
    while let Some(name) = tokens.nth(1) {
        tokens.find(|token| *token == "{");
        document.insert(name.into(), selection(&mut tokens));
    }
    document
}

/// From after a `{` to its `}`.
fn selection<'a>(tokens: &mut Peekable<impl Iterator<Item = &'a str>>) -> Vec<Field> {
    let mut fields = Vec::new();
    while let Some(first) = tokens.next().filter(|token| *token != "}") {
        let is_spread = first == "..." && tokens.next_if_eq(&"on").is_none();
        let name =
            if first == "..." || tokens.next_if_eq(&":").is_some() { tokens.next().unwrap() } else { first };
        let mut field = Field { name: name.into(), is_spread, ..Field::default() };
        if tokens.next_if_eq(&"(").is_some() {
            let arguments: Vec<_> = tokens.take_while(|token| *token != ")").collect();
            let size = arguments.windows(3).find(|words| matches!(words, ["first" | "last" | "ids", ":", _]));
            field.size = size.map(|words| words[2].into());
        }
        if tokens.next_if_eq(&"{").is_some() {
            field.fields = selection(tokens);
        }
        fields.push(field);
    }
    fields
}
