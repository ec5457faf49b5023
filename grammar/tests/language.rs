//! What accepted texts mean, and which nearby ones are refused.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod common;

use authlens_grammar::model::*;
use authlens_grammar::{Extras, MemoryLoader, Root, check, normalize_name, quote_name, read};
use common::*;

fn body(model: &Model) -> &ExprKind {
    &model.exprs[model.outcomes.items()[0].body.unwrap()].kind
}

fn class_names(model: &Model) -> Vec<&str> {
    model.classes.items().iter().map(|class| class.name.text.as_str()).collect()
}

#[test]
fn names_follow_unicode_and_are_normalised() {
    let model = model(
        "principal ci-bot,\u{A0}e\u{301}, a-é-1, anyé, `role`, `a@b.c`, नाम\u{2028}outcome x = \u{E9} and `ci-bot`",
    );
    assert_eq!(class_names(&model), ["ci-bot", "\u{E9}", "a-é-1", "anyé", "role", "a@b.c", "नाम"]);
    assert_eq!(normalize_name("e\u{301}"), "\u{E9}");
    let quoted = ["ci-bot", "é", "allow", "when", "a b", "1st", "a-", "a--b"].map(quote_name);
    assert_eq!(quoted, ["ci-bot", "é", "allow", "`when`", "`a b`", "`1st`", "`a-`", "`a--b`"]);
}

#[test]
fn every_encoding_and_line_ending_gives_the_same_positions() {
    let text = "principal a\rprincipal b\r\nprincipal c\nprincipal é, d";
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{FEFF}{text}").encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for bytes in [text.into(), format!("\u{FEFF}{text}").into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        let model = accepted(check_text(bytes));
        let positions: Vec<_> =
            model.classes.items().iter().map(|class| model.sources.position(class.name.span)).collect();
        assert_eq!(positions, [(1, 11), (2, 11), (3, 11), (4, 11), (4, 14)]);
    }
}

#[test]
fn documentation_belongs_to_the_next_declaration() {
    let model = model("/// One.\r\n///  Two.\n// plain\nprincipal a, b /// trailing\n//// rule\nprincipal c");
    let docs: Vec<_> = model.classes.items().iter().map(|class| class.name.doc.as_deref()).collect();
    assert_eq!(docs, [Some("One.\n Two."), Some("One.\n Two."), None]);
}

#[test]
fn numbers_keep_their_values() {
    let tiny = format!("0.{}1", "0".repeat(400));
    let model = model(&format!(
        "state n:1..1_000 principal t[ 1_2 ] outcome x weight 1_0.5{{}}=003of t outcome y weight {tiny} outcome z weight 0.0"
    ));
    assert_eq!(model.variables.items()[0].ty, Type::Range(1, 1000));
    assert_eq!(model.actor_count(), 12);
    assert!(matches!(body(&model), ExprKind::Threshold(Fixed::Literal(3), _)));
    let weights: Vec<_> = model.outcomes.items().iter().map(|outcome| outcome.weight).collect();
    assert_eq!(weights, [10.5, f64::MIN_POSITIVE, 0.0]);
}

#[test]
fn operators_bind_as_documented() {
    let model = model("state s: bool outcome x = not s and s or s implies s implies s");
    let kind = |id: ExprId| &model.exprs[id].kind;
    let ExprKind::Implies(left, right) = *body(&model) else { panic!() };
    let ExprKind::Or(either) = kind(left) else { panic!() };
    let ExprKind::And(both) = kind(either[0]) else { panic!() };
    assert!(matches!((kind(both[0]), kind(right)), (ExprKind::Not(_), ExprKind::Implies(..))));
    assert_eq!(model.sources.snippet(model.exprs[either[0]].span), "not s and s");
}

#[test]
fn a_declaration_ends_at_its_last_token() {
    let model = model("principal a outcome x assert s: x survives 1 // gap\n control a by true // gap\n");
    assert_eq!(model.sources.snippet(model.assertions.items()[0].span), "x survives 1");
    assert_eq!(model.sources.snippet(model.controls.items()[0].span), "control a by true");
}

#[test]
fn sets_keep_direct_actors_apart_from_other_parts() {
    let model = model("principal a, t[3] group g = a outcome x = any {t[2], g, (a), t, t except a except g,}");
    let ExprKind::Any(set) = *body(&model) else { panic!() };
    let SetKind::Union { actors, parts } = &model.sets[set].kind else { panic!() };
    assert_eq!(**actors, [2..3, 0..1, 1..4]);
    assert!(matches!(model.sets[parts[0]].kind, SetKind::Group(_)));
    assert!(matches!(&model.sets[parts[1]].kind, SetKind::Except(_, others) if others.len() == 2));
}

#[test]
fn locals_count_parameters_then_some_names_and_hide_other_names() {
    let model = model("principal p stage s(k: int, p) = some p in p { p } and p");
    let ExprKind::And(operands) = &model.exprs[model.definitions.items()[0].body].kind else { panic!() };
    let ExprKind::Some(set, inner) = model.exprs[operands[0]].kind else { panic!() };
    assert!(matches!(model.sets[set].kind, SetKind::Local(Local(1))));
    assert!(matches!(model.exprs[inner].kind, ExprKind::Bare(Local(2))));
    assert!(matches!(model.exprs[operands[1]].kind, ExprKind::Bare(Local(1))));
}

#[test]
fn a_named_value_wins_over_other_names() {
    let model =
        model("principal ask setting deny: bool = deny state e: allow | ask | deny outcome x = e in {ask, deny}");
    assert!(
        matches!(body(&model), ExprKind::OneOf(_, values) if matches!(**values, [Fixed::Literal(1), Fixed::Literal(2)]))
    );
    assert_eq!(model.variables.items()[0].default, Some(0));
}

