//! The editor's modules form the layers that `lib.rs` lists.

#![cfg(test)]

use std::fs;
use std::path::Path;

/// The source of a module's file, or of all Rust files in its folder.
fn source(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .map(|entry| entry.unwrap().path())
            .filter(|it| it.extension().is_none_or(|it| it == "rs"))
            .map(|it| source(&it))
            .collect(),
        Err(_) => fs::read_to_string(path.with_extension("rs")).unwrap(),
    }
}

#[test]
fn each_module_uses_only_the_layers_before_its_own() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut earlier: Vec<String> = Vec::new();
    for group in source(&root.join("lib")).replace('\r', "").split("\n\n") {
        let modules = group.lines().filter_map(|it| it.strip_prefix("mod ")?.strip_suffix(';'));
        for module in modules.clone() {
            for path in source(&root.join(module)).split("crate::").skip(1) {
                let used =
                    path.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap();
                assert!(
                    used == module || earlier.iter().any(|it| it == used),
                    "{module} uses {used:?}"
                );
            }
        }
        earlier.extend(modules.map(str::to_owned));
    }
    assert!(earlier.iter().any(|it| it == "editor"));
}
