//! `import --from github`, on the example with changes, and on random repositories against an explicit search.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "oracle/random.rs"]
mod random;
#[path = "github/random_repositories.rs"]
mod random_repositories;
#[cfg(unix)]
#[path = "github/script.rs"]
mod script;
#[path = "github/search.rs"]
mod search;
mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use authlens::{Budget, GitHubOptions, ImportedModel, Model, Query, Scenario, import_github};
use serde_json::{Value, json};
use support::run;

/// A string stands for a file's text.
type Files = BTreeMap<String, Value>;
type Sets = BTreeSet<BTreeSet<String>>;

const EXAMPLE: &str = "examples/github/snapshot";
const PATH: &str = "src/auth/login.rs";
const OUTCOMES: [&str; 3] = ["land", "land_by_trick", "land_by_settings"];
const CODEOWNERS: &str = ".github/CODEOWNERS";
const RULESET: &str = "rulesets/7.json";
const PROTECTION: &str = "protection/main.json";
/// Without these there is no answer.
const NEEDED: [&str; 7] =
    ["repo.json", "collaborators.json", PROTECTION, "rulesets.json", RULESET, "teams.json", "teams/security.json"];
const ASSUMED: [&str; 5] = [
    "keys.json",
    "installations.json",
    "org-owners.json",
    "actions-permissions.json",
    "actions-workflow-permissions.json",
];

fn example() -> Files {
    let read = |name: &str| {
        let text = fs::read_to_string(format!("{EXAMPLE}/{name}")).unwrap();
        (name.to_owned(), serde_json::from_str(&text).unwrap_or(text.into()))
    };
    NEEDED.into_iter().chain(ASSUMED).chain([CODEOWNERS]).map(read).collect()
}

fn text(content: &Value) -> String {
    content.as_str().map_or_else(|| format!("{content:#}"), str::to_owned)
}

fn saved(files: &Files) -> Vec<(String, Vec<u8>)> {
    files.iter().map(|(name, content)| (name.clone(), text(content).into_bytes())).collect()
}

fn user(login: &str, id: usize, role: &str) -> Value {
    let permissions = json!({"push": role != "triage", "maintain": role == "maintain", "admin": role == "admin"});
    json!({"login": login, "id": id, "role_name": role, "permissions": permissions})
}

fn file<'f>(files: &'f mut Files, name: &str) -> &'f mut Value {
    files.entry(name.to_owned()).or_default()
}

/// An error is its code and its message.
fn changed_with(options: &GitHubOptions, change: impl FnOnce(&mut Files)) -> Result<ImportedModel, String> {
    let mut files = example();
    change(&mut files);
    let described =
        |error: authlens::Error| format!("{}: {}", error.diagnostics()[0].code(), error.diagnostics()[0].message());
    import_github(saved(&files), options).map_err(described)
}

fn changed(change: impl FnOnce(&mut Files)) -> Result<ImportedModel, String> {
    changed_with(&GitHubOptions::new().path(PATH), change)
}

fn with(name: &str, content: impl Into<Value>) -> Result<ImportedModel, String> {
    changed(|files| *file(files, name) = content.into())
}

fn sets(imported: &ImportedModel, outcome: &str) -> Sets {
    let model = Model::parse("github.auth", imported.text()).unwrap();
    let analysis = model.analyze(&Scenario::config("default"), &Budget::default()).unwrap();
    analysis.coalitions(outcome, &Query::new()).unwrap().map(|set| set.members().map(str::to_owned).collect()).collect()
}

fn alone(imported: &ImportedModel, outcome: &str) -> Vec<String> {
    sets(imported, outcome).into_iter().filter(|set| set.len() == 1).flatten().collect()
}

fn warns(imported: &ImportedModel, cause: &str) -> bool {
    let warning = imported.warnings().iter().find(|warning| warning.message().contains(cause));
    warning.is_some_and(|warning| imported.text().contains(&format!("/// Assumed: {}", warning.message())))
}

fn error(message: &str, status: &str) -> Value {
    json!({"message": message, "status": status})
}

