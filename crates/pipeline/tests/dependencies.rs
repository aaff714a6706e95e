//! What a program links when it only opens and simulates cities.

#![cfg(test)]

use std::process::Command;

/// The crates that this one links with some feature flags.
fn linked_crates(flags: &[&str]) -> Vec<String> {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--frozen", "-p", "flaneur-pipeline", "-e", "normal", "--prefix", "none"])
        .args(flags)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8(output.stdout).unwrap();
    tree.lines().filter_map(|line| line.split(' ').next()).map(str::to_owned).collect()
}

#[test]
fn only_features_link_tls_the_physics_engine_or_the_graphics_library() {
    let (bare, full) =
        (linked_crates(&["--no-default-features"]), linked_crates(&["--all-features"]));
    for name in ["rustls", "tungstenite", "rapier3d", "wgpu"].map(str::to_owned) {
        assert!(full.contains(&name), "{name} is no longer used at all");
        assert!(!bare.contains(&name), "{name} is linked without any feature");
    }
}
