//! `authlens import --from open-psa`, end to end.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod chances;
mod common_causes;
mod includes;
#[path = "../oracle/random.rs"]
mod random;
#[path = "../support/mod.rs"]
mod support;

use random::Random;
use support::run;

fn tree(definitions: &str) -> String {
    format!("<opsa-mef>\n<define-fault-tree name='ft'>\n{definitions}\n</define-fault-tree>\n</opsa-mef>\n")
}

fn gate(name: &str, formula: &str) -> String {
    format!("<define-gate name='{name}'>{formula}</define-gate>\n")
}

/// References to the basic events with these space-separated names.
fn events(names: &str) -> String {
    names.split(' ').map(|name| format!("<basic-event name='{name}'/>")).collect()
}

fn import(files: &[&[u8]], flags: &[&str]) -> support::Output {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = (0..files.len()).map(|index| folder.path().join(format!("{index}.xml"))).collect();
    let mut args = vec!["import", "--from", "open-psa"];
    for (path, content) in paths.iter().zip(files) {
        std::fs::write(path, content).unwrap();
        args.push(path.to_str().unwrap());
    }
    run(&[&args, flags].concat(), "")
}

/// Without the origins, which name a temporary file.
#[track_caller]
fn model(xml: impl AsRef<[u8]>) -> String {
    let cited = import(&[xml.as_ref()], &[]).exits(0).stdout;
    cited.lines().flat_map(|line| [line.split_once(" //@ ").map_or(line, |(code, _)| code), "\n"]).collect()
}

/// Each outcome's cut sets, written `top: a b | c`.
#[track_caller]
fn cut_sets(model: &str, flags: &[&str]) -> Vec<String> {
    let args = [&["coalitions", "-", "--limit", "1000", "--format", "json"], flags].concat();
    let answer = run(&args, model).exits(0).json();
    let describe = |result: &serde_json::Value| {
        let sets: Vec<Vec<String>> = serde_json::from_value(result["sets"].clone()).unwrap();
        describe(result["outcome"].as_str().unwrap(), &sets)
    };
    answer["results"].as_array().unwrap().iter().map(describe).collect()
}

fn describe(outcome: &str, sets: &[Vec<String>]) -> String {
    let sets: Vec<_> = sets.iter().map(|set| if set.is_empty() { "{}".to_owned() } else { set.join(" ") }).collect();
    format!("{outcome}: {}", sets.join(" | "))
}

#[track_caller]
fn refuses(xml: impl AsRef<[u8]>, line: u64, message: &str) {
    let answer = import(&[xml.as_ref()], &["--format", "json"]).exits(2).json();
    let first = &answer["diagnostics"][0];
    assert!(first["message"].as_str().unwrap().contains(message), "{first}");
    assert_eq!(first["line"], line, "{first}");
}

#[test]
fn a_tree_becomes_a_short_model() {
    let xml = tree(
        "<define-gate name='dry'><label>No water\n reaches the tank</label>
           <or><event name='power'/><event name='pumps' type='gate'/></or></define-gate>
         <define-gate name='pumps'>
           <atleast min='2'><event name='p3'/><event name='p2'/><event name='p1'/></atleast></define-gate>
         <define-parameter name='rate'><float value='0.1'/></define-parameter>
         <define-basic-event name='p1'><parameter name='rate'/></define-basic-event>
         <define-basic-event name='p2'/><define-basic-event name='p3'/>
         <define-basic-event name='power'><label>Grid lost</label></define-basic-event>",
    );
    let model = model(format!("<?xml version='1.0'?><!DOCTYPE opsa-mef>{xml}"));
    let expected = [
        "principal p1",
        "principal p2",
        "principal p3",
        "/// Grid lost",
        "principal power",
        "/// No water reaches the tank",
        "outcome dry = power or pumps",
        "stage pumps = 2 of [p3, p2, p1]",
        "chance p1 = 0.1",
    ];
    assert_eq!(model.lines().skip(1).collect::<Vec<_>>(), expected);
    assert_eq!(cut_sets(&model, &[]), ["dry: power | p1 p2 | p1 p3 | p2 p3"]);
}

#[test]
fn house_events_are_settings() {
    let model = model(tree(
        "<define-house-event name='on'><constant value='true'/></define-house-event><define-house-event name='off'/>
         <define-gate name='top'><or>
           <and><house-event name='on'/><basic-event name='a'/></and>
           <and><house-event name='off'/><basic-event name='b'/></and>
           <and><not><house-event name='on'/></not><basic-event name='c'/></and>
         </or></define-gate>",
    ));
    assert_eq!(cut_sets(&model, &[]), ["top: a"]);
    assert_eq!(cut_sets(&model, &["--set", "on=false", "--set", "off=true"]), ["top: b | c"]);
}

