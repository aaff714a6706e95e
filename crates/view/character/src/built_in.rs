//! The generated cast, and the cache that spares building it twice.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use flaneur_gpu::Gpu;
use rayon::prelude::*;

use crate::body::{LOOKS, Look};
use crate::{Cast, Character, Error, Garment};

/// Counts changes to cloth, occlusion and baking. A change of a body or a garment shows by itself.
const RECIPE: u32 = 3;

impl Character {
    /// The names of the generated people.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        LOOKS.iter().map(|look| look.name)
    }

    /// One of the generated people, with their clips and no garment.
    pub fn built_in_body(name: &str) -> Option<Self> {
        LOOKS.iter().find(|look| look.name == name).map(Look::body)
    }

    /// One of the generated people in their own garment, without impostors.
    pub fn built_in(name: &str) -> Option<Result<Self, Error>> {
        LOOKS.iter().find(|look| look.name == name).map(Look::dressed)
    }
}

impl Garment {
    /// What one of the generated people wears, if anything.
    pub fn worn_by(name: &str) -> Option<Self> {
        LOOKS.iter().find(|look| look.name == name)?.garment()
    }
}

impl Look {
    fn garment(&self) -> Option<Garment> {
        self.garment.and_then(Garment::built_in)
    }

    fn dressed(&self) -> Result<Character, Error> {
        let mut character = self.body();
        self.garment().map(|garment| character.dress(&garment)).transpose()?;
        character.occlude()?;
        Ok(character)
    }

    /// Its file's name, which changes with all that it is made from.
    fn file_name(&self) -> String {
        let body = postcard::to_stdvec(&self.body()).unwrap_or_default();
        let rest = format!("{RECIPE} {} {:?}", env!("CARGO_PKG_VERSION"), self.garment());
        let digest = xxhash_rust::xxh3::xxh3_64(&[&body, rest.as_bytes()].concat());
        format!("{}.{digest:016x}.character", self.name)
    }
}

impl Cast {
    /// Those of the generated people who need no cloth, without impostors. It takes a moment, and
    /// serves while [`Cast::built_in`] works.
    pub fn understudies() -> Self {
        Self::new(LOOKS.iter().filter(|it| it.garment.is_none()).map(|it| Arc::new(it.body())))
    }

    /// All the generated people in their garments, without impostors.
    pub fn unbaked() -> Result<Self, Error> {
        let characters: Result<Vec<_>, _> =
            LOOKS.par_iter().map(|it| it.dressed().map(Arc::new)).collect();
        Ok(Self::new(characters?))
    }

    /// All the generated people with their impostors. They are read from a cache folder, or made
    /// and put there if it can be written. `progress` is told the steps done and their number.
    pub fn built_in(
        gpu: &Gpu,
        cache: Option<&Path>,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Self, Error> {
        // Whoever waits for another process that is baking finds its files afterwards.
        let _lock = cache.and_then(|folder| {
            std::fs::create_dir_all(folder).ok()?;
            std::fs::File::create(folder.join("lock")).ok().filter(|file| file.lock().is_ok())
        });
        let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let make = |look: &Look| -> Result<Character, Error> {
            let path = cache.map(|folder| folder.join(look.file_name()));
            if let Some(cached) = path.as_deref().and_then(|path| Character::load(path).ok()) {
                return Ok(cached);
            }
            progress(done.load(Ordering::Relaxed), LOOKS.len());
            let mut character = look.dressed()?;
            character.bake(gpu, &|_, _| {})?;
            path.inspect(|path| replace(path, &character));
            Ok(character)
        };
        let work = || {
            let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let made = turns.map_while(|number| Some((number, make(LOOKS.get(number)?))));
            made.inspect(|_| _ = done.fetch_add(1, Ordering::Relaxed)).collect::<Vec<_>>()
        };
        // Two at a time, so that one is sewn while the device draws the other, and on a pool of
        // their own, so that the simulation and the meshing do not queue behind them.
        let pool = rayon::ThreadPoolBuilder::new().build();
        let (mut made, more) = match pool {
            Ok(pool) => pool.join(work, work),
            Err(_) => (work(), Vec::new()),
        };
        made.extend(more);
        made.sort_by_key(|it| it.0);
        let characters: Result<Vec<_>, _> = made.into_iter().map(|it| it.1.map(Arc::new)).collect();
        Ok(Self::new(characters?))
    }

    /// `FLANEUR_CACHE`, or else the user's cache folder, with `characters` added.
    pub fn cache_folder() -> Option<PathBuf> {
        let chosen = std::env::var_os("FLANEUR_CACHE").filter(|it| !it.is_empty());
        Some(chosen.map(PathBuf::from).or_else(flaneur_file::cache_folder)?.join("characters"))
    }
}

/// Saves a character in place of its earlier versions. A failure only costs the next start a bake.
fn replace(path: &Path, character: &Character) {
    let beside =
        path.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    for old in beside {
        let name = old.file_name().to_string_lossy().into_owned();
        if name.starts_with(&format!("{}.", character.name)) && name.ends_with(".character") {
            _ = std::fs::remove_file(old.path());
        }
    }
    _ = character.save(path);
}
