//! Models too large to list or to check by brute force, whose answers are known by construction.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod support;

use serde_json::{Value, json};
use support::run;

fn first_result(command: &str, model: &str, flags: &[&str]) -> Value {
    run(&[&[command, "-", "--format", "json"], flags].concat(), model).exits(0).json()["results"][0].take()
}

fn by_size(command: &str, model: &str) -> Value {
    first_result(command, model, &["--count"])["by_size"].take()
}

#[test]
fn a_large_class_is_counted_without_listing() {
    let three = "principal t[10000]\noutcome x = 3 of t";
    assert_eq!(by_size("coalitions", three), json!({"3": "166616670000"}));
    assert_eq!(by_size("blockers", three), json!({"9998": "49995000"}));
    let nested = "principal t[10000]\noutcome x = some a in t { some b in t except a { any t except {a, b} } }";
    assert_eq!(by_size("coalitions", nested), json!({"3": "166616670000"}));
    assert_eq!(
        by_size("coalitions", "principal t[200]\noutcome x = 100 of t")["100"],
        "90548514656103281165404177077484163874504589675413336841320"
    );
}

#[test]
fn presence_and_control_keep_a_class_interchangeable() {
    let model =
        "state s: bool\nprincipal t[150] when s\nprincipal u[150], boss\ncontrol u by boss\noutcome x = 151 of {t, u}";
    let sizes = by_size("coalitions", model);
    assert_eq!((&sizes["2"], sizes.as_object().unwrap().len()), (&json!("150"), 2));
    assert_eq!(
        sizes["151"],
        "93138777588901443172046775932845117429701313609352343298482469582425665584608865903173600"
    );
}

#[test]
fn long_chains_and_rings_are_answered() {
    let links = 5_000;
    let each = |line: &dyn Fn(usize) -> String| (1..=links).map(line).collect::<String>();
    let stages = each(&|i| format!("stage s{i} = s{} or b and s{}\n", i - 1, i / 2));
    let controls = each(&|i| format!("role r{i}\ncontrol r{i} by r{}\n", i - 1));
    for model in [
        format!("principal a, b\nstage s0 = a\n{stages}outcome x = s{links}"),
        format!(
            "principal a, b\nstage s0 = a or b and s{links}\n{}outcome x = s{links}",
            each(&|i| format!("stage s{i} = s{}\n", i - 1))
        ),
        format!("principal a\nrole r0\ncontrol r0 by a or r{links}\n{controls}outcome x = r{links}"),
    ] {
        assert_eq!(first_result("coalitions", &model, &[])["sets"], json!([["a"]]));
    }
}

#[test]
fn a_long_listing_is_the_same_on_any_number_of_threads() {
    let edges = (0..40).map(|e| {
        format!(
            "any {{{}}}",
            [1, 3, 7, 11, 13].map(|step| format!("t[{}]", (e * step + step * step) % 29 + 1)).join(", ")
        )
    });
    let choices = format!("principal t[29]\noutcome x = {}", edges.collect::<Vec<_>>().join(" and "));
    let product = "principal a[9], b[14], c[12], d[5]\noutcome x = any a and 3 of b and (2 of c or any d)".to_owned();
    for (model, engine) in [(&choices, "bitset"), (&choices, "zdd"), (&product, "auto")] {
        let listed = |threads| {
            run(&["coalitions", "-", "--all", "--format", "lines", "--engine", engine, "--threads", threads], model)
                .exits(0)
                .stdout
        };
        let alone = listed("1");
        let distinct: std::collections::HashSet<_> = alone.lines().collect();
        assert!(distinct.len() > 5_000 && distinct.len() == alone.lines().count());
        assert_eq!(first_result("coalitions", model, &["--count"])["count"], distinct.len().to_string());
        assert!(listed("3") == alone, "{engine}");
    }
}