#[test]
fn only_an_event_needed_both_ways_gets_a_state() {
    let contradiction = format!("<and>{0}<not>{0}</not></and>", events("a"));
    let formula = format!("<or>{contradiction}<and>{}<not>{}</not></and></or>", events("b"), events("c"));
    let model = model(tree(&gate("top", &formula)));
    assert_eq!(model.lines().filter(|line| line.starts_with("state ")).collect::<Vec<_>>(), ["state a_state: bool"]);
    assert_eq!(cut_sets(&model, &[]), ["top: b"]);
}

#[test]
fn private_events_are_found_by_nearness_and_by_path() {
    let component = |name: &str| {
        format!(
            "<define-component name='{name}' role='private'><define-basic-event name='pump'/>
               <define-component name='inner'><define-gate name='fails'><event name='pump'/></define-gate>
               <define-basic-event name='{name}_valve' role='public'/></define-component></define-component>"
        )
    };
    let top =
        format!("<and><gate name='a.inner.fails'/><gate name='ft.b.inner.fails'/>{}</and>", events("pump a_valve"));
    let xml = tree(&(component("a") + &component("b") + &gate("top", &top) + "<define-basic-event name='pump'/>"));
    assert_eq!(cut_sets(&model(xml), &[]), ["top: ft.a.pump a_valve ft.b.pump pump"]);
    refuses(tree(&(gate("top", &events("pump")) + &component("a"))), 3, "undefined basic event `pump`");
}

#[test]
fn files_form_one_model() {
    let first = tree(&(gate("one", "<gate name='shared'/>") + &gate("two", "<event name='x'/>")));
    let second = tree(&gate("shared", &format!("<and>{}</and>", events("x y")))).replace("'ft'", "'other'");
    let data =
        "<opsa-mef><model-data><define-basic-event name='y'/><define-basic-event name='x'/></model-data></opsa-mef>";
    let model = import(&[first.as_bytes(), second.as_bytes(), data.as_bytes()], &[]).exits(0).stdout;
    assert_eq!(cut_sets(&model, &[]), ["one: y x", "two: x"]);
}

#[test]
fn awkward_names_stay_distinct() {
    let names = events("and 1st a`b a_b e\u{301} \u{e9} x x_state x_occurs");
    let formula = format!("<or>{names}<and><not>{}</not>{}</and></or>", events("x"), events("allow"));
    assert_eq!(
        cut_sets(&model(tree(&gate("outcome", &formula))), &[]),
        ["outcome: and | 1st | a_b_2 | a_b | \u{e9}_2 | \u{e9} | x | x_state | x_occurs | allow"]
    );
}

#[test]
fn each_declaration_cites_the_line_that_defines_its_event() {
    let gates = format!(
        "<opsa-mef><define-fault-tree name='t'>\r\n\r\n<define-gate name='top'><xor>{}</xor></define-gate></define-fault-tree></opsa-mef>",
        events("a b`")
    );
    let data =
        "<opsa-mef><model-data><define-basic-event name='a'/>\r<define-basic-event name='b`'/></model-data></opsa-mef>";
    let model = import(&[gates.as_bytes(), data.as_bytes()], &[]).exits(0).stdout;
    let cited = model.lines().skip(1).map(|line| {
        let (code, origin) = line.split_once(" //@ ").unwrap();
        (code.split([' ', ':']).nth(1).unwrap(), origin.rsplit(['/', '\\']).next().unwrap())
    });
    let expected = [
        ("a", "1.xml:1"),
        ("b_", "1.xml:2 b`"),
        ("a_state", "1.xml:1 a"),
        ("a_occurs", "1.xml:1 a"),
        ("b__state", "1.xml:2 b`"),
        ("b__occurs", "1.xml:2 b`"),
        ("top", "0.xml:3"),
    ];
    assert_eq!(cited.collect::<Vec<_>>(), expected);
    assert_eq!(cut_sets(&model, &[]), ["top: a | b_"]);
}

#[test]
fn common_encodings_give_the_same_model() {
    let xml = tree(&gate("top", &events("d\u{e9}faut")));
    let declared = |label: &str| format!("<?xml version=\"1.0\" encoding=\"{label}\"?>\r\n{xml}");
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let latin1 = |text: &str| text.chars().map(|character| u8::try_from(character).unwrap()).collect::<Vec<u8>>();
    let expected = model(&xml);
    assert!(expected.contains("d\u{e9}faut"));
    for bytes in [
        format!("\u{feff}{xml}").into_bytes(),
        utf16(&format!("\u{feff}{xml}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{xml}"), u16::to_be_bytes),
        utf16(&declared("UTF-16"), u16::to_le_bytes),
        declared("UTF-16").into_bytes(),
        latin1(&declared("ISO-8859-1")),
    ] {
        assert_eq!(model(bytes), expected);
    }
    refuses(latin1(&xml), 3, "not valid UTF-8");
    refuses(declared("morse"), 1, "unknown encoding `morse`");
}

