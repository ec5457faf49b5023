//! A reader for each product.

mod claude_code;
mod codex;
mod gemini;
mod opencode;

use crate::environment::Environment;
use crate::files::Files;
use crate::product::Product;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Codex,
    Opencode,
    Gemini,
    ClaudeCode,
}

impl Kind {
    pub const ALL: [Kind; 4] = [Kind::Codex, Kind::Opencode, Kind::Gemini, Kind::ClaudeCode];

    /// Also the name of its standard module.
    pub fn name(self) -> &'static str {
        ["codex", "opencode", "gemini", "claude-code"][self as usize]
    }

    /// Fails only for a mode or an agent that the product does not have, and then says which it has.
    pub fn read(self, environment: &Environment, files: &mut Files) -> Result<Box<dyn Product>, String> {
        match self {
            Kind::Codex => codex::read(environment, files),
            Kind::Opencode => opencode::read(environment, files),
            Kind::Gemini => gemini::read(environment, files),
            Kind::ClaudeCode => claude_code::read(environment, files),
        }
    }
}

/// `list` has spaces between its words.
fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
