//! The `.auth` standard library, embedded in the program. Internal to `authlens`.

/// Every module, as written after `std/`.
pub const NAMES: &[&str] = &[
    "patterns",
    "agent",
    "portfolio",
    "codex",
    "codex-modes",
    "opencode",
    "opencode-modes",
    "gemini",
    "gemini-modes",
    "claude-code",
    "claude-code-modes",
    "gate",
    "gate-arms",
    "github",
    "stellar",
    "tuf",
];

/// The text of the module that `import "std/NAME"` reads.
pub fn source(name: &str) -> Option<&'static str> {
    match name {
        "patterns" => Some(include_str!("../std/patterns.auth")),
        "agent" => Some(include_str!("../std/agent.auth")),
        "portfolio" => Some(include_str!("../std/portfolio.auth")),
        "codex" => Some(include_str!("../std/codex.auth")),
        "codex-modes" => Some(include_str!("../std/codex-modes.auth")),
        "opencode" => Some(include_str!("../std/opencode.auth")),
        "opencode-modes" => Some(include_str!("../std/opencode-modes.auth")),
        "gemini" => Some(include_str!("../std/gemini.auth")),
        "gemini-modes" => Some(include_str!("../std/gemini-modes.auth")),
        "claude-code" => Some(include_str!("../std/claude-code.auth")),
        "claude-code-modes" => Some(include_str!("../std/claude-code-modes.auth")),
        "gate" => Some(include_str!("../std/gate.auth")),
        "gate-arms" => Some(include_str!("../std/gate-arms.auth")),
        "github" => Some(include_str!("../std/github.auth")),
        "stellar" => Some(include_str!("../std/stellar.auth")),
        "tuf" => Some(include_str!("../std/tuf.auth")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_is_listed_and_embedded() {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("std");
        assert_eq!(std::fs::read_dir(&folder).unwrap().count(), NAMES.len());
        for name in NAMES {
            let on_disk = std::fs::read_to_string(folder.join(format!("{name}.auth"))).unwrap();
            assert_eq!(source(name), Some(on_disk.as_str()));
        }
    }

    #[test]
    fn a_name_has_no_prefix_or_extension() {
        assert_eq!(source("std/patterns"), None);
        assert_eq!(source("patterns.auth"), None);
    }
}
