//! An agent file's front matter, as OpenCode parses it.

use std::collections::HashSet;

use saphyr_parser::{Event, Parser};

use super::schema;
use crate::files::File;
use crate::syntax::{Fault, Node, front_matter};

pub(super) fn parse(file: &File) -> Result<Option<Node>, Fault> {
    // The second try looks for both `---` lines afresh, and is more particular about them.
    let has_second_try = !file.has_bom && file.text.lines().next() == Some("---") && file.text.contains("\n---");
    strictly(&closed(file))
        .or_else(|fault| if has_second_try { strictly(&with_colons_tolerated(file)) } else { Err(fault) })
}

/// Front matter that is never closed runs to the end of the file.
fn closed(file: &File) -> File {
    let is_closed = file.text.lines().skip(1).any(|line| line.trim_end() == "---");
    let ending = match (is_closed, file.text.ends_with('\n')) {
        (true, _) => "",
        (false, true) => "---",
        (false, false) => "\n---",
    };
    File { text: file.text.clone() + ending, ..file.clone() }
}

fn strictly(file: &File) -> Result<Option<Node>, Fault> {
    let node = front_matter::parse(file)?;
    if node.is_some() && repeats_key(&file.text) {
        return Err(schema::fault(file.span(0..0), "its front matter repeats a key", "write each key once"));
    }
    Ok(node)
}

/// On a second try, OpenCode takes a top-level value with a colon in it as plain text. Offsets are kept.
fn with_colons_tolerated(file: &File) -> File {
    let tolerate = |line: &str| match line.split_once(':') {
        Some((key, value))
            if key.trim_end().chars().all(|each| each.is_ascii_alphanumeric() || each == '_')
                && key.starts_with(|first: char| !first.is_ascii_digit())
                && value.contains(':')
                && !value.trim_start().starts_with(['"', '\'']) =>
        {
            let is_plain = |each: char| !each.is_ascii_punctuation();
            format!("{key}:{}", value.chars().map(|each| if is_plain(each) { each } else { '_' }).collect::<String>())
        }
        _ => line.to_owned(),
    };
    File { text: file.text.split_inclusive('\n').map(tolerate).collect(), ..file.clone() }
}

/// In the first YAML document of `text`.
fn repeats_key(text: &str) -> bool {
    // For each open map, its keys and whether a key comes next. `None` for a list.
    let mut open: Vec<Option<(HashSet<String>, bool)>> = Vec::new();
    for (event, _) in Parser::new_from_str(text).map_while(Result::ok) {
        match event {
            Event::DocumentEnd => break,
            Event::MappingEnd | Event::SequenceEnd => drop(open.pop()),
            _ => {
                if let Some(Some((keys, is_key))) = open.last_mut() {
                    if let Event::Scalar(key, ..) = &event
                        && *is_key
                        && !keys.insert(key.to_string())
                    {
                        return true;
                    }
                    *is_key = !*is_key;
                }
                match event {
                    Event::MappingStart(..) => open.push(Some((HashSet::new(), true))),
                    Event::SequenceStart(..) => open.push(None),
                    _ => {}
                }
            }
        }
    }
    false
}
