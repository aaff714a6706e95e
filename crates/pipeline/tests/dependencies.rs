//! Which crates may know which.

#![cfg(test)]

use std::process::Command;

/// The crates that a package links, under some flags of `cargo tree`.
fn linked_crates(package: &str, flags: &[&str]) -> Vec<String> {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--frozen", "-p", package, "-e", "normal", "--prefix", "none"])
        .args(flags)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8(output.stdout).unwrap();
    tree.lines().filter_map(|line| line.split(' ').next()).map(str::to_owned).collect()
}

#[test]
fn only_features_link_tls_the_physics_engine_or_the_graphics_library() {
    let [bare, full] = ["--no-default-features", "--all-features"]
        .map(|it| linked_crates("flaneur-pipeline", &[it]));
    for name in ["rustls", "tungstenite", "rapier3d", "wgpu"].map(str::to_owned) {
        assert!(full.contains(&name), "{name} is no longer used at all");
        assert!(!bare.contains(&name), "{name} is linked without any feature");
    }
}

#[test]
fn scenarios_and_physics_reach_the_engine_only_through_the_world() {
    for package in ["flaneur-sim", "flaneur-physics"] {
        let direct = linked_crates(package, &["--all-features", "--depth", "1"]);
        let knows = |name: &str| direct[1..].iter().any(|it| it == name);
        assert!(knows("flaneur-world"));
        for inner in ["flaneur-nav", "flaneur-crowd", "flaneur-traffic", "flaneur-sim"] {
            assert!(!knows(inner), "{package} depends on {inner}");
        }
    }
}
