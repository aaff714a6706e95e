//! Assigns colour regions in the two ways of McDonnell's paper: by material, or by a texture's
//! alpha. A dyed region is converted to grey, so that its detail shades each person's own colour.

use flaneur_asset::{Alpha, MapKind, Rigged, RiggedMaterial, TextureMap};
use image::RgbaImage;
use image::imageops::{FilterType, resize};

use super::ImportOptions;
use crate::{Character, Dye, Mesh, Vertex};

/// The words that identify a dye in a material's name.
const KEYWORDS: &[(&[&str], Dye)] = &[
    (&["skin"], Dye::Skin),
    (&["hair", "beard"], Dye::Hair),
    (&["shirt", "top", "sweater", "blouse"], Dye::Top),
    (&["pants", "trousers", "jeans", "shorts", "bottom"], Dye::Bottom),
    (&["dress", "skirt"], Dye::Dress),
    (&["coat", "jacket"], Dye::Coat),
    (&["shoe", "boot"], Dye::Shoes),
];
/// The dyes given to a texture's alpha values, from the highest value below 255 downward.
const BY_ALPHA: [Dye; 8] =
    [Dye::Top, Dye::Bottom, Dye::Skin, Dye::Hair, Dye::Shoes, Dye::Accent, Dye::Coat, Dye::Dress];
/// An alpha value that covers less than this fraction of a texture is taken to be a blurred border.
const MIN_REGION: f32 = 0.004;
/// The mean grey of a dyed region, out of 255. It leaves room for highlights.
const MEAN_GREY: f32 = 225.0;
/// The most textures in a character.
const MAX_TEXTURES: usize = 16;

/// Sets the colours and dyes of a mesh that holds the model's parts in order, and returns its
/// textures.
pub(super) fn paint(
    rigged: &Rigged,
    mesh: &mut Mesh,
    import: &ImportOptions,
    warnings: &mut Vec<String>,
) -> Result<Vec<Vec<[u8; 4]>>, String> {
    let names: Vec<_> = rigged.materials.iter().map(|it| it.material.name.to_lowercase()).collect();
    let is_known = |name: &str| name.parse::<u8>().is_ok() || names.contains(&name.to_lowercase());
    if let Some((name, _)) = import.regions.iter().find(|it| !is_known(&it.0)) {
        return Err(format!(
            "no material is named \"{name}\"; there are {:?}",
            &names[..names.len() - 1]
        ));
    }
    let (mut textures, mut layers) = (Vec::new(), vec![None; names.len()]);
    let mut vertices = mesh.vertices.iter_mut();
    for part in &rigged.parts {
        let number = part.primitive.material.0 as usize;
        let (finish, name) = (&rigged.materials[number], &names[number]);
        let stated = import.regions.iter().rfind(|it| it.0.to_lowercase() == *name).map(|it| it.1);
        let guessed =
            KEYWORDS.iter().find(|it| it.0.iter().any(|word| name.contains(word))).map(|it| it.1);
        let dye = stated.or(guessed.filter(|_| !import.keeps_colors)).unwrap_or(Dye::Own);
        let map = finish.material.map(MapKind::Color);
        let picture =
            finish.picture_error.as_ref().map(Err).or(map.map(|it| Ok(it.texture.pixels())));
        let layer = *layers[number].get_or_insert_with(|| match picture {
            Some(Ok(picture)) if textures.len() < MAX_TEXTURES => {
                textures.push(texels(picture, finish, dye, import));
                textures.len() as u8 - 1
            }
            Some(failed) => {
                let cause =
                    failed.err().map_or("a character has 16 textures at most", String::as_str);
                warnings.push(format!("material \"{name}\" is shown without its texture: {cause}"));
                Vertex::NO_TEXTURE
            }
            None => Vertex::NO_TEXTURE,
        });
        let picture_from_uv = map.map(TextureMap::picture_from_uv).unwrap_or_default();
        let sources =
            (0..part.primitive.vertices.len()).map(|it| part.primitive.vertex_for(map, it));
        for (source, vertex) in sources.zip(&mut vertices) {
            (vertex.dye, vertex.texture) = (dye as u8, layer);
            vertex.uv = picture_from_uv.transform_point2(source.uv);
            if dye == Dye::Own {
                let linear =
                    |it: usize| finish.material.color[it] * f32::from(source.tint[it]) / 255.0;
                vertex.color = [0, 1, 2].map(|it| (linear(it).sqrt() * 255.0) as u8);
            }
        }
    }
    Ok(textures)
}

/// Resizes an image to the common texture size, and stores each texel's dye in its alpha.
fn texels(
    picture: &RgbaImage,
    finish: &RiggedMaterial,
    whole: Dye,
    import: &ImportOptions,
) -> Vec<[u8; 4]> {
    let side = Character::TEXTURE_SIDE;
    let colors = resize(
        &image::DynamicImage::from(picture.clone()).into_rgb8(),
        side,
        side,
        FilterType::Triangle,
    );
    let alphas = resize(picture, side, side, FilterType::Nearest);
    let dyes =
        if whole == Dye::Own { dyes_by_alpha(&alphas, finish, import) } else { [whole; 256] };
    let pixels = colors.pixels().zip(alphas.pixels());
    let mut texels: Vec<_> = pixels
        .map(|(color, it)| [color[0], color[1], color[2], dyes[usize::from(it[3])] as u8])
        .collect();

    let grey = |texel: &[u8; 4]| {
        f64::from(texel[0]) * 0.3 + f64::from(texel[1]) * 0.59 + f64::from(texel[2]) * 0.11
    };
    let mut sums = [(0.0, 0.0); 16];
    for texel in &texels {
        let (sum, count) = &mut sums[usize::from(texel[3])];
        (*sum, *count) = (*sum + grey(texel) + 1.0, *count + 1.0);
    }
    for texel in texels.iter_mut().filter(|it| it[3] != Dye::Own as u8) {
        let (sum, count) = sums[usize::from(texel[3])];
        let shade = (grey(texel) + 1.0) * count / sum * f64::from(MEAN_GREY);
        texel[..3].fill(shade as u8);
    }
    texels
}

/// Returns the dye of each alpha value: that of the nearest value that covers a significant area.
fn dyes_by_alpha(
    picture: &RgbaImage,
    finish: &RiggedMaterial,
    import: &ImportOptions,
) -> [Dye; 256] {
    let mut counts = [0_u32; 256];
    picture.pixels().for_each(|it| counts[usize::from(it[3])] += 1);
    let min_count = (picture.pixels().len() as f32 * MIN_REGION) as u32;
    let stated =
        |alpha: u8| import.regions.iter().rfind(|it| it.0.parse() == Ok(alpha)).map(|it| it.1);
    let regions: Vec<u8> = (0..=255)
        .rev()
        .filter(|&it| counts[usize::from(it)] > min_count || stated(it).is_some())
        .collect();
    let is_coded = finish.material.alpha == Alpha::Opaque
        && !import.keeps_colors
        && (2..=BY_ALPHA.len() + 1).contains(&regions.len());
    let mut guesses = BY_ALPHA.into_iter().filter(|_| is_coded);
    let dye = |&alpha: &u8| {
        let guess = if alpha == u8::MAX { None } else { guesses.next() };
        (alpha, stated(alpha).or(guess).unwrap_or(Dye::Own))
    };
    let regions: Vec<_> = regions.iter().map(dye).collect();
    std::array::from_fn(|alpha| {
        regions.iter().min_by_key(|it| it.0.abs_diff(alpha as u8)).map_or(Dye::Own, |it| it.1)
    })
}
