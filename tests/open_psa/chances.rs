//! Probabilities.

use authlens::{OpenPsaOptions, import_open_psa_with};

use crate::support::run;
use crate::{events, gate, import, tree};

pub(crate) fn float(value: &str) -> String {
    format!("<float value='{value}'/>")
}

fn basic(name: &str, expression: &str) -> String {
    format!("<define-basic-event name='{name}'>{expression}</define-basic-event>\n")
}

fn parameter(name: &str, expression: &str) -> String {
    format!("<define-parameter name='{name}'>{expression}</define-parameter>\n")
}

/// What follows each `chance`, and each warning's message.
#[track_caller]
pub(crate) fn chances(xml: &str, flags: &[&str]) -> (Vec<String>, Vec<String>) {
    let answer = import(&[xml.as_bytes()], &[flags, &["--format", "json"]].concat()).exits(0).json();
    let model = answer["model"].as_str().unwrap();
    run(&["check", "-"], model).exits(0);
    let messages = answer["diagnostics"].as_array().unwrap().iter().map(|it| it["message"].as_str().unwrap().into());
    (model.lines().filter_map(|line| Some(line.strip_prefix("chance ")?.to_owned())).collect(), messages.collect())
}

fn one_event(expression: &str, more: &str) -> String {
    tree(&(gate("top", &events("a")) + &basic("a", expression) + more))
}

#[test]
fn numbers_are_written_as_plain_decimals() {
    for (expression, expected) in [
        (float(" 1.5E-3 "), "0.0015"),
        (float("+.25"), "0.25"),
        (float("-0"), "0"),
        (float("0e-999"), "0"),
        (float("0.999999999999"), "0.999999999999"),
        (float("1e-30"), "0.000000000000000000000000000001"),
        (float("1.2345678901234567e-18"), "0.000000000000000001234567890123"),
        ("<int value='1'/>".to_owned(), "1"),
        ("<label>x</label><bool value='false'/>".to_owned(), "0"),
        (format!("<sub>{}{}{}</sub>", float("1"), float("0.25"), float("0.125")), "0.625"),
        (format!("<div>{}{}{}</div>", float("1"), float("4"), float("2")), "0.125"),
        (format!("<add><neg>{0}</neg><mul>{0}{1}</mul></add>", float("0.25"), float("3")), "0.5"),
    ] {
        assert_eq!(chances(&one_event(&expression, ""), &[]), (vec![format!("a = {expected}")], vec![]));
    }
}

#[test]
fn a_positive_probability_never_becomes_zero() {
    for value in ["1e-31", "1e-300", "1.4e-30"] {
        let (written, warnings) = chances(&one_event(&float(value), ""), &[]);
        assert_eq!(written, ["a = 0.000000000000000000000000000001"]);
        assert_eq!(warnings, ["the `chance` of `a` keeps fewer than ten digits"]);
    }
}

#[test]
fn the_exponential_law_is_read_at_the_mission_time() {
    let law = "<exponential><parameter name='rate'/><system-mission-time/></exponential>";
    for (rate, expected) in [("0.01", 0.632_120_558_828_557_7), ("1e-20", 1e-18)] {
        let (written, _) = chances(&one_event(law, &parameter("rate", &float(rate))), &["--mission-time", "100"]);
        let value: f64 = written[0].strip_prefix("a = ").unwrap().parse().unwrap();
        assert!((value / expected - 1.0).abs() < 1e-12, "{value}");
    }
    let xml = one_event(law, &parameter("rate", &float("0.01")));
    assert_eq!(chances(&xml, &["--mission-time", "0"]).0, ["a = 0"]);
    for time in ["-1", "inf", "NaN", "1y"] {
        assert!(import(&[xml.as_bytes()], &["--mission-time", time]).exits(2).stderr.contains("a number of hours"));
    }
    assert!(import(&[xml.as_bytes()], &["--deny-warnings"]).exits(2).stdout.is_empty());

    let library = |options| import_open_psa_with(vec![("t.xml".to_owned(), xml.clone().into())], &options);
    assert_eq!(library(OpenPsaOptions::new()).unwrap().warnings()[0].code(), "no-chance");
    assert!(library(OpenPsaOptions::new().mission_time(100.0)).unwrap().text().contains("chance a = 0.63212"));
    assert!(library(OpenPsaOptions::new().mission_time(-1.0)).is_err());
}

