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

fn names(stem: &str, count: usize) -> String {
    (0..count).map(|index| format!("{stem}{index}")).collect::<Vec<_>>().join(", ")
}

fn verdicts(model: &str) -> Vec<Value> {
    let document = run(&["prove", "-", "--format", "json"], model).json();
    document["results"].as_array().unwrap().iter().map(|result| result["verdict"].clone()).collect()
}

#[test]
fn counting_claims_are_decided_at_their_exact_bounds() {
    // Thirteen teams of 25 must agree, by three of five each. To stop that, thirteen teams must lose three each.
    let teams: String = (0..25).map(|team| format!("principal t{team}[5]\n")).collect();
    let votes: Vec<String> = (0..25).map(|team| format!("3 of t{team}")).collect();
    let by_teams = format!("{teams}outcome x = 13 of [{}]", votes.join(", "));
    let members: String = (0..77).map(|at| format!("state here{at}: bool principal u{at} when here{at}\n")).collect();
    for model in [by_teams, format!("{members}outcome x = 39 of everyone")] {
        let needs = format!("{model} assert a: x needs 39 of everyone assert b: x needs 40 of everyone");
        assert_eq!(verdicts(&needs), ["holds", "fails"]);
    }
    let survives =
        format!("{teams}outcome x = 13 of [{}] assert a: x survives 38 assert b: x survives 39", votes.join(", "));
    assert_eq!(verdicts(&survives), ["holds", "fails"]);
}

#[test]
fn seats_with_deputies_are_counted_and_sampled() {
    let seats: Vec<String> = (0..40).map(|seat| format!("a{seat} or b{seat}")).collect();
    let model = format!("principal {}, {}\noutcome x = 20 of [{}]", names("a", 40), names("b", 40), seats.join(", "));
    assert_eq!(by_size("coalitions", &model), json!({"20": (137_846_528_820u128 << 20).to_string()}));
    let first = first_result("coalitions", &model, &["--limit", "1"]);
    let seats: std::collections::HashSet<_> =
        first["sets"][0].as_array().unwrap().iter().map(|name| &name.as_str().unwrap()[1..]).collect();
    assert_eq!((seats.len(), first["sets"][0].as_array().unwrap().len()), (20, 20));
}

#[test]
fn a_ladder_of_gates_has_a_coalition_of_each_size() {
    let gate = |at: usize| format!("stage g{at} = e{at} {} g{}\n", ["and", "or"][at % 2], at + 1);
    let gates: String = (0..2_000).map(gate).collect();
    let model = format!("principal {}\n{gates}stage g2000 = e2000\noutcome x = g0", names("e", 2_001));
    let sizes = by_size("coalitions", &model);
    assert!((2..=1_000).all(|size| sizes[size.to_string()] == "1"), "{sizes}");
    assert_eq!((&sizes["1001"], sizes.as_object().unwrap().len()), (&json!("2"), 1_000));
}

/// Choices of three or four among `vertices`, in no pattern that a reduction could use.
fn irregular_choices(vertices: u64, edges: u64) -> String {
    let vertex = |edge: u64, place: u64| {
        (edge * 4 + place + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
            >> 33
    };
    let choice = |edge: u64| {
        let members: Vec<String> = (0..4).map(|place| format!("t[{}]", vertex(edge, place) % vertices + 1)).collect();
        format!("any {{{}}}", members.join(", "))
    };
    format!("principal t[{vertices}]\noutcome x = {}", (0..edges).map(choice).collect::<Vec<_>>().join(" and "))
}

#[test]
fn a_race_gives_the_same_output_on_any_number_of_threads() {
    let model = irregular_choices(32, 60);
    for flags in [&["--all", "--format", "lines"][..], &["--count"], &["--limit", "3", "--why"]] {
        for command in ["coalitions", "blockers"] {
            let output =
                |threads| run(&[&[command, "-", "--threads", threads], flags].concat(), &model).exits(0).stdout;
            let alone = output("1");
            assert!(output("2") == alone && output("5") == alone, "{command} {flags:?}");
        }
    }
}

#[test]
fn stats_name_the_runners_and_leave_the_answer_alone() {
    let model = irregular_choices(32, 60);
    let plain = run(&["coalitions", "-", "--count", "--engine", "bitset"], &model).exits(0);
    let with_stats = run(&["coalitions", "-", "--count", "--engine", "bitset", "--stats"], &model).exits(0);
    assert_eq!((with_stats.stdout, plain.stderr), (plain.stdout, String::new()));
    let rows: Vec<&str> = with_stats.stderr.lines().collect();
    assert!(rows.iter().any(|row| row.starts_with("whole command")), "{rows:?}");
    assert!(
        rows.iter().any(|row| row.starts_with("bitset")) && !rows.iter().any(|row| row.starts_with("zdd")),
        "{rows:?}"
    );
}

#[test]
fn a_runner_that_lacks_memory_drops_out_and_the_others_finish() {
    let analysis = |budget: &authlens::Budget| {
        let model = authlens::Model::parse("choices.auth", &irregular_choices(44, 70)).unwrap();
        model.analyze(&authlens::Scenario::default(), budget).unwrap()
    };
    let (stats, roomy) = (authlens::Stats::default(), authlens::Budget::default());
    let tight = authlens::Budget::default().memory_limit(200_000).record_in(&stats);
    let count = |budget| analysis(budget).count("x", &authlens::Query::default()).unwrap().to_string();
    assert_eq!(count(&tight), count(&roomy));
    let stats = stats.to_string();
    assert!(stats.lines().any(|row| row.starts_with("zdd") && !row.ends_with(" 0")), "{stats}");
}
