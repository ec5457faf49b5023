//! XInclude.

use std::fs;

use authlens::{OpenPsaOptions, import_open_psa, import_open_psa_with};
use tempfile::TempDir;

use crate::support::{Output, run};
use crate::{cut_sets, events, gate, tree};

const CHILDREN: &str = "xpointer='xpointer(/opsa-mef/*)'";

fn include(href: &str, more: &str) -> String {
    format!("<xi:include xmlns:xi='http://www.w3.org/2001/XInclude' href='{href}' {more}/>")
}

fn file(content: &str) -> String {
    format!("<opsa-mef>{content}</opsa-mef>")
}

/// A tree whose top gate needs the gate `part`.
fn top(more: &str) -> String {
    tree(&(gate("top", "<gate name='part'/>") + more))
}

fn part() -> String {
    gate("part", &events("a"))
}

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    fn with(self, name: &str, text: &str) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    fn import(&self, names: &[&str]) -> Output {
        let paths: Vec<_> = names.iter().map(|name| self.path(name)).collect();
        let paths: Vec<_> = paths.iter().map(String::as_str).collect();
        run(&[&["import", "--from", "open-psa", "--format", "json"], &paths[..]].concat(), "")
    }

    #[track_caller]
    fn model(&self, names: &[&str]) -> String {
        self.import(names).exits(0).json()["model"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    fn refusal(&self, name: &str) -> String {
        self.import(&[name]).exits(2).json()["diagnostics"][0]["code"].as_str().unwrap().to_owned()
    }
}

#[test]
fn an_include_stands_for_its_files_definitions() {
    for (pointer, included) in [(CHILDREN, file(&part())), ("", file(&part())), ("", part())] {
        let folder = Folder::new()
            .with("top.xml", &top(&include("./sub/../sub/next.xml", CHILDREN)))
            .with("sub/next.xml", &file(&include("the%20part.xml", pointer)))
            .with("sub/the part.xml", &format!("\u{feff}\r\n{included}"));
        let model = folder.model(&["top.xml"]);
        assert!(model.contains("the part.xml:2\n"), "{model}");
        assert_eq!(cut_sets(&model, &[]), ["top: a"]);
    }
}

#[test]
fn a_file_is_read_once_in_each_container() {
    let folder =
        Folder::new().with("part.xml", &file(&part())).with("top.xml", &top(&include("part.xml", "").repeat(2)));
    assert_eq!(cut_sets(&folder.model(&["part.xml", "top.xml"]), &[]), ["top: a"]);

    let train =
        |name| format!("<define-component name='{name}' role='private'>{}</define-component>", include("pump.xml", ""));
    let both = gate("top", "<and><event name='x.pump'/><event name='y.pump'/></and>") + &train("x") + &train("y");
    let folder = folder.with("pump.xml", "<define-basic-event name='pump'/>").with("top.xml", &tree(&both));
    assert_eq!(cut_sets(&folder.model(&["top.xml"]), &[]), ["top: ft.x.pump ft.y.pump"]);
}

#[test]
fn an_include_stays_inside_the_including_files_folder() {
    let mut folder = Folder::new().with("part.xml", &part()).with("model2/part.xml", &part());
    folder = folder.with("model/part.xml", &part()).with("model/sub/up.xml", &file(&include("../part.xml", "")));
    let mut hrefs = vec!["../part.xml", "../missing.xml", "%2E%2E/part.xml", "../model2/part.xml", "sub/up.xml"];
    #[cfg(unix)]
    let absolute = folder.path("part.xml");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../part.xml", folder.path("model/link.xml")).unwrap();
        std::os::unix::fs::symlink("..", folder.path("model/up")).unwrap();
        hrefs.extend(["link.xml", "up/part.xml", &absolute]);
    }
    for href in hrefs {
        folder = folder.with("model/top.xml", &top(&include(href, "")));
        assert_eq!(folder.refusal("model/top.xml"), "include-outside", "{href}");
    }
    let piped = run(&["import", "--from", "open-psa", "-"], top(&include("Cargo.toml", ""))).exits(2);
    assert!(piped.stderr.contains("is in no folder"), "{}", piped.stderr);
}

#[test]
fn what_cannot_be_included_is_refused() {
    for (element, code) in [
        (include("missing.xml", ""), "unreadable-file"),
        (include(".", ""), "unreadable-file"),
        (include("", ""), "invalid-open-psa"),
        (include("part.xml", "xpointre='x'"), "invalid-open-psa"),
        (include("part.xml", CHILDREN), "invalid-open-psa"),
        (include("part.xml", "xpointer='element(/1/1)'"), "unsupported-open-psa"),
        (include("part.xml", "parse='text'"), "unsupported-open-psa"),
        (include("part.xml", "xml:base='sub/'"), "unsupported-open-psa"),
        (include("file:part.xml", ""), "unsupported-open-psa"),
        (gate("part", &include("part.xml", "")), "invalid-open-psa"),
        (include("top.xml", ""), "include-cycle"),
        (include("back.xml", ""), "include-cycle"),
    ] {
        let folder = Folder::new().with("part.xml", &part()).with("back.xml", &file(&include("./top.xml", "")));
        assert_eq!(folder.with("top.xml", &top(&element)).refusal("top.xml"), code, "{element}");
    }
}

#[test]
fn includes_that_double_at_each_level_are_refused() {
    let level = |at: usize| {
        let next = include(&format!("{}.xml", at + 1), "");
        file(&["x", "y"].map(|name| format!("<define-component name='{name}'>{next}</define-component>")).concat())
    };
    let folder = (0..60).fold(Folder::new(), |folder, at| folder.with(&format!("{at}.xml"), &level(at)));
    assert_eq!(folder.with("60.xml", &file("")).refusal("0.xml"), "limit");
}

#[test]
fn the_library_reads_the_disk_only_if_asked() {
    let folder = Folder::new().with("part.xml", &part());
    let top = (folder.path("top.xml"), top(&include("part.xml", "")));
    let folder = folder.with("top.xml", &top.1);
    let top = (top.0, top.1.into_bytes());
    assert_eq!(import_open_psa(vec![top.clone()]).unwrap_err().diagnostics()[0].code(), "unreadable-file");
    let given = import_open_psa(vec![top.clone(), (folder.path("part.xml"), part().into())]).unwrap();
    assert_eq!(import_open_psa_with(vec![top], &OpenPsaOptions::new().include_from_disk()).unwrap().text(), given);
    assert_eq!(cut_sets(&given, &[]), ["top: a"]);
}
