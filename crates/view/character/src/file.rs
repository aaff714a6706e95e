//! The `.character` file: a signature, a version, a checksum, and Snappy-compressed blocks. The
//! first block holds everything but the atlas, encoded with postcard. Each further block holds one
//! mip level of the atlas.
//!
//! Postcard encodes fields by position. A field that is added to any type within [`Character`] must
//! therefore be skipped by serde, and stored in an extra block of a new format version.

use std::io::Write;
use std::path::Path;

use flaneur_file::{AtomicFile, FileError, Place, StoredFormat, read_bytes};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Character, Clip, Dye, Impostors, Mesh, Vertex};

/// The first bytes of the file.
const SIGNATURE: &[u8; 12] = b"FLANEURCHAR\n";
/// The format's name and current version.
const FORMAT: StoredFormat = StoredFormat::new("character", 1);
/// The greatest decompressed size of a block, in bytes. It exceeds the largest atlas.
const MAX_BLOCK_BYTES: usize = 1 << 29;

impl Character {
    /// Writes the character to a `.character` file, atomically.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        let described = postcard::to_stdvec(self).map_err(|cause| FileError::new(path, cause))?;
        let levels =
            self.impostors.iter().flat_map(|it| &it.levels).map(|it| bytemuck::cast_slice(it));
        let mut body = Vec::new();
        for block in std::iter::once(&described[..]).chain(levels) {
            let packed = snap::raw::Encoder::new().compress_vec(block);
            let packed = packed.map_err(|cause| FileError::new(path, cause))?;
            body.extend((packed.len() as u32).to_le_bytes());
            body.extend(packed);
        }
        let parts: [&[u8]; 4] =
            [SIGNATURE, &FORMAT.version().to_le_bytes(), &xxh3_64(&body).to_le_bytes(), &body];
        AtomicFile::write_with(path, |file| parts.iter().try_for_each(|part| file.write_all(part)))
    }

    /// Reads a `.character` file. Fails if it is unreadable, damaged or of another version.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        let bytes = read_bytes(path)?;
        let refuse = |at: usize, cause: &str| FileError::at(path, Place::Byte(at as u64), cause);
        let damaged = || refuse(bytes.len(), "the file is cut short or damaged");
        let rest = bytes
            .strip_prefix(SIGNATURE)
            .ok_or_else(|| refuse(0, "this is not a character file"))?;
        let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let version = u32::from_le_bytes(*version);
        FORMAT.check_version(version.into()).map_err(|cause| refuse(SIGNATURE.len(), &cause))?;
        let (checksum, body) = rest.split_first_chunk().ok_or_else(damaged)?;
        let is_intact = u64::from_le_bytes(*checksum) == xxh3_64(body);
        is_intact.then(|| decode(body)).flatten().filter(Self::is_valid).ok_or_else(damaged)
    }

    /// Whether every index and length in the character is valid.
    fn is_valid(&self) -> bool {
        let particles =
            self.clips.iter().flat_map(|it| &it.cloth).map(Vec::len).next().unwrap_or(0);
        let vertex = |it: &Vertex| {
            it.joints.iter().all(|&joint| usize::from(joint) < self.joints.len())
                && usize::from(it.dye) < Dye::NAMED.len()
                && (it.particle == Vertex::NO_PARTICLE || usize::from(it.particle) < particles)
                && (it.texture == Vertex::NO_TEXTURE
                    || usize::from(it.texture) < self.textures.len())
        };
        let mesh = |it: &Mesh| {
            !it.triangles.is_empty()
                && it
                    .triangles
                    .as_flattened()
                    .iter()
                    .all(|&corner| (corner as usize) < it.vertices.len())
                && it.vertices.iter().all(vertex)
        };
        let clip = |it: &Clip| {
            it.seconds > 0.0
                && !it.poses.is_empty()
                && it.poses.iter().all(|pose| pose.len() == self.joints.len())
                && it.cloth.is_empty() == (particles == 0)
                && it.cloth.iter().all(|frame| frame.len() == particles)
        };
        let impostors = |it: &Impostors| {
            let texels = (it.atlas_height() * Impostors::ATLAS_WIDTH) as usize;
            (1..=360).contains(&it.views)
                && it
                    .levels
                    .iter()
                    .map(Vec::len)
                    .eq((0..Impostors::LEVELS).map(|level| texels >> (2 * level)))
                && it
                    .clips
                    .iter()
                    .map(|impostor_clip| impostor_clip.motion)
                    .eq(self.clips.iter().map(|clip| clip.motion))
                && it.clips.iter().all(|impostor_clip| {
                    impostor_clip.cells.len()
                        == impostor_clip.frames as usize * it.cells_per_frame() as usize
                })
        };
        self.height > 0.0
            && self.joints.len() <= Self::MAX_JOINTS
            && self
                .joints
                .iter()
                .enumerate()
                .all(|(index, it)| it.parent.is_none_or(|it| usize::from(it) < index))
            && std::iter::once(&self.mesh).chain(&self.coarse).all(mesh)
            && self.textures.iter().all(|it| it.len() == Self::TEXTURE_SIDE.pow(2) as usize)
            && !self.clips.is_empty()
            && self.clips.iter().all(clip)
            && self.impostors.as_ref().is_none_or(impostors)
    }
}

fn decode(mut body: &[u8]) -> Option<Character> {
    let mut block = || {
        let (length, rest) = body.split_first_chunk()?;
        let (packed, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        body = rest;
        snap::raw::decompress_len(packed).ok().filter(|&length| length <= MAX_BLOCK_BYTES)?;
        snap::raw::Decoder::new().decompress_vec(packed).ok()
    };
    let mut character: Character = postcard::from_bytes(&block()?).ok()?;
    if let Some(impostors) = &mut character.impostors {
        let level = |_| Some(bytemuck::pod_collect_to_vec(&block()?));
        impostors.levels = (0..Impostors::LEVELS).map(level).collect::<Option<_>>()?;
    }
    Some(character)
}
