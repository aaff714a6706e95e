use crate::{Folder, example};

const SAMPLES: [&str; 3] = ["corner.ron", "corner.osm", "room.geojson"];
const OLD: &[u8] = b"what was there before";

/// The message of each command that writes a file, none of which may touch that file.
fn messages(folder: &Folder, input: &str) -> Vec<String> {
    let commands = [
        ("export {} -o", "old.geojson"),
        ("export {} -o", "old.glb"),
        ("run {} --seconds 1 --trajectories", "old.txt"),
        ("import {} -o", "old.ron"),
    ];
    let commands = commands.iter().filter(|it| !(it.1 == "old.ron" && input.ends_with(".ron")));
    let message = |&(command, output): &(&str, &str)| {
        folder.write(output, OLD);
        let message = folder.error(&format!("{} {output}", command.replace("{}", input)));
        assert_eq!(folder.read(output), OLD);
        assert!(message.starts_with(&format!("error: {input}: ")), "{message}");
        message
    };
    commands.map(message).collect()
}

#[track_caller]
fn assert_all_say(messages: &[String], words: &[&str]) {
    for message in messages {
        assert!(words.iter().all(|it| message.contains(it)), "{message} lacks one of {words:?}");
    }
}

#[test]
fn a_missing_or_empty_file_is_named() {
    let folder = Folder::new();
    for name in SAMPLES.into_iter().chain(["map.osm.pbf"]) {
        assert_all_say(&messages(&folder, name), &["no such file"]);
        folder.write(name, "");
        assert_all_say(&messages(&folder, name), &["empty"]);
    }
}

#[test]
fn a_file_that_is_cut_off_is_refused_with_the_place() {
    let folder = Folder::new();
    for name in SAMPLES {
        let whole = std::fs::read(example(name)).unwrap();
        for share in 1..8 {
            folder.write(name, &whole[..whole.len() * share / 8]);
            assert_all_say(&messages(&folder, name), &["line ", "ends too soon"]);
        }
    }
}

#[test]
fn a_file_of_another_kind_is_refused_with_the_place() {
    let folder = Folder::new();
    for name in SAMPLES.into_iter().chain(["map.osm.pbf"]) {
        let place = if name.ends_with(".pbf") { "byte " } else { "line " };
        for other in SAMPLES.into_iter().filter(|&other| other != name) {
            folder.write(name, std::fs::read(example(other)).unwrap());
            assert_all_say(&messages(&folder, name), &[place, "not "]);
        }
    }
    folder.write("notes.docx", "PK");
    assert!(folder.error("check notes.docx").contains("not a kind of file that holds a city"));
}

#[test]
fn an_output_that_cannot_be_written_or_would_replace_the_input_is_refused() {
    let folder = Folder::new();
    let name = folder.take(&example("room.geojson"));
    assert!(folder.error("export room.geojson -o none/a.wkt").contains("no such file or folder"));
    assert!(folder.error("export room.geojson -o a.dwg").contains(".glb"));
    assert!(folder.error("export room.geojson -o room.geojson").contains("replace the input"));
    assert_eq!(folder.read(&name), std::fs::read(example(&name)).unwrap());
}

#[test]
fn bad_usage_exits_with_2() {
    for line in
        ["fly demo", "export demo", "route demo --from 1 --to 2,3", "run demo --people many"]
    {
        assert_eq!(Folder::new().run(line).status.code(), Some(2), "{line}");
    }
}
