//! Runs a page's commands in order, as a reader would, with stand-ins for the files that the page
//! names and no display. Runs are cut to a second, and crowds and films are made small.

use std::path::PathBuf;

use super::page::{Page, root};
use crate::sharing::Served;
use crate::{Folder, copy_all};

/// The user's own files that the pages name, and the real ones that stand in for them.
const REAL_FILES: &[(&str, &str)] = &[
    ("district.osm.pbf", "osm/districts/mc_monaco.osm.pbf"),
    ("N43E007.hgt.zip", "elevation/N43E007.hgt.zip"),
    ("gtfs.zip", "gtfs/monaco.zip"),
    ("map.osm.pbf", "osm/junctions/seattle_triangle.osm.pbf"),
    ("helsinki.osm.pbf", "osm/junctions/seattle_triangle.osm.pbf"),
    ("aachen.osm.pbf", "osm/junctions/seattle_triangle.osm.pbf"),
    ("roads.geojson", "geojson/vannes_roads_epsg32630.geojson"),
    ("buildings.geojson", "geojson/vannes_buildings_epsg32630.geojson"),
    ("fox.glb", "characters/Fox.glb"),
    ("stroll.bvh", "mocap/02_01.bvh"),
    ("car.glb", "vehicles/Quaternius_NormalCar1.glb"),
    ("truck.glb", "vehicles/CesiumMilkTruck.glb"),
    ("station.glb", "meshes/Street_Bridge_Underpass.glb"),
];

/// A floor 10 m square, in centimetres with z up.
const FLOOR: &str = "v 0 0 0\nv 1000 0 0\nv 1000 1000 0\nv 0 1000 0\nf 1 2 3 4\n";

/// The stand-in for any other file that a page names.
fn stand_in(name: &str) -> Option<Vec<u8>> {
    let text = match name {
        "room.geojson" => Page::read("docs/reference/floor-scenes.md").block("json"),
        "cape.ron" => Page::read("docs/reference/characters.md").block("ron"),
        "match.ron" => Page::read("docs/reference/scenarios.md").block("ron"),
        "town.ron" | "before.ron" | "after.ron" => {
            return std::fs::read(crate::example("scenarios/high-street-before.ron")).ok();
        }
        "counts.csv" => Page::read("docs/explanation/demand.md").block("csv"),
        "model.obj" => FLOOR.into(),
        "points.csv" => "x,y\n0,0\n".into(),
        "path.csv" => "0,0,0,0,0,0,1\n".into(),
        _ => {
            let (_, real) = REAL_FILES.iter().find(|it| it.0 == name)?;
            return std::fs::read(crate::corpus::corpus().join(real)).ok();
        }
    };
    Some(text.into())
}

pub struct Reader {
    server: Option<Served>,
    folder: Folder,
    /// The working directory.
    place: PathBuf,
}

impl Reader {
    pub fn needs_corpus(page: &Page) -> bool {
        let mut words = page.commands.iter().flat_map(|it| it.split_whitespace());
        words.any(|word| REAL_FILES.iter().any(|it| it.0 == word))
    }

    /// Starts in a folder that has the examples, and the files that the page tells its reader to save.
    pub fn new(page: &Page) -> Self {
        let folder = Folder::new();
        page.files().for_each(|(name, content)| folder.write(name, content));
        copy_all(&root().join("data"), &folder.path("data")).expect("the examples are there");
        Self { server: None, place: folder.path(""), folder }
    }

    pub fn enter(&mut self, folder: &str) {
        self.place.push(folder);
    }

    /// Runs the part of a line from `flaneur` on.
    pub fn run(&mut self, page: &str, line: &[&str]) {
        let words = line.iter().skip_while(|it| **it != "flaneur").skip(1);
        let words = words.take_while(|it| ![">", ">>", "|"].contains(it));
        let mut words: Vec<_> = words.map(|it| self.resolved(it)).collect();
        shorten(&mut words);
        let (command, typed) = (words.first().map_or("view", String::as_str), words.join(" "));
        if command == "serve" {
            self.server = None;
            let server = self.server.insert(Served::new(&self.folder, &words[1..].join(" ")));
            return assert!(server.url.starts_with("ws://"), "{page}: {typed}");
        }
        let output = self.folder.command(&typed).current_dir(&self.place).output();
        let output = output.expect("the command starts");
        let message = String::from_utf8_lossy(&output.stderr);
        // These read and check all that they are given before they ask for a window.
        let lacks_only_a_window =
            ["view", "edit"].contains(&command) && message.contains("DISPLAY is set");
        assert!(output.status.success() || lacks_only_a_window, "{page}: {typed}: {message}");
    }

    /// The argument to use for a word. A file that it names is created.
    fn resolved(&self, word: &str) -> String {
        if word.contains("://") {
            return self.server.as_ref().expect("the page has started a server").url.clone();
        }
        if let Some((folder, ending)) = word.split_once('*') {
            let files = std::fs::read_dir(self.place.join(folder)).expect("a folder").flatten();
            let names = files.map(|it| format!("{folder}{}", it.file_name().display()));
            return names.filter(|it| it.ends_with(ending)).min().expect("a file matches");
        }
        let path = self.place.join(word);
        if let Some(content) = stand_in(word).filter(|_| !path.exists()) {
            std::fs::write(path, content).expect("a writable folder");
        }
        word.into()
    }
}

fn shorten(words: &mut Vec<String>) {
    let Some(command) = words.first().cloned() else { return };
    let defaults: &[&str] = match command.as_str() {
        "run" | "compare" | "sweep" => &["--seconds"],
        "render" => &["--seconds", "--size", "--people"],
        _ => &[],
    };
    for flag in defaults {
        if !words.iter().any(|it| it == flag) {
            words.extend([*flag, ""].map(String::from));
        }
    }
    for at in 1..words.len() {
        let short = match (command.as_str(), words[at - 1].as_str()) {
            // The first picture with people in it would bake them all.
            ("render", "--people") => "0",
            ("render", "--size") => "64x36",
            ("animate", "--from") | (_, "--seconds") => "1",
            (_, "--people" | "--wanderers") => "50",
            (_, "--frames") => "2",
            (_, "--seeds") => "1..2",
            (_, "--listen") => "127.0.0.1:0",
            _ => continue,
        };
        words[at] = short.into();
    }
}