#[test]
fn what_cannot_be_imported_is_named_with_its_line() {
    let top = gate("top", &events("a"));
    for tag in ["define-substitution", "define-event-tree", "define-alignment", "include"] {
        refuses(tree(&format!("{top}<{tag} name='x'/>")), 4, &format!("`<{tag}>` is not supported"));
    }
    for (definitions, message) in [
        (gate("g", "<gate name='lost'/>"), "undefined gate `lost`"),
        (gate("g", "<event name='lost'/>"), "undefined event `lost`"),
        (gate("g", &events("ft.lost")), "undefined basic event `ft.lost`"),
        (gate("g", &events("top")), "`top` is a gate, not a basic event"),
        (gate("g", "<gate name='h'/>") + &gate("h", "<not><gate name='g'/></not>"), "g -> h -> g"),
        (gate("g", ""), "exactly one formula"),
        (gate("g", &events("a b")), "exactly one formula"),
        (gate("g", "<and/>"), "needs an operand"),
        (gate("g", &format!("<not>{}</not>", events("a b"))), "takes one operand"),
        (gate("g", &format!("<atleast min='two'>{}</atleast>", events("a b"))), "`min`"),
        (gate("g", &format!("<pand>{}</pand>", events("a b"))), "`<pand>`"),
        (gate("g", "<constant value='yes'/>"), "`true` or `false`"),
        (gate("g", "<or></and>"), "malformed XML"),
        ("<define-basic-event name='top'/>".to_owned(), "`top` is defined twice"),
        ("<define-basic-event/>".to_owned(), "needs a `name`"),
        ("<define-gates/>".to_owned(), "not an Open-PSA definition"),
    ] {
        refuses(tree(&format!("{top}{definitions}")), 4, message);
    }
    refuses("", 1, "malformed XML");
    refuses("<html/>", 1, "expected `<opsa-mef>`");
    refuses("<opsa-mef/>", 1, "no gate");
}

#[test]
fn what_could_change_the_cut_sets_is_refused() {
    let (a, ab) = (events("a"), events("a b"));
    let (and_ab, and_ba) = (format!("<and>{ab}</and>"), format!("<and>{}</and>", events("b a")));
    for (formula, message) in [
        (format!("<or>{a} basic-event name='b'/></or>"), "text cannot stand inside `<or>`"),
        (format!("<or>{a}<![CDATA[{ab}]]></or>"), "text cannot stand inside `<or>`"),
        (format!("not {a}"), "text cannot stand inside `<define-gate>`"),
        ("<basic-event name='a'>b</basic-event>".to_owned(), "text cannot stand inside `<basic-event>`"),
        (format!("<or min='2'>{ab}</or>"), "`<or>` has no attribute `min`"),
        (format!("<atleast min='1' max='1'>{ab}</atleast>"), "no attribute `max`"),
        ("<basic-event name='a' negated='true'/>".to_owned(), "no attribute `negated`"),
        ("<basic-event xmlns:x='x' x:name='b' name='a'/>".to_owned(), "no attribute `x:name`"),
        (format!("<atleast min='3'>{ab}</atleast>"), "asks for 3 operands, but has 2"),
        (format!("<atleast min='0'>{ab}</atleast>"), "1 or more"),
        (format!("<atleast min='2'>{ab}<event name='ft.a'/></atleast>"), "counts `a` twice"),
        (format!("<atleast min='2'><not>{a}</not><not>{a}</not></atleast>"), "counts `a` twice"),
        (format!("<atleast min='2'>{and_ab}{a}{and_ba}</atleast>"), "counts one formula twice"),
        (format!("<cardinality min='3' max='3'>{ab}</cardinality>"), "asks for 3"),
        (format!("<cardinality min='2' max='1'>{ab}</cardinality>"), "above its `max`"),
        (format!("<cardinality min='1' max='2'>{ab}{a}</cardinality>"), "counts `a` twice"),
        (events("A"), "undefined basic event `A`"),
        ("<event name='c' type='basic-event'/>".to_owned(), "undefined basic event `c`"),
    ] {
        refuses(
            tree(&(gate("top", &formula) + "<define-basic-event name='a'/><define-basic-event name='b'/>")),
            3,
            message,
        );
    }
    for (definition, message) in [
        ("<define-house-event name='h'>true</define-house-event>".to_owned(), "text cannot"),
        ("<define-house-event name='h' value='true'/>".to_owned(), "no attribute `value`"),
        ("<define-basic-event name='a' rol='private'/>".to_owned(), "no attribute `rol`"),
        ("define-CCF-group name='c'/>".to_owned(), "text cannot"),
        (format!("<define-basic-event name='a'><or>{ab}</or></define-basic-event>"), "`<basic-event>` cannot stand"),
        (
            "<define-basic-event name='a'><constant value='true'/></define-basic-event>".to_owned(),
            "`<constant>` cannot",
        ),
        (format!("<define-parameter name='p'>{}</define-parameter>", gate("g", &a)), "`<define-gate>` cannot"),
        (format!("<label>{}</label>", gate("g", &a)), "inside `<label>`"),
    ] {
        refuses(tree(&(gate("top", &a) + &definition)), 4, message);
    }
}

