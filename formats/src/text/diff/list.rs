//! Long lists, cut short.

use authlens_api::words::grouped;

pub(super) fn listed(names: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let rest = (names.len() > most).then(|| format!("and {} more", grouped(names.len() - most)));
    names.take(most).chain(rest).collect::<Vec<_>>().join(", ")
}
