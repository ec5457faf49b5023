//! Imports: order, nearness, aliases, stems and the disk.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod common;

use authlens_grammar::model::{ExprKind, Model};
use authlens_grammar::{DiskLoader, Extras, Failure, Root, check, read};
use common::*;
use proptest::prelude::*;

fn files(files: &[(&str, &str)]) -> Result<Model, Failure> {
    check_files(files, &Extras::default())
}

fn actors(model: &Model) -> Vec<&str> {
    model.classes.items().iter().map(|class| class.name.text.as_str()).collect()
}

/// The actor that each outcome names.
fn named(model: &Model) -> Vec<String> {
    let bodies = model.outcomes.items().iter().map(|outcome| &model.exprs[outcome.body.unwrap()].kind);
    bodies.map(|body| if let ExprKind::Actor(actor) = body { model.actor_name(*actor) } else { panic!() }).collect()
}

#[test]
fn a_file_is_loaded_once_and_stands_at_its_first_import() {
    let model = accepted(files(&[
        ("main.auth", r#"principal a import "lib/l.auth" principal d import "./z.auth""#),
        ("lib/l.auth", r#"import "../z.auth" import "../main.auth" principal c outcome x = d"#),
        ("z.auth", "principal b"),
    ]));
    assert_eq!(actors(&model), ["a", "b", "c", "d"]);
    assert_eq!(named(&model), ["d"]);
}

#[test]
fn the_nearest_declaration_wins() {
    let model = accepted(files(&[
        (
            "main.auth",
            r#"import "std/s" as s import "l.auth" as l principal p
            outcome o1 = p outcome o2 = q outcome o3 = allow outcome o4 = l.p outcome o5 = s.q outcome o6 = l.deep"#,
        ),
        ("l.auth", r#"import "d.auth" role p, q"#),
        ("d.auth", "principal deep"),
        ("std/s", "principal p, q, allow"),
    ]));
    assert_eq!(named(&model), ["p", "l.q", "allow", "l.p", "s.q", "deep"]);
}

#[test]
fn only_namesakes_of_one_kind_get_a_stem() {
    let model = accepted(files(&[
        ("main.auth", r#"import "l.auth" stage p = true config c {}"#),
        ("l.auth", "principal p config c {}"),
    ]));
    assert_eq!(actors(&model), ["p"]);
    assert_eq!(model.configs.items().iter().map(|config| &config.name.text).collect::<Vec<_>>(), ["l.c", "c"]);
    let clash = files(&[("main.auth", r#"import "l.auth" principal p, `l.p`"#), ("l.auth", "principal p")]);
    assert_eq!(codes(clash), ["names-look-alike"]);
}

#[test]
fn an_alias_belongs_to_its_file() {
    let checked = files(&[
        ("main.auth", r#"import "l.auth" outcome x = m.p"#),
        ("l.auth", r#"import "r.auth" as m"#),
        ("r.auth", "principal p"),
    ]);
    assert_eq!(codes(checked), ["unknown-alias"]);
}

#[test]
fn tangled_imports_still_see_exactly_what_they_reach() {
    // `odd` reaches every second file of a run, which no short list of ranges describes.
    let imports = |step| (0..400).step_by(step).map(|n| format!("import \"{n}\" ")).collect::<String>();
    let with = |name: &str| {
        let mut all = vec![
            ("main".to_owned(), r#"import "deep" import "user""#.to_owned()),
            ("deep".to_owned(), r#"import "every""#.to_owned()),
            ("every".to_owned(), imports(1)),
            ("user".to_owned(), format!("import \"odd\" outcome x = {name}")),
            ("odd".to_owned(), imports(2)),
        ];
        all.extend((0..400).map(|n| (n.to_string(), format!("principal p{n}"))));
        codes(check_files(&all, &Extras::default()))
    };
    assert!(with("p398").is_empty());
    assert_eq!(with("p397"), ["unknown-name"]);
}

proptest! {
    #[test]
    fn a_name_is_visible_exactly_where_imports_lead_to_it(
        edges in prop::collection::vec((0..8_usize, 0..8_usize), 0..16), user in 0..8_usize, owner in 0..8_usize,
    ) {
        let mut all: Vec<_> = (0..8).map(|n| (n.to_string(), format!("principal p{n} "))).collect();
        edges.iter().for_each(|&(from, to)| all[from].1 += &format!("import \"{to}\" "));
        all[user].1 += &format!("outcome x = p{owner}");
        all.insert(0, ("main".into(), (0..8).map(|n| format!("import \"{n}\" ")).collect()));
        let mut reached = [false; 8];
        reached[user] = true;
        for &(from, to) in edges.iter().cycle().take(8 * edges.len()) {
            reached[to] |= reached[from];
        }
        prop_assert_eq!(check_files(&all, &Extras::default()).is_ok(), reached[owner]);
    }
}

fn from_disk(root: Root) -> Result<Model, Failure> {
    let loader = DiskLoader::new(|name| (name == "lib").then_some("principal standard"), &["lib"]);
    check(&read(root, &loader), &Extras::default())
}

#[test]
fn a_root_may_be_standard_or_unreadable() {
    let model = accepted(from_disk(Root::Standard("lib".into())));
    assert!(model.sources.is_standard(model.classes.items()[0].name.span.file));
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(codes(from_disk(Root::Standard("other".into()))), ["unknown-library"]);
    assert_eq!(codes(from_disk(Root::Path(folder.path().join("none")))), ["unreadable-file"]);
    assert_eq!(codes(from_disk(Root::Path(folder.path().into()))), ["unreadable-file"]);
    let huge = folder.path().join("huge");
    std::fs::File::create(&huge).unwrap().set_len(70_000_000).unwrap();
    assert_eq!(codes(from_disk(Root::Path(huge))), ["file-too-large"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    std::fs::create_dir(path("lib")).unwrap();
    std::fs::write(path("main.auth"), r#"import "link.auth" import "lib/real.auth""#).unwrap();
    std::fs::write(path("lib/real.auth"), r#"principal a import "beside.auth""#).unwrap();
    std::fs::write(path("lib/beside.auth"), "principal b").unwrap();
    std::os::unix::fs::symlink(path("lib/real.auth"), path("link.auth")).unwrap();
    let model = accepted(from_disk(Root::Path(path("main.auth"))));
    assert_eq!(actors(&model), ["a", "b"]);
    assert!(model.sources.name(model.classes.items()[1].name.span.file).ends_with("lib/beside.auth"));
}
