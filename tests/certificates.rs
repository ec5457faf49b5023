//! `prove --certificate` and `verify`.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod support;

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use support::{Output, run};

const VAULT: &str = "
    principal t[4], boss
    state night: bool
    setting quorum: 1..4 = 2
    outcome open = (quorum of t and boss) or (night and all t)
    assert three: open needs 3 of everyone
    assert alone: boss cannot open";
const FAILING: &str = "
    principal a, b role key state s: 0..9 admit s > 2
    outcome x = a or (b and s > 5) outcome y = b
    assert c: x needs a";

/// A folder of certificates. Models come from standard input.
struct Proofs(tempfile::TempDir);

impl Proofs {
    #[track_caller]
    fn of(model: &str, flags: &[&str], code: i32) -> Self {
        let proofs = Proofs(tempfile::tempdir().unwrap());
        proofs.prove(model, flags).exits(code);
        proofs
    }

    fn prove(&self, model: &str, flags: &[&str]) -> Output {
        run(&[&["prove", "-", "--format", "json", "--certificate", self.folder()], flags].concat(), model)
    }

    fn verify(&self, model: &str, flags: &[&str]) -> Output {
        run(&[&["verify", "-", self.folder(), "--format", "json"], flags].concat(), model)
    }

    /// The first certificate must be wrong, for this reason.
    #[track_caller]
    fn refuses(&self, model: &str, reason: &str) {
        let first = &self.verify(model, &[]).exits(1).json()["results"][0];
        assert_eq!((&first["certificate"], &first["verdict"]), (&json!("wrong"), &json!("unknown")), "{first}");
        assert!(first["problem"].as_str().unwrap().contains(reason), "{first}");
    }

    fn folder(&self) -> &str {
        self.0.path().to_str().unwrap()
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn files(&self) -> Vec<String> {
        let names = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names.collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.path(file), text).unwrap();
    }
}

fn column(output: &Output, field: &str) -> Value {
    output.json()["results"].as_array().unwrap().iter().map(|result| result[field].clone()).collect()
}

#[test]
fn every_verdict_on_the_conformance_models_has_a_right_certificate() {
    let mut verdicts = Vec::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance/valid")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|e| e == "auth") && fs::read_to_string(&path).unwrap().contains("assert") {
            let (model, folder) = (path.to_str().unwrap(), tempfile::tempdir().unwrap());
            let folder = folder.path().to_str().unwrap();
            let proved = run(&["prove", model, "--certificate", folder, "--format", "json"], "");
            let verified = run(&["verify", model, folder, "--format", "json"], "").exits(proved.code);
            assert_eq!(column(&verified, "verdict"), column(&proved, "verdict"), "{model}");
            verdicts.extend(column(&verified, "verdict").as_array().unwrap().clone());
        }
    }
    assert!(verdicts.contains(&json!("holds")) && verdicts.contains(&json!("fails")));
}

const STORED_MODEL: &str = include_str!("certificates/model.auth");

fn verify_stored(folder: &str, model: &str) -> Output {
    run(&["verify", "-", &format!("tests/certificates/{folder}"), "--format", "json"], model)
}

/// If this fails, the encoding has changed: see `ENCODING`.
#[test]
fn stored_certificates_of_this_encoding_verify() {
    let output = verify_stored("encoding-3", STORED_MODEL);
    assert_eq!(column(&output, "certificate"), json!(vec!["valid"; 9]));
    assert_eq!(column(&output, "migrated_from"), json!(vec![Value::Null; 9]));
}

#[test]
fn stored_certificates_of_an_earlier_encoding_are_migrated() {
    let (old, new) = (verify_stored("v1", STORED_MODEL), verify_stored("encoding-3", STORED_MODEL));
    assert_eq!(column(&old, "certificate"), json!(vec!["valid"; 9]));
    assert_eq!(column(&old, "verdict"), column(&new, "verdict"));
    for result in old.json()["results"].as_array().unwrap() {
        assert_eq!(result["migrated_from"] == 1, result["verdict"] == "holds", "{result}");
    }
}

#[test]
fn a_migrated_proof_is_checked_and_the_new_verdict_stands() {
    let model = include_str!("certificates/amounts.auth");
    let result = &verify_stored("v1-amounts", model).exits(1).json()["results"][0];
    assert_eq!((&result["certificate"], &result["verdict"]), (&json!("valid"), &json!("fails")));
    let mended = model.replace("< 1_000_000", "<= 100");
    verify_stored("v1-amounts", &mended).exits(0);

    let proofs = Proofs(tempfile::tempdir().unwrap());
    proofs.write("checked.default.json", include_str!("certificates/v1-amounts/checked.default.json"));
    proofs.write("checked.default.cnf", "p cnf 1 1\n1 0\n");
    proofs.write("checked.default.drat", "0\n");
    proofs.refuses(&mended, "does not follow");
}

