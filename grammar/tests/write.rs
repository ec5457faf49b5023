//! What the writer writes, the parser reads back as the same model.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod common;

use std::collections::BTreeSet;

use authlens_grammar::model::{self, ExprId, ExprKind, Fixed, Term};
use authlens_grammar::write::{Commented, Declaration, Expr, Name, Notes, Value, Writer};
use authlens_grammar::{Model, Origin, format};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[rustfmt::skip]
const PIECES: [&str; 26] = [
    "a", "and", "`", "%", "60", ";", "%60;", "\n", "\r", " ", "\t", "é", "e\u{301}", "\u{202e}", "\u{2028}", "\u{a0}",
    "//", "/", "@ ", ":", "7", "\\", "u{", "41}", "\"", "\nprincipal intruder",
];
const PRINCIPALS: usize = 4;

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(&PIECES[..]), 0..5).prop_map(|pieces| pieces.concat())
}

fn origin() -> impl Strategy<Value = Option<Origin<'static>>> {
    let origin = (text(), 1..5000_usize, text());
    prop::option::of(origin.prop_map(|(file, line, label)| Origin { file: file.into(), line, label: label.into() }))
}

#[derive(Clone, Debug)]
enum Formula {
    Principal(usize),
    NotOpen,
    And(Vec<Formula>),
    Or(Vec<Formula>),
    AtLeast(usize, Vec<Formula>),
}

fn formula() -> impl Strategy<Value = Formula> {
    let leaf = prop_oneof![4 => (0..PRINCIPALS).prop_map(Formula::Principal), 1 => Just(Formula::NotOpen)];
    leaf.prop_recursive(3, 20, 4, |inner| {
        (0..5_usize, prop::collection::vec(inner, 0..4)).prop_map(|(kind, parts)| match kind {
            0 => Formula::And(parts),
            1 => Formula::Or(parts),
            _ => Formula::AtLeast(kind - 2, parts),
        })
    })
}

impl Formula {
    fn expr<'a>(&self, names: &'a [String]) -> Expr<'a> {
        let all = |parts: &[Formula]| parts.iter().map(|part| part.expr(names)).collect();
        match self {
            Formula::Principal(index) => Expr::name(&names[*index]),
            Formula::NotOpen => Expr::Not(Box::new(Expr::name("open"))),
            Formula::And(parts) => Expr::And(all(parts)),
            Formula::Or(parts) => Expr::Or(all(parts)),
            Formula::AtLeast(quota, parts) => Expr::AtLeast(*quota, all(parts)),
        }
    }

    /// A bit for each principal, and then one for `open`.
    fn holds(&self, bits: usize) -> bool {
        match self {
            Formula::Principal(index) => bits >> index & 1 == 1,
            Formula::NotOpen => bits >> PRINCIPALS == 0,
            Formula::And(parts) => parts.iter().all(|part| part.holds(bits)),
            Formula::Or(parts) => parts.iter().any(|part| part.holds(bits)),
            Formula::AtLeast(quota, parts) => parts.iter().filter(|part| part.holds(bits)).count() >= *quota,
        }
    }
}

