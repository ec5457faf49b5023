//! Names as results show them: distinct within a file, and told apart across files by the file's stem.

use std::path::Path;

use hashbrown::HashMap;

use super::scope::{Entry, Thing};
use super::{ROOT, Resolver};
use crate::diagnostic::{Diagnostic, quoted};
use crate::name::normalize_name;

impl Resolver<'_> {
    pub(super) fn settle_shown_names(&mut self) {
        let mut entries = std::mem::take(&mut self.scope.entries);
        let mut is_any_qualified = false;
        let same_name = |a: &Entry, b: &Entry| a.symbol == b.symbol && a.thing.namespace() == b.thing.namespace();
        for namesakes in entries.chunk_by_mut(same_name).filter(|namesakes| namesakes.len() > 1) {
            for in_one_file in namesakes.chunk_by_mut(|a, b| a.file == b.file) {
                self.refuse_duplicates(in_one_file);
            }
            is_any_qualified |= self.qualify(namesakes);
        }
        if is_any_qualified || self.model.classes.items().iter().any(|class| class.name.text.ends_with(']')) {
            self.refuse_lookalikes(&entries);
        }
        self.scope.entries = entries;
    }

    fn refuse_duplicates(&mut self, entries: &mut [Entry]) {
        let [first, others @ ..] = entries else { return };
        for other in others {
            (first.is_broken, other.is_broken) = (true, true);
            self.report(|this| {
                let name = other.thing.name(&this.model);
                let help = match other.thing.namespace() {
                    0 => "rename one: a file's principals, roles, groups, variables, conditions, stages and outcomes all need different names",
                    _ => "rename or remove one",
                };
                Diagnostic::error("duplicate-name", format!("{} is declared twice", quoted(&name.text)))
                    .at(name.span, "again")
                    .at(first.thing.name(&this.model).span, format!("first, as {}", this.noun(first.thing)))
                    .help(help)
            });
        }
    }

    /// Puts its file's stem before each imported name that another of its kind shares. Says if there was one.
    fn qualify(&mut self, namesakes: &[Entry]) -> bool {
        let sound = || namesakes.iter().filter(|entry| !entry.is_broken);
        let mut counts = [0_u32; 10];
        sound().for_each(|entry| counts[usize::from(entry.thing.kind())] += 1);
        for entry in sound().filter(|entry| entry.file != ROOT && counts[usize::from(entry.thing.kind())] > 1) {
            let stem = Path::new(self.sources.name(entry.file)).file_stem().unwrap_or_default().to_string_lossy();
            let name = entry.thing.name_mut(&mut self.model);
            name.text = format!("{}.{}", normalize_name(&stem), name.text);
        }
        counts.iter().any(|&count| count > 1)
    }

    fn refuse_lookalikes(&mut self, entries: &[Entry]) {
        let model = &self.model;
        let things = || entries.iter().filter(|entry| !entry.is_broken).map(|entry| entry.thing);
        let mut shown = HashMap::new();
        let mut clashes = Vec::new();
        for thing in things() {
            let first = *shown.entry((thing.kind(), thing.name(model).text.as_str())).or_insert(thing);
            if first != thing {
                clashes.push((thing, first));
            }
        }
        for thing in things() {
            if let Thing::Class(id) = thing
                && let Some((class, index)) = split_instance(&model.classes[id].name.text)
                && let Some(&other @ Thing::Class(other_id)) = shown.get(&(thing.kind(), class))
                && model.classes[other_id].indexed
                && (index <= model.classes[other_id].actors.len() || model.classes[other_id].least.is_some())
            {
                clashes.push((thing, other));
            }
        }
        for (thing, other) in clashes {
            let (name, other) = (thing.name(model), other.name(model));
            self.errors.report(|| {
                let help =
                    if name.span.file == other.span.file { "rename one" } else { "rename one, or one of the files" };
                Diagnostic::error(
                    "names-look-alike",
                    format!("results would show two things as {}", quoted(&name.text)),
                )
                .at(name.span, "this one")
                .at(other.span, "and this one")
                .help(help)
            });
        }
    }
}

/// `t[2]` as `t` and 2, if that is just how an instance is shown.
pub(super) fn split_instance(name: &str) -> Option<(&str, usize)> {
    let (class, digits) = name.strip_suffix(']')?.rsplit_once('[')?;
    Some((class, digits.parse().ok().filter(|_| !digits.starts_with(['0', '+']))?))
}
