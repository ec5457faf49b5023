//! What a rule asks of a call's arguments.

use regress::Regex;

use super::outline::{example, forks};

const LONGEST: usize = 2048;
/// The most ways, by [`forks`], in which an expression may be tried against one call.
const MOST_FORKS: f64 = 2e6;
/// Compiling recurses over groups and alternatives.
const MOST_BRANCHINGS: usize = 100;
const USUAL_LENGTH: usize = 100;

#[derive(Clone, Debug)]
pub(super) enum Pattern {
    /// `opening` is how such a command starts among the arguments.
    Prefix { words: String, opening: String },
    Expression {
        source: String,
        /// `None` if it is too intricate to compile safely.
        regex: Option<Regex>,
    },
}

impl Pattern {
    pub(super) fn prefix(words: &str) -> Self {
        let mut opening = format!("\"command\":{}", serde_json::Value::from(words));
        opening.pop();
        Pattern::Prefix { words: words.to_owned(), opening }
    }

    /// Fails, with the reason, where the product drops the rule.
    pub(super) fn expression(source: &str) -> Result<Self, &'static str> {
        if source.encode_utf16().count() > LONGEST {
            return Err("its pattern is longer than 2048 characters");
        }
        if has_nested_repeat(source) {
            return Err("its pattern has a repeat after a `(`, and later a repeated group, which is taken as unsafe");
        }
        let regex = (source.matches(['(', '|']).count() <= MOST_BRANCHINGS).then(|| Regex::new(needed(source)));
        let regex = regex.transpose().map_err(|_| "its pattern is not a JavaScript regular expression")?;
        Ok(Pattern::Expression { source: source.to_owned(), regex })
    }

    /// `None` if finding out could take too long.
    pub(super) fn matches(&self, arguments: &str) -> Option<bool> {
        match self {
            Pattern::Prefix { opening, .. } => Some(arguments.split(opening.as_str()).skip(1).any(|rest| {
                rest.starts_with(|next: char| next.is_whitespace() || next == '"') || rest.starts_with("\\\"")
            })),
            Pattern::Expression { source, regex } => {
                let length = USUAL_LENGTH.max(arguments.len() / 4);
                let regex = regex.as_ref().filter(|_| forks(needed(source), length) <= MOST_FORKS)?;
                Some(regex.find(arguments).is_some())
            }
        }
    }

    pub(super) fn is_too_costly(&self) -> bool {
        self.matches("").is_none()
    }

    /// Whether it surely matches every command that `other` does.
    pub(super) fn covers(&self, other: &Pattern) -> bool {
        match (self, other) {
            (Pattern::Prefix { words, .. }, Pattern::Prefix { words: longer, .. }) => {
                longer.strip_prefix(words).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
            }
            (Pattern::Expression { source, .. }, Pattern::Expression { source: same, .. }) => source == same,
            _ => false,
        }
    }

    /// A guess at the shortest value that its author had in mind.
    pub(super) fn sample(&self) -> String {
        match self {
            Pattern::Prefix { words, .. } => words.trim_end_matches(['*', ':', ' ']).to_owned(),
            Pattern::Expression { source, .. } => {
                let text = example(source);
                let value = text.rsplit_once("\":").map_or(&*text, |(_, value)| value);
                value.trim_matches(['"', ' ', '\0', '}']).to_owned()
            }
        }
    }
}

/// A search gains nothing from a leading `.*`, and takes far longer with it.
fn needed(source: &str) -> &str {
    source.strip_prefix(".*").filter(|rest| !rest.starts_with(['?', '*', '+', '{'])).unwrap_or(source)
}

/// The product's own test, which goes by the characters alone, whether or not they are escaped.
fn has_nested_repeat(source: &str) -> bool {
    source.match_indices('(').any(|(at, _)| {
        let rest = &source[at..];
        let repeat = rest.find(['*', '+', '?', '{', ')']).filter(|&at| !rest[at..].starts_with(')'));
        let line = repeat.and_then(|at| rest[at..].lines().next()).unwrap_or_default();
        [")*", ")+", ")?", "){"].iter().any(|end| line.contains(end))
    })
}
