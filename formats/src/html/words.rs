//! What several parts of the page spell alike.

use authlens_api::words::label;
use authlens_grammar::model::{Name, Value, VariableId};
use authlens_grammar::{Model, printable};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// `amount = 500`.
pub(super) fn assignment(model: &Model, (variable, value): (VariableId, Value)) -> String {
    let variable = &model.variables[variable];
    format!("{} = {}", label(&variable.name.text), label(&variable.ty.show(value)))
}

/// A variable and a value, as a search for `name = value` compares them.
pub(super) fn named_value(model: &Model, (variable, value): (VariableId, Value)) -> (String, String) {
    let variable = &model.variables[variable];
    (printable(&variable.name.text).into_owned(), printable(&variable.ty.show(value)).into_owned())
}

/// Any text, as a part of an address or an id.
pub(super) fn in_address(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.');
    utf8_percent_encode(&printable(text), RESERVED).to_string()
}

/// `assertion-four_eyes`. A later model of a page adds its number, since it may have the same names.
pub(super) fn anchor(kind: &str, chapter: usize, name: &str) -> String {
    let number = if chapter > 0 { (chapter + 1).to_string() } else { String::new() };
    format!("{kind}{number}-{}", in_address(name))
}

/// A declaration's doc comment as one paragraph.
pub(super) fn doc(name: &Name) -> String {
    name.doc.as_deref().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Each distinct key in order of appearance, with the items that have it.
pub(super) fn grouped_by_key<K: PartialEq, T>(items: impl IntoIterator<Item = (K, T)>) -> Vec<(K, Vec<T>)> {
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for (key, item) in items {
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, group)) => group.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups
}

/// `A` to `Z`, then `AA`. Digits would be taken for sizes.
pub(super) fn letter(position: usize) -> String {
    let last = char::from(b'A' + (position % 26) as u8);
    if position < 26 { last.to_string() } else { format!("{}{last}", letter(position / 26 - 1)) }
}
