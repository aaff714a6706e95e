//! The README, the pages of docs/ and `--help`: their commands run and their links lead somewhere.

mod page;
mod reader;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::Folder;
use page::{Page, root};
use reader::Reader;

/// The pages name these, which are not ours to test.
const OTHER_PROGRAMS: [&str; 4] = ["apt-get", "caddy", "netconvert", "pip"];

fn help(command: &str) -> String {
    let output = Folder::new().run(&format!("{command} --help"));
    assert!(output.status.success(), "there is no command `{command}`");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn command_names() -> Vec<String> {
    let help = help("");
    let list = help.lines().skip_while(|it| *it != "Commands:").skip(1);
    let names = list.map_while(|it| it.split_whitespace().next()).filter(|it| *it != "help");
    names.map(str::to_owned).collect()
}

fn help_pages() -> impl Iterator<Item = Page> {
    let names = command_names().into_iter().chain([String::new()]);
    names.map(|name| Page::of_help(&name, &help(&name)))
}

fn follow(needs_corpus: bool) {
    let pages = Page::all().into_iter().chain(help_pages());
    for page in pages.filter(|page| Reader::needs_corpus(page) == needs_corpus) {
        let mut reader = Reader::new(&page);
        for line in &page.commands {
            let words: Vec<_> = line.split_whitespace().collect();
            match words[..] {
                ["cd", folder] => reader.enter(folder),
                ["flaneur" | "mpirun" | "srun", ..] => reader.run(&page.name, &words),
                _ => {}
            }
        }
    }
}

#[test]
fn the_commands_run() {
    follow(false);
}

#[test]
#[ignore = "needs FLANEUR_CORPUS"]
fn the_commands_on_real_files_run() {
    follow(true);
}

#[test]
fn every_command_has_an_example_and_a_row_in_the_manual() {
    let (names, table) = (command_names(), Page::read("docs/reference/commands.md").text);
    assert!(names.len() > 15);
    for name in names {
        let examples = Page::of_help(&name, &help(&name)).commands;
        assert!(examples.iter().any(|it| it.starts_with(&format!("flaneur {name} "))), "{name}");
        assert!(table.contains(&format!("| `{name} ")), "{name}");
    }
}

#[test]
fn the_commands_with_placeholders_have_the_flags_that_they_show() {
    for page in Page::all() {
        for line in page.patterns.iter().filter(|it| !it.contains("COMMAND")) {
            let mut words = line.split_whitespace().skip(1);
            let help = help(words.next().unwrap_or_default());
            for flag in words.filter(|it| it.starts_with("--")) {
                assert!(help.split_whitespace().any(|it| it == flag), "{}: {line}", page.name);
            }
        }
    }
}

/// These take many minutes: `tests/install` runs the installs, and `cargo bench` the rest.
#[test]
fn the_other_commands_name_packages_features_and_scripts_that_exist() {
    let mut metadata = Command::new(env!("CARGO"));
    metadata.args(["metadata", "--no-deps", "--format-version", "1"]).current_dir(root());
    let metadata: Value = serde_json::from_slice(&metadata.output().unwrap().stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    for page in Page::all() {
        for line in &page.commands {
            let is_setting = |word: &&str| word.contains('=');
            let words: Vec<_> = line.split_whitespace().skip_while(is_setting).collect();
            let after = |flag: &str| words.windows(2).find(|it| it[0] == flag).map(|it| it[1]);
            let names_what_exists = || {
                let name = after("-p").unwrap_or("flaneur");
                let package = packages.iter().find(|it| it["name"] == name)?;
                let targets = package["targets"].as_array()?;
                let target = after("--bench").or(after("--example"));
                Some(
                    target.is_none_or(|name| targets.iter().any(|it| it["name"] == name))
                        && after("--features").is_none_or(|it| package["features"][it].is_array())
                        && after("--path").is_none_or(|it| root().join(it).is_dir()),
                )
            };
            let is_sound = match words[0] {
                "cargo" => names_what_exists() == Some(true),
                "cd" | "flaneur" | "mpirun" | "srun" => true,
                other => OTHER_PROGRAMS.contains(&other) || root().join(other).is_file(),
            };
            assert!(is_sound, "{}: {line}", page.name);
        }
    }
}

#[test]
fn the_readme_lists_every_page_and_every_link_leads_somewhere() {
    let (pages, readme) = (Page::all(), Page::read("README.md"));
    for page in &pages {
        let is_listed = page.name == readme.name || readme.links().any(|it| it == page.name);
        assert!(is_listed, "the README does not list {}", page.name);
        for link in page.links().filter(|it| !it.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let own = Path::new(&page.name);
            let target = if file.is_empty() { own.to_owned() } else { own.with_file_name(file) };
            assert!(root().join(&target).exists(), "{}: {link}", page.name);
            let has_heading = || Page::read(&target.to_string_lossy()).has_anchor(heading);
            assert!(heading.is_empty() || has_heading(), "{}: {link}", page.name);
        }
    }
}

#[test]
fn every_file_that_the_architecture_points_to_exists() {
    let text = std::fs::read_to_string(root().join("ARCHITECTURE.md")).unwrap();
    let section = text.split("\n## ").find(|it| it.starts_with("Where to find")).unwrap();
    let paths: Vec<_> =
        section.split('`').skip(1).step_by(2).filter_map(|it| it.split_once('/')).collect();
    assert!(paths.len() > 50);
    for (name, rest) in paths {
        let groups = ["apps", "crates", "crates/base", "crates/model", "crates/sim", "crates/view"];
        let exists = |group| root().join(group).join(name).join("src").join(rest).exists();
        assert!(groups.into_iter().any(exists), "{name} has no src/{rest}");
    }
}
