//! The groups and rows that put someone in a set, in words.

use std::path::Path;

use authlens_grammar::members::{Bound, Link};
use authlens_grammar::model::{CellKind, TableId, Value};
use authlens_grammar::{Model, Span, printable};

use super::labels::{actor_label, label};

pub(super) fn quoted_text(model: &Model, text: Value) -> String {
    format!("\"{}\"", printable(&model.texts[&text]))
}

/// `holders("approve")`, outermost first.
pub(crate) fn groups(model: &Model, links: &[Link]) -> impl Iterator<Item = String> {
    let argument = |argument: &Bound| match argument {
        Bound::Value(text) if model.texts.contains_key(text) => quoted_text(model, *text),
        Bound::Set(set) if set.len() == 1 => set.iter().map(|actor| actor_label(model, actor)).collect(),
        Bound::Value(_) | Bound::Set(_) => "…".to_owned(),
    };
    links.iter().filter_map(move |link| {
        let Link::Group(group, arguments) = link else { return None };
        let (name, arguments) =
            (label(&model.groups[*group].name.text), Vec::from_iter(arguments.iter().map(argument)));
        Some(if arguments.is_empty() { name.into_owned() } else { format!("{name}({})", arguments.join(", ")) })
    })
}

pub(crate) fn rows(links: &[Link]) -> impl Iterator<Item = (TableId, u32)> {
    links.iter().filter_map(|link| if let Link::Row(table, row) = *link { Some((table, row)) } else { None })
}

/// ` as Controller (user-roles.csv:812, role-permissions.csv:40)`, or nothing. What is named is each text by which two
/// of the rows are joined.
pub(super) fn cited(model: &Model, links: &[Link]) -> String {
    let mut texts: Vec<(Value, &str)> = Vec::new();
    for (table, row) in rows(links) {
        let columns = model.tables[table].columns.iter().filter(|column| column.kind == CellKind::Text);
        texts.extend(columns.map(|column| (column.values[row as usize], column.written.get(row as usize))));
    }
    let is_joined = |at: usize| {
        let has = |others: &[(Value, &str)]| others.iter().any(|other| other.0 == texts[at].0);
        has(&texts[at + 1..]) && !has(&texts[..at]) && !texts[at].1.is_empty()
    };
    let joined: Vec<_> = (0..texts.len()).filter(|&at| is_joined(at)).map(|at| label(texts[at].1)).collect();
    let places: Vec<_> =
        rows(links).map(|(table, row)| row_place(model, model.tables[table].rows[row as usize])).collect();
    match (joined.is_empty(), places.is_empty()) {
        (_, true) => String::new(),
        (true, false) => format!(" ({})", places.join(", ")),
        (false, false) => format!(" as {} ({})", joined.join(" and "), places.join(", ")),
    }
}

/// `user-roles.csv:812`.
pub fn row_place(model: &Model, row: Span) -> String {
    let path = model.sources.name(row.file);
    let name = Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path);
    format!("{}:{}", printable(name), model.sources.line(row).0)
}
