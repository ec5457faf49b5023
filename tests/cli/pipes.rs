//! Standard output that closes early, or cannot be written.

use std::io::Write;

use crate::spawn;

/// The exit code and standard error of a run whose reader has left before the model arrives.
fn unread(model: &str, line: &str) -> (Option<i32>, String) {
    let mut child = spawn(line);
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(model.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_closed_pipe_quietly_ends_an_endless_list() {
    for format in ["text", "json", "lines", "csv"] {
        let ended = unread("principal x[100] outcome o = 50 of x", &format!("coalitions - --all --format {format}"));
        assert_eq!(ended, (Some(0), String::new()), "{format}");
    }
}

#[test]
fn a_closed_pipe_never_hides_a_failing_claim() {
    let holding: String = (0..500).map(|n| format!("assert holds{n}: o needs a\n")).collect();
    let model = format!("principal a, b outcome o = a\n{holding}");
    for line in ["prove -", "prove - --format json"] {
        assert_eq!(unread(&model, line), (Some(0), String::new()));
        assert_eq!(unread(&format!("{model}assert last: o needs b"), line), (Some(1), String::new()));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_authlens"))
        .args(["coalitions", concat!(env!("CARGO_MANIFEST_DIR"), "/examples/bank.auth")])
        .stdout(std::fs::File::options().write(true).open("/dev/full").unwrap())
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("cannot write to standard output"));
}
