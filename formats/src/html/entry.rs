//! What the page says of one outcome in one configuration.

use std::collections::BTreeSet;

use authlens_api::resolved::{Kind, Reach, Stopped};
use authlens_api::words::{actor_label, counted, grouped};
use authlens_grammar::Model;
use authlens_grammar::model::ActorId;
use serde::Serialize;

use super::words::named_value;
use crate::sets::Answer;
use crate::text;

const MOST_MEMBERS: usize = 30;

#[derive(PartialEq, Eq, Hash, Serialize)]
pub(super) struct Entry {
    /// The minimum size, `none` or `undecided`.
    size: String,
    /// The classes in any minimal coalition, listed or not, as positions in the model's classes.
    classes: Vec<usize>,
    /// Those of them that have a member who is enough alone.
    alone: Vec<usize>,
    /// The values that the states of the listed coalitions must have.
    values: BTreeSet<(String, String)>,
    coalitions: Sets,
    blockers: Sets,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Sets {
    /// The members of each set, and its route and state.
    sets: Vec<(String, String)>,
    /// What the list leaves unsaid.
    note: String,
}

impl Entry {
    pub(super) fn new(model: &Model, reach: Option<Reach>, coalitions: &Answer, blockers: &Answer) -> Self {
        let size = match reach.as_ref().map(|reach| reach.min_size) {
            Some(Some(size)) => size.to_string(),
            Some(None) => "none".to_owned(),
            None => "undecided".to_owned(),
        };
        let classes = reach.iter().flat_map(|reach| &reach.smallest_with);
        let matters = coalitions.witnesses.iter().flatten().flat_map(|witness| &witness.matters);
        Self {
            size,
            alone: classes.clone().filter(|(_, size)| *size == 1).map(|(class, _)| class.index()).collect(),
            classes: classes.map(|(class, _)| class.index()).collect(),
            values: matters
                .filter(|it| it.low == it.high)
                .map(|it| named_value(model, (it.variable, it.low)))
                .collect(),
            coalitions: Sets::new(model, Kind::Coalitions, coalitions),
            blockers: Sets::new(model, Kind::Blockers, blockers).with_remark(blockers.worst_state.remark(model)),
        }
    }
}

impl Sets {
    fn new(model: &Model, kind: Kind, Answer { listing, witnesses, .. }: &Answer) -> Self {
        let only = |note: &str| Self { sets: Vec::new(), note: note.to_owned() };
        let note = match (&listing.counts, kind) {
            _ if listing.stopped == Some(Stopped::NoCutoff) => return only("unknown: there is no cut-off"),
            (_, Kind::Blockers) if !model.open.is_empty() => return only("they depend on the sizes: see --size"),
            _ if listing.stopped.is_some() => "incomplete: a budget ran out".to_owned(),
            (Some(counts), Kind::Coalitions) if counts.by_size.is_empty() => return only("nobody can realise it"),
            (Some(counts), Kind::Blockers) if counts.by_size.is_empty() => {
                return only("nobody can block it");
            }
            (_, Kind::Blockers) if listing.sets.first().is_some_and(Vec::is_empty) => return only("nothing to block"),
            _ if listing.complete => String::new(),
            _ if let Some(patterns) = &listing.patterns => {
                format!(
                    "one example each for {} of {}",
                    grouped(listing.sets.len()),
                    counted(patterns.len(), "pattern")
                )
            }
            (Some(counts), _) => format!("the first {} of {}", grouped(listing.sets.len()), grouped(&counts.total)),
            (None, _) => format!("the first {}; too many to count quickly", grouped(listing.sets.len())),
        };
        let sets = listing.sets.iter().enumerate().map(|(position, set)| {
            let witness = witnesses.get(position).and_then(Option::as_ref);
            let how = witness.map(|witness| text::how(model, witness));
            (members(model, set), how.unwrap_or_default())
        });
        Self { sets: sets.collect(), note }
    }

    fn with_remark(self, remark: Option<String>) -> Self {
        let notes: Vec<_> = Some(self.note).filter(|note| !note.is_empty()).into_iter().chain(remark).collect();
        Self { sets: self.sets, note: notes.join("; ") }
    }
}

fn members(model: &Model, set: &[ActorId]) -> String {
    let mut shown: Vec<_> = set.iter().take(MOST_MEMBERS).map(|&actor| actor_label(model, actor)).collect();
    shown.extend((set.len() > MOST_MEMBERS).then(|| format!("{} more", grouped(set.len() - MOST_MEMBERS))));
    if shown.is_empty() { "(nobody)".to_owned() } else { shown.join(" + ") }
}
