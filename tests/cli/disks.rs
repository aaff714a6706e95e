//! A full disk or a read-only folder destroys no existing file, and leaves none half written.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Folder, example};

/// Commands that each write more than 1 KiB to the file that they name last.
const WRITERS: [&str; 13] = [
    "new --size 400 --force -o old.ron",
    "import corner.osm --force -o old.ron",
    "export corner.ron -o old.geojson",
    "export corner.ron -o old.graphml",
    "export corner.ron -o old.netccfg",
    "export corner.ron -o old.xodr",
    "export corner.ron -o old.gltf",
    "export corner.ron -o old.obj",
    "bake corner.ron --backend cpu -o old.heights",
    "run corner.ron --people 20 --seconds 5 --trajectories old.txt",
    "run corner.ron --people 20 --seconds 5 --report old.html",
    "run corner.ron --people 20 --seconds 5 --save old.run",
    "compare corner.ron corner.ron --people 20 --seconds 5 -o old.html",
];

/// A folder in which each writer's file is there already.
fn used_folder() -> Folder {
    let folder = Folder::new();
    ["corner.ron", "corner.osm"].iter().for_each(|it| drop(folder.take(&example(it))));
    let names = WRITERS.iter().filter_map(|line| line.rsplit(' ').next());
    names.chain(["old.bin", "old.mtl", "old.nod.xml"]).for_each(|it| folder.write(it, "old"));
    folder
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).expect("a folder").flatten().map(|it| it.path());
    let read = |path: PathBuf| match fs::read(&path) {
        Ok(bytes) => [(path, bytes)].into(),
        Err(_) => contents(&path),
    };
    paths.flat_map(read).collect()
}

#[track_caller]
fn assert_nothing_lost(folder: &Folder, command: &mut Command, cause: &str) {
    let (before, output) = (contents(&folder.path("")), command.output().expect("it starts"));
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains(cause), "{command:?}: {message}");
    assert!(contents(&folder.path("")) == before, "{command:?} changed the folder");
}

/// A cap on the size of files fails a write half way, as a full disk does.
const FULL_DISK: &str = "trap '' XFSZ && ulimit -f 1";

#[test]
fn a_disk_that_fills_up_keeps_the_old_files() {
    let folder = used_folder();
    for line in WRITERS {
        assert_nothing_lost(&folder, &mut folder.command_after(FULL_DISK, line), "the disk");
    }
}

#[test]
fn a_sweep_that_a_full_disk_stopped_goes_on_to_the_same_table() {
    let (folder, line) = (used_folder(), "sweep corner.ron --people 5 --seconds 2 --seeds 1..6 -o");
    let stopped = folder.command_after(FULL_DISK, &format!("{line} a")).output().unwrap();
    assert_eq!(stopped.status.code(), Some(1));
    ["a", "b"].iter().for_each(|name| drop(folder.json(&format!("{line} {name}"))));
    assert_eq!(folder.read("a/runs.csv"), folder.read("b/runs.csv"));
}

#[test]
fn a_read_only_folder_is_named_and_keeps_its_files() {
    /// Permissions do not bind root, so there the command runs as this user, from a copy in reach.
    const NOBODY: u32 = 65534;
    let (folder, programs) = (used_folder(), Folder::new());
    let program = programs.path(&programs.take(Path::new(env!("CARGO_BIN_EXE_flaneur"))));
    let allow = |folder: &Folder, mode| {
        fs::set_permissions(folder.path(""), Permissions::from_mode(mode)).unwrap();
    };
    allow(&programs, 0o755);
    allow(&folder, 0o555);
    for line in WRITERS.iter().chain(&["sweep corner.ron --seeds 1..2 -o runs"]) {
        let mut command = Command::new(&program);
        command.args(line.split(' ')).current_dir(folder.path(""));
        if program.metadata().unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        assert_nothing_lost(&folder, &mut command, "permission denied");
    }
    allow(&folder, 0o755);
}
