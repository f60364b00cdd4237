//! One statement with its arguments, in the SQL that SQLite and PostgreSQL share.

use crate::domain::base::account::HolderId;
use std::borrow::Cow;
use std::fmt::Write;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::error::BoxDynError;
use sqlx::{Database, Decode, Type};

use crate::domain::base::ids::{InstallationId, RepoId, UserId};

/// `sql!("… $1 … $2", first, second)`
macro_rules! sql {
    ($text:expr $(, $arg:expr)* $(,)?) => {
        $crate::store::sql::Sql { text: $text.into(), args: vec![$($crate::store::sql::Arg::from($arg)),*] }
    };
}
pub(super) use sql;

#[derive(Clone)]
pub struct Sql {
    pub text: Cow<'static, str>,
    pub args: Vec<Arg>,
}

impl Sql {
    /// Appends a clause, in which every `?` stands for `arg`.
    pub fn push(&mut self, clause: &'static str, arg: impl Into<Arg>) {
        self.args.push(arg.into());
        let (text, mut parts) = (self.text.to_mut(), clause.split('?'));
        text.extend(parts.next());
        parts.for_each(|part| write!(text, "${}{part}", self.args.len()).unwrap_or_default());
    }

    /// Unless there is no list, appends the condition that `column` is one of its values.
    pub fn push_in(
        &mut self,
        column: &'static str,
        values: Option<impl IntoIterator<Item = impl Into<Arg>>>,
    ) {
        let Some(values) = values else { return };
        self.text.to_mut().extend([" AND ", column, " IN (NULL"]);
        values.into_iter().for_each(|value| self.push(", ?", value));
        self.text.to_mut().push(')');
    }

    pub fn push_some(&mut self, clause: &'static str, arg: Option<impl Into<Arg>>) {
        if let Some(arg) = arg {
            self.push(clause, arg);
        }
    }
}

/// Every column is `BIGINT` or `TEXT`.
#[derive(Clone)]
pub enum Arg {
    Int(Option<i64>),
    Text(Option<String>),
}

macro_rules! args {
    ($($variant:ident: |$value:ident: $type:ty| $convert:expr;)*) => {$(
        impl From<$type> for Arg {
            fn from($value: $type) -> Self {
                Self::$variant(Some($convert))
            }
        }

        impl From<Option<$type>> for Arg {
            fn from(option: Option<$type>) -> Self {
                Self::$variant(option.map(|$value| $convert))
            }
        }
    )*};
}

args! {
    Int: |number: i64| number;
    Int: |number: u32| number.into();
    Int: |flag: bool| flag.into();
    Int: |time: Timestamp| time.as_millisecond();
    Int: |id: RepoId| id.0;
    Int: |id: UserId| id.0;
    Int: |id: HolderId| id.into();
    Int: |id: InstallationId| id.0;
    // PostgreSQL cannot hold a NUL in text.
    Text: |text: &str| text.replace('\0', "\u{fffd}");
    Text: |text: String| if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text };
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("stored types have only string keys")
}

/// A `TEXT` column that holds JSON.
pub struct Json<T>(pub T);

impl<T, DB: Database> Type<DB> for Json<T>
where
    String: Type<DB>,
{
    fn type_info() -> DB::TypeInfo {
        String::type_info()
    }
}

impl<'r, T: DeserializeOwned, DB: Database> Decode<'r, DB> for Json<T>
where
    &'r str: Decode<'r, DB>,
{
    fn decode(value: DB::ValueRef<'r>) -> Result<Self, BoxDynError> {
        Ok(Self(serde_json::from_str(<&str>::decode(value)?)?))
    }
}

pub fn time(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap_or(Timestamp::MAX)
}

/// A pattern for `LIKE … ESCAPE '\'` that matches whatever has this very text in it.
pub fn containing(text: &str) -> String {
    format!("%{}%", text.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_"))
}