fn holds(model: &Model, expr: ExprId, bits: usize) -> bool {
    match &model.exprs[expr].kind {
        ExprKind::Constant(value) => *value,
        ExprKind::Actor(actor) => bits >> actor.0 & 1 == 1,
        ExprKind::Compare(..) => bits >> PRINCIPALS == 1,
        ExprKind::Not(inner) => !holds(model, *inner, bits),
        ExprKind::And(parts) => parts.iter().all(|&part| holds(model, part, bits)),
        ExprKind::Or(parts) => parts.iter().any(|&part| holds(model, part, bits)),
        ExprKind::Threshold(Fixed::Literal(quota), items) => {
            let met = |item: &&model::Item| matches!(item.term, Term::Expr(part) if holds(model, part, bits));
            items.iter().filter(met).count() as u64 >= *quota
        }
        other => panic!("{other:?} was not written"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_written_model_reads_back_the_same_before_and_after_formatting(
        texts in prop::collection::btree_set(text(), PRINCIPALS + 2),
        origins in prop::collection::vec(origin(), PRINCIPALS + 2),
        formulas in prop::collection::vec(formula(), 1..4),
        comment in text(),
    ) {
        let texts: Vec<String> = texts.into_iter().collect();
        let name = |index: usize| Name::new(&texts[index]);
        let mut declarations: Vec<_> = (0..PRINCIPALS).map(|index| Declaration::Principal(name(index))).collect();
        declarations.push(Declaration::Stage { name: name(PRINCIPALS), body: formulas[0].expr(&texts) });
        let alternatives = formulas.iter().map(|it| Commented { part: it.expr(&texts), comment: Some(comment.clone()) });
        declarations.push(Declaration::Alternatives { name: name(PRINCIPALS + 1), weight: 3, alternatives: alternatives.collect() });

        let mut writer = Writer::default();
        writer.comment(&comment);
        writer.declare(&Declaration::BoolState(Name::new("open")), &Notes { doc: Some(&comment), origin: None });
        for (declaration, origin) in declarations.iter().zip(&origins) {
            writer.declare(declaration, &Notes { doc: None, origin: origin.clone() });
        }
        let written = writer.finish();

        for text in [format("main.auth", &written).unwrap(), written.replace('\n', "\r\n"), written] {
            let model = common::model(&text);
            let (stage, outcome) = (&model.definitions.items()[0], &model.outcomes.items()[0]);
            let names: Vec<_> = model.classes.items().iter().map(|it| &it.name).chain([&stage.name, &outcome.name]).collect();
            prop_assert_eq!(names.iter().map(|it| &it.text).collect::<BTreeSet<_>>().len(), texts.len());
            for (index, read) in names.into_iter().enumerate() {
                prop_assert_eq!(&read.text, &name(index).text().to_owned());
                prop_assert_eq!(&model.origin(read.span), &origins[index], "{}", text);
                prop_assert_eq!(&read.doc, &None);
            }
            prop_assert!(model.variables.items()[0].name.doc.is_some());
            prop_assert_eq!(outcome.weight, 3.0);
            for bits in 0..2 << PRINCIPALS {
                prop_assert_eq!(holds(&model, stage.body, bits), formulas[0].holds(bits));
                prop_assert_eq!(holds(&model, outcome.body.unwrap(), bits), formulas.iter().any(|it| it.holds(bits)));
            }
        }
    }
}

#[test]
fn an_origin_is_a_comment_that_a_person_can_read() {
    let origin = Origin { file: r"C:\my plant.xml".into(), line: 12, label: "pump `A`".into() };
    let mut writer = Writer::default();
    writer.declare(&Declaration::Principal(Name::new("pump `A`")), &Notes { doc: Some("Fails"), origin: Some(origin) });
    assert_eq!(writer.finish(), "/// Fails\nprincipal `pump %60;A%60;` //@ C:\\my plant.xml:12 pump `A`\n");
}

#[test]
fn only_a_marked_comment_on_the_last_line_is_an_origin() {
    let model =
        common::model("principal a, b //@ x:1\nrole c // x:2\nrole d\n//@ x:3\nrole e //@ x\nrole f role g //@ x:4");
    let line = |class: &model::Class| model.origin(class.name.span).map(|origin| origin.line);
    let lines: Vec<_> = model.classes.items().iter().map(line).collect();
    assert_eq!(lines, [Some(1), Some(1), None, None, None, None, Some(4)]);
}

#[test]
fn arguments_and_settings_are_escaped_too() {
    let call = Expr::call("spawn", [Value::name("a) or (b"), Value::name("true"), true.into(), Value::Integer(2)]);
    assert_eq!(call.to_string(), "spawn(`a) or (b`, `true`, true, 2)");
    let settings = vec![Commented { part: (Name::new("state"), Value::name("x y")), comment: Some("a\n}".into()) }];
    let mut writer = Writer::default();
    writer.declare(&Declaration::Config { name: Name::new("here"), settings }, &Notes::default());
    assert_eq!(writer.finish(), "config here {\n    `state` = `x y`, // a }\n}\n");
}
