//! `--split`.

use serde_json::{Value, json};

use crate::{on, refusal};

#[track_caller]
fn bands(model: &str, line: &str) -> Value {
    let document = on(model, &format!("{line} --format json")).exits(0).json();
    document["results"].as_array().unwrap().iter().map(|result| result["band"].clone()).collect()
}

fn range(from: u64, to: u64) -> Value {
    json!({"from": from.to_string(), "to": to.to_string()})
}

#[test]
fn a_wide_range_is_cut_where_the_answer_changes_or_no_state_is_admissible() {
    const MOST: u64 = 1_000_000_000_000_000_000;
    let model = format!(
        "principal a, b state age: 0..{MOST} state frozen: bool
         admit age != 70 or frozen  admit not frozen
         outcome x = (a and b and age < 50) or (a and b and age >= 50) or (b and age == {MOST})"
    );
    assert_eq!(
        bands(&model, "coalitions - --split age"),
        json!([range(0, 69), range(71, MOST - 1), range(MOST, MOST)])
    );
    assert_eq!(bands(&model, "blockers - --split frozen"), json!([[false]]));
}

#[test]
fn bands_differ_past_the_sets_that_are_listed() {
    let model = "principal a, x[100] state late: bool outcome goal = a or 51 of x or (late and 50 of x)";
    assert_eq!(bands(model, "coalitions - --split late --limit 1"), json!([[false], [true]]));
}

#[test]
fn the_same_sets_in_other_states_are_one_band() {
    let states: String = (1..=30).map(|at| format!("state s{at}: bool ")).collect();
    let choices: String = (1..=30).map(|at| format!(" and match {{ s{at} => a[{at}], else => b[{at}] }}")).collect();
    let model = format!(
        "principal a[30], b[30], c, d state flip: bool state side: bool {states}
         outcome x = match {{ flip and side or not flip and not side => c, else => d }}{choices}"
    );
    assert_eq!(bands(&model, "coalitions - --split flip --limit 1"), json!([[false, true]]));
}

#[test]
fn a_band_of_named_values_need_not_be_in_one_piece() {
    let model = "principal a, b state shift: day | evening | night outcome x = a or (b and shift == evening)";
    assert_eq!(bands(model, "coalitions - --split shift"), json!([["day", "night"], ["evening"]]));
    let rows = "config,outcome,band,size,members\ndefault,x,\"shift in {day, night}\",1,a\n";
    for amount in ["", "--all"] {
        let printed = on(model, &format!("coalitions - --split shift --format csv {amount}")).exits(0).stdout;
        assert!(printed.starts_with(rows) && printed.contains("default,x,shift == evening,1,b\n"), "{printed}");
    }
}

#[test]
fn risk_has_one_band_where_a_new_route_changes_no_figure() {
    let model = "principal a, b state age: 0..9 cost a = 1 cost b = 5 outcome x = a or (b and age > 4)";
    assert_eq!(bands(model, "risk - --split age"), json!([range(0, 9)]));
    assert_eq!(
        bands(&format!("{model} chance everyone = 0.1"), "risk - --split age"),
        json!([range(0, 4), range(5, 9)])
    );
}

#[test]
fn a_run_starts_in_the_band() {
    let model = "principal a, b state late: bool var open: bool = false
        action unlock = a or (late and b) then { open = true }  outcome x = eventually { open }";
    let document = on(model, "coalitions - --split late --why --format json").exits(0).json();
    assert_eq!([0, 1].map(|at| &document["results"][at]["sets"]), [&json!([["a"]]), &json!([["a"], ["b"]])]);
}

#[test]
fn only_a_state_can_be_split() {
    let model = "principal a setting on: bool = true state age: 0..9 outcome x = a";
    assert!(
        refusal(on(model, "coalitions - --split on --format json"))["message"].as_str().unwrap().contains("setting")
    );
    assert_eq!(refusal(on(model, "blockers - --split agee --format json"))["help"], "did you mean `age`?");
    assert!(on(model, "coalitions - --split age --format lines").exits(2).stderr.contains("cannot show `--split`"));
    assert_eq!(refusal(on(model, "risk - --split age --format json"))["code"], "no-figures");
}
