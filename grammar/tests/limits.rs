//! The stated limits, and the chains that have none. Everything runs on a 2 MiB stack.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod common;

use std::io::ErrorKind;

use authlens_grammar::Extras;
use authlens_grammar::source::read_limited;
use common::*;

const LINKS: usize = 200_000;

fn on_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(2 << 20).spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

fn judge(text: String) -> Vec<&'static str> {
    on_small_stack(|| codes(check_text(text)))
}

fn chain(link: impl Fn(usize, usize) -> String) -> String {
    (0..LINKS).map(|n| link(n, n + 1)).collect()
}

#[test]
fn nesting_stops_at_500_levels() {
    let shapes = [
        ("", "(", "a", ")"),
        ("", "not ", "true", ""),
        ("", "true implies ", "a", ""),
        ("", "1 of [a, a or a and ", "a", "]"),
        ("", "some p in a { ", "p", "}"),
        ("", "match { else => ", "a", "}"),
        ("any ", "{a except ", "a", "}"),
        ("any ", "(", "a", ")"),
    ];
    for (start, open, core, close) in shapes {
        let nest = |levels| {
            judge(format!("principal a outcome x = {start}{}{core}{}", open.repeat(levels), close.repeat(levels)))
        };
        assert!(nest(500).is_empty(), "{open}");
        assert_eq!(nest(501), ["nesting-too-deep"], "{open}");
    }
    assert_eq!(judge(format!("admit {}true{}", "not (".repeat(251), ")".repeat(251))), ["nesting-too-deep"]);
    for opener in ["(", "not "] {
        assert_eq!(judge(format!("admit {}", opener.repeat(1_000_000))), ["nesting-too-deep"]);
    }
}

#[test]
fn levels_that_have_ended_do_not_count() {
    assert!(judge(format!("admit {}true", "not true and (not true) or ".repeat(600))).is_empty());
    assert!(judge(format!("admit 1 of [{}]", "not true implies not true, ".repeat(600))).is_empty());
    assert!(judge("admit true implies not true ".repeat(600)).is_empty());
    let deep = format!("{}true", "not ".repeat(500));
    assert!(judge(format!("outcome x route r when {deep} = {deep} assert a: x needs {deep} when {deep}")).is_empty());
}

#[test]
fn a_million_actors_is_the_limit() {
    assert!(judge("principal t[999_999] role r".into()).is_empty());
    assert_eq!(judge("principal t[999_999] role r, s, u".into()), ["too-many-principals"]);
}

#[test]
fn an_endless_stream_is_refused() {
    assert_eq!(read_limited(std::io::repeat(b' ')).unwrap_err().kind(), ErrorKind::FileTooLarge);
}

#[test]
fn operands_chain_without_limit() {
    for (start, link) in [("a", " and a"), ("a", " or a"), ("any a", " except a")] {
        assert!(judge(format!("principal a outcome x = {start}{}", link.repeat(LINKS))).is_empty());
    }
}

#[test]
fn stages_and_controls_chain_without_limit() {
    assert!(judge(chain(|n, next| format!("stage s{n} = s{next}\n")) + &format!("stage s{LINKS} = s0")).is_empty());
    assert!(
        judge(chain(|n, next| format!("role r{n} control r{n} by r{next}\n")) + &format!("principal r{LINKS}"))
            .is_empty()
    );
}

#[test]
fn conditions_and_groups_are_followed_to_the_end() {
    let conditions = chain(|n, next| format!("condition c{n} = c{next}\n"));
    assert_eq!(judge(format!("{conditions} attribute c{LINKS}: bool admit c0")), ["attribute-not-allowed"]);
    let groups = chain(|n, next| format!("group g{n} = g{next}\n"));
    assert_eq!(judge(format!("{groups} group g{LINKS} = g0")), ["cycle"]);
}

#[test]
fn imports_chain_without_limit() {
    let file = |n: usize| (n.to_string(), format!("import \"{}\" stage s{n} = last", n + 1));
    let files: Vec<_> = (0..LINKS).map(file).chain([(LINKS.to_string(), "principal last".to_owned())]).collect();
    assert_eq!(on_small_stack(|| accepted(check_files(&files, &Extras::default())).definitions.len()), LINKS);
}

#[test]
fn long_tokens_and_gaps_need_no_stack() {
    let text = format!(
        "principal a{}{} outcome x weight 0{}",
        "-b".repeat(LINKS),
        "\n// c\n\u{A0}".repeat(LINKS),
        "_0".repeat(LINKS)
    );
    assert!(judge(text).is_empty());
}
