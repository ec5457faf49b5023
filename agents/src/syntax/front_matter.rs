//! The YAML between two `---` lines at the top of a Markdown file.

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};

use super::tree::DEEPEST;
use super::{Entry, Fault, Node, Value};
use crate::files::File;

/// `None` if the file has none.
pub(crate) fn parse(file: &File) -> Result<Option<Node>, Fault> {
    let mut lines = file.text.split_inclusive('\n');
    let Some(start) = lines.next().filter(|line| line.trim_end() == "---").map(str::len) else { return Ok(None) };
    let len: usize = lines.take_while(|line| line.trim_end() != "---").map(str::len).sum();
    if start + len == file.text.len() {
        return Ok(None);
    }
    let yaml = &file.text[start..start + len];
    let offsets = yaml.char_indices().map(|(at, _)| start + at).chain([start + len]).collect();
    let mut reader = Reader { file, parser: Parser::new_from_str(yaml), offsets };
    Ok(Some(reader.node(0)?.unwrap_or_else(Node::empty_map)))
}

struct Reader<'f> {
    file: &'f File,
    parser: Parser<'f, StrInput<'f>>,
    /// The parser counts characters. This gives each one's byte in the file.
    offsets: Vec<usize>,
}

impl Reader<'_> {
    fn offset(&self, characters: usize) -> usize {
        self.offsets[characters.min(self.offsets.len() - 1)]
    }

    fn fault(&self, characters: usize, message: &str) -> Fault {
        Fault { span: self.file.span(self.offset(characters)..self.offset(characters)), message: message.to_owned() }
    }

    /// `None` at the end of what encloses it.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, Fault> {
        let Some(next) = self.parser.next() else { return Ok(None) };
        let (event, place) = next.map_err(|error| self.fault(error.marker().index(), error.info()))?;
        let mut span = self.file.span(self.offset(place.start.index())..self.offset(place.end.index()));
        let value = match event {
            Event::StreamStart | Event::DocumentStart(_) | Event::Nothing => return self.node(depth),
            Event::StreamEnd | Event::DocumentEnd | Event::SequenceEnd | Event::MappingEnd => return Ok(None),
            Event::Alias(_) => return Err(self.fault(place.start.index(), "YAML aliases are not read")),
            _ if depth > DEEPEST => {
                return Err(self.fault(place.start.index(), "it is nested more than 100 levels deep"));
            }
            Event::Scalar(text, ScalarStyle::Plain, ..) => match &*text {
                "" | "~" | "null" | "Null" | "NULL" => Value::Null,
                "true" | "True" | "TRUE" => Value::Bool(true),
                "false" | "False" | "FALSE" => Value::Bool(false),
                _ => text
                    .parse()
                    .ok()
                    .filter(|number: &f64| number.is_finite())
                    .map_or_else(|| Value::Text(text.to_string()), Value::Number),
            },
            Event::Scalar(text, ..) => Value::Text(text.into_owned()),
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                let mut items = Vec::new();
                while let Some(item) = self.node(depth + 1)? {
                    span.end = span.end.max(item.span.end);
                    items.push(item);
                }
                if matches!(event, Event::SequenceStart(..)) { Value::List(items) } else { self.map(items) }
            }
        };
        Ok(Some(Node { span, value }))
    }

    fn map(&self, keys_and_values: Vec<Node>) -> Value {
        let mut items = keys_and_values.into_iter();
        Value::map(std::iter::from_fn(|| {
            let (key, node) = (items.next()?, items.next()?);
            let written = &self.file.text[key.span.start as usize..key.span.end as usize];
            Some(Entry { key: key.text().unwrap_or(written).to_owned(), key_span: key.span, node })
        }))
    }
}
