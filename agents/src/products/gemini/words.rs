//! The rough reading of a shell line that the product uses beside its real parser.

/// Words without their quotes, and each operator's characters as words of their own. A variable is empty.
pub(super) fn split(line: &str) -> Vec<String> {
    let mut words = Vec::new();
    let (mut word, mut quote): (Option<String>, Option<char>) = (None, None);
    let mut rest = line.chars().peekable();
    let is_in_name = |each: &char| each.is_ascii_alphanumeric() || *each == '_';
    while let Some(each) = rest.next() {
        match (quote, each) {
            (Some(open), _) if open == each => quote = None,
            (Some('"'), '\\') => {
                word.get_or_insert_default().push(rest.next_if(|it| "\"\\$".contains(*it)).unwrap_or(each))
            }
            (None | Some('"'), '$') if rest.peek().is_some_and(|next| is_in_name(next) || *next == '{') => {
                word.get_or_insert_default();
                if rest.next() == Some('{') {
                    rest.find(|&next| next == '}');
                } else {
                    while rest.next_if(is_in_name).is_some() {}
                }
            }
            (Some(_), _) => word.get_or_insert_default().push(each),
            (None, '\'' | '"') => (quote, word) = (Some(each), Some(word.unwrap_or_default())),
            (None, '\\') => word.get_or_insert_default().extend(rest.next()),
            (None, '#') => break,
            (None, '|' | '&' | ';' | '(' | ')' | '<' | '>') => {
                words.extend(word.take().into_iter().chain([each.into()]))
            }
            (None, _) if each.is_whitespace() => words.extend(word.take()),
            (None, _) => word.get_or_insert_default().push(each),
        }
    }
    words.extend(word);
    words
}

/// The line that `sh -c`, `bash -c` or `zsh -c` runs. No other flag may come first.
pub(super) fn unwrapped(command: &str) -> Option<String> {
    let (program, rest) = command.split_once(char::is_whitespace)?;
    let (flag, rest) = rest.trim_start().split_once(char::is_whitespace)?;
    let name = program.rsplit('/').next()?.to_lowercase();
    if !["sh", "bash", "zsh"].contains(&name.as_str()) || !flag.eq_ignore_ascii_case("-c") {
        return None;
    }
    let rest = rest.trim();
    let within = |quote: char| rest.strip_prefix(quote)?.strip_suffix(quote);
    Some(match (within('"'), &split(rest)[..]) {
        (Some(_), [only]) if !rest.contains('$') => only.clone(),
        (inside, _) => inside.or(within('\'')).unwrap_or(rest).to_owned(),
    })
}