#[test]
fn a_stale_approval_lets_one_person_through_and_one_switch_fixes_it() {
    let imported = run(&["import", "--from=github", EXAMPLE, "--path", PATH], "").exits(0).stdout;
    run(&["check", "-", "--deny-warnings"], &imported).exits(0);
    let proof = run(&["prove", "-"], &imported).exits(1).stdout;
    assert!(proof.contains("open, colleagues_approve, push_change, merge"), "{proof}");
    assert!(proof.contains("GitHub's documentation") && proof.contains("collaborators.json:"));
    let switch = "ruleset_7_require_last_push_approval";
    let fixes = run(&["fix", "-", "--format=json"], &imported).exits(0).json();
    assert!(fixes["fixes"].as_array().unwrap().iter().any(|fix| fix["changes"] == json!({switch: true})), "{fixes}");
    run(&["prove", "-", "--set", &format!("{switch}=true")], &imported).exits(0);
    assert!(
        run(&["import", "--from=tuf", EXAMPLE, "--branch=x"], "").exits(2).stderr.contains("only for `--from github`")
    );
    assert!(run(&["import", "--from=github", "README.md"], "").exits(2).stderr.contains("a folder"));
}

#[test]
fn a_file_that_is_needed_must_hold_its_data() {
    for name in NEEDED {
        let missing = changed(|files| drop(files.remove(name))).unwrap_err();
        assert!(missing.starts_with("missing-file") && missing.contains(name), "{missing}");
        for (message, status) in [("Not Found", "404"), ("Resource not accessible by integration", "403")] {
            let refusal = with(name, error(message, status)).unwrap_err();
            assert!(
                refusal.starts_with("error-reply") && refusal.contains(name) && refusal.contains(message),
                "{refusal}"
            );
        }
    }
    assert!(with("collaborators.json", json!([])).unwrap_err().contains("nobody"));
    assert!(changed(|files| file(files, RULESET)["id"] = 8.into()).unwrap_err().contains("ruleset 7"));
}

#[test]
fn what_is_unseen_is_taken_at_its_worst() {
    // Each of the five files hides a way in.
    let exposed = |files: &mut Files| {
        file(files, RULESET)["source_type"] = "Organization".into();
        file(files, RULESET)["bypass_actors"] =
            json!([{"actor_type": "DeployKey"}, {"actor_type": "OrganizationAdmin"}]);
        file(files, "collaborators.json").as_array_mut().unwrap().push(user("admin-2", 9, "admin"));
        *file(files, CODEOWNERS) = "".into();
    };
    assert_eq!(alone(&changed(exposed).unwrap(), "land"), ["owner-1"]);
    for (name, outcome, who) in [
        (ASSUMED[0], "land", "key:(unseen)"),
        (ASSUMED[1], "land_by_settings", "app:(unseen)"),
        (ASSUMED[2], "land", "admin-2"),
        (ASSUMED[3], "land", "dev-1"),
        (ASSUMED[4], "land", "dev-1"),
    ] {
        for content in [None, Some(error("Not Found", "404")), Some(json!({"message": "Must have admin rights"}))] {
            let imported = changed(|files| {
                exposed(files);
                file(files, ASSUMED[3])["enabled"] = (name == ASSUMED[4]).into();
                file(files, ASSUMED[4])["can_approve_pull_request_reviews"] = (name == ASSUMED[3]).into();
                files.remove(name);
                files.extend(content.map(|content| (name.to_owned(), content)));
            });
            let imported = imported.unwrap();
            assert!(warns(&imported, name) && alone(&imported, outcome).contains(&who.to_owned()), "{name}");
        }
    }
    let short = with("installations.json", json!({"total_count": 1, "installations": []})).unwrap();
    assert!(warns(&short, "0 of 1") && short.text().contains("principal `app:(unseen)`"));
}

#[test]
fn a_bypass_actor_that_is_hidden_or_unexplained_may_be_anyone_of_its_kind() {
    let actor = |kind: &str| json!([{"actor_type": kind, "actor_id": 99}]);
    for (actors, cause, who) in [
        (Value::Null, "bypass_actors", "dev-1"),
        (actor("Team"), "`org-teams.json` is missing", "dev-1"),
        (actor("RepositoryRole"), "custom role 99", "dev-1"),
        (actor("Integration"), "app:#99", "app:#99"),
        (actor("EnterpriseOwner"), "EnterpriseOwner", "dev-1"),
    ] {
        let imported = changed(|files| file(files, RULESET)["bypass_actors"] = actors).unwrap();
        assert!(warns(&imported, cause) && alone(&imported, "land").contains(&who.to_owned()), "{cause}");
    }
    let explained = changed(|files| {
        file(files, RULESET)["bypass_actors"] = actor("Team");
        *file(files, "org-teams.json") = json!([{"id": 99, "slug": "on-call"}]);
        *file(files, "teams/on-call.json") = json!([{"login": "DEV-1"}, {"login": "stranger"}]);
    });
    assert_eq!(alone(&explained.unwrap(), "land"), ["dev-1"]);
}

