//! Decodes PNG, JPEG and GIF pictures, within one limit on their size.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};

use crate::Texture;

/// The limit on pixels: 16,384 squared, the largest texture of most graphics cards.
const MAX_PIXELS: u64 = 1 << 28;
/// The size of the largest pixel format: four channels of 16 bits.
const MAX_PIXEL_BYTES: u64 = 8;

/// Decodes a picture. A picture of over 2^28 pixels is refused from its header alone.
pub fn decode_picture(bytes: &[u8]) -> Result<DynamicImage, String> {
    try_decode(bytes)?
        .map_err(|cause| format!("this is not a readable PNG, JPEG or GIF picture ({cause})"))
}

/// Decodes a texture. A damaged or unknown picture gives `None`, and an oversized one an error.
pub(crate) fn decode_texture(name: &str, bytes: &[u8]) -> Result<Option<Texture>, String> {
    let picture = try_decode(bytes).map_err(|cause| format!("texture {name}: {cause}"))?;
    let mut texture = picture.ok().map(|picture| Texture::new(name, picture));
    if let (Some(texture), Ok(ImageFormat::Jpeg)) = (&mut texture, image::guess_format(bytes)) {
        texture.jpeg = Some(bytes.to_vec());
    }
    Ok(texture)
}

/// The outer error means that the picture is over the limit, and the inner that it cannot be
/// decoded.
fn try_decode(bytes: &[u8]) -> Result<image::ImageResult<DynamicImage>, String> {
    let open = || {
        let (mut reader, mut limits) =
            (ImageReader::new(Cursor::new(bytes)).with_guessed_format()?, Limits::default());
        limits.max_alloc = Some(MAX_PIXELS * MAX_PIXEL_BYTES);
        reader.limits(limits);
        reader.into_decoder()
    };
    let decoder = open();
    let (width, height) = decoder.as_ref().map_or((0, 0), ImageDecoder::dimensions);
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(format!("{width} x {height} pixels are more than the limit of {MAX_PIXELS}"));
    }
    Ok(decoder.and_then(DynamicImage::from_decoder))
}
