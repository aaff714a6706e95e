//! Exports one layer of a map as a 16-bit PNG or a GeoTIFF.

use std::io::{self, Cursor, Write};

use flaneur_geom::LonLat;
use glam::{DVec2, IVec2};
use rayon::prelude::*;
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder, colortype};
use tiff::tags::Tag;

use crate::settings::metres;
use crate::tile::{Kind, TILE, Tile};
use crate::{Error, HeightMap};

/// The most cells in a raster, which is held in memory at four bytes per cell.
const MAX_CELLS: usize = 1 << 28;

/// A raster with one height for each cell of a map.
pub struct Raster {
    size: [usize; 2],
    /// Row by row from the north. A cell with no such layer is NaN.
    heights: Vec<f32>,
    cell: f64,
    north_west: DVec2,
    origin: Option<LonLat>,
}

impl HeightMap {
    /// Returns the heights of one floor, counted from 0 for the lowest, or of the topmost surface
    /// if `floor` is `None`. Fails if the map is too large or no cell has that floor.
    pub fn raster(&self, floor: Option<usize>) -> Result<Raster, Error> {
        let (size @ [columns, rows], [first, last]) = (self.size(), self.cells());
        if columns * rows > MAX_CELLS {
            let cause = format!("a picture may have {MAX_CELLS} cells, not {columns} x {rows}");
            return Err(Error::Limit(format!("{cause}; choose larger ones")));
        }
        let mut heights = vec![f32::NAN; columns * rows];
        let bands = heights.par_chunks_mut(columns * TILE as usize).enumerate();
        bands.try_for_each(|(band, heights)| {
            let mut cursor = self.cursor();
            for (index, height) in heights.iter_mut().enumerate() {
                let row = band * TILE as usize + index / columns;
                let cell = IVec2::new(first.x + (index % columns) as i32, last.y - row as i32);
                let layers = cursor.tile(cell).layers(Tile::index_of(cell));
                let layer = match floor {
                    Some(floor) => layers.filter(|layer| layer.kind() != Kind::Top).nth(floor),
                    None => layers.last(),
                };
                *height = layer.map_or(f32::NAN, |layer| metres(layer.height()) as f32);
            }
            cursor.check()
        })?;
        if let Some(floor) = floor.filter(|_| heights.iter().all(|height| height.is_nan())) {
            return Err(Error::Limit(format!("no place has a floor {floor}; the lowest is 0")));
        }
        let cell = self.settings.cell;
        let north_west = IVec2::new(first.x, last.y + 1).as_dvec2() * cell;
        Ok(Raster { size, heights, cell, north_west, origin: self.origin })
    }
}

impl Raster {
    /// Returns the height that the PNG's grey value 1 stands for, and the height of one grey step,
    /// in metres. Grey value 0 means no data.
    pub fn grey_scale(&self) -> [f64; 2] {
        let known = || self.heights.iter().copied().filter(|height| height.is_finite());
        let [low, high] =
            [f32::min, f32::max].map(|pick| f64::from(known().reduce(pick).unwrap_or(0.0)));
        [low, ((high - low) / f64::from(u16::MAX - 1)).max(1e-6)]
    }

    /// Writes a 16-bit greyscale PNG, with its scale and position in text chunks.
    pub fn write_png(&self, out: impl Write) -> io::Result<()> {
        let [lowest, unit] = self.grey_scale();
        let mut encoder = png::Encoder::new(out, self.size[0] as u32, self.size[1] as u32);
        encoder.set_color(png::ColorType::Grayscale);
        encoder.set_depth(png::BitDepth::Sixteen);
        let DVec2 { x: west, y: north } = self.north_west;
        let notes = [
            ("lowest", lowest),
            ("unit", unit),
            ("cell", self.cell),
            ("west", west),
            ("north", north),
        ];
        for (key, value) in notes {
            encoder.add_text_chunk(key.into(), value.to_string())?;
        }
        // NaN becomes 0.
        let grey =
            |&height: &f32| (((f64::from(height) - lowest) / unit + 1.5) as u16).to_be_bytes();
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.heights.iter().flat_map(grey).collect::<Vec<_>>())?;
        Ok(writer.finish()?)
    }

    /// Writes a GeoTIFF of 32-bit heights in metres.
    pub fn write_geotiff(&self, mut out: impl Write) -> io::Result<()> {
        let mut bytes = Cursor::new(Vec::new());
        self.encode_tiff(&mut bytes).map_err(io::Error::other)?;
        out.write_all(bytes.get_ref())
    }

    fn encode_tiff(&self, bytes: &mut Cursor<Vec<u8>>) -> tiff::TiffResult<()> {
        let mut encoder =
            TiffEncoder::new(bytes)?.with_compression(Compression::Deflate(DeflateLevel::Fast));
        let mut image = encoder
            .new_image::<colortype::Gray32Float>(self.size[0] as u32, self.size[1] as u32)?;
        let (tags, corner) = (image.encoder(), self.north_west);
        tags.write_tag(Tag::ModelPixelScaleTag, &[self.cell, self.cell, 0.0][..])?;
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, corner.x, corner.y, 0.0][..])?;
        tags.write_tag(Tag::GdalNodata, "nan")?;
        if let Some(LonLat { lon, lat }) = self.origin {
            tags.write_tag(Tag::GeoKeyDirectoryTag, TRANSVERSE_MERCATOR.as_flattened())?;
            tags.write_tag(Tag::GeoDoubleParamsTag, &[lon, lat, 0.0, 1.0][..])?;
        }
        image.write_data(&self.heights)
    }
}

/// GeoTIFF's code for a user-defined value.
const USER_DEFINED: u16 = 32767;
/// The id of `GeoDoubleParamsTag`, which holds the values of floating-point keys.
const DOUBLE_PARAMS: u16 = 34736;
/// The GeoKey directory of a transverse Mercator projection on WGS84. A key stored in `DOUBLE_PARAMS` is
/// an index into `[longitude, latitude, 0, 1]`.
const TRANSVERSE_MERCATOR: [[u16; 4]; 13] = [
    [1, 1, 0, 12],
    [1024, 0, 1, 1],             // projected
    [1025, 0, 1, 1],             // a pixel is an area
    [2048, 0, 1, 4326],          // WGS84
    [3072, 0, 1, USER_DEFINED],  // system
    [3074, 0, 1, USER_DEFINED],  // projection
    [3075, 0, 1, 1],             // transverse Mercator
    [3076, 0, 1, 9001],          // metres
    [3080, DOUBLE_PARAMS, 1, 0], // origin's longitude
    [3081, DOUBLE_PARAMS, 1, 1], // origin's latitude
    [3082, DOUBLE_PARAMS, 1, 2], // false easting
    [3083, DOUBLE_PARAMS, 1, 2], // false northing
    [3092, DOUBLE_PARAMS, 1, 3], // scale
];
