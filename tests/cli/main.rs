//! The built command, run as a user's script runs it.

#[cfg(feature = "render")]
mod capture;
mod corpus;
#[cfg(feature = "render")]
mod crowds;
#[cfg(unix)]
mod disks;
mod faults;
mod formats;
mod fuzzing;
// Only Linux enforces a cap on memory.
#[cfg(target_os = "linux")]
mod limits;
// Only on Linux can a command be kept from opening a window.
#[cfg(all(feature = "windows", target_os = "linux"))]
mod manual;
mod meshes;
mod messy;
mod overwriting;
mod sharing;
mod stations;
mod studies;
mod sweeps;
mod terminal;
mod town;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

/// An empty folder to run the command in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().expect("a temporary folder"))
    }

    /// A folder with a copy of the frozen samples of version 1.
    fn of_samples() -> Self {
        let folder = Self::new();
        copy_all(&samples("formats/1"), folder.0.path()).expect("the samples are there");
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).expect("a writable folder");
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).expect("the file was written")
    }

    /// Copies a file in, and returns its name.
    fn take(&self, path: &Path) -> String {
        let name = path.file_name().expect("a file").to_string_lossy().into_owned();
        std::fs::copy(path, self.path(&name)).expect("the file exists");
        name
    }

    /// A command line, with no display.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_flaneur"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    /// A command line that a shell starts after `setup`, which may cap what it can use.
    #[cfg(unix)]
    fn command_after(&self, setup: &str, line: &str) -> Command {
        let mut command = Command::new("sh");
        command.args([
            "-c",
            &format!("{setup} && exec \"$0\" \"$@\""),
            env!("CARGO_BIN_EXE_flaneur"),
        ]);
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    fn run(&self, line: &str) -> Output {
        self.command(line).output().expect("the command starts")
    }

    /// Runs a command line that must succeed, and returns its JSON.
    #[track_caller]
    fn json(&self, line: &str) -> Value {
        let output = self.run(&format!("{line} --json"));
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).expect("stdout is one JSON value")
    }

    /// Runs a command line that must fail on its input, and returns its one message.
    #[track_caller]
    fn error(&self, line: &str) -> String {
        let output = self.run(line);
        let message = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(1), "{line}: {message}");
        assert!(output.stdout.is_empty() && message.lines().count() == 1, "{line}: {message}");
        message
    }
}

/// One of the project's example files.
fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../data").join(name)
}

/// A folder of files that only tests use.
fn samples(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests").join(name)
}

fn copy_all(from: &Path, to: &Path) -> std::io::Result<()> {
    if from.is_file() {
        return std::fs::copy(from, to).map(drop);
    }
    std::fs::create_dir_all(to)?;
    from.read_dir()?.flatten().try_for_each(|it| copy_all(&it.path(), &to.join(it.file_name())))
}