#[test]
fn a_named_value_is_converted_by_name() {
    let model = model("setting s: deny | allow = deny stage g(r: allow | ask | deny) = true outcome x = g(s)");
    let ExprKind::Call(_, arguments) = body(&model) else { panic!() };
    assert!(matches!(&arguments[0], Argument::Value(Fixed::Converted(_, table)) if **table == [2, 0]));
}

#[test]
fn assignments_are_sorted_and_a_default_configuration_exists() {
    let declared = model("setting a: bool setting b: 0..9 config c { b = 7, a = allow, }");
    assert_eq!(declared.configs.items()[0].settings, [(Id::new(0), 1), (Id::new(1), 7)]);
    assert_eq!(model("").configs.items()[0].name.text, "default");
}

#[test]
fn each_place_for_a_condition_refuses_each_requirement() {
    let places = [
        "outcome x = not (@)",
        "outcome x = (@) implies a",
        "outcome x = match { @ => a }",
        "admit @",
        "condition d = @",
        "principal b when @",
        "route r when @ = a",
        "assert n: o needs a when @",
    ];
    let requirements = [
        "a",
        "t[1]",
        "any t",
        "all {}",
        "0 of t",
        "1 of [each t]",
        "1 of [a]",
        "some p in t { true }",
        "s",
        "o",
        "c and a",
        "c implies a",
        "not c or a",
        "match { c => c, else => a }",
    ];
    let conditions = ["c", "a in t", "2 of [c, not c: 2]", "match { c => c, else => deny }", "c implies c"];
    for place in places {
        let judge = |text| {
            codes(check_text(format!(
                "principal a, t[2] stage s = true outcome o condition c = true {}",
                place.replace('@', text)
            )))
        };
        for text in requirements {
            assert_eq!(judge(text), ["not-a-condition"], "{place} with {text}");
        }
        for text in conditions {
            assert!(judge(text).is_empty(), "{place} with {text}");
        }
    }
}

#[test]
fn misuses_are_refused() {
    let prelude = "principal a, t[1] group g = t state s: day | night state n: 0..9 attribute big: bool = false \
                   setting k: 0..3 = 1 condition c(on: bool) = on stage v(i: int) = true ";
    for (text, code) in [
        ("admit c(big)", "attribute-not-allowed"),
        ("outcome x = t", "missing-quantifier"),
        ("outcome x = a[1]", "wrong-kind"),
        ("outcome x = any g[1]", "wrong-kind"),
        ("outcome x = any {1}", "wrong-kind"),
        ("outcome x = a(a)", "wrong-kind"),
        ("outcome x { k = 1 }", "wrong-kind"),
        ("outcome x = v", "argument-count"),
        ("outcome x = v(k[1])", "invalid-value"),
        ("outcome x = v((k))", "invalid-value"),
        ("outcome x = v(big)", "type-mismatch"),
        ("outcome x = c(k)", "type-mismatch"),
        ("outcome x = k < n", "state-not-fixed"),
        ("outcome x = n < limit", "unknown-name"),
        ("outcome x = s in ({day})", "invalid-value"),
        ("outcome x = s == 0", "invalid-value"),
        ("outcome x = t[4294967297]", "index-out-of-range"),
        ("outcome x = some p in t { true } and p", "unknown-name"),
    ] {
        assert_eq!(codes(check_text(format!("{prelude}{text}"))), [code], "{text}");
    }
}

#[test]
fn command_line_texts_are_resolved_in_the_root() {
    let bytes = b"principal a state s: bool attribute big: bool = false outcome x = a assert own: x needs a".to_vec();
    let program = read(Root::Text { name: "m".into(), bytes }, &MemoryLoader::default());
    let with = |given: &[&str], claims: &[&str]| {
        let owned = |texts: &[&str]| texts.iter().map(|&text| text.to_owned()).collect();
        check(&program, &Extras { given: owned(given), claims: owned(claims), ..Extras::default() })
    };
    let names = |model: Model| model.assertions.items().iter().map(|each| each.name.text.clone()).collect::<Vec<_>>();
    assert_eq!(names(accepted(with(&[], &["x needs some new in a { new } when big"]))), ["claim"]);
    assert_eq!(names(accepted(with(&[], &["a can x", "* survives 1"]))), ["claim1", "claim2"]);
    let model = accepted(with(&["not s"], &[]));
    assert_eq!(model.sources.name(model.exprs[model.given[0]].span.file), "--given");
    assert_eq!(names(model), ["own"]);
    assert_eq!(
        codes(with(&["big", "a", "", "s principal b", "zz"], &["x"])),
        ["attribute-not-allowed", "not-a-condition", "syntax", "syntax", "unknown-name", "syntax"]
    );
}

#[test]
fn values_typed_outside_a_model_are_read_by_type() {
    let named = Type::Named(vec!["\u{E9}".into(), "all".into()]);
    assert_eq!(["true", "deny", "1"].map(|text| Type::Bool.parse(text)), [Some(1), Some(0), None]);
    assert_eq!(
        ["1_0", "1", "+5", "5_", "", "99999999999999999999"].map(|text| Type::Range(2, 10).parse(text)),
        [Some(10), None, None, None, None, None]
    );
    assert_eq!(["e\u{301}", "all", "`all`", "any"].map(|text| named.parse(text)), [Some(0), Some(1), Some(1), None]);
    assert_eq!(named.to_string(), "\u{E9} | `all`");
}
