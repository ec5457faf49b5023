//! TOML.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Entry, Fault, Node, Value};
use crate::files::File;

pub(crate) fn parse(file: &File) -> Result<Node, Fault> {
    let table = DeTable::parse(&file.text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        Fault { span: file.span(at..at), message: error.message().lines().next().unwrap_or_default().to_owned() }
    })?;
    Ok(node(file, &Spanned::new(table.span(), DeValue::Table(table.into_inner()))))
}

fn node(file: &File, spanned: &Spanned<DeValue>) -> Node {
    let value = match spanned.get_ref() {
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(number) => {
            Value::Number(i64::from_str_radix(number.as_str(), number.radix()).map_or(f64::NAN, |n| n as f64))
        }
        DeValue::Float(number) => Value::Number(number.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::Boolean(value) => Value::Bool(*value),
        DeValue::Datetime(_) => Value::Null,
        DeValue::Array(items) => Value::List(items.iter().map(|item| node(file, item)).collect()),
        DeValue::Table(table) => Value::map(table.iter().map(|(key, value)| Entry {
            key: key.get_ref().to_string(),
            key_span: file.span(key.span()),
            node: node(file, value),
        })),
    };
    Node { span: file.span(spanned.span()), value }
}