#[test]
fn what_has_no_value_costs_only_its_own_chance() {
    let p = "<parameter name='p'/>".to_owned();
    let half = float("0.5");
    for (expression, more, reason) in [
        (format!("<Weibull>{half}</Weibull>"), String::new(), "`<Weibull>` is not evaluated"),
        (format!("<exponential>{half}<system-mission-time/></exponential>"), String::new(), "no mission time"),
        (format!("<exponential>{half}</exponential>"), String::new(), "wrong number of operands"),
        (format!("<exponential>{0}{0}</exponential>", float("-1")), String::new(), "negative"),
        (format!("<div>{half}{}</div>", float("0")), String::new(), "divides by 0"),
        (format!("<mul>{0}{0}</mul>", float("1e-200")), String::new(), "too close to 0"),
        (format!("<mul>{0}{0}</mul>", float("1e200")), String::new(), "too large"),
        (float("1e-999"), String::new(), "too close to 0"),
        (float("1.5"), String::new(), "between 0 and 1"),
        (float("0,5"), String::new(), "needs a number"),
        (float("NaN"), String::new(), "needs a number"),
        (half.repeat(2), String::new(), "one expression"),
        (p.clone(), String::new(), "`p` is not defined"),
        (p.clone(), parameter("p", &p), "`p` depends on itself"),
        (p.clone(), parameter("p", &half).repeat(2), "`p` is defined twice"),
        (p.clone(), parameter("p", ""), "exactly one expression"),
        (p.clone(), parameter("p", &half).replace("'p'", "'p' unit='years-1'"), "`years-1` is not converted"),
    ] {
        let others = basic("b", &half) + &basic("c", &expression) + &more;
        let (written, warnings) = chances(&one_event(&expression, &others), &[]);
        assert_eq!(written, ["b = 0.5"], "{reason}");
        assert!(
            matches!(&warnings[..], [only] if only.contains("`a` and 1 other event:") && only.contains(reason)),
            "{warnings:?}"
        );
    }
}

#[test]
fn a_parameter_is_read_where_it_is_defined() {
    let inner = parameter("p", &float("0.1")) + &parameter("q", "<parameter name='p'/>");
    let more = format!("<define-component name='c' role='private'>{inner}</define-component>")
        + &parameter("p", &float("0.2"))
        + &basic("p", "<parameter name='p'/>");
    assert_eq!(chances(&one_event("<parameter name='c.q'/>", &more), &[]).0, ["a = 0.1", "p = 0.2"]);
}

#[test]
fn parameters_are_evaluated_once_and_cost_no_stack() {
    const DEPTH: usize = 20_000;
    let square = |at: usize| {
        parameter(&format!("p{at}"), &format!("<mul>{0}{0}</mul>", format!("<parameter name='p{}'/>", at + 1)))
    };
    let chain = (0..DEPTH).map(square).collect::<String>() + &parameter(&format!("p{DEPTH}"), &float("1"));
    assert_eq!(chances(&one_event("<parameter name='p0'/>", &chain), &[]).0, ["a = 1"]);
}

#[test]
fn only_a_negated_basic_event_rules_out_chances() {
    let leaves = basic("a", &float("0.1")) + &basic("b", &float("0.2")) + "<define-house-event name='h'/>";
    let of = |operand: String| {
        chances(&tree(&(gate("top", &format!("<and>{}{operand}</and>", events("a"))) + &leaves)), &[])
    };
    let warning = "no `chance` is written, since the tree negates `b`".to_owned();
    assert_eq!(of(format!("<not>{}</not>", events("b"))), (vec![], vec![warning]));
    for operand in [format!("<not><not>{}</not></not>", events("b")), "<not><event name='h'/></not>".to_owned()] {
        assert_eq!(of(operand), (vec!["a = 0.1".to_owned(), "b = 0.2".to_owned()], vec![]));
    }
    assert_eq!(chances(&tree(&gate("top", &format!("<not>{}</not>", events("a")))), &[]), (vec![], vec![]));
}
