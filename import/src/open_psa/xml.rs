//! A text as an XML document, and the parts of an element that every step reads.

use roxmltree::{Document, Node, ParsingOptions};

use super::problem::{Place, Problem};

pub(super) fn parse(file: usize, text: &str) -> Result<Document<'_>, Problem> {
    // The format's own examples open with `<!DOCTYPE opsa-mef>`. No external entity is ever read.
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| {
        use roxmltree::Error::{UnclosedRootNode, UnexpectedEndOfStream};
        let start = match error {
            UnclosedRootNode | UnexpectedEndOfStream => text.trim_end().len(),
            _ => offset(text, error.pos()),
        };
        Problem::new("malformed-xml", Place { file, start, end: start }, format!("malformed XML: {error}"))
    })
}

fn offset(text: &str, position: roxmltree::TextPos) -> usize {
    let (row, column) = (position.row.saturating_sub(1) as usize, position.col.saturating_sub(1) as usize);
    let line_start: usize = text.split_inclusive('\n').take(row).map(str::len).sum();
    line_start + text[line_start..].chars().take(column).map(char::len_utf8).sum::<usize>()
}

pub(super) fn name_of<'a>(file: usize, element: Node<'a, 'a>) -> Result<&'a str, Problem> {
    let name = element.attribute("name").map(str::trim).filter(|name| !name.is_empty());
    name.ok_or_else(|| Problem::invalid(file, element, format!("`<{}>` needs a `name`", element.tag_name().name())))
}

pub(super) fn is_annotation(tag: &str) -> bool {
    matches!(tag, "label" | "attributes")
}

/// The children that say what a thing is.
pub(super) fn content<'a>(element: Node<'a, 'a>) -> impl Iterator<Item = Node<'a, 'a>> {
    element.children().filter(|child| child.is_element() && !is_annotation(child.tag_name().name()))
}
