//! The `.heights` file: a header, an index, a checksum of both, and the compressed tiles. All
//! numbers are little-endian. `docs/reference/height-maps.md` describes the layout.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use flaneur_file::{FileError, Place, StoredFormat};
use flaneur_geom::{Bounds, LonLat};
use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::lazy::Packed;
use crate::map::{Source, check};
use crate::{Error, HeightMap, Settings};

/// The first bytes of the file.
const MAGIC: &[u8; 8] = b"FLANEURH";
/// The format's name and current version.
const FORMAT: StoredFormat = StoredFormat::new("height map", 1);
/// The size of a word of the header and the index, in bytes.
const WORD: usize = 8;
/// The words of the header: the magic number, the version, ten floats and the tile count.
const HEADER_WORDS: usize = 13;
/// The words of an index entry: the tile's column and row, its length, its content hash and its
/// checksum.
const ENTRY_WORDS: usize = 4;

struct Entry {
    start: u64,
    length: u64,
    content: u64,
    checksum: u64,
}

/// An open file, from which tiles are read as they are needed.
pub(crate) struct Stored {
    path: PathBuf,
    file: Mutex<File>,
    index: FxHashMap<IVec2, Entry>,
}

impl HeightMap {
    /// Writes the map in the `.heights` format. Tiles that are not baked yet are baked on this
    /// thread, so call [`HeightMap::bake_all`] first to use all cores.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        let tiles = self.keys().map(|key| Ok((key, self.packed(key)?)));
        let mut tiles: Vec<_> = tiles.collect::<Result<_, Error>>().map_err(io::Error::other)?;
        tiles.retain(|(_, tile)| !tile.bytes.is_empty());

        let (Settings { cell, step, slope_deg, headroom }, Bounds { min, max }) =
            (self.settings, self.bounds);
        let LonLat { lon, lat } = self.origin.unwrap_or(LonLat { lon: f64::NAN, lat: f64::NAN });
        let numbers = [cell, step, slope_deg, headroom, min.x, min.y, max.x, max.y, lon, lat];
        let mut words = vec![u64::from_le_bytes(*MAGIC), FORMAT.version().into()];
        words.extend(numbers.map(f64::to_bits));
        words.push(tiles.len() as u64);
        for (key, Packed { content, bytes }) in &tiles {
            let position = u64::from(key.y as u32) << 32 | u64::from(key.x as u32);
            words.extend([position, bytes.len() as u64, *content, xxh3_64(bytes)]);
        }
        let preamble: Vec<u8> = words.into_iter().flat_map(u64::to_le_bytes).collect();
        out.write_all(&preamble)?;
        out.write_all(&xxh3_64(&preamble).to_le_bytes())?;
        tiles.iter().try_for_each(|(_, tile)| out.write_all(&tile.bytes))
    }

    /// Opens a `.heights` file and verifies all its checksums. Tiles are later read again on
    /// demand. Fails if the file is unreadable, damaged or of a newer version.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let refuse = |cause: String| FileError::new(path, cause);
        let mut file = File::open(path).map_err(|cause| FileError::io(path, &cause))?;
        let (words, size) = read_preamble(&mut file).map_err(refuse)?;
        let [cell, step, slope_deg, headroom, west, south, east, north, lon, lat] =
            std::array::from_fn(|index| f64::from_bits(words[2 + index]));
        let settings = Settings { cell, step, slope_deg, headroom };
        let bounds = Bounds::new(DVec2::new(west, south), DVec2::new(east, north));
        check(&settings, bounds).map_err(|cause| refuse(format!("header: {cause}")))?;

        let (mut keys, mut index) = (Vec::new(), FxHashMap::default());
        let mut start = ((words.len() + 1) * WORD) as u64;
        for &[position, length, content, checksum] in words[HEADER_WORDS..].as_chunks().0 {
            keys.push(IVec2::new(position as i32, (position >> 32) as i32));
            index.insert(keys[keys.len() - 1], Entry { start, length, content, checksum });
            start = start.saturating_add(length);
        }
        if start != size {
            let what = if start > size { "ends too soon" } else { "goes on after its last tile" };
            return Err(refuse(format!("byte {}: the file {what}", start.min(size))).into());
        }
        let stored = Stored { path: path.to_owned(), file: Mutex::new(file), index };
        keys.into_iter().try_for_each(|key| stored.tile(key).map(drop))?;
        let origin = Some(LonLat { lon, lat }).filter(|origin| origin.is_valid());
        Ok(Self::of(settings, bounds, Source::Stored(stored)).with_origin(origin))
    }
}

/// Reads and verifies the header and the index. Returns their words and the file's size.
fn read_preamble(file: &mut File) -> Result<(Vec<u64>, u64), String> {
    let size = file.metadata().map_err(|cause| cause.to_string())?.len();
    let words =
        |bytes: &[u8]| bytes.as_chunks().0.iter().map(|it| u64::from_le_bytes(*it)).collect();
    let too_short = format!("byte {size}: the file ends too soon");
    let mut preamble = Vec::new();
    let mut read = |count: u64, preamble: &mut Vec<u8>| {
        Read::take(&mut *file, count).read_to_end(preamble).map_err(|cause| cause.to_string())
    };
    read((HEADER_WORDS * WORD) as u64, &mut preamble)?;
    let header: Vec<u64> = words(&preamble);
    let count = match header[..] {
        _ if size == 0 => return Err("byte 0: the file is empty".into()),
        _ if !preamble.starts_with(MAGIC) => return Err("byte 0: this is not a height map".into()),
        [_, version, ..] => {
            FORMAT.check_version(version).map_err(|cause| format!("byte 8: {cause}"))?;
            *header.get(HEADER_WORDS - 1).ok_or(&too_short)?
        }
        _ => return Err(too_short),
    };
    let rest = count.saturating_mul((ENTRY_WORDS * WORD) as u64).saturating_add(WORD as u64);
    if rest > size || read(rest, &mut preamble)? as u64 != rest {
        return Err(too_short);
    }
    let (preamble, checksum) = preamble.split_at(preamble.len() - WORD);
    if xxh3_64(preamble).to_le_bytes() != checksum {
        return Err(format!("bytes 0 to {}: the header or the index is damaged", preamble.len()));
    }
    Ok((words(preamble), size))
}

impl Stored {
    pub fn tile(&self, key: IVec2) -> Result<Packed, Error> {
        let Some(entry) = self.index.get(&key) else { return Ok(Packed::default()) };
        let mut bytes = vec![0; entry.length as usize];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let read =
            file.seek(SeekFrom::Start(entry.start)).and_then(|_| file.read_exact(&mut bytes));
        if read.is_err() || xxh3_64(&bytes) != entry.checksum {
            return Err(self.damaged(key));
        }
        Ok(Packed { content: entry.content, bytes: bytes.into() })
    }

    pub fn damaged(&self, key: IVec2) -> Error {
        let start = self.index.get(&key).map_or(0, |entry| entry.start);
        let cause = format!("tile {},{} is damaged", key.x, key.y);
        FileError::at(&self.path, Place::Byte(start), cause).into()
    }
}
