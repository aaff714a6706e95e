//! `flaneur clash`

use std::path::{Path, PathBuf};

use flaneur_asset::Scene;
use flaneur_collide::{K, Pair, Pose, Tree, Update};
use flaneur_file::{FileError, Place};
use glam::{Quat, Vec3};
use serde_json::json;

use super::one_of;
use crate::terminal;

const UPDATES: &[(&str, Update)] = &[
    ("refit", Update::Refit),
    ("approximate", Update::Approximate),
    ("front", Update::Front),
    ("genetic", Update::Genetic),
    ("hill-climbing", Update::HillClimbing),
];
const KS: &[(&str, K)] = &[
    ("6", K::Six),
    ("8", K::Eight),
    ("14", K::Fourteen),
    ("18", K::Eighteen),
    ("26", K::TwentySix),
];

const EXAMPLES: &str = "\
Examples:
  flaneur clash car.glb truck.glb --poses path.csv --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The mesh that stands still: .glb, .gltf or .obj
    a: PathBuf,
    /// The mesh that is placed
    b: PathBuf,
    /// Rows of tx,ty,tz,qx,qy,qz,qw that place B, in the files' own axes [default: as it is]
    #[arg(long, value_name = "FILE.csv")]
    poses: Option<PathBuf>,
    /// How B's tree is updated for each pose, which changes only the speed [default: approximate]
    #[arg(long, value_parser = one_of(UPDATES))]
    update: Option<Update>,
    /// The faces of each bounding volume, which changes only the speed [default: 18]
    #[arg(long, value_parser = one_of(KS))]
    k: Option<K>,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let k = args.k.unwrap_or_default();
    let (fixed, moving) = (tree(&args.a, k)?, tree(&args.b, k)?);
    let poses = args.poses.as_deref().map_or(Ok(vec![Pose::default()]), poses)?;
    let mut pair = Pair::new(&fixed, &moving, args.update.unwrap_or_default())?;
    let bar = terminal::progress("Testing");
    bar.set_length(poses.len() as u64);
    let hits: Vec<bool> = bar.wrap_iter(poses.iter()).map(|pose| pair.hits(pose)).collect();
    drop(bar);
    if json {
        return terminal::print(json!({ "hits": hits }));
    }
    let count = hits.iter().filter(|&&hit| hit).count();
    terminal::print(match (hits.iter().position(|&hit| hit), &args.poses) {
        (None, _) => "no clash".to_owned(),
        (Some(_), None) => format!("{} pairs of triangles meet", pair.pairs(&poses[0]).len()),
        (Some(first), Some(_)) => {
            format!("{count} of {} poses clash, the first being pose {}", hits.len(), first + 1)
        }
    })
}

/// Reads a mesh into a k-DOP tree, in the file's own axes, which have Y up.
fn tree(path: &Path, k: K) -> anyhow::Result<Tree> {
    let mesh = Scene::read(path)?.flatten("");
    let corners = mesh.primitives.iter().flat_map(|primitive| primitive.corners()).flatten();
    let vertices: Vec<Vec3> = corners.map(|it| Vec3::new(it.x, it.z, -it.y)).collect();
    let triangles = (0..vertices.len() as u32).step_by(3).map(|it| [it, it + 1, it + 2]).collect();
    Ok(Tree::new(vertices, triangles, k).map_err(|cause| FileError::new(path, cause))?)
}

fn poses(path: &Path) -> Result<Vec<Pose>, FileError> {
    let rows = flaneur_file::read_numbers(path, ["tx", "ty", "tz", "qx", "qy", "qz", "qw"])?;
    let pose = |(row, number): ([f64; 7], usize)| {
        let [x, y, z, rotation @ ..] = row.map(|value| value as f32);
        let pose = Pose::new(Vec3::new(x, y, z), Quat::from_array(rotation));
        pose.map_err(|cause| FileError::at(path, Place::Part(format!("pose {number}")), cause))
    };
    rows.into_iter().zip(1..).map(pose).collect()
}
