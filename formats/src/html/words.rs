//! What several parts of the page spell alike.

use authlens_api::words::label;
use authlens_grammar::Model;
use authlens_grammar::model::{Name, Value, VariableId};

/// `amount = 500`.
pub(super) fn assignment(model: &Model, (variable, value): (VariableId, Value)) -> String {
    let variable = &model.variables[variable];
    format!("{} = {}", label(&variable.name.text), label(&variable.ty.show(value)))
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
