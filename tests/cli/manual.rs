//! The manual's samples are real, and its links lead somewhere.
//!
//! Each page runs in a scratch folder with a copy of `examples/`. A block that opens with "```LANGUAGE NAME" is saved
//! there as NAME, and each `$ authlens ...` in a `console` block must print what follows it, messages first.
//! Every other model must be valid, and each `authlens` line of an `sh` block must give an answer.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::pages::{Page, ROOT};

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

fn printed(line: &str, folder: &Path) -> String {
    let (line, file) =
        line.split_once(" > ").filter(|it| it.1.ends_with(".auth")).map_or((line, None), |it| (it.0, Some(it.1)));
    let pieces = line.split('\'').enumerate();
    let args =
        pieces.flat_map(|(at, piece)| if at % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() });
    let mut output = Command::new(env!("CARGO_BIN_EXE_authlens")).args(args).current_dir(folder).output().unwrap();
    file.inspect(|file| fs::write(folder.join(file), std::mem::take(&mut output.stdout)).unwrap());
    String::from_utf8([output.stderr, output.stdout].concat()).unwrap()
}

fn trimmed(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim_end).collect()
}

/// Up to any pipe. `cat` stands in for the server that `npx` would fetch.
#[cfg(unix)]
fn fault_in_shell(line: &str, folder: &Path) -> Option<String> {
    let command = line.split(" | ").next()?.split_once("authlens ")?.1;
    let command = command.split_once(" npx ").map_or(command.to_owned(), |(before, _)| format!("{before} cat"));
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("\"$0\" {command}"), env!("CARGO_BIN_EXE_authlens")]).current_dir(folder);
    let output = shell.output().unwrap();
    (!matches!(output.status.code(), Some(0 | 1)))
        .then(|| format!("{line}\n{}", String::from_utf8_lossy(&output.stderr)))
}

#[cfg(not(unix))]
fn fault_in_shell(_: &str, _: &Path) -> Option<String> {
    None
}

#[test]
fn the_readme_quotes_the_bank() {
    let excerpt = include_str!("../../README.md").split("```text").nth(1).unwrap().split("```").next().unwrap();
    let bank = include_str!("../../examples/bank.auth");
    for line in excerpt.lines() {
        assert!(bank.lines().any(|real| real == line), "{line}");
    }
}

#[test]
fn every_sample_is_the_real_output() {
    let (mut samples, mut wrong) = (0, String::new());
    for page in Page::all() {
        let folder = tempfile::tempdir().unwrap();
        for example in files_in(&Path::new(ROOT).join("examples")) {
            let copy = folder.path().join(example.strip_prefix(ROOT).unwrap());
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            fs::copy(&example, copy).unwrap();
        }
        for (info, block) in &page.blocks {
            if let Some((_, name)) = info.split_once(' ') {
                fs::write(folder.path().join(name), block).unwrap();
            }
            if info == "auth" {
                crate::on(block, "check -").exits(0);
            }
            for line in block.replace("\\\n", "").lines().filter(|line| info == "sh" && line.starts_with("authlens ")) {
                wrong.extend(fault_in_shell(line, folder.path()));
            }
            for sample in block.split("$ authlens ").skip(1).filter(|_| info == "console") {
                let (line, shown) = sample.split_once('\n').unwrap_or((sample, ""));
                let real = printed(line, folder.path());
                if trimmed(&real) != trimmed(shown) {
                    wrong += &format!("{}\n$ authlens {line}\n{real}\n", page.path.display());
                }
                samples += 1;
            }
        }
    }
    assert!(samples > 0 && wrong.is_empty(), "these samples print something else:\n{wrong}");
}

#[test]
fn the_model_under_a_warning_gives_that_warning() {
    let sections = include_str!("../../docs/reference/warnings.md").split("\n## `").skip(1);
    let samples = sections.filter_map(|text| Some((text.split_once('`')?.0, text.split_once("```auth\n")?.1)));
    let samples: Vec<_> = samples.collect();
    assert!(!samples.is_empty());
    for (code, rest) in samples {
        let messages = crate::on(rest.split("```").next().unwrap(), "check -").exits(0).stderr;
        assert!(messages.contains(&format!("warning[{code}]")), "{code}: {messages}");
    }
}

/// The anchors that GitHub gives a page's headings. A repeated heading's numbered one is left out, as it moves easily.
fn anchors(page: &Page) -> impl Iterator<Item = String> {
    page.sections.iter().map(|section| {
        let heading = section.heading.text.to_lowercase().replace(' ', "-");
        heading.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    })
}

#[test]
fn every_link_resolves_and_every_page_is_linked() {
    let pages = Page::all();
    let place = |page: &Page| Path::new(ROOT).join(&page.path);
    let (mut broken, mut linked) = (Vec::new(), Vec::new());
    for page in &pages {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').map_or((&**link, None), |(file, anchor)| (file, Some(anchor)));
            let target = if file.is_empty() { place(page) } else { place(page).with_file_name(file) };
            match target.canonicalize() {
                Ok(target) if anchor.is_none_or(|anchor| anchors(&Page::read(&target)).any(|real| real == anchor)) => {
                    linked.extend((page.name() == "README").then_some(target));
                }
                _ => broken.push(format!("{}: {link}", page.path.display())),
            }
        }
    }
    assert!(broken.is_empty(), "these links lead nowhere: {broken:#?}");
    for page in pages.iter().filter(|page| page.name() != "README") {
        assert!(linked.contains(&place(page).canonicalize().unwrap()), "the README omits {}", page.path.display());
    }
}
