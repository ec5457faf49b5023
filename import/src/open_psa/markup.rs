//! Refuses what the other steps would pass over, where it may have been meant to count.

use roxmltree::{Attribute, Document, NS_XML_URI, Node};

use super::problem::{Place, Problem};

const SCHEMA_INSTANCE: &str = "http://www.w3.org/2001/XMLSchema-instance";

pub(super) fn check(file: usize, document: &Document, problems: &mut Vec<Problem>) {
    let mut open = vec![document.root_element()];
    while let Some(element) = open.pop() {
        let tag = element.tag_name().name();
        if let Some(known) = attributes_of(tag) {
            for attribute in element.attributes().filter(|attribute| !is_allowed(attribute, known)) {
                problems.push(unknown_attribute(file, element, &attribute, known));
            }
            if !is_opaque(tag) {
                for child in element.children() {
                    if child.is_element() {
                        open.push(child);
                    } else if child.is_text() && child.text().is_some_and(|text| !text.trim_start().is_empty()) {
                        problems.push(stray_text(file, tag, child));
                    }
                }
            }
        }
        if is_opaque(tag) {
            problems.extend(element.descendants().skip(1).find(|&inner| is_logic(inner)).map(|inner| {
                let message = format!("`<{}>` cannot stand inside `<{tag}>`", inner.tag_name().name());
                Problem::invalid(file, inner, message)
                    .help("it would be left out of the tree; check the tags around it")
            }));
        }
    }
}

/// `None` for an element that holds no logic, or that a later step refuses.
fn attributes_of(tag: &str) -> Option<&'static [&'static str]> {
    Some(match tag {
        "opsa-mef" | "gate" | "basic-event" | "house-event" => &["name"],
        "define-fault-tree" | "define-component" => &["name", "role"],
        "define-gate" | "define-basic-event" | "define-house-event" => &["name", "role"],
        "define-CCF-group" => &["name", "model", "role"],
        "factor" => &["level"],
        "members" | "factors" | "distribution" => &[],
        "event" => &["name", "type"],
        "constant" => &["value"],
        "atleast" => &["min"],
        "cardinality" => &["min", "max"],
        "model-data" | "and" | "or" | "not" | "xor" | "iff" | "nand" | "nor" | "imply" => &[],
        _ => return None,
    })
}

/// Its content is prose or probabilities.
fn is_opaque(tag: &str) -> bool {
    matches!(tag, "label" | "attributes" | "define-basic-event" | "factor" | "distribution")
        || is_numeric_definition(tag)
}

pub(super) fn is_numeric_definition(tag: &str) -> bool {
    matches!(tag, "define-parameter" | "define-extern-library" | "define-extern-function")
}

/// `and`, `or` and `not` are no sign of logic, since probabilities are computed with them too.
fn is_logic(node: Node) -> bool {
    let tag = node.tag_name().name();
    tag.starts_with("define-")
        || matches!(tag, "event" | "gate" | "basic-event" | "house-event" | "constant" | "include")
}

fn is_allowed(attribute: &Attribute, known: &[&str]) -> bool {
    match attribute.namespace() {
        None => known.contains(&attribute.name()),
        Some(NS_XML_URI) => matches!(attribute.name(), "lang" | "space" | "base" | "id"),
        Some(SCHEMA_INSTANCE) => matches!(attribute.name(), "schemaLocation" | "noNamespaceSchemaLocation"),
        Some(_) => false,
    }
}

fn unknown_attribute(file: usize, element: Node, attribute: &Attribute, known: &[&str]) -> Problem {
    let written = element.document().input_text().get(attribute.range_qname()).unwrap_or(attribute.name());
    let message = format!("`<{}>` has no attribute `{written}`", element.tag_name().name());
    Problem::invalid(file, element, message).help(match known {
        [] => "it takes none".to_owned(),
        _ => format!("it takes `{}`", known.join("` and `")),
    })
}

fn stray_text(file: usize, parent: &str, node: Node) -> Problem {
    let written = node.document().input_text().get(node.range()).unwrap_or_default().trim_start();
    let start = node.range().end - written.len();
    let place = Place { file, start, end: start + written.lines().next().unwrap_or_default().trim_end().len() };
    let problem = Problem::new("invalid-open-psa", place, format!("text cannot stand inside `<{parent}>`"));
    problem.help("if this is a tag, a `<` is missing; a remark goes in `<!-- -->`")
}