#[test]
fn a_counterexample_at_a_varied_amount_is_replayed() {
    let model = include_str!("certificates/amounts.auth");
    let proofs = Proofs::of(model, &[], 1);
    assert_eq!(column(&proofs.verify(model, &[]).exits(1), "certificate"), json!(["valid"]));
    proofs.write("checked.default.json", &proofs.read("checked.default.json").replace("\"101\"", "\"100\""));
    proofs.refuses(model, "does not break");
}

#[test]
fn a_right_proof_of_a_claim_that_proves_nothing_does_not_pass() {
    let model = "principal a outcome x = a and false assert c: x needs a";
    let result = &Proofs::of(model, &[], 1).verify(model, &[]).exits(1).json()["results"][0];
    assert_eq!((&result["verdict"], &result["proves_nothing"]), (&json!("holds"), &json!(true)));
}

#[test]
fn a_cut_proof_is_refused() {
    let model = "principal a[3], b[3], c[3], d[3] outcome x = 2 of [2 of a, 2 of b, 2 of c, 2 of d]
        assert c: x needs 4 of everyone";
    let proofs = Proofs::of(model, &[], 0);
    let proof = proofs.read("c.default.drat");
    proofs.write("c.default.drat", proof.strip_suffix("0\n").unwrap());
    proofs.refuses(model, "ends before the empty clause");
    proofs.write("c.default.drat", "0\n");
    proofs.refuses(model, "line 1 of the proof does not follow");
    proofs.write("c.default.drat", "");
    proofs.refuses(model, "ends before the empty clause");
}

#[test]
fn a_swapped_formula_or_record_is_refused() {
    let proofs = Proofs::of(VAULT, &[], 0);
    for extension in ["cnf", "drat"] {
        proofs.write(&format!("three.default.{extension}"), &proofs.read(&format!("alone.default.{extension}")));
    }
    proofs.refuses(VAULT, "not the one that this model gives");
    proofs.write("three.default.json", &proofs.read("alone.default.json"));
    proofs.refuses(VAULT, "the certificate of `alone`");
}

#[test]
fn a_changed_model_is_refused_and_a_new_layout_is_not() {
    let proofs = Proofs::of(VAULT, &[], 0);
    proofs.refuses(&VAULT.replace("all t", "any t"), "not the one that this model gives");
    proofs.refuses(&VAULT.replace("needs 3", "needs 4"), "another claim");
    for file in proofs.files() {
        proofs.write(&file, &format!("\u{feff}{}", proofs.read(&file).replace('\n', "\r\n")));
    }
    proofs.verify(&VAULT.replace("needs 3", "needs // at least\n 3"), &[]).exits(0);
}

#[test]
fn a_missing_certificate_is_refused() {
    let model = format!("{VAULT} config one {{}} config two {{}}");
    let proofs = Proofs::of(&model, &["three", "--config", "one"], 0);
    let output = proofs.verify(&model, &[]).exits(1);
    assert_eq!(column(&output, "certificate"), json!(["valid", "missing", "missing", "missing"]));
    proofs.verify(&model, &["three", "--config", "one"]).exits(0);
    fs::remove_file(proofs.path("three.one.drat")).unwrap();
    proofs.refuses(&model, "there is no three.one.drat");
    run(&["verify", "-", proofs.path("nowhere").to_str().unwrap()], VAULT).exits(2);
}

#[test]
fn another_version_is_refused() {
    let proofs = Proofs::of(VAULT, &[], 0);
    let record = proofs.read("three.default.json");
    for (field, number) in [("version", 1), ("encoding", 3)] {
        proofs.write("three.default.json", &record.replace(&format!("{field}\": {number}"), &format!("{field}\": 99")));
        proofs.refuses(VAULT, &format!("{field} 99"));
    }
}

#[test]
fn a_counterexample_is_replayed() {
    let proofs = Proofs::of(FAILING, &[], 1);
    let output = proofs.verify(FAILING, &[]).exits(1);
    assert_eq!((column(&output, "certificate"), column(&output, "verdict")), (json!(["valid"]), json!(["fails"])));

    let record: Value = serde_json::from_str(&proofs.read("c.default.json")).unwrap();
    for (field, value, reason) in [
        ("coalition", json!(["a", "b"]), "does not break"),
        ("coalition", json!(["key"]), "is a role"),
        ("outcome", json!("y"), "does not break"),
        ("state", json!({"s": "5"}), "does not break"),
        ("state", json!({"s": "10"}), "not a value"),
        ("state", json!({}), "no value"),
    ] {
        let mut forged = record.clone();
        forged["counterexample"][field] = value;
        proofs.write("c.default.json", &forged.to_string());
        proofs.refuses(FAILING, reason);
    }
}

