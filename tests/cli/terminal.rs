//! The command in a shell: completions, pipes and Ctrl+C.

use crate::Folder;

#[test]
fn every_shell_is_told_of_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let output = Folder::new().run(&format!("completions {shell}"));
        let script = String::from_utf8(output.stdout).unwrap();
        assert!(script.contains("sweep") && script.contains("trajectory-rate"), "{shell}");
    }
}

#[test]
fn work_shows_no_progress_in_a_pipe() {
    let output = Folder::new().run("run demo --people 200 --seconds 30 --json");
    assert!(output.status.success());
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
}

/// util-linux's `script` gives the command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn work_shows_progress_on_a_terminal() {
    let line = r#""$FLANEUR" run demo --people 2000 --seconds 60"#;
    let mut script = std::process::Command::new("script");
    script.args(["--quiet", "--return", "--command", line, "/dev/null"]);
    script.envs([
        ("FLANEUR", env!("CARGO_BIN_EXE_flaneur")),
        ("TERM", "xterm"),
        ("SHELL", "/bin/sh"),
    ]);
    let output = script.env_remove("NO_COLOR").output().expect("`script` is installed");
    let screen = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && screen.contains("Walking ["), "{screen}");
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_dies_of_the_signal_and_leaves_the_old_file_and_nothing_else() {
    use std::os::unix::process::ExitStatusExt;
    use std::time::{Duration, Instant};

    use signal_hook::consts::{SIGINT, SIGTERM};

    for signal in [SIGINT, SIGTERM] {
        let folder = Folder::new();
        folder.write("tracks.txt", "old");
        let files = || std::fs::read_dir(folder.path("")).unwrap().flatten();
        let line = "run demo --people 100 --seconds 7200 --trajectories tracks.txt --report a.html";
        let (mut run, start) = (folder.command(line).spawn().unwrap(), Instant::now());
        while !files().any(|file| file.metadata().is_ok_and(|it| it.len() > 1000)) {
            assert!(start.elapsed() < Duration::from_secs(60), "nothing is being written");
            std::thread::sleep(Duration::from_millis(10));
        }
        let kill = format!("kill -{signal} {}", run.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(run.wait().unwrap().signal(), Some(signal));
        assert_eq!((files().count(), folder.read("tracks.txt")), (1, b"old".to_vec()));
    }
}
