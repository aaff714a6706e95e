//! `flaneur character`

use std::path::{Path, PathBuf};

use anyhow::Context;
use flaneur_asset::Format;
use flaneur_character::{Character, Dye, Garment, ImportOptions, Kind, Motion};
use flaneur_file::has_extension;
use flaneur_gpu::Gpu;
use serde_json::json;

use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  flaneur character fox.glb --height 0.5 -o fox.character
  flaneur character woman-in-dress --outfit 7 -o woman.glb";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A skinned .glb or .gltf, a .character, a .bvh to give to a built-in body, or the name of a
    /// built-in person, such as woman-in-dress
    model: PathBuf,
    /// The file to write: .character for crowds, or .glb or .gltf for other programs
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Its height [default: its own, if that can be in metres]
    #[arg(long, value_name = "M", value_parser = super::within(0.05..=10.0))]
    height: Option<f64>,
    /// The kind of person that it represents in a crowd [default: adult]
    #[arg(long, value_parser = super::one_of(Kind::NAMED))]
    kind: Option<Kind>,
    /// Which of the model's animations is the idle, walk, run or sit, where its name does not say
    #[arg(long, value_name = "MOTION=NAME", value_parser = clip)]
    clip: Vec<(Motion, String)>,
    /// Take one cycle of a BVH file as that motion; without one, as the walk or the run
    #[arg(long, value_name = "[MOTION=]FILE")]
    mocap: Vec<String>,
    /// Give each person their own colour on a material, or where a texture has an alpha from 0 to 255
    #[arg(long, value_name = "MATERIAL=DYE", value_parser = region)]
    region: Vec<(String, Dye)>,
    /// Keep the model's colours: do not guess colour regions from names or alpha
    #[arg(long, alias = "keep-colors")]
    keep_colours: bool,
    /// Dress it: skirt, dress, coat, or a garment's .ron file
    #[arg(long, value_name = "GARMENT")]
    garment: Option<PathBuf>,
    /// glTF: chooses the colours
    #[arg(long, value_name = "K", default_value_t = 0)]
    outfit: u32,
}

fn clip(text: &str) -> Result<(Motion, String), &'static str> {
    let (motion, name) = text.split_once('=').unwrap_or_default();
    let motion = Motion::ALL.iter().find(|it| it.name() == motion);
    Ok((*motion.ok_or("expected idle=NAME, walk=NAME, run=NAME or sit=NAME")?, name.into()))
}

fn region(text: &str) -> Result<(String, Dye), String> {
    let (material, dye) = text.rsplit_once('=').unwrap_or_default();
    let names: Vec<_> = Dye::NAMED.iter().map(|it| it.0).collect();
    let dye = Dye::NAMED.iter().find(|it| it.0 == dye);
    Ok((
        material.into(),
        dye.ok_or(format!("expected MATERIAL=DYE, with one of the dyes {}", names.join(", ")))?.1,
    ))
}

fn warn(path: &Path, warnings: Vec<String>) {
    warnings
        .iter()
        .for_each(|it| terminal::note(format_args!("warning: {}: {it}", path.display())));
}

/// Reads a `.character` file or imports a model.
pub(super) fn open(path: &Path, import: &ImportOptions) -> anyhow::Result<Character> {
    if !is_gltf(path) {
        return Ok(Character::load(path)?);
    }
    let (character, warnings) = Character::import(path, import)?;
    warn(path, warnings);
    Ok(character)
}

pub(super) fn is_gltf(path: &Path) -> bool {
    matches!(Format::of(path), Some(Format::Glb | Format::Gltf))
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let (output, model) = (&args.output, &args.model);
    anyhow::ensure!(
        is_gltf(output) || has_extension(output, &["character"]),
        "{}: a character's name ends in .character, .glb or .gltf",
        output.display()
    );
    flaneur_file::refuse_to_replace_input(output, model)?;
    let bar = terminal::progress("Reading");
    let character = &mut prepare(args, &bar)?;
    if is_gltf(output) {
        flaneur_export::save_scene(&character.to_scene(args.outfit), output)?;
    } else {
        bar.set_message("Baking impostors");
        character
            .bake(&Gpu::open()?, &terminal::counter(&bar))
            .with_context(|| model.display().to_string())?;
        character.save(output)?;
    }
    drop(bar);
    report(character, output, json)
}

