//! What a model takes for granted: the lines `/// Assumed: …` before a file's first declaration.

use crate::model::Model;

pub(crate) const MARK: &str = "/// Assumed: ";

impl Model {
    /// Those of the model's own files, each once.
    pub fn assumptions(&self) -> Vec<&str> {
        let own = self.sources.ids().filter(|&file| !self.sources.is_standard(file));
        let heads = own.flat_map(|file| {
            let lines = self.sources.text(file).split(['\n', '\r']).map(str::trim);
            lines.take_while(|line| line.is_empty() || line.starts_with("//"))
        });
        let mut seen = hashbrown::HashSet::new();
        heads.filter_map(|line| line.strip_prefix(MARK)).filter(|&text| seen.insert(text)).collect()
    }
}