#[test]
fn a_certificate_counts_only_under_its_own_flags() {
    let flags = ["--set", "quorum=3", "--given", "not night"];
    let proofs = Proofs::of(VAULT, &flags, 0);
    proofs.refuses(VAULT, "made with --set quorum=3 --given 'not night'");
    let output = proofs.verify(VAULT, &flags).exits(0);
    assert_eq!(
        (&column(&output, "set")[0], &column(&output, "given")[0]),
        (&json!({"quorum": "3"}), &json!(["not night"]))
    );
    let text = run(&[&["verify", "-", proofs.folder()], &flags[..]].concat(), VAULT).stdout;
    assert!(text.starts_with("with --set quorum=3 --given 'not night'"), "{text}");
    proofs.verify(VAULT, &flags[..2]).exits(1);
}

#[test]
fn a_typed_claim_is_checked_and_excuses_no_assertion() {
    let flags = ["--claim", "open survives 1 when night", "--claim", "{t[2], boss} cannot open"];
    let proofs = Proofs::of(VAULT, &flags, 0);
    assert_eq!(
        column(&proofs.verify(VAULT, &[]).exits(1), "certificate"),
        json!(["missing", "missing", "valid", "valid"])
    );
    proofs.verify(VAULT, &flags[2..]).exits(0);
    proofs.verify(VAULT.split("assert").next().unwrap(), &[]).exits(0);
}

#[test]
fn no_file_outlives_its_verdict() {
    let proofs = Proofs::of(VAULT, &[], 0);
    proofs.prove(VAULT, &["three", "--set", "quorum=1"]).exits(1);
    assert_eq!(proofs.files(), ["alone.default.cnf", "alone.default.drat", "alone.default.json", "three.default.json"]);
    let renamed = VAULT.replace("alone", "solo");
    proofs.prove(&renamed, &[]).exits(0);
    assert_eq!(proofs.verify(&renamed, &[]).exits(0).json()["ignored"], json!(["alone.default"]));
}

#[test]
fn a_claim_does_not_hold_without_its_certificate() {
    let proofs = Proofs(tempfile::tempdir().unwrap());
    fs::create_dir(proofs.path("three.default.drat")).unwrap();
    assert!(!proofs.prove(VAULT, &[]).exits(2).stdout.contains("holds"));
}

#[test]
fn a_budget_leaves_a_certificate_unchecked() {
    let output = Proofs::of(VAULT, &[], 0).verify(VAULT, &["--memory-limit", "1K"]).exits(3);
    assert_eq!(output.json()["stopped"], "memory");
    assert!(!output.stdout.contains("valid"));
}

#[test]
fn names_give_safe_and_distinct_files() {
    let long = "x".repeat(300);
    let names = ["a", "A", "../a", "__/a", "nul", "-rf", "a.b", "é", "è", &long, &format!("{long}y")];
    let assertions: String = names.iter().map(|name| format!("assert `{name}`: x needs p\n")).collect();
    let model = format!("principal p outcome x = p config `/c` {{}} {assertions}");
    let proofs = Proofs::of(&model, &[], 0);
    let folded: BTreeSet<_> = proofs.files().iter().map(|file| file.to_lowercase()).collect();
    assert_eq!(folded.len(), 3 * names.len());
    assert!(folded.iter().all(|file| file.is_ascii() && !file.starts_with(['.', '-']) && !file.starts_with("nul.")));
    proofs.verify(&model, &[]).exits(0);
}

#[test]
fn a_certificate_is_the_same_whatever_else_is_proved() {
    let model = "principal a, b, c, d outcome x = (d or c) and (b or a) outcome y = (a or b) and 2 of everyone and x
        assert first: y needs 2 of everyone assert second: * needs c or d";
    let (all, one) = (Proofs::of(model, &["--threads", "4"], 0), Proofs::of(model, &["second", "--threads", "1"], 0));
    assert_eq!(one.files().len(), 3);
    one.files().iter().for_each(|file| assert_eq!(one.read(file), all.read(file)));
}

#[test]
fn counting_claims_have_short_proofs() {
    let holders = |key: usize| format!("control k[{key}] by p[{}] or p[{}] ", key * 17 % 41, key * 23 % 41 + 40);
    let keys = format!("state s: bool principal p[80] role k[40] when s {}", (1..=40).map(holders).collect::<String>());
    for (model, claim, most_lines) in [
        ("principal t[40], u[9] outcome x = 20 of t", "x needs 20 of everyone", 20),
        ("principal t[40] outcome x = 20 of t", "x survives 20", 20),
        (
            "principal a[900], b[900], c[900] outcome x = 450 of a and 450 of b and 450 of c",
            "x needs 1350 of everyone",
            20,
        ),
        (&format!("{keys} outcome x = 20 of k"), "x needs 20 of everyone", 30_000),
    ] {
        let proofs = Proofs::of(&format!("{model} assert claim: {claim}"), &[], 0);
        let lines = proofs.read("claim.default.drat").lines().count();
        assert!(lines <= most_lines, "{lines} lines for {model}");
    }
}
