//! The patterns of rulesets and of CODEOWNERS. Matching takes at most a pattern's length times a name's.

use std::str::Chars;

/// GitHub matches refs with Ruby's `fnmatch`, yet says that it supports neither `\` nor `[^`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Ruby,
    Plain,
}

/// A part of a pattern: any run of items, or one item.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Piece<T> {
    Run,
    One(T),
}

/// The characters in the ranges, or those outside them.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Class {
    is_negated: bool,
    ranges: Vec<[char; 2]>,
}

/// What stands between two slashes.
type Segment = Vec<Piece<Class>>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Pattern(Vec<Piece<Segment>>);

fn matches<P, T>(pieces: &[Piece<P>], items: &[T], fits: impl Fn(&P, &T) -> bool) -> bool {
    // Only the last run need ever take more.
    let (mut piece, mut item, mut last_run) = (0, 0, None);
    while item < items.len() {
        match (pieces.get(piece), last_run) {
            (Some(Piece::Run), _) => (piece, last_run) = (piece + 1, Some((piece + 1, item))),
            (Some(Piece::One(one)), _) if fits(one, &items[item]) => (piece, item) = (piece + 1, item + 1),
            (_, Some((after, from))) => (piece, item, last_run) = (after, from + 1, Some((after, from + 1))),
            (_, None) => return false,
        }
    }
    pieces[piece..].iter().all(|piece| matches!(piece, Piece::Run))
}

/// `None` if it is malformed.
fn segment(text: &str, reading: Reading, has_classes: bool) -> Option<Segment> {
    let (mut pieces, mut rest) = (Vec::new(), text.chars());
    while let Some(next) = rest.next() {
        pieces.push(match next {
            '*' => Piece::Run,
            '?' => Piece::One(Class { is_negated: true, ranges: Vec::new() }),
            '[' if has_classes => Piece::One(class(&mut rest, reading)?),
            '[' => return None,
            _ => Piece::One(Class { is_negated: false, ranges: vec![[unescaped(next, &mut rest, reading)?; 2]] }),
        });
    }
    Some(pieces)
}

fn unescaped(first: char, rest: &mut Chars, reading: Reading) -> Option<char> {
    if first == '\\' && reading == Reading::Ruby { rest.next() } else { Some(first) }
}

fn class(rest: &mut Chars, reading: Reading) -> Option<Class> {
    let is_negated = rest.as_str().starts_with('!') || rest.as_str().starts_with('^') && reading == Reading::Ruby;
    if is_negated {
        rest.next();
    }
    let mut ranges = Vec::new();
    loop {
        let low = match rest.next()? {
            ']' => return Some(Class { is_negated, ranges }),
            first => unescaped(first, rest, reading)?,
        };
        let is_range = rest.as_str().starts_with('-') && !rest.as_str().starts_with("-]");
        ranges.push([low, if is_range { unescaped(rest.nth(1)?, rest, reading)? } else { low }]);
    }
}

/// As `File.fnmatch` with `FNM_PATHNAME`, where a final `**` is just `*`.
pub(super) fn ref_matches(pattern: &str, name: &str, reading: Reading) -> bool {
    let last = pattern.matches('/').count();
    let pieces = pattern.split('/').enumerate().map(|(position, text)| match text {
        "**" if position < last => Some(Piece::Run),
        _ => segment(text, reading, true).map(Piece::One),
    });
    pieces.collect::<Option<_>>().is_some_and(|pieces| Pattern(pieces).matches(name))
}

impl Pattern {
    /// A pattern of CODEOWNERS: one of gitignore, less `!`, `[ ]` and `\#`. `None` if it is invalid.
    pub(super) fn of_codeowners(text: &str) -> Option<Self> {
        if text.starts_with('!') || text.starts_with("\\#") || text.contains("***") {
            return None;
        }
        let (is_folder, text) = text.strip_suffix('/').map_or((false, text), |text| (true, text));
        let mut pieces = if text.contains('/') { Vec::new() } else { vec![Piece::Run] };
        for text in text.strip_prefix('/').unwrap_or(text).split('/') {
            pieces.push(match text {
                "" => return None,
                "**" => Piece::Run,
                _ => Piece::One(segment(text, Reading::Ruby, false)?),
            });
        }
        let any_name = Piece::One(vec![Piece::Run]);
        if pieces.last() == Some(&Piece::Run) {
            pieces.push(any_name.clone());
        }
        // A folder covers all below it, but `docs/*` only its own files.
        if is_folder {
            pieces.extend([Piece::Run, any_name]);
        } else if pieces.last() != Some(&any_name) {
            pieces.push(Piece::Run);
        }
        pieces.dedup_by(|a, b| *a == Piece::Run && *b == Piece::Run);
        Some(Pattern(pieces))
    }

    pub(super) fn matches_every_path(&self) -> bool {
        self.0 == [Piece::Run, Piece::One(vec![Piece::Run])]
    }

    pub(super) fn matches(&self, path: &str) -> bool {
        let names: Vec<Vec<char>> = path.split('/').map(|name| name.chars().collect()).collect();
        let is_in = |class: &Class, each: &char| {
            class.is_negated
                != class.ranges.iter().any(|[low, high]| each == low || each == high || (low..high).contains(&each))
        };
        matches(&self.0, &names, |segment, name| matches(segment, name, is_in))
    }
}
