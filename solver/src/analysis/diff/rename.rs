//! Gives the old side the new side's names, so that everything else can match by name.

use authlens_grammar::lexer::Lexer;
use authlens_grammar::model::{Arena, Name};
use authlens_grammar::{Diagnostic, Model, normalize_name, quote_name};
use hashbrown::{HashMap, HashSet};

use crate::order::Order;

/// Old names, each with its new one. They apply together, so two names can swap.
pub struct Renames(Vec<(String, String)>);

/// What has become of one rename so far.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    NoOldName,
    NoNewName,
    Taken,
    Applied,
}

/// Backticks are optional, since no name holds one.
fn plain(name: &str) -> String {
    normalize_name(&name.replace('`', "")).into_owned()
}

fn refusal(message: String) -> Diagnostic {
    Diagnostic::error("invalid-rename", message)
}

impl Renames {
    pub fn new(renames: &[(String, String)]) -> Result<Self, Diagnostic> {
        let mut renames: Vec<_> = renames.iter().map(|(old, new)| (plain(old), plain(new))).collect();
        renames.order();
        renames.dedup();
        let (mut olds, mut news) = (HashSet::new(), HashSet::new());
        for (old, new) in &renames {
            if !olds.insert(old.clone()) {
                return Err(refusal(format!("`{old}` is renamed twice")));
            }
            if !news.insert(new.clone()) {
                return Err(refusal(format!("two names are renamed to `{new}`")));
            }
        }
        Ok(Renames(renames))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A condition in the new side's names, as the old side would write it. Only the variables and conditions
    /// that `old` declares are put back, since a value may share its name with something else that is renamed.
    pub fn undo_in(&self, condition: &str, old: &Model) -> String {
        let variables = old.variables.items().iter().map(|variable| &variable.name);
        let names = variables.chain(old.definitions.items().iter().map(|definition| &definition.name));
        let declared: HashSet<&String> = names.map(|name| &name.text).collect();
        let olds: HashMap<_, _> =
            self.0.iter().filter(|it| declared.contains(&it.0)).map(|it| (&it.1, &it.0)).collect();
        let (mut text, mut copied) = (String::new(), 0);
        for (start, _, end) in Lexer::new(condition, 0).filter(|lexeme| lexeme.1.is_name()) {
            if let Some(old) = olds.get(&plain(&condition[start as usize..end as usize])) {
                text += &condition[copied..start as usize];
                text += &quote_name(old);
                copied = end as usize;
            }
        }
        text + &condition[copied..]
    }

    /// `old` under the new names. A rename applies to each kind of thing that both sides have under its names,
    /// and must apply to one.
    pub fn apply(&self, old: &Model, new: &Model) -> Result<Model, Diagnostic> {
        let (mut renamed, mut fits) = (old.clone(), vec![Fit::NoOldName; self.0.len()]);
        macro_rules! rename {
            ($($table:ident),*) => {$(
                let news = new.$table.items().iter().map(|item| &item.name);
                self.rename(&mut renamed.$table, |item| &mut item.name, news, &mut fits);
            )*};
        }
        rename!(classes, groups, variables, definitions, outcomes, configs, assertions);
        for ((old, new), fit) in self.0.iter().zip(fits) {
            let (why, help) = match fit {
                Fit::Applied => continue,
                Fit::NoOldName => (
                    format!("the old side has no `{old}`"),
                    "name a principal, role, group, variable, condition, stage, outcome, configuration or assertion",
                ),
                Fit::NoNewName => (format!("the new side has no `{new}` of that kind"), "write the old name first"),
                Fit::Taken => (format!("the old side has a `{new}` already"), "rename that one too"),
            };
            return Err(refusal(format!("cannot rename `{old}` to `{new}`: {why}")).help(help));
        }
        Ok(renamed)
    }

    fn rename<'n, T>(
        &self,
        table: &mut Arena<T>,
        name: impl Fn(&mut T) -> &mut Name,
        news: impl Iterator<Item = &'n Name>,
        fits: &mut [Fit],
    ) {
        let news: HashSet<&String> = news.map(|name| &name.text).collect();
        let ids: HashMap<String, _> = table.ids().map(|id| (name(&mut table[id]).text.clone(), id)).collect();
        let fit = |(old, new): &(String, String)| match (ids.contains_key(old), news.contains(new)) {
            (false, _) => Fit::NoOldName,
            (true, false) => Fit::NoNewName,
            (true, true) => Fit::Applied,
        };
        let mut here: Vec<Fit> = self.0.iter().map(fit).collect();
        // A new name is free only if its holder is renamed too, and each refusal leaves one more name held.
        let moves = |here: &[Fit], name: &String| {
            self.0.binary_search_by(|(old, _)| old.cmp(name)).is_ok_and(|at| here[at] == Fit::Applied)
        };
        let is_taken = |here: &[Fit], new| ids.contains_key(new) && !moves(here, new);
        while let Some(at) = (0..here.len()).find(|&at| here[at] == Fit::Applied && is_taken(&here, &self.0[at].1)) {
            here[at] = Fit::Taken;
        }
        for (((old, new), here), best) in self.0.iter().zip(here).zip(fits) {
            if here == Fit::Applied {
                name(&mut table[ids[old]]).text.clone_from(new);
            }
            *best = here.max(*best);
        }
    }
}
