//! The formatter's style, and what it must never lose.

#![allow(clippy::unwrap_used, clippy::panic)]

mod common;

use authlens_grammar::lexer::{Lexer, Token};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[track_caller]
fn formatted(text: &str) -> String {
    let once = authlens_grammar::format("main.auth", text).unwrap_or_else(|failure| panic!("{failure}"));
    assert_eq!(authlens_grammar::format("main.auth", &once).unwrap(), once, "a second pass changed it");
    once
}

fn words(text: &str) -> Vec<&str> {
    Lexer::new(text, 0).map(|(start, _, end)| &text[start as usize..end as usize]).collect()
}

/// Every construct, short and too long for a line.
const STYLE: &str = include_str!("style.auth");

#[test]
fn the_style_does_not_depend_on_line_breaks() {
    for gap in [" ", "\n", "\u{a0}\t"] {
        assert_eq!(formatted(&words(STYLE).join(gap)), STYLE);
    }
}

#[test]
fn comments_stay_where_they_are() {
    let text = "\n\n// top  \n\n\n/// doc\nprincipal a // one\n, bb, // two\n  // own line\n c\nstage s=match{ // open\n\n\
                a=>b// first\n,\n\n\nelse=>c // last\n// end\n\n}\n\n// bottom";
    let expected = "// top\n\n/// doc\nprincipal a,  // one\n    bb,       // two\n    // own line\n    c\n\
                    stage s = match {  // open\n\n    a => b,  // first\n\n    else => c,  // last\n    // end\n}\n\n// bottom\n";
    assert_eq!(formatted(text), expected);
}

#[test]
fn a_comment_documents_what_it_did() {
    let text = "principal a /// not of b\nprincipal b\n  /// of c\n\nprincipal c /// nor of d\n/// of d\nprincipal d";
    let model = common::model(&formatted(text));
    let docs: Vec<_> = model.classes.items().iter().map(|class| class.name.doc.as_deref()).collect();
    assert_eq!(docs, [None, None, Some("of c"), Some("of d")]);
}

#[test]
fn line_endings_follow_the_first() {
    assert_eq!(formatted("role a // c\r\n\nrole b\rrole c"), "role a  // c\r\n\r\nrole b\r\nrole c\r\n");
    assert_eq!(formatted("role a // c\r\rrole b\r\n"), "role a  // c\n\nrole b\n");
}

#[test]
fn a_text_without_declarations() {
    assert_eq!([formatted(""), formatted(" \n\n"), formatted("\n // a\n\n\n// b\n\n")], ["", "", "// a\n\n// b\n"]);
}

#[test]
fn a_syntax_error_is_reported() {
    for (text, code) in [("principal a;", "foreign-syntax"), ("stage s = (a", "unclosed-bracket")] {
        assert_eq!(authlens_grammar::format("main.auth", text).unwrap_err().diagnostics[0].code, code);
    }
}

#[test]
fn the_deepest_nesting_is_formatted_unless_the_result_is_too_large() {
    let nested = |inside: &str| format!("stage s = {}{inside}{}", "a and (".repeat(500), ")".repeat(500));
    assert_eq!(words(&formatted(&nested("b"))), words(&nested("b")));
    let failure = authlens_grammar::format("main.auth", &nested(&["b"; 40_000].join(" or "))).unwrap_err();
    assert_eq!(failure.diagnostics[0].code, "file-too-large");
}

/// Without the commas that end lists.
fn meaningful(text: &str) -> Vec<&str> {
    let (tokens, words): (Vec<_>, _) = (Lexer::new(text, 0).map(|(_, token, _)| token).collect(), words(text));
    let closes = |at| matches!(tokens.get(at), Some(Token::CloseParen | Token::CloseBracket | Token::CloseBrace));
    (0..tokens.len()).filter(|&at| tokens[at] != Token::Comma || !closes(at + 1)).map(|at| words[at]).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_word_or_comment_is_lost(
        notes in prop::collection::vec((any::<prop::sample::Index>(), 0..5_usize), 0..120),
    ) {
        let mut pieces: Vec<String> = words(STYLE).iter().map(|word| format!("{word} ")).collect();
        for (number, (place, kind)) in notes.iter().enumerate() {
            let note = ["// #\n", "\n// #\n", "\n\n", "/// #\n\n// #\n", "\n\n// #\n\n"][*kind];
            place.get_mut(&mut pieces).push_str(&note.replace('#', &number.to_string()));
        }
        let before = pieces.concat();
        let after = formatted(&before);
        let comments = |text: &str| -> Vec<String> {
            text.lines().filter_map(|line| Some(line[line.find("//")?..].to_owned())).collect()
        };
        prop_assert_eq!(meaningful(&after), meaningful(&before));
        prop_assert_eq!(comments(&after), comments(&before));
    }
}