/// Builds the character, except for its impostors.
fn prepare(args: &Args, bar: &indicatif::ProgressBar) -> anyhow::Result<Character> {
    let named =
        |path: &Path| path.to_str().filter(|_| !path.is_file()).unwrap_or_default().to_owned();
    let garment =
        |path: &PathBuf| Garment::built_in(&named(path)).map_or_else(|| Garment::load(path), Ok);
    let mut garment = args.garment.as_ref().map(garment).transpose()?;
    let captured = |text: &String| {
        clip(text).map_or((None, text.into()), |(motion, file)| (Some(motion), file.into()))
    };
    let mut captures: Vec<(_, PathBuf)> = args.mocap.iter().map(captured).collect();
    let mut name = named(&args.model);
    if has_extension(&args.model, &["bvh"]) {
        captures.insert(0, (None, args.model.clone()));
        name = "student".into();
    }
    let mut import = ImportOptions::default();
    (import.clips, import.regions) = (args.clip.clone(), args.region.clone());
    (import.height, import.keeps_colors) = (args.height.map(|it| it as f32), args.keep_colours);
    anyhow::ensure!(
        is_gltf(&args.model) || args.clip.is_empty() && args.region.is_empty(),
        "--clip and --region are for a .glb or .gltf model"
    );

    let body = Character::built_in_body(&name);
    let is_built_in = body.is_some();
    garment = garment.or_else(|| Garment::worn_by(&name));
    let mut character = match body {
        Some(body) => body,
        None if args.model.extension().is_none() && !args.model.exists() => {
            let names: Vec<_> = Character::built_in_names().collect();
            anyhow::bail!("{name}: no such file, and the built-in people are {}", names.join(", "))
        }
        None => bar.suspend(|| open(&args.model, &import))?,
    };
    import.height.inspect(|&height| character.scale_to(height));
    character.kind = args.kind.unwrap_or(character.kind);
    for (motion, path) in captures {
        let warnings = character.import_mocap(&path, motion)?;
        bar.suspend(|| warn(&path, warnings));
    }
    if let Some(garment) = garment {
        bar.set_message("Simulating cloth");
        character
            .dress(&garment)
            .with_context(|| format!("{} cannot be dressed", args.model.display()))?;
    }
    if is_built_in {
        character.bake_occlusion()?;
    }
    Ok(character)
}

fn report(character: &Character, output: &Path, json: bool) -> anyhow::Result<()> {
    let (triangles, impostors) = (character.mesh.triangles.len(), character.impostors.as_ref());
    if json {
        let clips = character.clips.iter().map(|clip| {
            json!({ "motion": clip.motion.name(), "source": clip.source, "seconds": clip.seconds, "stride_m": clip.stride })
        });
        return terminal::print(json!({
            "output": output.to_string_lossy(),
            "height_m": character.height,
            "triangles": triangles,
            "joints": character.joints.len(),
            "clips": clips.collect::<Vec<_>>(),
            "impostors": impostors.map(|it| json!({ "views": it.views, "bytes": it.bytes() })),
        }));
    }
    let (height, joints) = (character.height, character.joints.len());
    terminal::print(format_args!(
        "wrote {}: {height:.2} m, {triangles} triangles, {joints} joints",
        output.display()
    ))?;
    for clip in &character.clips {
        let stride = if clip.stride > 0.0 {
            format!(", a stride of {:.2} m", clip.stride)
        } else {
            String::new()
        };
        terminal::print(format_args!(
            "  {:5}{}: {:.2} s{stride}",
            clip.motion.name(),
            clip.source,
            clip.seconds
        ))?;
    }
    impostors.map_or(Ok(()), |it| {
        terminal::print(format_args!(
            "  impostors: {} views around, {:.1} MB",
            it.views,
            it.bytes() as f64 / 1e6
        ))
    })
}
