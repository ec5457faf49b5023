//! Patterns for commands, tool names and hosts, in which `*` is the only special character.

/// Whether `pattern` covers all of `text`, with `*` for any run of characters.
pub(super) fn matches(pattern: &str, text: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(rest) = pieces.next().and_then(|first| text.strip_prefix(first)) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)).is_some_and(|rest| rest.ends_with(last))
}

/// What stands in the brackets of a `Bash` rule.
#[derive(Clone, Debug)]
pub(super) struct CommandPattern(String);

impl CommandPattern {
    pub(super) fn new(written: &str) -> Self {
        let written = written.trim();
        CommandPattern(written.strip_suffix(":*").map_or_else(|| written.to_owned(), |start| format!("{start} *")))
    }

    /// With a final `:*` as ` *`.
    pub(super) fn text(&self) -> &str {
        &self.0
    }

    pub(super) fn is_exact(&self) -> bool {
        !self.0.contains('*')
    }

    /// The command without arguments, which a lone final ` *` also covers.
    fn bare(&self) -> Option<&str> {
        self.0.strip_suffix(" *").filter(|start| !start.contains('*'))
    }

    pub(super) fn matches(&self, command: &str) -> bool {
        matches(&self.0, command) || self.bare() == Some(command)
    }

    /// Only a `*` of this pattern can match one of the other's, so matching its text covers all that it stands for.
    pub(super) fn covers(&self, other: &CommandPattern) -> bool {
        self.matches(&other.0) && other.bare().is_none_or(|bare| self.matches(bare))
    }

    /// The plainest command that it is about.
    pub(super) fn example(&self) -> Option<String> {
        let words = self.bare().unwrap_or(&self.0).split(' ');
        let filled: Vec<String> =
            words.map(|word| if word == "*" { "x".to_owned() } else { word.replace('*', "") }).collect();
        Some(filled.join(" ")).filter(|command| !self.0.starts_with("* ") && self.matches(command))
    }
}

/// A leading `*.` stands for any subdomains, and a lone `*` for any host. Any other `*` stays within one label.
pub(super) fn matches_host(pattern: &str, host: &str) -> bool {
    let pattern = pattern.trim().trim_end_matches('.').to_lowercase();
    let parent = pattern.strip_prefix("*.");
    let wanted: Vec<&str> = parent.unwrap_or(&pattern).rsplit('.').collect();
    let labels: Vec<&str> = host.trim_end_matches('.').rsplit('.').collect();
    let has_depth = if parent.is_some() { labels.len() > wanted.len() } else { labels.len() == wanted.len() };
    pattern == "*" || has_depth && wanted.iter().zip(labels).all(|(wanted, label)| matches(wanted, label))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_definition(pattern: &[u8], text: &[u8]) -> bool {
        match pattern.split_first() {
            None => text.is_empty(),
            Some((b'*', rest)) => (0..=text.len()).any(|skipped| by_definition(rest, &text[skipped..])),
            Some((first, rest)) => text.first() == Some(first) && by_definition(rest, &text[1..]),
        }
    }

    fn all_texts(letters: &str, longest: usize) -> Vec<String> {
        let mut texts = vec![String::new()];
        for len in 0..longest {
            let shorter: Vec<String> = texts.iter().filter(|text| text.len() == len).cloned().collect();
            texts.extend(shorter.iter().flat_map(|text| letters.chars().map(move |letter| format!("{text}{letter}"))));
        }
        texts
    }

    #[test]
    fn matching_agrees_with_its_definition_on_every_short_text() {
        let texts = all_texts("ab", 6);
        for pattern in all_texts("ab*", 5) {
            for text in &texts {
                assert_eq!(
                    matches(&pattern, text),
                    by_definition(pattern.as_bytes(), text.as_bytes()),
                    "{pattern} {text}"
                );
            }
        }
    }

    #[test]
    fn a_pattern_that_covers_another_matches_all_that_the_other_does() {
        let patterns: Vec<_> = all_texts("a *", 4).iter().map(|text| CommandPattern::new(text)).collect();
        let texts = all_texts("ab ", 4);
        for wide in &patterns {
            for narrow in patterns.iter().filter(|narrow| wide.covers(narrow)) {
                assert!(texts.iter().all(|text| !narrow.matches(text) || wide.matches(text)), "{wide:?} {narrow:?}");
            }
        }
    }
}
