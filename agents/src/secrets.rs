//! Keeps the secrets of a configuration out of whatever is quoted from it.

use std::cmp::Reverse;

const HIDDEN: &str = "<hidden>";
/// A shorter value is a flag or a number, and hiding it would garble everything else.
const SHORTEST: usize = 6;
const SHORTEST_TOKEN: usize = 20;
const ANNOUNCERS: [&str; 9] =
    ["token", "secret", "password", "passwd", "key", "bearer", "basic", "authorization", "pgpassword"];

pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub(crate) fn new(values: &[String]) -> Self {
        // `Bearer abc` also hides `abc` alone.
        let pieces = values.iter().flat_map(|value| value.split_whitespace().skip(1).chain([value.as_str()]));
        let mut values: Vec<String> = pieces.filter(|value| value.len() >= SHORTEST).map(str::to_owned).collect();
        values.sort_by_key(|value| (Reverse(value.len()), value.clone()));
        values.dedup();
        Secrets(values)
    }

    pub(crate) fn are_in(&self, text: &str) -> bool {
        self.hide_quoted(text) != text
    }

    /// For our own sentences, which may quote a little: hides the known values, and whatever looks like a token.
    pub(crate) fn hide(&self, text: &str) -> String {
        self.hide_words(text, |before| before.ends_with('=') && announces(before))
    }

    /// For a file's own text, where a rule may hold a whole command: also hides what follows `Bearer` and the like.
    pub(crate) fn hide_quoted(&self, text: &str) -> String {
        self.hide_words(text, |before| before.ends_with(['=', ' ', '"', '\'', ':']) && announces(before))
    }

    fn hide_words(&self, text: &str, is_announced: impl Fn(&str) -> bool) -> String {
        let text = self.0.iter().fold(text.to_owned(), |text, value| text.replace(value, HIDDEN));
        let is_word = |character: char| character.is_alphanumeric() || "-_+!%".contains(character);
        let (mut shown, mut at) = (String::new(), 0);
        while let Some(start) = text[at..].find(is_word).map(|offset| at + offset) {
            let end = text[start..].find(|character| !is_word(character)).map_or(text.len(), |offset| start + offset);
            let (before, word) = (&text[..start], &text[start..end]);
            let is_token = word.len() >= SHORTEST_TOKEN
                && word.matches(char::is_numeric).count() >= 3
                && word.contains(char::is_alphabetic);
            let is_password = before.ends_with(':') && text[end..].starts_with('@');
            let is_value = word.len() >= SHORTEST && is_announced(before) && !announces(word);
            shown += &text[at..start];
            shown += if is_token || is_password || is_value { HIDDEN } else { word };
            at = end;
        }
        shown + &text[at..]
    }
}

/// Whether the text ends in a word such as `API_KEY`, with only punctuation after it.
fn announces(before: &str) -> bool {
    let words = before.trim_end_matches(['=', ' ', '"', '\'', ':', '\\']);
    let last = words.rsplit(|character: char| !character.is_alphabetic()).next().unwrap_or_default().to_lowercase();
    ANNOUNCERS.iter().any(|word| last == *word || last == format!("api{word}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_hidden_and_ordinary_rules_are_not() {
        let secrets = Secrets::new(&["Bearer hunter22".to_owned(), "1".to_owned()]);
        for (text, shown) in [
            ("echo hunter22 1", "echo <hidden> 1"),
            ("curl -H 'Authorization: Bearer abcdef' x", "curl -H 'Authorization: Bearer <hidden>' x"),
            ("API_KEY=\"swordfish\" make", "API_KEY=\"<hidden>\" make"),
            ("psql postgres://me:pw@db/x", "psql postgres://me:<hidden>@db/x"),
            ("gh auth ghp_0123456789abcdefghij", "gh auth <hidden>"),
        ] {
            assert_eq!(secrets.hide_quoted(text), shown);
        }
        for text in [
            "git push --force-with-lease origin",
            "Read(~/.ssh/id_ed25519)",
            "Read(./secret/production.yml)",
            "\"*.key\": \"deny\"",
        ] {
            assert_eq!(secrets.hide_quoted(text), text);
        }
    }
}
