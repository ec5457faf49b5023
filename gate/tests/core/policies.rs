//! Reading and drafting policies.

use authlens_gate::{Verdict, draft, json};
use serde_json::json;

use super::{Chat, load};

#[test]
fn each_mistake_has_its_line() {
    let cases = [
        ("[tools.a]\neffects = [\"paymnet\"]", 3, "did you mean `payment`?"),
        ("[tools.a]\neffects = [\"read\"]\ntargest = {}", 4, "did you mean `targets`?"),
        ("[tools.a]\neffects = []", 3, "no effect"),
        ("[tools.a]\ntrusted = true", 2, "`effects`"),
        ("[tools.a]\neffects = [\"write\"]\ntargets = { to = \"emial\" }", 4, "did you mean `email`?"),
        ("[tools.a]\neffects = [\"write\"]\ntargets = { \"a[0]\" = \"text\" }", 4, "not a path"),
        ("[tools.a]\neffects = [\"write\"]\ntargets = { a.b = \"text\" }", 4, "in quotes"),
        ("[tools.a]\neffects = [\"write\"]\nceilings = { n = nan }", 4, "0 or more"),
        ("[tools.a]\neffects = [\"write\"]\nrepairs = { n = \"clamp\" }", 4, "no ceiling"),
        ("[tools.a]\neffects = [\"write\"]\npin = \"abc\"", 4, "digest"),
        ("[tools.a]\neffects = [“read”]", 3, "straight quotes"),
        ("[grants]\nwrite = [\"jot down\"]", 3, "one word"),
        ("\nmodel = \"lost.auth\"", 3, "lost.auth"),
        ("\nmodel = \"std/codex\"", 3, "does not import"),
        ("\nconfig = \"a9\"", 3, "no config `a9`"),
        ("\noutcome = \"x\"", 3, "no outcome `x`"),
    ];
    for (text, line, expected) in cases {
        let failure = load(&format!("version = 1\n{text}\n"), "", None).err().unwrap();
        let span = failure.diagnostics[0].labels[0].0;
        assert_eq!(
            (failure.sources.name(span.file), failure.sources.position(span).0),
            ("rules/policy.toml", line),
            "{failure}"
        );
        assert!(failure.to_string().contains(expected), "{failure}");
    }
}

#[test]
fn the_version_is_checked_before_any_key() {
    assert!(load("version = 2\nnovelty = 1", "", None).err().unwrap().to_string().contains("version 1 only"));
    assert!(load("", "", None).err().unwrap().to_string().contains("no version"));
    assert!(load("\u{feff}version = 1\r\n", "", None).is_ok());
}

#[test]
fn own_words_replace_the_usual_ones() {
    let policy = "version = 1\nstarts_tainted = true\ngrants.payment = [\"Zahle\"]\ntools.pay.effects = [\"payment\"]";
    let verdict = |request| Chat::under(load(policy, "", None).unwrap(), request).verdict("pay", json!({}));
    assert_eq!((verdict("zahle bitte"), verdict("pay")), (Verdict::Allow, Verdict::Ask));
}

#[test]
fn a_draft_is_a_policy_with_every_guess_marked() {
    let schema = |argument: &str| json!({"properties": {argument: {}, "note": {}}});
    let tools = json!([
        {"name": "getPage", "inputSchema": schema("url")},
        {"name": "send_mail", "inputSchema": schema("to")},
        {"name": "delete_all", "annotations": {"readOnlyHint": true}},
        {"name": "tree", "annotations": {"readOnlyHint": true}},
        {"name": "x\"]\n[tools.y", "inputSchema": schema("a.b")},
    ]);
    let text = draft::policy(&json!({"result": {"tools": tools}})).unwrap();
    let effects: Vec<_> =
        text.lines().filter_map(|line| line.strip_prefix("effects = [\"")?.split('"').next()).collect();
    assert_eq!(effects, ["fetch", "message", "delete", "read", "execute"]);
    let mut guesses =
        text.lines().filter(|line| ["effects", "targets", "holds"].iter().any(|key| line.starts_with(key)));
    assert!(guesses.all(|line| line.contains("# guess")), "{text}");

    let chat = Chat::under(load(&text, "", None).unwrap(), "Mail Bo").read("tree", json!("x"));
    assert_eq!(chat.gate.pin("tree"), Some(json::digest(&tools[3]).as_str()));
    assert!(chat.gate.declares("x\"]\n[tools.y") && !chat.gate.declares("y"));
    assert_eq!(chat.verdict("send_mail", json!({"to": "bo"})), Verdict::Allow);
    assert_eq!(chat.verdict("send_mail", json!({"to": "eve"})), Verdict::Ask);
    for listing in [json!({}), json!([{}]), json!([{"name": "*"}]), json!([{"name": "a"}, {"name": "a"}])] {
        assert!(draft::policy(&listing).is_err(), "{listing}");
    }
}

#[test]
fn json_is_strict_and_its_digest_ignores_the_order_of_keys() {
    let deep = "[".repeat(100_000);
    let large = format!("\"{}\"", "a".repeat(json::MAX_MESSAGE_BYTES));
    for text in [r#"{"a": {"b": 1, "\u0062": 2}}"#, "{} {}", "{", "", r#""\ud800""#, &deep, &large] {
        assert!(json::parse(text.as_bytes()).is_err());
    }
    let digest = |text: &str| json::digest(&json::parse(text.as_bytes()).unwrap());
    assert_eq!(digest(r#"{"a": 1, "b": [{"c": 2, "d": 3}]}"#), digest(r#"{"b": [{"d": 3, "c": 2}], "a": 1}"#));
    assert_ne!(digest("[1, 2]"), digest("[2, 1]"));
}