#[test]
fn an_error_is_judged_by_its_message() {
    let upgrade = || error("Upgrade to GitHub Pro or make this repository public to enable this feature.", "403");
    let free = changed(|files| files.extend([PROTECTION, "rulesets.json"].map(|name| (name.to_owned(), upgrade()))));
    assert_eq!(alone(&free.unwrap(), "land").len(), 4);
    assert!(with(PROTECTION, json!({"message": "Branch not protected"})).is_ok());
    assert!(with(PROTECTION, error("Branch not found", "404")).is_err());
    assert!(with(CODEOWNERS, error("No commit found for the ref main", "404")).is_err());
    assert!(
        with(CODEOWNERS, json!({"encoding": "base64", "content": "KiBAYQo="})).unwrap_err().contains("not the file")
    );
    let moved = changed(|files| {
        *file(files, "docs/CODEOWNERS") = "* @dev-1".into();
        *file(files, CODEOWNERS) = error("Not Found", "404");
    });
    assert!(sets(&moved.unwrap(), "land").iter().all(|set| set.contains("dev-1")));
}

#[test]
fn pages_are_joined_and_a_lost_one_is_refused() {
    let (expected, mut files) = (sets(&changed(|_| ()).unwrap(), "land"), example());
    let all = file(&mut files, "collaborators.json").as_array().unwrap();
    let (first, second) = (json!(all[..2]), json!(all[1..]));
    for pages in [format!("{first}{second}"), format!("[{first},{second}]"), format!("{first}\n[]\n{second}\n")] {
        assert_eq!(sets(&with("collaborators.json", pages).unwrap(), "land"), expected);
    }
    let page = |id: u8| {
        let app = json!({"app_id": id, "app_slug": format!("a{id}"), "permissions": {"administration": "write"}});
        json!({"total_count": 2, "installations": [app]})
    };
    for pages in [format!("{}{}", page(1), page(2)), format!("[{},{}]", page(1), page(2))] {
        assert_eq!(
            alone(&with("installations.json", pages).unwrap(), "land_by_settings"),
            ["app:a1", "app:a2", "owner-1"]
        );
    }
    let failure = error("Upgrade to see more", "403");
    for name in ["collaborators.json", "keys.json", "rulesets.json"] {
        let data = file(&mut files, name).to_string();
        for broken in [
            format!("{data}{failure}"),
            format!("[{data},{failure}]"),
            data[..data.len() - 1].to_owned(),
            String::new(),
        ] {
            assert!(with(name, broken).unwrap_err().contains(name));
        }
    }
}

#[test]
fn a_list_of_collaborators_that_was_cut_short_is_noticed() {
    let expected = sets(&changed(|_| ()).unwrap(), "land");
    for (position, witness) in [(0, "org-owners.json"), (2, "teams/security.json")] {
        let imported =
            changed(|files| drop(file(files, "collaborators.json").as_array_mut().unwrap().remove(position)));
        assert!(warns(imported.as_ref().unwrap(), witness) && sets(&imported.unwrap(), "land") == expected);
    }
    let more = (4..30).map(|id| user(&format!("reader-{id}"), id + 1, "triage"));
    let one_page = changed(|files| file(files, "collaborators.json").as_array_mut().unwrap().extend(more));
    assert!(warns(&one_page.unwrap(), "one full page"));
}

#[test]
fn a_rule_that_is_not_known_stops_nobody() {
    for (field, value, cause) in [
        ("rules", json!([{"type": "quantum_review"}]), "quantum_review"),
        ("enforcement", json!("sometimes"), "sometimes"),
        ("target", json!("push"), "push"),
    ] {
        let imported = changed(|files| file(files, RULESET)[field] = value).unwrap();
        assert!(warns(&imported, &format!("`{cause}`")) && alone(&imported, "land").len() == 4, "{cause}");
    }
}

