//! The outline of a regular expression: how costly it is, and what it is about.

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Literal(char),
    /// One of several characters. It is wide if they are most of them.
    Class {
        example: char,
        is_wide: bool,
    },
    Anchor,
    Open {
        is_lookaround: bool,
    },
    Close,
    Or,
    Repeat {
        least: usize,
        is_single: bool,
    },
}

type Tokens = std::iter::Peekable<std::vec::IntoIter<Token>>;

/// Good enough to estimate and to guess with. Matching does not use it.
fn tokens(source: &str) -> Vec<Token> {
    let mut rest = source.chars().peekable();
    let mut found = Vec::new();
    while let Some(each) = rest.next() {
        found.push(match each {
            '\\' => escaped(&mut rest),
            '.' => Token::Class { example: 'x', is_wide: true },
            '^' | '$' => Token::Anchor,
            '|' => Token::Or,
            ')' => Token::Close,
            '(' => {
                let marked = rest.next_if_eq(&'?').and_then(|_| rest.find(|each| ":=!>".contains(*each)));
                Token::Open { is_lookaround: matches!(marked, Some('=' | '!')) }
            }
            '[' => {
                let mut members = Vec::new();
                while let Some(member) = rest.next().filter(|&member| member != ']') {
                    members.push(if member == '\\' { escaped(&mut rest) } else { Token::Literal(member) });
                }
                let is_wide = members.iter().any(|member| matches!(member, Token::Class { is_wide: true, .. }));
                match members.first() {
                    Some(Token::Literal('^')) | None => Token::Class { example: 'x', is_wide: true },
                    Some(&(Token::Literal(example) | Token::Class { example, .. })) => {
                        Token::Class { example, is_wide }
                    }
                    Some(_) => Token::Class { example: 'x', is_wide },
                }
            }
            '?' if matches!(found.last(), Some(Token::Repeat { .. })) => continue,
            '*' | '+' | '?' => Token::Repeat { least: usize::from(each == '+'), is_single: each == '?' },
            '{' if rest.peek().is_some_and(char::is_ascii_digit) => {
                let bounds: String =
                    std::iter::from_fn(|| rest.next_if(|&it| it.is_ascii_digit() || it == ',')).collect();
                rest.next_if_eq(&'}');
                let least = bounds.split(',').next().and_then(|least| least.parse().ok());
                Token::Repeat { least: least.unwrap_or(usize::MAX), is_single: false }
            }
            other => Token::Literal(other),
        });
    }
    found
}

fn escaped(rest: &mut impl Iterator<Item = char>) -> Token {
    match rest.next().unwrap_or('\\') {
        'b' | 'B' => Token::Anchor,
        's' => Token::Class { example: ' ', is_wide: false },
        'd' => Token::Class { example: '1', is_wide: false },
        'w' => Token::Class { example: 'x', is_wide: false },
        'S' | 'D' => Token::Class { example: 'x', is_wide: true },
        'W' => Token::Class { example: ' ', is_wide: true },
        '0' => Token::Literal('\0'),
        'x' => Token::Literal(u8::from_str_radix(&rest.take(2).collect::<String>(), 16).map_or('x', char::from)),
        other => Token::Literal(other),
    }
}

/// Roughly how many ways a backtracking search can go in a text of this length.
pub(super) fn forks(source: &str, length: usize) -> f64 {
    let tokens = tokens(source);
    // For each open group: the ways of its finished alternatives, and of the present one.
    let (mut outer, mut done, mut ways) = (Vec::new(), 0.0, 1.0);
    let (mut last, mut of_group) = (Token::Anchor, 1.0);
    for (position, &token) in tokens.iter().enumerate() {
        match token {
            Token::Open { .. } => outer.push((std::mem::take(&mut done), std::mem::replace(&mut ways, 1.0))),
            Token::Or => done += std::mem::replace(&mut ways, 1.0),
            Token::Close => {
                of_group = done + ways;
                (done, ways) = outer.pop().unwrap_or((0.0, 1.0));
                ways *= of_group;
            }
            Token::Repeat { least, .. } if least > length * 10 => return f64::INFINITY,
            Token::Repeat { is_single: true, .. } => ways *= 2.0,
            Token::Repeat { .. } => {
                let is_pinned = matches!(tokens.get(position + 1), Some(Token::Literal(_)))
                    && !matches!(tokens.get(position + 2), Some(Token::Repeat { .. }));
                ways *= match last {
                    Token::Close if of_group > 1.0 => return f64::INFINITY,
                    _ if position + 1 == tokens.len() => 1.0,
                    Token::Class { example: ' ', is_wide: false } => 2.0,
                    Token::Class { is_wide: true, .. } | Token::Close if !is_pinned => length as f64,
                    _ => length as f64 / 10.0,
                };
            }
            _ => {}
        }
        last = token;
    }
    let starts = if matches!(tokens.first(), Some(Token::Class { .. })) { length as f64 } else { 1.0 };
    (done + ways) * starts
}

/// A short text that the expression probably matches.
pub(super) fn example(source: &str) -> String {
    sample(&mut tokens(source).into_iter().peekable())
}

/// The first alternative, up to the end of the present group. A `.*` within a command becomes a space.
fn sample(tokens: &mut Tokens) -> String {
    let (mut text, mut is_first) = (String::new(), true);
    while let Some(token) = tokens.next().filter(|&token| token != Token::Close) {
        let piece = match token {
            Token::Literal(example) | Token::Class { example, .. } => example.to_string(),
            Token::Open { is_lookaround } => Some(sample(tokens)).filter(|_| !is_lookaround).unwrap_or_default(),
            _ => String::new(),
        };
        is_first &= token != Token::Or;
        let piece = match tokens.next_if(|next| matches!(next, Token::Repeat { .. })) {
            Some(Token::Repeat { least: 0, .. }) => {
                let is_gap = matches!(token, Token::Class { is_wide: true, .. })
                    && text.ends_with(char::is_alphanumeric)
                    && matches!(tokens.peek(), Some(Token::Literal('-' | 'a'..='z')));
                if is_gap { " ".to_owned() } else { String::new() }
            }
            _ => piece,
        };
        if is_first {
            text += &piece;
        }
    }
    text
}
