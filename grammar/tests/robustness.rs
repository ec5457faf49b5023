//! No input panics, and every error points into its text.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod common;

use authlens_grammar::{Extras, Failure, Model, quote_name};
use common::*;
use proptest::prelude::*;

const WORDS: &str = "admit all and any as assert attribute bool by can cannot condition config control each else everyone \
    except false group implies import in int match needs not of or outcome principal role route setting some stage state \
    survives true weight when ( ) [ ] { } , : . .. | * = => == != < <= > >= a b t s n g c x m allow é `a` `` ` \" \
    \"main.auth\" 0 1 [1] 1.5 99999999999999999999 // /// /* */ # ; && ! - \n \r \u{A0} \u{202E} \u{301}";

const VALID: &str = "import \"main.auth\" as m \n principal a , b , t [ 2 ] when s \n state s : bool \n setting n : 0 .. 3 = 1 \n \
    attribute k : b | g = b \n group g = { a , t } except t [1] \n condition c ( x : int ) = n < x \n config c { n = 0 } \n \
    stage v ( p ) = match { c ( 1 ) => some q in p { q } , else => n of [ a : 1 , each g ] } \n route r when k in { b } = v ( m . g ) \n \
    outcome x weight 1.5 { k = g } \n control b by x \n assert a : x needs any g when not s implies a in g";

fn word() -> impl Strategy<Value = &'static str> {
    prop::sample::select(WORDS.split(' ').collect::<Vec<_>>())
}

fn assert_sound(checked: Result<Model, Failure>) {
    let Err(Failure { sources, diagnostics }) = checked else { return };
    assert!(!diagnostics.is_empty());
    for error in diagnostics {
        for (span, _) in &error.labels {
            assert!(sources.text(span.file).get(span.start as usize..span.end as usize).is_some(), "{error:?}");
        }
        let text = error.render(&sources, false);
        assert!(text.starts_with("error[") && !text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
        assert_eq!(text.contains("╭─["), !error.labels.is_empty(), "{text}");
    }
}

#[test]
fn the_model_that_is_mutated_is_valid() {
    assert_eq!(model(VALID).assertions.len(), 1);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1000))]

    #[test]
    fn arbitrary_bytes(start in prop::sample::select(vec![&b""[..], b"\xFF\xFE", b"\xEF\xBB\xBF"]), bytes: Vec<u8>) {
        assert_sound(check_text([start, &bytes].concat()));
    }

    #[test]
    fn arbitrary_text(text: String) {
        assert_sound(check_text(format!("principal {text}")));
    }

    #[test]
    fn token_soup(words in prop::collection::vec(word(), 0..30), separator in " ?") {
        let text = words.join(&separator);
        assert_sound(check_text(&text));
        assert_sound(check_files(&[("main.auth", VALID)], &Extras { given: vec![text.clone()], claims: vec![text], ..Extras::default() }));
    }

    #[test]
    fn mutated_model(edits in prop::collection::vec((any::<prop::sample::Index>(), word()), 1..4)) {
        let mut words: Vec<_> = VALID.split(' ').collect();
        for (place, word) in edits {
            *place.get_mut(&mut words) = word;
        }
        assert_sound(check_text(words.join(" ")));
    }

    #[test]
    fn a_quoted_name_reads_back(name in prop_oneof!["[a-c1_é -]{1,6}", word().prop_map(String::from)]) {
        prop_assume!(!name.is_empty() && !name.contains(['`', '\n', '\r']));
        let model = model(&format!("principal {}", quote_name(&name)));
        prop_assert_eq!(&model.classes.items()[0].name.text, &name);
    }
}
