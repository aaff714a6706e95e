//! The flags for characters and spectators, which `render` and `view` share.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use flaneur_character::CharacterSet;
use flaneur_city::City;
use flaneur_gpu::Gpu;
use flaneur_scene::Grandstand;
use glam::DVec2;

use crate::terminal;

#[derive(clap::Args, Default)]
pub struct CharacterArgs {
    /// Draw people as this character instead of the built-in ones: a .character file, or a skinned
    /// .glb or .gltf. Repeat it for a mixed crowd
    #[arg(long = "character", value_name = "FILE")]
    pub characters: Vec<PathBuf>,
    /// Add a stand full of spectators: the ends of its front row, left and right as they see it,
    /// and its number of rows
    #[arg(long = "stand", value_name = "X,Y,X,Y,ROWS", allow_hyphen_values = true, value_parser = grandstand)]
    grandstand: Option<([DVec2; 2], u32)>,
}

fn grandstand(text: &str) -> Result<([DVec2; 2], u32), &'static str> {
    let parse = || {
        let (ends, rows) = text.rsplit_once(',')?;
        let [a, b, c, d] = super::metres(ends)?;
        Some(([DVec2::new(a, b), DVec2::new(c, d)], rows.trim().parse().ok()?))
    };
    parse().ok_or("expected X,Y,X,Y,ROWS, such as -20,10,20,10,15")
}

impl CharacterArgs {
    /// Loads the characters that the flags name, and bakes any missing impostors.
    pub fn own(&self) -> anyhow::Result<Option<CharacterSet>> {
        anyhow::ensure!(
            self.characters.len() <= CharacterSet::MAX_CHARACTERS,
            "a crowd has {} characters at most",
            CharacterSet::MAX_CHARACTERS
        );
        let open = |path: &PathBuf| {
            let mut character = super::character::open(path, &Default::default())?;
            if character.impostors.is_none() {
                let bar = terminal::progress("Baking impostors");
                character
                    .bake(&Gpu::open()?, &terminal::counter(&bar))
                    .with_context(|| path.display().to_string())?;
            }
            Ok(Arc::new(character))
        };
        let characters: Vec<_> = self.characters.iter().map(open).collect::<anyhow::Result<_>>()?;
        Ok((!characters.is_empty()).then(|| CharacterSet::new(characters)))
    }

    /// The named characters, or else the built-in ones.
    pub fn character_set(&self, gpu: &Gpu) -> anyhow::Result<CharacterSet> {
        if let Some(character_set) = self.own()? {
            return Ok(character_set);
        }
        let bar = terminal::progress("Preparing characters (first run only)");
        Ok(CharacterSet::built_in(
            gpu,
            CharacterSet::cache_folder().as_deref(),
            &terminal::counter(&bar),
        )?)
    }

    pub fn grandstand(&self, city: &City) -> anyhow::Result<Option<Grandstand>> {
        let build = |(ends, rows)| {
            Grandstand::new(city, ends, rows).context(
                "--stand: a stand has 1 to 1000 rows of 1 to 2000 m, and a million places at most",
            )
        };
        self.grandstand.map(build).transpose()
    }
}
