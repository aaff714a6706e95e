//! Where the frames of `flaneur render` go: one picture, numbered pictures, or a GIF.

use std::path::{Path, PathBuf};

use anyhow::Context;
use flaneur_file::AtomicFile;
use image::codecs::gif::{GifEncoder, Repeat};
use image::codecs::jpeg::JpegEncoder;
use image::{Delay, DynamicImage, ImageFormat, RgbImage};

/// The JPEG quality, out of 100.
const JPEG_QUALITY: u8 = 88;
/// The GIF quantizer's sampling step, from 1 (best) to 30 (fastest).
const GIF_SPEED: i32 = 10;
/// The most pixels over all frames of a GIF, which is assembled in memory.
const MAX_GIF_PIXELS: usize = 1 << 28;

pub struct FrameWriter {
    path: PathBuf,
    format: ImageFormat,
    delay: Delay,
    written: usize,
    animation: Vec<RgbImage>,
}

impl FrameWriter {
    pub fn new(path: &Path, rate: f64) -> anyhow::Result<Self> {
        let known = |it: &ImageFormat| {
            matches!(it, ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Gif)
        };
        let format = ImageFormat::from_path(path).ok().filter(known).with_context(|| {
            format!("{}: a picture's name ends in .png or .jpg, or .gif for a film", path.display())
        })?;
        let delay = Delay::from_saturating_duration(std::time::Duration::from_secs_f64(1.0 / rate));
        Ok(Self { path: path.into(), format, delay, written: 0, animation: Vec::new() })
    }

    pub fn takes_every_frame(&self) -> bool {
        self.format == ImageFormat::Gif || self.numbered(1).is_some()
    }

    /// Every file that `frames` frames will be written to.
    pub fn paths(&self, frames: u32) -> impl Iterator<Item = PathBuf> {
        let numbered = (1..=frames as usize).map_while(|number| self.numbered(number));
        numbered.chain([self.path.clone()])
    }

    /// A frame's path, if the name has a run of `#` for its number.
    fn numbered(&self, number: usize) -> Option<PathBuf> {
        let (before, rest) = self.path.file_name()?.to_str()?.split_once("##")?;
        let after = rest.trim_start_matches('#');
        let digits = rest.len() - after.len() + 2;
        Some(self.path.with_file_name(format!("{before}{number:0digits$}{after}")))
    }

    pub fn add(&mut self, picture: RgbImage) -> anyhow::Result<()> {
        if self.format == ImageFormat::Gif {
            anyhow::ensure!(
                (self.animation.len() + 1) * picture.pixels().len() <= MAX_GIF_PIXELS,
                "{}: a GIF holds {MAX_GIF_PIXELS} pixels at most; write numbered pictures, such as frame-####.png",
                self.path.display()
            );
            self.animation.push(picture);
            return Ok(());
        }
        let mut bytes = std::io::Cursor::new(Vec::new());
        match self.format {
            ImageFormat::Jpeg => picture
                .write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY))?,
            other => picture.write_to(&mut bytes, other)?,
        }
        AtomicFile::write_whole(
            self.numbered(self.written + 1).as_ref().unwrap_or(&self.path),
            bytes.get_ref(),
        )?;
        self.written += 1;
        Ok(())
    }

    pub fn finish(self) -> anyhow::Result<()> {
        if self.animation.is_empty() {
            return Ok(());
        }
        let mut bytes = Vec::new();
        let mut encoder = GifEncoder::new_with_speed(&mut bytes, GIF_SPEED);
        encoder.set_repeat(Repeat::Infinite)?;
        for picture in self.animation {
            let picture = DynamicImage::from(picture).into_rgba8();
            encoder.encode_frame(image::Frame::from_parts(picture, 0, 0, self.delay))?;
        }
        drop(encoder);
        Ok(AtomicFile::write_whole(&self.path, &bytes)?)
    }
}