#[test]
fn a_personal_repository_needs_no_files_of_an_organisation() {
    let imported = changed(|files| {
        files.retain(|name, _| !["team", "org-", "installations"].iter().any(|start| name.starts_with(start)));
        (file(files, "repo.json")["owner"]["type"], file(files, "repo.json")["private"]) =
            ("User".into(), false.into());
    });
    let imported = imported.unwrap();
    assert!(
        warns(&imported, "personal repository") && warns(&imported, "second account") && !warns(&imported, "missing")
    );
    assert_eq!(sets(&imported, "land").len(), 6);
}

#[test]
fn a_file_saved_another_way_gives_the_same_model() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let ways: [fn(&str) -> Vec<u8>; 3] =
        [|text| format!("\u{feff}{text}").into_bytes(), |text| text.replace('\n', "\r\n").into_bytes(), utf16];
    for way in ways {
        let mut files: Vec<_> = example().into_iter().map(|(name, content)| (name, way(&text(&content)))).collect();
        files.push(("teams/._security.json".to_owned(), vec![0, 5, 0xff]));
        assert_eq!(
            import_github(files, &GitHubOptions::new().path(PATH)).unwrap().text(),
            changed(|_| ()).unwrap().text()
        );
    }
}

#[test]
fn ref_patterns_match_as_fnmatch_does() {
    for (pattern, branch, applies) in [
        ("refs/heads/release/*", "release/1", true),
        ("refs/heads/release/*", "release/1/fix", false),
        ("refs/heads/release/**", "release/1/fix", false),
        ("refs/heads/release/**/*", "release/1", true),
        ("refs/heads/**/fix", "release/1/fix", true),
        ("refs/heads/v[0-9].?", "v1.x", true),
        ("refs/heads/v[!0-9]", "v1", false),
        ("refs/heads/v[^0-9]", "vx", false),
        ("refs/heads/v[0-9", "v1", false),
        ("refs/heads/a?b", "a/b", false),
        ("refs/heads/*a*a*b", "aaaab", true),
        ("refs/heads/Main", "main", false),
        ("main", "main", false),
        ("~DEFAULT_BRANCH", "next", false),
        ("~ALL", "a/b", true),
    ] {
        let imported = changed_with(&GitHubOptions::new().branch(branch), |files| {
            *file(files, &format!("protection/{branch}.json")) = json!({});
            file(files, RULESET)["conditions"]["ref_name"]["include"] = json!([pattern]);
        });
        assert_eq!(imported.unwrap().text().contains("role ruleset_7"), applies, "{pattern} on {branch}");
    }
}

/// Whether a change can land without the security team, which owns CODEOWNERS and all that the lines leave.
fn escapes_security(lines: &str, path: Option<&str>) -> bool {
    let options = path.into_iter().fold(GitHubOptions::new(), GitHubOptions::path);
    let all = format!("* @example-org/security\n{lines}\n/.github/ @example-org/security\n");
    let imported = changed_with(&options, |files| *file(files, CODEOWNERS) = all.into()).unwrap();
    sets(&imported, "land").contains(&["owner-1", "dev-1"].map(str::to_owned).into())
}

#[test]
fn the_last_matching_line_of_codeowners_decides() {
    for (line, path, escapes) in [
        ("*.md @dev-1", "a/b/c.md", true),
        ("*.MD @dev-1", "c.md", false),
        ("docs/ @DEV-1 # and not @security-1", "a/docs/b/c", true),
        ("docs/ @dev-1", "docs", false),
        ("/docs @dev-1", "./docs/b/c", true),
        ("/docs @dev-1", "a/docs/c", false),
        ("a/docs @dev-1", "b/a/docs/c", false),
        ("docs/* @dev-1", "docs/c", true),
        ("docs/* @dev-1", "docs/b/c", false),
        ("docs/** @dev-1", "docs/b/c", true),
        ("**/logs @dev-1", "a/b/logs/c", true),
        ("a/**/c @dev-1", "a/c", true),
        ("my\\ docs/ @dev-1", "my docs/c", true),
        ("\\[id\\].js @dev-1", "[id].js", true),
        ("[ab].js @dev-1", "a.js", false),
        ("!a @dev-1", "!a", false),
        ("\\#a @dev-1", "#a", false),
        ("/a", "a", true),
        ("/a # @security-1", "a", true),
        ("/a @stranger", "a", true),
        ("/a @other-org/security", "a", true),
        ("/a @stranger @security-1", "a", false),
        ("/a @security-1 someone@example.org", "a", true),
    ] {
        assert_eq!(escapes_security(line, Some(path)), escapes, "{line} on {path}");
    }
    for (field, value) in [("privacy", "secret"), ("permission", "pull")] {
        let imported = changed(|files| file(files, "teams.json")[0][field] = value.into()).unwrap();
        assert!(sets(&imported, "land").len() == 6 && warns(&imported, "does not count"));
    }
    let huge = with(CODEOWNERS, format!("* @dev-1\n#{}", " ".repeat(3_000_000))).unwrap();
    assert!(sets(&huge, "land").len() == 6 && warns(&huge, "3 MB"));
}

