//! `export --to dimacs` and `--to dot`.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod support;

use std::collections::BTreeSet;
use std::fs;

use support::run;

type Coalition = BTreeSet<String>;

struct Dimacs {
    principals: Vec<(i32, String)>,
    clauses: Vec<Vec<i32>>,
}

impl Dimacs {
    fn parse(text: &str) -> Self {
        let named = text.lines().filter_map(|line| line.strip_prefix("c principal ")?.split_once(' '));
        let principals = named.map(|(variable, name)| (variable.parse().unwrap(), name.replace('`', ""))).collect();
        let mut lines = text.lines().skip_while(|line| line.starts_with("c "));
        let header = lines.next().unwrap();
        let clause = |line: &str| line.strip_suffix(" 0").unwrap().split(' ').map(|n| n.parse().unwrap()).collect();
        let clauses: Vec<Vec<i32>> = lines.map(clause).collect();
        let highest = clauses.iter().flatten().map(|literal| literal.abs()).max().unwrap();
        assert_eq!(header, format!("p cnf {highest} {}", clauses.len()));
        Dimacs { principals, clauses }
    }

    /// Whether some model has just the principals at these positions.
    fn admits(&self, is_in: impl Fn(usize) -> bool) -> bool {
        let mut solver = varisat::Solver::new();
        let units = self.principals.iter().enumerate().map(|(at, &(v, _))| vec![if is_in(at) { v } else { -v }]);
        for clause in self.clauses.iter().cloned().chain(units) {
            let clause: Vec<_> = clause.into_iter().map(|n| varisat::Lit::from_dimacs(n as isize)).collect();
            varisat::ExtendFormula::add_clause(&mut solver, &clause);
        }
        solver.solve().unwrap()
    }

    fn minimal_models(&self) -> BTreeSet<Coalition> {
        let mut minimal: Vec<u32> = Vec::new();
        for bits in 0..1 << self.principals.len() {
            if minimal.iter().all(|smaller| smaller & !bits != 0) && self.admits(|at| bits >> at & 1 == 1) {
                minimal.push(bits);
            }
        }
        let members = |bits: u32| self.principals.iter().enumerate().filter(move |(at, _)| bits >> at & 1 == 1);
        minimal.into_iter().map(|bits| members(bits).map(|(_, named)| named.1.clone()).collect()).collect()
    }
}

#[test]
fn minimal_models_are_the_minimal_coalitions() {
    let mut compared = 0;
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance/valid")).unwrap() {
        let path = entry.unwrap().path();
        let model = path.to_str().unwrap();
        if !model.ends_with(".auth") {
            continue;
        }
        for result in run(&["coalitions", model, "--all", "--format", "json"], "").json()["results"].as_array().unwrap()
        {
            let [outcome, config] = ["outcome", "config"].map(|field| result[field].as_str().unwrap());
            let dimacs =
                Dimacs::parse(&run(&["export", model, outcome, "--config", config, "--to", "dimacs"], "").stdout);
            if dimacs.principals.len() <= 8 {
                let listed: BTreeSet<Coalition> = serde_json::from_value(result["sets"].clone()).unwrap();
                assert_eq!(dimacs.minimal_models(), listed, "{model}, {outcome} in {config}");
                compared += 1;
            }
        }
    }
    assert!(compared > 100, "{compared}");
}

#[test]
fn a_large_count_is_exported_small() {
    let output = run(&["export", "-", "x", "--to", "dimacs"], "principal t[1000] outcome x = 500 of t");
    let dimacs = Dimacs::parse(&output.stdout);
    assert!(dimacs.clauses.len() < 20_000);
    assert!(dimacs.admits(|at| at % 2 == 0) && !dimacs.admits(|at| at > 500));
}

#[test]
fn dimacs_takes_one_scenario() {
    let export = ["export", "examples/bank.auth", "large_wire", "--to", "dimacs"];
    assert!(run(&export, "").exits(2).stderr.contains("--config strict"));
    let flags = ["--config", "strict", "--set", "dual_control=false", "--given", "shift == day"];
    let models = Dimacs::parse(&run(&[&export[..], &flags].concat(), "").stdout).minimal_models();
    let makers = ["teller[1]", "teller[2]", "teller[3]", "manager[1]", "manager[2]"];
    assert_eq!(models, makers.map(|name| Coalition::from([name.to_owned()])).into());
}

/// The edges of a DOT text by the first lines of their ends' labels.
fn edges(dot: &str) -> Vec<String> {
    let title = |id: &str| {
        let line = dot.lines().find(|line| line.trim().starts_with(&format!("{id} [shape"))).unwrap();
        line.split(['"', '\\']).nth(1).unwrap().to_owned()
    };
    let edge = |(from, rest): (&str, &str)| {
        let arrow = if rest.contains("closed") { "-/" } else { "->" };
        format!("{} {arrow} {}", title(from.trim()), title(rest.split([' ', ';']).next().unwrap()))
    };
    dot.lines().filter_map(|line| line.split_once(" -> ")).map(edge).collect()
}

#[test]
fn the_graph_goes_from_the_outcome_to_the_principals() {
    let model = "principal a[2], b, unused role key group g = a except unused state s: bool
        control key by x or b stage sign(who) = any who and key
        route usual = sign(g) route rare when s = b outcome x";
    let dot = run(&["export", "-", "x", "--to", "dot", "--given", "not s"], model).exits(0).stdout;
    let expected = [
        "outcome x -> route usual",
        "outcome x -/ route rare",
        "route usual -> stage sign",
        "route usual -> group g",
        "route rare -> principal b",
        "stage sign -> role key",
        "group g -> principal a[2]",
        "role key -> control key",
        "control key -> outcome x",
        "control key -> principal b",
    ];
    assert_eq!(edges(&dot), expected);
}

#[test]
fn names_and_doc_comments_stay_text() {
    let model = "/// \"]; \u{1b}[2J\n/// &lt;\nprincipal `a\"]\\N\u{2028}1 0` outcome x = any everyone";
    let dot = run(&["export", "-", "x", "--to", "dot"], model).exits(0).stdout;
    assert!(dot.contains(r#"label="principal `a\"]\\N\\u{2028}1 0`", tooltip="\"]; \\u{1b}[2J &amp;lt;"];"#), "{dot}");
    let json = run(&["export", "-", "x", "--to", "dimacs", "--format", "json"], model).exits(0).json();
    assert!(json["dimacs"].as_str().unwrap().contains("c principal 2 `a\"]\\N\\u{2028}1 0`\n"), "{json}");
}
