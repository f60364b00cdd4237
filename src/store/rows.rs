//! Goes through every row of a table, a batch at a time, for an upgrade or an erasure.

use super::sql::{Arg, Sql};
use super::{Changes, Error, Store};

const AT_ONCE: u32 = 500;

/// A table's primary key.
#[derive(Clone, Copy)]
pub enum Key {
    Text(&'static str),
    Number(&'static str),
    /// `repo_id` and `number`.
    Pull,
}

/// One column of text.
#[derive(Clone, Copy)]
pub struct Column {
    pub table: &'static str,
    pub key: Key,
    pub name: &'static str,
}

/// One row's value in a column.
pub struct Cell {
    /// Every key is read as a text and two numbers, so that one type holds any row.
    pub key: (String, i64, i64),
    pub text: String,
}

impl Key {
    /// Its columns, and as many parameters.
    fn in_sql(self) -> (&'static str, &'static str) {
        match self {
            Self::Text(column) | Self::Number(column) => (column, "$1"),
            Self::Pull => ("repo_id, number", "$1, $2"),
        }
    }

    fn selected(self) -> String {
        match self {
            Self::Text(column) => format!("{column}, CAST(0 AS BIGINT), CAST(0 AS BIGINT)"),
            Self::Number(column) => format!("CAST('' AS TEXT), {column}, CAST(0 AS BIGINT)"),
            Self::Pull => "CAST('' AS TEXT), repo_id, number".to_owned(),
        }
    }

    fn arguments(self, (text, first, second): &(String, i64, i64)) -> Vec<Arg> {
        match self {
            Self::Text(_) => vec![Arg::from(text.as_str())],
            Self::Number(_) => vec![Arg::from(*first)],
            Self::Pull => vec![Arg::from(*first), Arg::from(*second)],
        }
    }
}

/// How far a column has been read.
pub struct Scan<'a> {
    store: &'a Store,
    column: Column,
    after: (String, i64, i64),
}

impl Store {
    pub(super) fn scan(&self, column: Column) -> Scan<'_> {
        Scan { store: self, column, after: (String::new(), i64::MIN, i64::MIN) }
    }
}

impl Scan<'_> {
    /// Rows in which the column is null are left out.
    pub async fn next_batch(&mut self) -> Result<Option<Vec<Cell>>, Error> {
        let Column { table, key, name } = self.column;
        let (columns, parameters) = key.in_sql();
        let select = format!(
            "SELECT {}, {name} FROM {table} WHERE ({columns}) > ({parameters}) AND {name} IS NOT NULL
             ORDER BY {columns} LIMIT {AT_ONCE}",
            key.selected(),
        );
        let rows: Vec<(String, i64, i64, String)> =
            self.store.db.all(Sql { text: select.into(), args: key.arguments(&self.after) }).await?;
        let cells: Vec<_> = rows
            .into_iter()
            .map(|(id, first, second, text)| Cell { key: (id, first, second), text })
            .collect();
        let Some(last) = cells.last() else { return Ok(None) };
        self.after = last.key.clone();
        Ok(Some(cells))
    }
}

impl Changes {
    /// A row that has been written since it was read stays as it is.
    pub(super) fn replace_cell(&mut self, Column { table, key, name }: Column, cell: &Cell, new: &str) {
        let (columns, parameters) = key.in_sql();
        let mut args = key.arguments(&cell.key);
        args.extend([Arg::from(new), Arg::from(cell.text.as_str())]);
        let (new, old) = (args.len() - 1, args.len());
        let update = format!(
            "UPDATE {table} SET {name} = ${new} WHERE ({columns}) = ({parameters}) AND {name} = ${old}"
        );
        self.run(Sql { text: update.into(), args });
    }

    pub(super) fn delete_row(&mut self, Column { table, key, .. }: Column, cell: &Cell) {
        let (columns, parameters) = key.in_sql();
        let delete = format!("DELETE FROM {table} WHERE ({columns}) = ({parameters})");
        self.run(Sql { text: delete.into(), args: key.arguments(&cell.key) });
    }
}
