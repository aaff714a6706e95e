//! Running without drawing, comparing with a baseline, and exporting the results.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use flaneur_sim::Scenario;

use crate::user::User;

/// People walk from one hall to another, by the short Mill Lane or round by the Ring.
fn two_ways() -> User {
    let mut user = User::with_elements(
        r#"1: Road(name: "Mill Lane", class: Residential, points: [(-60, 0), (60, 0)]),
        2: Road(name: "Ring", class: Residential, points: [(-100, 0), (-60, 0), (-60, 40), (60, 40), (60, 0), (100, 0)]),
        3: Building(name: "West", height: 9, outline: (outer: [(-95, 6), (-75, 6), (-75, 20), (-95, 20)])),
        4: Building(name: "East", height: 9, outline: (outer: [(75, 6), (95, 6), (95, 20), (75, 20)]))"#,
    );
    let text = r#"(city: "demo", seconds: 240, sources: [(from: "West", to: "East", count: 30, rate: 1)], traffic: [(from: "west end", to: "east end", hourly: 300)], places: {"west end": (at: (-100, 0)), "east end": (at: (100, 0))})"#;
    user.0.state_mut().open_scenario(Some(Scenario::from_text(text, "".as_ref()).unwrap()));
    user
}

fn run(user: &mut User) {
    user.key(Key::F6);
    user.wait_for_text("Keep as the baseline");
}

#[test]
fn a_run_gives_layers_that_outlive_play_and_say_when_they_are_out_of_date() {
    let mut user = two_ways();
    run(&mut user);
    assert!(
        user.sees("People who arrived")
            && user.sees("Walks by their travel time")
            && user.sees("people per hour")
    );
    for (layer, unit) in [("Density", "peak persons/m²"), ("Vehicle flow", "vehicles per hour")] {
        user.choose(layer);
        assert!(user.sees(unit), "{layer}");
    }
    user.key(Key::F5);
    user.wait_for_text("Back to the editor");
    user.key(Key::Escape);
    assert!(user.sees("vehicles per hour") && !user.sees("out of date"));

    user.select((0.0, 40.0));
    user.key(Key::Delete);
    assert!(user.sees("These results are out of date"));
    user.press(Modifiers::COMMAND, Key::Z);
    assert!(!user.sees("out of date"));
}

#[test]
fn results_lie_on_a_light_map_in_the_dark_theme_too() {
    let has_dark_map = |user: &User| {
        let ground = egui::Color32::from_rgb(38, 40, 44);
        let mut shapes = user.0.output().shapes.iter();
        shapes.any(|it| matches!(&it.shape, egui::Shape::Rect(rect) if rect.fill == ground))
    };
    let mut user = two_ways();
    user.choose("View");
    user.choose("Dark");
    user.key(Key::Escape);
    assert!(has_dark_map(&user));
    run(&mut user);
    user.0.run_steps(2);
    assert!(!has_dark_map(&user));
    user.choose("Layers");
    assert!(has_dark_map(&user));
}

#[test]
fn closing_a_street_moves_its_traffic_to_the_other_in_the_exported_comparison() {
    let (folder, mut user) = (tempfile::tempdir().unwrap(), two_ways());
    run(&mut user);
    user.choose("Keep as the baseline");
    user.select((0.0, 0.0));
    user.choose("Roads");
    user.choose("Close to cars");
    user.type_into("Seeds", "2");
    user.choose("Run and compare");
    user.wait_for_text("Means of 2 seeds");
    assert!(user.sees("Change in vehicle flow") && user.sees("Vehicle trips completed in both"));

    let [report, layer] = [("Export the report…", "a.html"), ("Export a GIS layer…", "a.geojson")]
        .map(|(button, name)| {
            let path = folder.path().join(name);
            user.choose(button);
            user.enter(&path.display().to_string());
            user.wait_until(|_| path.exists());
            std::fs::read_to_string(path).unwrap()
        });
    assert!(report.contains("Before and after"));
    let layer: serde_json::Value = serde_json::from_str(&layer).unwrap();
    let changes = |name: &str| {
        let links = layer["features"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| &it["properties"])
            .filter(|it| it["name"] == name);
        links.map(|it| it["vehicles_per_hour_change"].as_f64().unwrap()).sum::<f64>()
    };
    assert!(changes("Mill Lane") < -150.0 && changes("Ring") > 100.0);
}

#[test]
fn a_hall_shows_its_density_and_exports_it_as_squares() {
    let (folder, mut user) = (tempfile::tempdir().unwrap(), User::new(None));
    user.choose("File");
    user.0.get_by_label_contains("Examples").click();
    user.0.run_steps(3);
    user.choose("Evacuating a hall");
    user.wait_until(|it| !it.state().plan().is_empty());
    run(&mut user);
    assert!(user.sees("peak persons/m²") && !user.sees("Vehicle flow"));
    let path = folder.path().join("a.geojson");
    user.choose("Export a GIS layer…");
    user.enter(&path.display().to_string());
    user.wait_until(|_| path.exists());
    let layer: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let squares = layer["features"].as_array().unwrap();
    // The floor has 618 m², and people start all over it.
    assert!((400..=640).contains(&squares.len()), "{}", squares.len());
    assert!(squares.iter().any(|it| it["properties"]["peak_density"].as_f64() > Some(2.15)));
}

#[test]
fn a_long_run_shows_its_progress_and_can_be_cancelled() {
    let mut user = two_ways();
    user.0.run_steps(2);
    user.type_into("Vehicles kept driving", "5");
    let mut month = user.0.state().scenario().clone();
    month.seconds = Some(2_000_000.0);
    user.0.state_mut().open_scenario(Some(month));
    user.choose("Run");
    user.wait_for_text("Running: 0%");
    user.choose("Cancel");
    assert!(user.sees("Run the scenario") && !user.sees("Keep as the baseline"));
}
