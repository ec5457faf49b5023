//! CCF groups.

use crate::chances::{chances, float};
use crate::random::{self, Random};
use crate::{cut_sets, events, gate, model, refuses, tree};

/// Each factor is `VALUE` or `LEVEL:VALUE`. A member's probability is 0.1.
fn group(model: &str, members: &str, factors: &str) -> String {
    let factor = |text: &str| match text.split_once(':') {
        Some((level, value)) => format!("<factor level='{level}'>{}</factor>", float(value)),
        None => format!("<factor>{}</factor>", float(text)),
    };
    format!(
        "<define-CCF-group name='g' model='{model}'><members>{}</members><factors>{}</factors>\
         <distribution>{}</distribution></define-CCF-group>",
        events(members),
        factors.split_whitespace().map(factor).collect::<String>(),
        float("0.1")
    )
}

fn both(group: &str) -> String {
    tree(&(gate("top", &format!("<and>{}</and>", events("a b"))) + group))
}

fn numbered(count: usize) -> String {
    (2..count).fold("a b".to_owned(), |names, at| format!("{names} m{at}"))
}

#[test]
fn each_cause_is_a_principal() {
    assert_eq!(cut_sets(&model(both(&group("beta-factor", "a b c", "0.2"))), &[]), ["top: [a b c] | [a] [b]"]);
    assert_eq!(
        cut_sets(&model(both(&group("MGL", "a b c", "0.2"))), &[]),
        ["top: [a b] | [a] [b] | [a] [b c] | [b] [a c] | [a c] [b c]"]
    );
    assert_eq!(cut_sets(&model(both(&group("beta-factor", &numbered(2000), "0.2"))), &[]), ["top: [g] | [a] [b]"]);
    assert_eq!(cut_sets(&model(both(&group("alpha-factor", "a b", "1"))), &[]), ["top: [a] [b]"]);
}

#[test]
fn each_model_splits_the_probability_by_its_own_rule() {
    for (model, factors, expected) in [
        ("beta-factor", "3:0.2", &["0.08", "0.02"][..]),
        ("MGL", "3:0.25 2:0.2", &["0.08", "0.0075", "0.005"]),
        ("alpha-factor", "0.8 0.15 0.05", &["0.064", "0.012", "0.012"]),
        ("phi-factor", "1:0.7 0.2 0.1", &["0.07", "0.02", "0.01"]),
    ] {
        let (written, warnings) = chances(&both(&group(model, "a b c", factors)), &[]);
        let first_of_each_size = written.iter().filter_map(|line| {
            ["`[a]` = ", "`[a b]` = ", "`[a b c]` = "].into_iter().find_map(|name| line.strip_prefix(name))
        });
        assert_eq!((first_of_each_size.collect::<Vec<_>>(), warnings), (expected.to_vec(), vec![]), "{model}");
    }
}

#[test]
fn a_members_causes_add_up_to_its_probability() {
    for seed in random::seeds(12) {
        let mut random = Random::new(seed);
        let (count, model) = (random.between(2, 7), random.pick(&["MGL", "alpha-factor"]));
        let factors: String =
            (0..random.between(1, count - 1)).map(|_| format!("0.{} ", random.between(1, 99))).collect();
        let (written, _) = chances(&both(&group(model, &numbered(count), &factors)), &[]);
        let of_a = written.iter().filter(|line| line.starts_with("`[a"));
        let total: f64 = of_a.map(|line| line.split_once(" = ").unwrap().1.parse::<f64>().unwrap()).sum();
        assert!((total - 0.1).abs() < 1e-13, "seed {seed}: {total}");
    }
}

#[test]
fn a_member_may_be_defined_for_its_label() {
    let defined = |inside: &str| {
        both(&format!(
            "{}<define-basic-event name='a'>{inside}</define-basic-event>",
            group("beta-factor", "a b", "0.2")
        ))
    };
    assert!(model(defined("<label>Pump</label>")).contains("/// Pump\nstage a = `[a]` or `[a b]`\n"));
    refuses(defined(&float("0.3")), 4, "`a` is defined twice");
}

#[test]
fn a_group_whose_causes_are_unclear_is_refused() {
    let beta = group("beta-factor", "a b", "0.2");
    for (group, message) in [
        (group("gamma", "a b", "0.2"), "as its `model`"),
        (group("MGL", "a", "0.2"), "two or more members"),
        (group("MGL", "a b a", "0.2"), "`a` is defined twice"),
        (group("MGL", "a b top", "0.2"), "`top` is defined twice"),
        (beta.repeat(2), "`a` is defined twice"),
        (group("MGL", "a b", ""), "needs a `<factor>`"),
        (group("MGL", "a b c", "1:0.2"), "levels 2 to 3"),
        (group("MGL", "a b c", "3:0.2"), "no factor of level 2"),
        (group("MGL", "a b c", "2:0.2 2:0.1"), "two factors of level 2"),
        (group("beta-factor", "a b c", "0.2 0.1"), "one factor, of level 3"),
        (beta.replace("distribution", "label"), "one `<distribution>`"),
        (beta.replace("<basic-event name='b'", "<gate name='b'"), "needs a `<basic-event>`"),
        (beta.replace("<factor>", "<factor levle='2'>"), "no attribute `levle`"),
        (beta.replace(&float("0.2"), "0.2"), "needs one expression"),
        (group("MGL", &numbered(64), &"0.5 ".repeat(63)), "more than 32 MiB"),
    ] {
        refuses(both(&group), 4, message);
    }
}

#[test]
fn factors_without_a_meaning_leave_the_cut_sets() {
    for (model, factors, reason) in
        [("MGL", "1.5", "between 0 and 1"), ("alpha-factor", "0 0", "all 0"), ("phi-factor", "0.5 0.2", "add up to 1")]
    {
        let (written, warnings) = chances(&both(&group(model, "a b", factors)), &[]);
        assert!(written.is_empty() && warnings[0].contains(reason), "{warnings:?}");
    }
}
