//! What a page of the manual holds.

use std::path::{Path, PathBuf};

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub struct Page {
    /// Its path from the root.
    pub name: String,
    pub text: String,
    /// The lines of its shell blocks, and then the whole commands in its sentences.
    pub commands: Vec<String>,
    /// The commands in its sentences that have a placeholder, or name no file.
    pub patterns: Vec<String>,
}

impl Page {
    pub fn all() -> Vec<Self> {
        let docs = ["tutorials", "reference", "explanation"].into_iter().flat_map(|folder| {
            let files = std::fs::read_dir(root().join("docs").join(folder)).expect("a folder");
            files.flatten().map(move |it| format!("docs/{folder}/{}", it.file_name().display()))
        });
        let mut names: Vec<_> = docs.filter(|it| it.ends_with(".md")).collect();
        names.sort();
        names.extend(["README.md", "ARCHITECTURE.md"].map(String::from));
        names.iter().map(|name| Self::read(name)).collect()
    }

    pub fn read(name: &str) -> Self {
        let text = std::fs::read_to_string(root().join(name)).expect("a page");
        let lines = blocks(&text, "sh").flat_map(str::lines).filter(|it| !it.starts_with('#'));
        let lines = lines.filter_map(|it| it.split(" # ").next()).map(str::trim);
        let mut commands: Vec<_> = lines.filter(|it| !it.is_empty()).map(String::from).collect();
        let mut patterns = Vec::new();
        let spans = text.split("```").step_by(2).flat_map(|it| it.split('`').skip(1).step_by(2));
        for span in spans {
            let is_placeholder = |word: &str| {
                let last = word.rsplit('=').next().unwrap_or(word);
                last.starts_with(char::is_uppercase) && !last.contains(char::is_lowercase)
            };
            let words: Vec<_> = span.split_whitespace().collect();
            let is_whole = words.get(2).is_some_and(|it| !it.starts_with('-'))
                && !words.iter().any(|it| is_placeholder(it));
            match words[..] {
                ["flaneur", ..] if !is_whole => patterns.push(words.join(" ")),
                ["flaneur" | "cargo", _, ..] => commands.push(words.join(" ")),
                _ => {}
            }
        }
        Self { name: name.into(), text, commands, patterns }
    }

    pub fn of_help(command: &str, text: &str) -> Self {
        let examples = text.lines().skip_while(|it| *it != "Examples:").skip(1);
        let commands = examples.map(|it| it.trim().to_owned()).collect();
        Self { name: format!("{command} --help"), text: text.into(), commands, patterns: vec![] }
    }

    /// The first of its blocks in a language.
    pub fn block(&self, language: &str) -> String {
        blocks(&self.text, language).next().expect("a block").into()
    }

    /// The name and the content of each block that follows the words "Save this as `NAME`:".
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.text.split("Save this as `").skip(1).map(|rest| {
            let (name, rest) = rest.split_once("`:\n\n```").expect("a block follows");
            let block = rest.split("```").next().and_then(|it| it.split_once('\n'));
            (name, block.expect("a whole block").1)
        })
    }

    pub fn links(&self) -> impl Iterator<Item = &str> {
        let prose = self.text.split("```").step_by(2);
        prose.flat_map(|it| it.split("](").skip(1)).filter_map(|it| it.split(')').next())
    }

    pub fn has_anchor(&self, anchor: &str) -> bool {
        self.text.lines().filter(|it| it.starts_with('#')).any(|heading| {
            let kept = heading.replace(|it: char| !(it.is_alphanumeric() || " -".contains(it)), "");
            kept.trim().replace(' ', "-").to_lowercase() == anchor
        })
    }
}

fn blocks<'a>(text: &'a str, language: &str) -> impl Iterator<Item = &'a str> {
    let all = text.split("```").skip(1).step_by(2).filter_map(|it| it.split_once('\n'));
    all.filter(move |(own, _)| own.trim() == language).map(|(_, content)| content)
}
