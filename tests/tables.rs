//! CSV files as they are saved, mistakes in them, and the commands around tables and families.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod support;

use std::fs;

use serde_json::{Value, json};
use support::{Output, run};

const STAFF: &str =
    r#"table staff from "staff.csv" { "User ID" as id: principal, boss: member, limit: int = 0, site }"#;
const REVIEW: &str = "examples/access-review/review.auth";

fn on(model: &str, csv: impl AsRef<[u8]>, words: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("staff.csv"), csv).unwrap();
    fs::write(folder.path().join("m.auth"), format!("{STAFF}\n{model}")).unwrap();
    run(&[&words[..1], &[folder.path().join("m.auth").to_str().unwrap()], &words[1..]].concat(), "")
}

fn first_diagnostic(model: &str, csv: impl AsRef<[u8]>) -> Value {
    on(model, csv, &["check", "--deny-warnings", "--format=json"]).exits(2).json()["diagnostics"][0].take()
}

fn names(document: &Value, key: &str) -> Vec<String> {
    document["results"].as_array().unwrap().iter().map(|result| result[key].as_str().unwrap().to_owned()).collect()
}

#[test]
fn every_way_of_saving_gives_one_answer() {
    let model = r#"outcome x = some u in staff { u.site == "Nørre, east" and u.limit == 1000 and any u.boss }"#;
    let plain = "User ID,boss,limit,site\nana,bo,1000,\"Nørre, east\"\nbo,,,west\n";
    let utf_16: Vec<u8> = "\u{feff}User ID\tboss\tlimit\tsite\r\nana\tbo\t1000\tNørre, east\r\nbo\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        plain,
        "\u{feff}sep=;\r\nUser ID;boss;limit;site\r\nana;bo;1 000;Nørre, east\r\n;;;\r\nbo\r\n",
        "Staff, \"first\" quarter\r\rSITE , user id,Boss,Limit,Note\r\"NØRRE, EAST\", ana ,BO,\"1,000\",\"two\nlines\"\r,bo",
        "User ID, boss, limit, site\n\"ana\", \"bo\", 1000.0,\"Nørre, east\",,\nUser ID, boss, limit, site\nbo",
    ];
    for csv in texts.map(str::as_bytes).into_iter().chain([&utf_16[..]]) {
        let document = on(model, csv, &["coalitions", "--format=json"]).exits(0).json();
        assert_eq!(document["results"][0]["sets"], json!([["ana", "bo"]]), "{}", String::from_utf8_lossy(csv));
    }
}

#[test]
fn a_mistake_in_a_file_is_shown_at_its_cell() {
    for (rows, code, line, column) in [
        ("ana,cy", "unknown-member", 3, 5),
        ("ana,,1,000,west", "malformed-row", 3, 12),
        ("ana,,\"12,5\"", "invalid-cell", 3, 6),
        ("ana,,,\"west\nbo,,,east", "malformed-row", 3, 7),
        ("ana,,, \"a, b\"", "malformed-row", 3, 7),
        ("ana,,,\"a\nb\"\n\nANA", "duplicate-key", 6, 1),
        (",,5", "invalid-key", 3, 1),
    ] {
        let found = first_diagnostic("", format!("Title\nUser ID,boss,limit,site\n{rows}\n"));
        assert!(found["file"].as_str().unwrap().ends_with("staff.csv"), "{found}");
        assert_eq!(
            [&found["code"], &found["line"], &found["column"]],
            [&json!(code), &json!(line), &json!(column)],
            "{rows}"
        );
    }
    let missing = first_diagnostic("", "User ID,bos,limit,site\n");
    assert!(missing["code"] == "missing-column" && missing["help"].as_str().unwrap().contains("`bos`"), "{missing}");
    assert_eq!(first_diagnostic("", "User ID,boss,limit,site,Site\n")["code"], "duplicate-column");
    assert_eq!(first_diagnostic("", b"User ID,boss,limit,site\nana,,,caf\xe9")["code"], "encoding");
    assert!(first_diagnostic("", b"PK\x03\x04")["message"].as_str().unwrap().contains("workbook"));
}

