//! `--by cost` and `--by chance`.

use serde_json::json;

use crate::{on, refusal};

const VAULT: &str = "
    principal boss, clerk[2]
    cost boss = 1_000.5  cost clerk = 100
    chance boss = 0.001  chance clerk = 0.1
    absence boss = 0.5  absence clerk[1] = 0.1  absence clerk[2] = 0.2
    outcome open = boss or all clerk";

#[test]
fn each_format_gives_the_order() {
    let printed = |line: &str| on(VAULT, line).exits(0).stdout;
    assert_eq!(
        printed("coalitions - --by cost"),
        "open: 2 minimal coalitions\n  size 2   cost 200       clerk[1], clerk[2]\n  size 1   cost 1,000.5   boss\n"
    );
    assert!(
        printed("blockers - --by chance --limit 1")
            .ends_with("absence 0.1   boss, clerk[2]\n  and 1 more: see `--limit`\n")
    );
    assert_eq!(printed("coalitions - --by chance --format lines"), "clerk[1]\tclerk[2]\nboss\n");
    assert_eq!(
        printed("coalitions - --by cost --format csv --why"),
        "config,outcome,size,members,cost,route,when\ndefault,open,2,clerk[1] clerk[2],200.0,,\ndefault,open,1,boss,1000.5,,\n"
    );
}

#[test]
fn a_huge_family_is_not_listed() {
    let model = "principal x[100] cost {x[99], x[100]} = 1 cost x = 2 outcome goal = 50 of x";
    let result = on(model, "coalitions - --by cost --limit 2 --format json").exits(0).json()["results"][0].take();
    assert_eq!((&result["costs"], &result["sets"][1][49]), (&json!([98.0, 98.0]), &json!("x[100]")));
    let rows = on(model, "coalitions - --by cost --format lines").exits(0);
    assert!(rows.stdout.lines().count() == 20 && rows.stderr.contains("only the first 20"), "{}", rows.stderr);
}

#[test]
fn a_missing_figure_is_an_error_and_no_result() {
    let model = "principal a, b chance everyone = 0.1 cost a = 1 outcome x = a or b";
    for line in ["coalitions - --by cost", "blockers - --by chance"] {
        assert_eq!(refusal(on(model, &format!("{line} --format json")))["code"], "missing-figure");
    }
    on(model, "coalitions - --by cost --without b").exits(0);
    on(model, "coalitions - --by chance --count").exits(2);
}

#[test]
fn an_open_class_needs_a_size() {
    let model = "principal helper[1..] state busy: bool cost helper = 5 outcome x = 2 of helper";
    for line in ["coalitions - --by cost", "coalitions - --split busy", "risk - --split busy"] {
        assert!(on(model, line).exits(2).stderr.contains("--size"), "{line}");
        on(model, &format!("{line} --size helper=3")).exits(0);
    }
}
