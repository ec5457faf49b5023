//! OpenCode's one kind of pattern, for names, paths and commands alike.

/// `*` is any text and `?` any character. A final ` *` may also be missing. Backslashes count as `/`.
#[derive(Clone, Debug)]
pub(super) struct Wildcard {
    text: String,
    /// The lengths of the literal text that every match starts with, and ends with.
    head: usize,
    tail: usize,
}

impl Wildcard {
    pub(super) fn new(pattern: &str) -> Self {
        let text = pattern.replace('\\', "/");
        let bare = text.strip_suffix(" *").unwrap_or(&text);
        let head = bare.find(['*', '?']).unwrap_or(bare.len());
        let tail = text.len() - text.rfind(['*', '?']).map_or(0, |at| at + 1);
        Wildcard { text, head, tail }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn head(&self) -> &str {
        &self.text[..self.head]
    }

    /// `subject` has `/` for its backslashes already.
    pub(super) fn matches(&self, subject: &str) -> bool {
        subject.starts_with(self.head())
            && subject.ends_with(&self.text[self.text.len() - self.tail..])
            && (glob(&self.text, subject) || self.bare().is_some_and(|bare| glob(bare, subject)))
    }

    /// It matches all that `other` does. May say no where the answer is yes.
    pub(super) fn covers(&self, other: &Wildcard) -> bool {
        let takes_star_for_character = self.text.contains('?') && other.text.contains('*');
        !takes_star_for_character && self.matches(&other.text) && other.bare().is_none_or(|bare| self.matches(bare))
    }

    fn bare(&self) -> Option<&str> {
        self.text.strip_suffix(" *")
    }
}

/// Only the latest `*` is ever retried, so the time is at most the product of the lengths.
fn glob(pattern: &str, subject: &str) -> bool {
    let (mut pattern, mut subject) = (pattern.chars(), subject.chars());
    let mut retry = None;
    loop {
        match pattern.next() {
            Some('*') if pattern.as_str().is_empty() => return true,
            Some('*') => retry = Some((pattern.clone(), subject.clone())),
            wanted => match (wanted, subject.next()) {
                (None, None) => return true,
                (Some(wanted), Some(found)) if wanted == '?' || wanted == found => {}
                _ => {
                    let Some((after_star, rest)) = &mut retry else { return false };
                    if rest.next().is_none() {
                        return false;
                    }
                    (pattern, subject) = (after_star.clone(), rest.clone());
                }
            },
        }
    }
}