#[test]
fn a_mistake_in_the_model_has_its_code() {
    for (model, code) in [
        ("outcome x = some u in staff { u.boss }", "bare-set"),
        ("outcome x(u in staff) = u.boss", "bare-set"),
        ("principal guest outcome x = some u in everyone { u.limit > 0 }", "no-such-cell"),
        ("stage s(who) = any who.boss outcome x = s(staff)", "not-one-member"),
        ("outcome x = some u in staff { any u.bos }", "unknown-column"),
        ("outcome y(u in staff when u.limit > 1) = u outcome x = some u in staff { y(u) }", "unknown-outcome"),
        ("setting s: bool = true condition c = s outcome x = any { u for u in staff when c }", "variable-in-binders"),
        ("group g = { u for u in staff when c(u) } condition c(who) = who in g", "cycle"),
        ("outcome x = some u in staff { u.site < \"a\" }", "type-mismatch"),
        (
            "group at(p: text) = { u for u in staff when u.site == p } outcome x = any staff or any at(\"wets\")",
            "unmatched-string",
        ),
        ("outcome x = any staff assert a(u in staff when u.limit > 9): u cannot x", "empty-family"),
    ] {
        assert_eq!(
            first_diagnostic(model, "User ID,boss,limit,site\nana,bo,1,west\nbo,,2,east")["code"],
            code,
            "{model}"
        );
    }
}

#[test]
fn a_warning_that_a_family_repeats_is_given_once() {
    let rows: String = (0..30).map(|at| format!("u{at}\n")).collect();
    let output = on(
        "outcome x(u in staff) = any u.boss",
        format!("User ID,boss,limit,site\n{rows}"),
        &["check", "--format=json"],
    );
    let diagnostics = output.exits(0).json()["diagnostics"].take();
    assert_eq!(diagnostics.as_array().unwrap().len(), 1);
    assert!(diagnostics[0]["message"].as_str().unwrap().contains("and 29 more"), "{diagnostics}");
}

