//! A reader for each product.

mod claude_code;
mod codex;
mod gemini;
mod opencode;

use crate::environment::Environment;
use crate::files::Files;
use crate::links::MOST_ENTRIES;
use crate::product::{Facts, Product};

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

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// Fails only for a mode or an agent that the product does not have, and then says which it has.
    pub fn read(self, environment: &Environment, files: &mut Files) -> Result<Box<dyn Product>, String> {
        let mut facts = Facts::default();
        if files.links(environment).is_partial {
            let note =
                format!("No symbolic link lies beyond the {MOST_ENTRIES} files and folders nearest the project's top.");
            facts.assumptions.push(note);
        }
        match self {
            Kind::Codex => codex::read(environment, files, facts),
            Kind::Opencode => opencode::read(environment, files, facts),
            Kind::Gemini => gemini::read(environment, files, facts),
            Kind::ClaudeCode => claude_code::read(environment, files, facts),
        }
    }
}
