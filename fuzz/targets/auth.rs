//! Any bytes give a model or errors that can be shown, and formatting loses nothing and settles at once.

#![no_main]

use authlens_grammar::lexer::{Lexer, Token};
use authlens_grammar::source::decode;
use authlens_grammar::{MemoryLoader, Root, check_with_index, format, read};

/// The words but for commas, and the comments.
fn content(text: &str) -> (Vec<&str>, Vec<&str>) {
    let (mut words, mut gaps, mut read_to) = (Vec::new(), Vec::new(), 0);
    for (start, token, end) in Lexer::new(text, 0) {
        gaps.push(&text[read_to..start as usize]);
        read_to = end as usize;
        words.extend((token != Token::Comma).then(|| &text[start as usize..read_to]));
    }
    gaps.push(&text[read_to..]);
    // `[ 1 ]` is three tokens, and `[1]` is one.
    let words = words.into_iter().flat_map(|word| word.split(['[', ']'])).filter(|part| !part.is_empty());
    let lines = gaps.into_iter().flat_map(|gap| gap.split(['\n', '\r'])).map(str::trim);
    (words.collect(), lines.filter(|line| !line.is_empty()).collect())
}

fn is_valid(bytes: &[u8]) -> bool {
    let mut loader = MemoryLoader::default();
    loader.add("m", bytes);
    loader.add("l", "import \"m\" principal a, t[2] state s: x | y stage f(p, k: int) = k of p");
    let (checked, index) = check_with_index(&read(Root::Path("m".into()), &loader));
    assert!(index.occurrences.is_sorted_by(|a, b| (a.span.file, a.span.end) <= (b.span.file, b.span.start)));
    checked.inspect_err(|failure| assert!(!failure.to_string().is_empty())).is_ok()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let was_valid = is_valid(bytes);
    let Ok(text) = decode(bytes) else { return };
    match format("m", &text) {
        Ok(formatted) => {
            assert_eq!(content(&formatted), content(&text));
            assert_eq!(format("m", &formatted).ok().as_ref(), Some(&formatted));
            assert_eq!(is_valid(formatted.as_bytes()), was_valid);
        }
        Err(_) => assert!(!was_valid),
    }
});
