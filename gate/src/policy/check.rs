//! Mistakes in a policy.

use authlens_grammar::{Diagnostic, suggest};

use super::{Policy, Repair, Tool, mistake};

const MOST_SHOWN: usize = 20;

/// For text that is not TOML, or not of a policy's shape.
pub(super) fn syntax(text: &str, error: &toml::de::Error) -> Diagnostic {
    let range = error.span().unwrap_or_default();
    let message =
        error.message().trim().replace("unknown field", "unknown key").replace("unknown variant", "unknown value");
    let line = text.get(range.start..).and_then(|rest| rest.lines().next()).unwrap_or_default();
    let mut quoted = message.split('`').skip(1).step_by(2);
    let help =
        match quoted.next().filter(|_| message.starts_with("unknown")).and_then(|written| suggest(written, quoted)) {
            Some(meant) => Some(format!("did you mean `{meant}`?")),
            None if line.contains(['“', '”', '‘', '’']) => {
                Some("use straight quotes, not curly ones".to_owned())
            }
            None if line.contains('\u{A0}') => Some("the line has a no-break space: use a plain one".to_owned()),
            None if message.contains("invalid type: map") => Some("put a path with a dot in quotes".to_owned()),
            None => None,
        };
    Diagnostic { help, ..mistake(range, message) }
}

pub(super) fn mistakes(policy: &Policy) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for word in policy.grants.values().flatten() {
        let text = word.get_ref();
        if !text.starts_with(char::is_alphanumeric)
            || !text.ends_with(char::is_alphanumeric)
            || text.contains(char::is_whitespace)
        {
            found.push(mistake(word.span(), "this is not one word, so it could never match"));
        }
    }
    for tool in policy.tools.values() {
        in_tool(policy, tool, &mut found);
    }
    found.sort_by_key(|error| error.labels.first().map(|(span, _)| *span));
    found.truncate(MOST_SHOWN);
    found
}

fn in_tool(policy: &Policy, tool: &Tool, found: &mut Vec<Diagnostic>) {
    if tool.effects.get_ref().is_empty() {
        found.push(
            mistake(tool.effects.span(), "the tool has no effect").help("a tool that only reads has `[\"read\"]`"),
        );
    }
    for kind in tool.targets.values().chain(tool.vouches.values()).filter(|kind| policy.kind(kind.get_ref()).is_none())
    {
        let name = kind.get_ref();
        let help = match suggest(name, policy.kinds.keys().map(String::as_str)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("declare it under `[kinds]`, as `{name} = {{}}`"),
        };
        found.push(mistake(kind.span(), format!("there is no kind `{name}`")).help(help));
    }
    for ceiling in tool.ceilings.values().filter(|ceiling| !(0.0..f64::INFINITY).contains(ceiling.get_ref())) {
        found.push(mistake(ceiling.span(), "a ceiling is a number, 0 or more"));
    }
    for (path, repair) in &tool.repairs {
        if *repair.get_ref() == Repair::Clamp && !tool.ceilings.contains_key(path) {
            found.push(
                mistake(repair.span(), "this argument has no ceiling to be clamped to").help("add it to `ceilings`"),
            );
        }
    }
    if let Some(pin) = &tool.pin
        && !(pin.get_ref().len() == 64 && pin.get_ref().bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')))
    {
        found.push(mistake(pin.span(), "this is not a tool's digest").help("`authlens gate init` writes it"));
    }
}
