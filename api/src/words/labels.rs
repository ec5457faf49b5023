//! Names among words.

use std::borrow::Cow;

use authlens_grammar::model::ActorId;
use authlens_grammar::{Model, printable, quote_name};
use authlens_solver::Band;

/// A name among other words: printable, and in backticks unless it is clearly one word.
/// It starts with a letter, a digit, `_` or a backtick, so no spreadsheet takes it for a formula.
pub fn label(name: &str) -> Cow<'_, str> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let is_simple = name.starts_with(is_word) && name.chars().all(|each| is_word(each) || "-.@/".contains(each));
    if is_simple || quote_name(name) == name { printable(name) } else { format!("`{}`", printable(name)).into() }
}

/// The [`label`] of a principal: `alice` or `t[2]`.
pub fn actor_label(model: &Model, actor: ActorId) -> String {
    let class = &model.classes[model.class_of(actor)];
    let name = label(&class.name.text);
    if class.indexed { format!("{name}[{}]", actor.0 - class.actors.start + 1) } else { name.into_owned() }
}

/// `age <= 143`, or `any age`.
pub fn band_label(model: &Model, band: &Band) -> String {
    match band.condition(model) {
        Some(condition) => printable(&condition).into_owned(),
        None => format!("any {}", label(&model.variables[band.variable].name.text)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_that_could_be_misread_gets_backticks() {
        for name in ["alice", "ci-bot", "ana@example.org", "codex.assistant", "config", "1st", "नमस्ते"] {
            assert_eq!(label(name), name);
        }
        for name in ["a, b", "a b", "=1+1", "-x", "@here", "t[1]"] {
            assert_eq!(label(name), format!("`{name}`"));
        }
    }
}
