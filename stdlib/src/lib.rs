//! The `.auth` standard library, embedded in the program. Internal to `authlens`.

/// Every module, as written after `std/`.
pub const NAMES: &[&str] = &["patterns"];

/// The text of the module that `import "std/NAME"` reads.
pub fn source(name: &str) -> Option<&'static str> {
    match name {
        "patterns" => Some(include_str!("../std/patterns.auth")),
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
