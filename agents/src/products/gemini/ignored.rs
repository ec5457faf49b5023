//! The files that `read_file` refuses because the project's `.gitignore` or `.geminiignore` names them.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

use super::settings::Settings;
use crate::action::Action;
use crate::environment::Environment;
use crate::files::Files;
use crate::product::{Decision, Facts, Rule};

/// A line with one of these is there to protect something. Others only keep clutter out.
const SENSITIVE: [&str; 6] = [".env", "secret", "credential", ".key", ".pem", "private"];

struct Line {
    glob: GlobMatcher,
    is_exception: bool,
    is_for_folders: bool,
}

#[derive(Default)]
pub(super) struct Ignored(Vec<Line>);

impl Ignored {
    pub(super) fn read(settings: &Settings, environment: &Environment, files: &mut Files, facts: &mut Facts) -> Self {
        let is_on = |key| settings.flag(&["context", "fileFiltering", key]) != Some(false);
        let own = files
            .open(environment, &environment.project.join(".geminiignore"))
            .filter(|_| is_on("respectGeminiIgnore"));
        // A `.gitignore` alone must not make it seem that the product is in use.
        let counts = files.sources.ids().len() > 0 && is_on("respectGitIgnore") && environment.git_root().is_some();
        let of_git = counts.then(|| files.open(environment, &environment.project.join(".gitignore"))).flatten();
        let mut lines = Vec::new();
        for (file, is_own) in
            [(of_git, false), (own, true)].iter().filter_map(|(file, own)| Some((file.as_ref()?, *own)))
        {
            let mut end = 0;
            for written in file.text.split_inclusive('\n') {
                let start = end;
                end += written.len();
                let text = written.trim();
                let Some(line) = Line::parse(text) else { continue };
                if is_own && !line.is_exception && SENSITIVE.iter().any(|word| text.contains(word)) {
                    let path =
                        text.replace("**/", "").replace("*.env", ".env").replace("**", "x").replace(['*', '?'], "x");
                    let path =
                        format!("{}{}", path.trim_start_matches('/'), if line.is_for_folders { "x" } else { "" });
                    let span = file.span(start..start + written.trim_end().len());
                    let intent = (!path.contains(['[', '\\'])).then_some(Action::Read(path));
                    facts.rules.push(Rule { span, decision: Decision::Deny, intent });
                }
                lines.push(line);
            }
        }
        Ignored(lines)
    }

    /// `path` is relative to the project.
    pub(super) fn holds(&self, path: &Path) -> bool {
        path.ancestors().enumerate().filter(|(_, path)| !path.as_os_str().is_empty()).any(|(height, path)| {
            let last = self.0.iter().rfind(|line| (height > 0 || !line.is_for_folders) && line.glob.is_match(path));
            last.is_some_and(|line| !line.is_exception)
        })
    }
}

impl Line {
    fn parse(text: &str) -> Option<Line> {
        let pattern = text.trim_start_matches('!').trim_end_matches('/');
        if pattern.is_empty() || text.starts_with('#') || text.len() > 200 {
            return None;
        }
        let anchored =
            if pattern.contains('/') { pattern.trim_start_matches('/').to_owned() } else { format!("**/{pattern}") };
        let glob = GlobBuilder::new(&anchored).literal_separator(true).build().ok()?.compile_matcher();
        Some(Line { glob, is_exception: text.starts_with('!'), is_for_folders: text.ends_with('/') })
    }
}
