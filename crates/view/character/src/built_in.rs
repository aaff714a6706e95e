//! The built-in characters, and the disk cache that avoids baking them at every start.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use flaneur_gpu::Gpu;
use rayon::prelude::*;

use crate::body::{PRESETS, Preset};
use crate::{Character, CharacterSet, Error, Garment};

/// Part of the cache key. Increase it when the cloth simulation, the occlusion or the impostor bake
/// changes. A change to a body or a garment changes the key by itself.
const BAKE_VERSION: u32 = 3;

impl Character {
    /// The names of the built-in characters.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|preset| preset.name)
    }

    /// Returns a built-in character with its clips but no garment, or `None` if the name is
    /// unknown.
    pub fn built_in_body(name: &str) -> Option<Self> {
        PRESETS.iter().find(|preset| preset.name == name).map(Preset::body)
    }

    /// Returns a built-in character in its garment but without impostors, or `None` if the name is
    /// unknown.
    pub fn built_in(name: &str) -> Option<Result<Self, Error>> {
        PRESETS.iter().find(|preset| preset.name == name).map(Preset::dressed)
    }
}

impl Garment {
    /// Returns the garment of a built-in character, if it has one.
    pub fn worn_by(name: &str) -> Option<Self> {
        PRESETS.iter().find(|preset| preset.name == name)?.garment()
    }
}

impl Preset {
    fn garment(&self) -> Option<Garment> {
        self.garment.and_then(Garment::built_in)
    }

    fn dressed(&self) -> Result<Character, Error> {
        let mut character = self.body();
        self.garment().map(|garment| character.dress(&garment)).transpose()?;
        character.bake_occlusion()?;
        Ok(character)
    }

    /// The name of the character's cache file. It includes a hash of all the inputs.
    fn file_name(&self) -> String {
        let body = postcard::to_stdvec(&self.body()).unwrap_or_default();
        let rest = format!("{BAKE_VERSION} {} {:?}", env!("CARGO_PKG_VERSION"), self.garment());
        let digest = xxhash_rust::xxh3::xxh3_64(&[&body, rest.as_bytes()].concat());
        format!("{}.{digest:016x}.character", self.name)
    }
}

impl CharacterSet {
    /// The built-in characters that have no garment, without impostors. They are quick to build,
    /// and can be drawn while [`CharacterSet::built_in`] is running.
    pub fn placeholders() -> Self {
        Self::new(PRESETS.iter().filter(|it| it.garment.is_none()).map(|it| Arc::new(it.body())))
    }

    /// All built-in characters in their garments, without impostors.
    pub fn unbaked() -> Result<Self, Error> {
        let characters: Result<Vec<_>, _> =
            PRESETS.par_iter().map(|it| it.dressed().map(Arc::new)).collect();
        Ok(Self::new(characters?))
    }

    /// All built-in characters with their impostors.
    ///
    /// Each is read from the folder `cache` if it is there. Otherwise it is baked, and saved there
    /// if the folder is writable. `progress` receives the number of characters done and the total.
    pub fn built_in(
        gpu: &Gpu,
        cache: Option<&Path>,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Self, Error> {
        // If another process is baking, wait for it and then read its files.
        let _lock = cache.and_then(|folder| {
            std::fs::create_dir_all(folder).ok()?;
            std::fs::File::create(folder.join("lock")).ok().filter(|file| file.lock().is_ok())
        });
        let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let make = |preset: &Preset| -> Result<Character, Error> {
            let path = cache.map(|folder| folder.join(preset.file_name()));
            if let Some(cached) = path.as_deref().and_then(|path| Character::load(path).ok()) {
                return Ok(cached);
            }
            progress(done.load(Ordering::Relaxed), PRESETS.len());
            let mut character = preset.dressed()?;
            character.bake(gpu, &|_, _| {})?;
            path.inspect(|path| replace(path, &character));
            Ok(character)
        };
        let work = || {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let made = indices.map_while(|number| Some((number, make(PRESETS.get(number)?))));
            made.inspect(|_| _ = done.fetch_add(1, Ordering::Relaxed)).collect::<Vec<_>>()
        };
        // Build two characters at a time, so that one's cloth is simulated while the GPU bakes the
        // other. Use a separate thread pool, so that the simulation and the meshing do not queue
        // behind this work.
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

    /// The cache folder: `characters` under `FLANEUR_CACHE`, or else under the user's cache folder.
    pub fn cache_folder() -> Option<PathBuf> {
        let chosen = std::env::var_os("FLANEUR_CACHE").filter(|it| !it.is_empty());
        Some(chosen.map(PathBuf::from).or_else(flaneur_file::cache_folder)?.join("characters"))
    }
}

/// Saves a character and deletes its earlier versions. Errors are ignored: the next start then
/// bakes it again.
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
