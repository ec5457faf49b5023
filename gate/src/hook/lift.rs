//! Targets that a tool takes inside a text. Each is made an argument of its own, for the policy to name.

use serde_json::{Map, Value};

use super::{Host, MessageError};

const FILE_HEADERS: [&str; 4] = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

/// Whether the gate sees other arguments than the host does.
pub(super) fn applies(host: Host, tool: &str) -> bool {
    matches!((host, tool), (Host::Codex, "apply_patch") | (Host::Gemini, "web_fetch"))
}

pub(super) fn targets(host: Host, tool: &str, arguments: &mut Map<String, Value>) -> Result<(), MessageError> {
    if !applies(host, tool) {
        return Ok(());
    }
    let text = |key: &str| arguments.get(key).and_then(Value::as_str).unwrap_or_default();
    let (key, found): (&str, Vec<&str>) = match host {
        Host::Codex => ("files", files(text("command"))?),
        _ => ("urls", text("prompt").split(is_javascript_space).filter(|token| token.contains("://")).collect()),
    };
    let found = found.into();
    arguments.insert(key.to_owned(), found);
    Ok(())
}

/// A patch without any is refused, since its format may have changed.
fn files(patch: &str) -> Result<Vec<&str>, MessageError> {
    let named =
        patch.lines().filter_map(|line| FILE_HEADERS.iter().find_map(|header| line.trim().strip_prefix(header)));
    Some(named.map(str::trim).collect::<Vec<_>>())
        .filter(|files| !files.is_empty())
        .ok_or(MessageError::PatchWithoutFiles)
}

/// An address must end where the host ends it.
fn is_javascript_space(each: char) -> bool {
    (each.is_whitespace() && each != '\u{85}') || each == '\u{FEFF}'
}