#[test]
fn a_cell_stays_text_in_every_format() {
    let (model, csv) = (
        "outcome x = any staff assert a(u in staff): u cannot x",
        "User ID,boss,limit,site\n=1+1,,,@x\n<script>,=1+1,,-2",
    );
    let rows = on(model, csv, &["prove", "--format=csv", "--columns=u.boss,u.site"]).exits(1).stdout;
    for cell in csv::Reader::from_reader(rows.as_bytes())
        .records()
        .flat_map(|row| row.unwrap().iter().map(str::to_owned).collect::<Vec<_>>())
    {
        assert!(!cell.starts_with(['=', '+', '-', '@']), "{rows}");
    }
    assert!(rows.ends_with(",<script>,'=1+1,'-2\n"), "{rows}");
    assert!(!on(model, csv, &["prove", "--format=junit"]).exits(1).stdout.contains("<script>"));
    assert_eq!(names(&on(model, csv, &["prove", "--format=json"]).json(), "assertion"), ["a(=1+1)", "a(<script>)"]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.html");
    let page = |csv: &str| {
        on(model, csv, &["report", "--output", path.to_str().unwrap()]);
        fs::read_to_string(&path).unwrap()
    };
    assert!(page(csv).contains("&lt;script&gt;"));
    assert_eq!(page(csv).matches("<script").count(), page(&csv.replace("<script>", "b")).matches("<script").count());
}

#[test]
fn the_new_words_mean_what_they_did_as_names() {
    let model = "setting s: text = text principal table, for, from, within
        stage a(k: text) = b(k) and k == text stage b(k: text | member) = k == s implies for
        outcome member = a(text) and a(s) and table and any {from} except within";
    assert_eq!(run(&["coalitions", "-", "--format=lines"], model).exits(0).stdout, "table\tfor\tfrom\n");
}

#[test]
fn a_family_is_selected_by_its_name_and_a_member_by_its_keys() {
    let ask = |name| run(&["prove", REVIEW, name, "--format=json"], "").json();
    assert_eq!(names(&ask("separated"), "assertion").len(), 16);
    assert_eq!(names(&ask("separated(\"C1\",ana)"), "assertion"), ["separated(C1, ana)"]);
    assert!(run(&["explain", REVIEW, "conflict"], "").exits(2).stderr.contains("is a family"));
    assert!(run(&["check", REVIEW, "--table", "hold=x.csv"], "").exits(2).stderr.contains("`holds`"));
}

#[test]
fn certificates_and_baselines_cover_the_tables() {
    let folder = tempfile::tempdir().unwrap();
    let (proofs, baseline) = (folder.path().to_str().unwrap(), folder.path().join("known"));
    let last = "--table=holds=examples/access-review/user-roles-last-quarter.csv";
    run(&["prove", REVIEW, "--certificate", proofs], "").exits(1);
    let certificates = |flags: &[&str]| {
        names(&run(&[&["verify", REVIEW, proofs, "--format=json"], flags].concat(), "").json(), "certificate")
    };
    assert!(certificates(&[]).iter().all(|found| found == "valid"));
    assert!(certificates(&[last]).iter().any(|found| found != "valid"));
    run(&["prove", REVIEW, last, "--write-baseline", baseline.to_str().unwrap()], "").exits(0);
    run(&["prove", REVIEW, last, "--baseline", baseline.to_str().unwrap()], "").exits(0);
    run(&["prove", REVIEW, "--baseline", baseline.to_str().unwrap()], "").exits(1);
}

#[test]
fn a_diff_notices_a_claim_that_the_tables_have_eased() {
    let folder = tempfile::tempdir().unwrap();
    let model = "outcome x = all staff assert a: { u for u in staff when u.site == \"west\" } cannot x";
    let old = folder.path().join("old.csv");
    fs::write(&old, "User ID,boss,limit,site\nana,,,west\nbo,,,west\ncy").unwrap();
    let diff = |rows| {
        on(
            model,
            format!("User ID,boss,limit,site\n{rows}"),
            &["diff", &format!("--old-table=staff={}", old.display())],
        )
    };
    diff("cy\nbo,,,WEST\nana,,,west").exits(0);
    diff("ana,,,west\nbo\ncy").exits(1);
}

#[test]
fn the_flags_for_reviewers() {
    let model = "principal a, b, c, d group pair = {a, b} route one = any pair and c route two = any pair and c and (d or true) outcome x";
    let first = |flags: &[&str]| {
        run(&[&["coalitions", "-", "--format=json"], flags].concat(), model).exits(0).json()["results"][0].take()
    };
    assert_eq!(first(&["--assume", "c"])["sets"], json!([["a"], ["b"]]));
    assert_eq!(first(&["--assume", "c", "--routes"])["witnesses"][0]["routes"], json!(["one", "two"]));
    assert_eq!(first(&["--patterns", "--merge"])["patterns"], json!([{"members": {"pair": 1, "c": 1}, "count": "2"}]));
    let text = run(&["measure", "-", "--top", "1"], "principal a, b outcome x = b outcome y = a and b").exits(0).stdout;
    assert!(text.contains("\nb ") && !text.contains("\na ") && text.contains("and 1 more"), "{text}");

    let model = "principal a, b, c setting s: bool = false config old {} config new { s = true } outcome x = a or s and b and c";
    run(&["diff", "-", "--against", "old", "--max-size", "1"], model).exits(0);
    run(&["diff", "-", "--against", "old", "--max-size", "2"], model).exits(1);
}

#[test]
fn the_library_reads_tables_and_revokes_rows() {
    use authlens::{Budget, FixOptions, Model, Scenario};
    let last =
        Model::load_with_tables(REVIEW, [("holds", "examples/access-review/user-roles-last-quarter.csv")]).unwrap();
    assert_eq!(last.family("conflict").collect::<Vec<_>>(), ["conflict(C1)", "conflict(C2)"]);
    let revoked = |model: Model| {
        let repair = model
            .analyze(&Scenario::default(), &Budget::default())
            .unwrap()
            .fix(&FixOptions::default().revoke("holds"))
            .unwrap();
        repair.fixes()[0].revoked().count()
    };
    assert_eq!([last, Model::load(REVIEW).unwrap()].map(revoked), [1, 2]);
}

#[test]
fn key_custody_asks_for_people_and_for_cards() {
    let count = |model| {
        run(&["coalitions", model, "--count", "--format=json"], "").exits(0).json()["results"][0]["by_size"].take()
    };
    assert_eq!(count("examples/key-custody/people.auth"), json!({"2": "3", "3": "1"}));
    assert_eq!(count("examples/key-custody/cards.auth"), json!({"3": "10"}));
}
