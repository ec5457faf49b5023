//! `save-snapshot`, against a `gh` that serves the example.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Output};

use authlens::{GitHubOptions, import_github_folder};

use crate::{EXAMPLE, OUTCOMES, PATH, changed, sets};

const FAKE_GH: &str = r#"#!/bin/sh
serve() { cat "$EXAMPLE/$1"; }
repo=repos/example-org/shop raw="-H Accept: application/vnd.github.raw+json"
case $* in
    *"$CUT"*) echo '[]'; exit 1 ;;
    "api $repo --jq .default_branch") echo main ;;
    "api $repo --jq .owner.type") echo Organization ;;
    "api --paginate $repo/rulesets?includes_parents=true --jq .[].id") echo 7 ;;
    "api --paginate $repo/teams --jq .[].slug") echo "$SLUG" ;;
    "api $repo") serve repo.json ;;
    "api --paginate $repo/collaborators?affiliation=all") serve collaborators.json ;;
    "api $repo/branches/$REF/protection") serve protection/main.json; exit 1 ;;
    "api --paginate $repo/rulesets?includes_parents=true") serve rulesets.json ;;
    "api $repo/rulesets/7") serve rulesets/7.json ;;
    "api --paginate $repo/keys") serve keys.json ;;
    "api --paginate $repo/teams") serve teams.json ;;
    "api $repo/actions/permissions") serve actions-permissions.json ;;
    "api $repo/actions/permissions/workflow") serve actions-workflow-permissions.json ;;
    "api $raw $repo/contents/.github/CODEOWNERS?ref=$REF") serve .github/CODEOWNERS ;;
    "api --paginate orgs/example-org/members?role=admin") serve org-owners.json ;;
    "api --paginate orgs/example-org/installations") serve installations.json ;;
    "api --paginate orgs/example-org/teams/security/members") serve teams/security.json ;;
    *) echo '{"message":"Not Found","status":"404"}'; exit 1 ;;
esac
"#;

/// Saves into `saved` inside the folder.
fn save(folder: &Path, branch: Option<&str>, changes: &[(&str, &str)]) -> Output {
    fs::write(folder.join("gh"), FAKE_GH).unwrap();
    fs::set_permissions(folder.join("gh"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut script = Command::new("examples/github/save-snapshot");
    script.arg("example-org/shop").arg(folder.join("saved")).args(branch);
    script
        .env("PATH", format!("{}:/usr/bin:/bin", folder.display()))
        .env("EXAMPLE", fs::canonicalize(EXAMPLE).unwrap());
    script.envs([("CUT", "no call has this"), ("SLUG", "security"), ("REF", "main")]).envs(changes.iter().copied());
    script.output().unwrap()
}

#[test]
fn the_script_saves_what_the_importer_reads_or_stops() {
    let import =
        |folder: &Path, options: GitHubOptions| import_github_folder(folder.join("saved"), &options.path(PATH));
    let folder = tempfile::tempdir().unwrap();
    assert!(save(folder.path(), None, &[]).status.success());
    let (imported, expected) = (import(folder.path(), GitHubOptions::new()).unwrap(), changed(|_| ()).unwrap());
    assert_eq!(imported.warnings().len(), expected.warnings().len());
    OUTCOMES.iter().for_each(|outcome| assert_eq!(sets(&imported, outcome), sets(&expected, outcome)));
    assert!(String::from_utf8_lossy(&save(folder.path(), None, &[]).stderr).contains("is not empty"));

    let folder = tempfile::tempdir().unwrap();
    assert!(save(folder.path(), Some("fix/#1"), &[("REF", "fix/%231")]).status.success());
    assert_eq!(sets(&import(folder.path(), GitHubOptions::new().branch("fix/#1")).unwrap(), "land").len(), 4);

    for (change, cause) in [(("CUT", "/keys"), "could not save"), (("SLUG", "../../outside"), "outside the folder")] {
        let folder = tempfile::tempdir().unwrap();
        let output = save(folder.path(), None, &[change]);
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(cause));
        assert!(import(folder.path(), GitHubOptions::new()).is_err() && !folder.path().join("outside.json").exists());
    }
}