#[test]
fn a_misspelt_event_is_named_even_if_another_file_has_the_definitions() {
    let logic = tree(&gate("top", &format!("<and>{}</and>", events("power powre"))));
    let data = "<opsa-mef><model-data><define-basic-event name='power'/></model-data></opsa-mef>";
    let output = import(&[logic.as_bytes(), data.as_bytes()], &[]).exits(2);
    assert!(output.stdout.is_empty() && output.stderr.contains("did you mean `power`?"), "{}", output.stderr);
}

#[test]
fn what_the_format_allows_is_accepted() {
    let [a, b] = ["a", "b"].map(events);
    for (formula, expected) in [
        (format!("<or><and><constant value='0'/>{a}</and><and><constant value=' 1 '/>{b}</and></or>"), "top: b"),
        (format!("<and><event name='b'/>{a}{b}</and>"), "top: a b"),
        (format!("<or>{a}<!-- {b} --><?editor fold?>{a}</or>"), "top: a"),
        (format!("<atleast min='+2'>{a}{b}</atleast>"), "top: a b"),
        (format!("<atleast min='2'><and>{a}{b}</and><or>{a}{b}</or></atleast>"), "top: a b"),
    ] {
        assert_eq!(cut_sets(&model(tree(&gate("top", &formula))), &[]), [expected]);
    }
    let xml = tree(&gate("top", &a));
    for space in ["\n", "\r\n", "\t"] {
        assert_eq!(model(format!("<?xml{space}version='1.0'{space}encoding='UTF-8'?>{xml}")), model(&xml));
    }
    refuses(format!("<?xml\nversion='1.0'?>{}", tree("<or/>")), 4, "not an Open-PSA definition");
    let schema = "xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance' xsi:noNamespaceSchemaLocation='mef.xsd'";
    assert_eq!(model(xml.replace("<opsa-mef>", &format!("<opsa-mef name='m' xml:lang='en' {schema}>"))), model(&xml));
}

#[test]
fn a_label_goes_on_after_a_comment() {
    let label = "<label><!-- new -->Pump <!-- was: fan -->does<![CDATA[ not ]]>start</label>";
    assert!(model(tree(&gate("top", &format!("{label}{}", events("a"))))).contains("/// Pump does not start\n"));
}

#[test]
fn only_the_first_errors_are_shown() {
    let gates: String = (0..500).map(|at| gate(&format!("g{at}"), "<gate name='lost'/>")).collect();
    let answer = import(&[tree(&gates).as_bytes()], &["--format", "json"]).exits(2).json();
    let shown = answer["diagnostics"].as_array().unwrap();
    assert_eq!((shown.len(), &shown[19]["line"], &shown[20]["code"]), (21, &22.into(), &"too-many-errors".into()));
}

#[test]
fn depth_costs_no_stack() {
    const DEPTH: usize = 20_000;
    let [a, b, c] = ["a", "b", "c"].map(events);
    let nested = format!("<or>{a}<and>{b}").repeat(DEPTH) + &c + &"</and></or>".repeat(DEPTH);
    assert_eq!(cut_sets(&model(tree(&gate("top", &nested))), &[]), ["top: a | b c"]);
    let chain: String = (0..DEPTH).map(|at| gate(&format!("g{at}"), &format!("<gate name='g{}'/>", at + 1))).collect();
    assert_eq!(cut_sets(&model(tree(&(chain + &gate(&format!("g{DEPTH}"), &a)))), &[]), ["g0: a"]);
    refuses(tree(&("<define-component name='c'>".repeat(DEPTH) + &"</define-component>".repeat(DEPTH))), 3, "500");
}

