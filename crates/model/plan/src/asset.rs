//! External files that a plan refers to, such as meshes and terrain.

use std::path::{Component, Path};
use std::sync::Arc;

use flaneur_file::{AtomicFile, FileError, named_beside, read_bytes};
use serde::{Deserialize, Serialize};

use crate::is_default;

/// A file that a plan refers to by a relative path and a hash of its content. It is loaded and
/// saved with the plan, so a plan that is saved in another folder is complete.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Asset {
    path: String,
    /// The content's hash. A hand-written plan may omit it.
    #[serde(default, skip_serializing_if = "is_default")]
    hash: Option<String>,
    #[serde(skip)]
    content: Arc<[u8]>,
}

impl Asset {
    /// An asset that is kept at `path`, relative to the plan's folder and with `/` between parts.
    pub fn new(path: impl Into<String>, content: impl Into<Arc<[u8]>>) -> Self {
        let content = content.into();
        Self { path: path.into(), hash: Some(hash(&content)), content }
    }

    /// An asset whose path includes a hash of its content, so that equal names cannot clash.
    pub fn named(name: &str, content: impl Into<Arc<[u8]>>) -> Self {
        let content = content.into();
        Self::new(format!("assets/{}/{name}", &hash(&content)[..8]), content)
    }

    /// Its path from the plan's folder.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Its bytes. They are empty in a plan that was parsed from text rather than loaded.
    pub fn content(&self) -> &[u8] {
        &self.content
    }

    /// Whether the path stays inside the plan's folder, so that saving cannot write anywhere else.
    pub(crate) fn stays_beside_plan(&self) -> bool {
        let path = self.path.replace('\\', "/");
        let is_inward = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        !path.is_empty() && Path::new(&path).components().all(is_inward)
    }

    pub(crate) fn load(&mut self, plan: &Path) -> Result<(), FileError> {
        let path = named_beside(plan, &self.path);
        let loaded = Self::new(self.path.clone(), read_bytes(&path)?);
        if self.hash.is_some() && self.hash != loaded.hash {
            if let Some(original) = self.with_other_line_ends(&loaded.content) {
                self.content = original.into();
                return Ok(());
            }
            let cause = "the file has changed since the plan was saved; to accept it, \
                remove its `hash` from the plan";
            return Err(FileError::new(path, cause));
        }
        *self = loaded;
        Ok(())
    }

    /// The original content, if `found` differs from it only in line ends. Git converts those on
    /// Windows.
    fn with_other_line_ends(&self, found: &[u8]) -> Option<Vec<u8>> {
        let bare = str::from_utf8(found).ok()?.replace("\r\n", "\n");
        let forms = [bare.replace('\n', "\r\n"), bare].map(String::into_bytes);
        forms.into_iter().find(|form| self.hash == Some(hash(form)))
    }

    pub(crate) fn save(&self, plan: &Path) -> Result<(), FileError> {
        let path = named_beside(plan, &self.path);
        match std::fs::read(&path) {
            Ok(there) if *there == *self.content => Ok(()),
            _ if self.content.is_empty() => Ok(()),
            Ok(there) if self.with_other_line_ends(&there).is_some() => Ok(()),
            Ok(_) => Err(FileError::new(path, "another file is where the plan keeps this asset")),
            Err(_) => {
                let parent = path.parent().unwrap_or(plan);
                std::fs::create_dir_all(parent).map_err(|cause| FileError::io(parent, &cause))?;
                AtomicFile::write_whole(&path, &self.content)
            }
        }
    }
}

fn hash(content: &[u8]) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(content))
}

impl PartialEq for Asset {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path && self.hash == other.hash
    }
}

impl std::fmt::Debug for Asset {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Asset({:?}, {} bytes)", self.path, self.content.len())
    }
}