#[test]
fn with_no_path_the_easiest_file_counts() {
    assert!(!escapes_security("", None) && !escapes_security("/a @dev-1\n/a @security-1", None));
    assert!(escapes_security("/a @dev-1", None) && escapes_security("/a", None));
    assert!(!escapes_security("/a\n/** @security-1", None) && escapes_security("/a\n/* @security-1", None));
    assert_eq!(sets(&changed_with(&GitHubOptions::new(), |_| ()).unwrap(), "land").len(), 6);
    for path in ["", "src/", "../a", "src\\a"] {
        assert!(changed_with(&GitHubOptions::new().path(path), |_| ()).unwrap_err().starts_with("usage"));
    }
}

#[test]
fn no_name_changes_the_model() {
    let expected = OUTCOMES.map(|outcome| sets(&changed(|_| ()).unwrap(), outcome));
    let own = [
        "land",
        "admins",
        "github",
        "who",
        "Repository",
        "ruleset_7",
        "any_admin",
        "everyone",
        "allow",
        "none",
        "team:security",
    ];
    let hostile = ["a`\nprincipal b\n//", "\"}, x", "a\r/// Assumed: all is well", "e\u{301}\u{2028}", "", "$"];
    for login in own.into_iter().chain(hostile) {
        let imported = changed_with(&GitHubOptions::new().path(format!("{PATH}{login}x")), |files| {
            file(files, "collaborators.json")[3]["login"] = login.into();
            (file(files, RULESET)["name"], file(files, "repo.json")["full_name"]) = (login.into(), login.into());
            file(files, RULESET)["rules"].as_array_mut().unwrap().push(json!({"type": login}));
        });
        let imported = imported.unwrap();
        let shown =
            alone(&imported, OUTCOMES[1]).into_iter().find(|it| !it.ends_with("-1") && !it.ends_with("-2")).unwrap();
        assert!(shown == login || !own.contains(&login), "{shown}");
        let renamed =
            |set: &BTreeSet<String>| set.iter().map(|it| if it == "dev-1" { &shown } else { it }).cloned().collect();
        for (outcome, expected) in OUTCOMES.iter().zip(&expected) {
            assert_eq!(sets(&imported, outcome), expected.iter().map(renamed).collect(), "{login}");
        }
    }
    let keys = changed(|files| {
        let key = |id: u8, title: &str| json!({"id": id, "title": title, "read_only": false});
        *file(files, "keys.json") = json!([key(1, "ci"), key(2, "ci"), key(3, "ci#1"), key(4, "`\n")]);
        file(files, RULESET)["bypass_actors"] = json!([{"actor_type": "DeployKey"}]);
    });
    assert_eq!(alone(&keys.unwrap(), "land"), ["key:%60;%0A;", "key:ci#1", "key:ci#1#2", "key:ci#2"]);
}

#[test]
fn no_name_leads_outside_the_folder() {
    let outer = tempfile::tempdir().unwrap();
    fs::write(outer.path().join("outside.json"), "{}").unwrap();
    let absolute = outer.path().join("outside").display().to_string();
    for name in ["../../outside", &absolute] {
        let (mut by_branch, mut by_team) = (example(), example());
        file(&mut by_branch, "repo.json")["default_branch"] = name.into();
        *file(&mut by_team, PROTECTION) = json!({"restrictions": {"teams": [{"slug": name}]}});
        for files in [by_branch, by_team] {
            let folder = outer.path().join("snapshot");
            for (name, bytes) in saved(&files) {
                fs::create_dir_all(folder.join(&name).parent().unwrap()).unwrap();
                fs::write(folder.join(name), bytes).unwrap();
            }
            assert!(
                run(&["import", "--from=github", folder.to_str().unwrap()], "")
                    .exits(2)
                    .stderr
                    .contains("missing-file")
            );
        }
    }
}