#[test]
fn nested_parity_grows_in_proportion() {
    let xml = tree(&gate("top", &(format!("<xor>{}", events("a")).repeat(200) + &events("b") + &"</xor>".repeat(200))));
    let model = model(&xml);
    assert!(model.len() < 10 * xml.len());
    assert_eq!(cut_sets(&model, &[]), ["top: b"]);
}

const EVENTS: usize = 6;

/// Bit `s` says whether a formula is true when just the events in the bit set `s` occur.
type TruthTable = u64;

fn table(holds: impl Fn(usize) -> bool) -> TruthTable {
    (0..1 << EVENTS).filter(|&occurring| holds(occurring)).map(|occurring| 1 << occurring).sum()
}

fn random_formula(random: &mut Random, gates: &[TruthTable], depth: usize) -> (String, TruthTable) {
    if depth == 0 || random.chance(20) {
        if random.chance(4) {
            let value = random.chance(50);
            return (format!("<constant value='{value}'/>"), table(|_| value));
        }
        if !gates.is_empty() && random.chance(35) {
            let gate = random.below(gates.len());
            return (format!("<gate name='g{gate}'/>"), gates[gate]);
        }
        let event = random.below(EVENTS);
        return (format!("<event name='e{event}'/>"), table(|occurring| occurring >> event & 1 == 1));
    }
    let tags = ["and", "and", "and", "or", "atleast", "not", "xor", "nand", "nor", "iff", "imply", "cardinality"];
    let tag = random.pick(&tags);
    let arity = match tag {
        "not" => 1,
        "imply" => 2,
        _ => random.between(1, 4),
    };
    let mut operands: Vec<_> = (0..arity).map(|_| random_formula(random, gates, depth - 1)).collect();
    if matches!(tag, "atleast" | "cardinality") {
        // These may not repeat an operand.
        operands.sort_by_key(|operand| operand.1);
        operands.dedup_by_key(|operand| operand.1);
    }
    let (arity, (texts, operands)): (_, (String, Vec<_>)) = (operands.len(), operands.into_iter().unzip());
    let min = random.between(1, arity);
    let max = random.between(min, arity);
    let truth = table(|occurring| {
        let values: Vec<bool> = operands.iter().map(|operand| operand >> occurring & 1 == 1).collect();
        let count = values.iter().filter(|&&value| value).count();
        match tag {
            "and" => count == arity,
            "nand" => count < arity,
            "or" => count > 0,
            "nor" | "not" => count == 0,
            "atleast" => count >= min,
            "cardinality" => (min - 1..=max).contains(&count),
            "xor" => count % 2 == 1,
            "iff" => values.into_iter().reduce(|left, right| left == right).unwrap(),
            _ => !values[0] || values[1],
        }
    });
    let bounds = match tag {
        "atleast" => format!(" min='{min}'"),
        "cardinality" => format!(" min='{}' max='{max}'", min - 1),
        _ => String::new(),
    };
    (format!("<{tag}{bounds}>{texts}</{tag}>"), truth)
}

fn minimal_cut_sets(truth: TruthTable) -> Vec<Vec<String>> {
    let cuts: Vec<usize> = (0..1 << EVENTS).filter(|occurring| truth >> occurring & 1 == 1).collect();
    let minimal = cuts.iter().filter(|&&cut| cuts.iter().all(|&other| other == cut || other & !cut != 0));
    let names = |cut: &usize| (0..EVENTS).filter(|event| cut >> event & 1 == 1).map(|at| format!("e{at}")).collect();
    let mut sets: Vec<Vec<String>> = minimal.map(names).collect();
    sets.sort_by_key(|set| (set.len(), set.clone()));
    sets
}

#[test]
fn random_trees_match_their_truth_tables() {
    for seed in random::seeds(60) {
        let mut random = Random::new(seed);
        let mut xml: String = (0..EVENTS).map(|event| format!("<define-basic-event name='e{event}'/>")).collect();
        let mut gates = Vec::new();
        for index in 0..6 {
            let (formula, truth) = random_formula(&mut random, &gates, 2);
            xml += &gate(&format!("g{index}"), &formula);
            gates.push(truth);
        }
        let tops = (0..gates.len()).filter(|index| !xml.contains(&format!("<gate name='g{index}'")));
        let expected: Vec<_> = tops.map(|top| describe(&format!("g{top}"), &minimal_cut_sets(gates[top]))).collect();
        assert_eq!(cut_sets(&model(tree(&xml)), &[]), expected, "seed {seed}:\n{xml}");
    }
}
