//! The body as the cloth meets it.
//!
//! While the cloth is simulated, each bone of trunk and legs carries a table of how far the skin is
//! from its axis, measured by rays. A particle inside is then found at once, and always gets out.
//! The finished frames are held against the skinned triangles themselves.

use std::f32::consts::TAU;

use flaneur_collide::{K, Pair, Pose, Tree, Update};
use glam::{Vec2, Vec3};

use crate::humanoid::Humanoid;
use crate::rig::ancestry;
use crate::{Character, Error, Joint, Mesh, Turn, Vertex};

const BEARINGS: usize = 24;
const RING_M: f32 = 0.025;
/// Tables reach this far past a joint, to cover it when it bends.
const OVERLAP_M: f32 = 0.035;
/// Where a ray finds no skin, as between the thighs.
const CORE_M: f32 = 0.03;
/// Cloth that crosses the body is moved out by this much at a time, and this often at most.
const NUDGE_M: f32 = 0.003;
const MOST_NUDGES: usize = 24;

/// The skin round one upright bone, at rest.
pub(super) struct Hull {
    pub joint: usize,
    /// The axis at the lowest ring, and its step from ring to ring.
    foot: Vec3,
    step: Vec3,
    rings: Vec<[f32; BEARINGS]>,
    widest: f32,
}

impl Hull {
    fn measure(skin: &Tree, joint: usize, [low, high]: [Vec3; 2]) -> Self {
        let count = ((high.z - low.z) / RING_M).ceil().max(1.0);
        let step = (high - low) / count;
        let reach = |centre: Vec3, bearing: usize| {
            let out = Vec2::from_angle(bearing as f32 / BEARINGS as f32 * TAU).extend(0.0);
            skin.cast(centre + out, -out).map_or(0.0, |hit| 1.0 - hit.distance).max(CORE_M)
        };
        let ring = |ring: usize| std::array::from_fn(|it| reach(low + step * ring as f32, it));
        let rings: Vec<[f32; BEARINGS]> = (0..=count as usize).map(ring).collect();
        let widest = rings.as_flattened().iter().copied().fold(0.0, f32::max);
        Self { joint, foot: low, step, rings, widest }
    }

    /// The point that is `off` the skin at a height and a bearing.
    pub fn surface(&self, z: f32, bearing: f32, off: f32) -> Vec3 {
        let level = ((z - self.foot.z) / self.step.z).clamp(0.0, self.rings.len() as f32 - 1.001);
        let column = bearing.rem_euclid(TAU) / TAU * BEARINGS as f32;
        let on = |ring: usize| {
            let [a, b] = [0, 1].map(|it| self.rings[ring][(column as usize + it) % BEARINGS]);
            a + (b - a) * column.fract()
        };
        let (below, above) = (on(level as usize), on(level as usize + 1));
        let reach = below + (above - below) * level.fract() + off;
        ((self.foot + self.step * level).truncate() + Vec2::from_angle(bearing) * reach).extend(z)
    }

    /// Where a point must go to be `off` the skin, if it is nearer than that.
    pub fn expel(&self, point: Vec3, off: f32) -> Option<Vec3> {
        let level = (point.z - self.foot.z) / self.step.z;
        let axis = (self.foot + self.step * level).truncate();
        let out = point.truncate() - axis;
        let is_beside = (0.0..=self.rings.len() as f32 - 1.0).contains(&level);
        if !is_beside || out.length_squared() > (self.widest + off).powi(2) {
            return None;
        }
        let skin = self.surface(point.z, out.to_angle(), off);
        (out.length_squared() < skin.truncate().distance_squared(axis)).then_some(skin)
    }
}

pub(super) struct Dummy {
    /// The body without its arms, which hang outside the garment.
    skin: Mesh,
    /// The whole trunk, for laying panels round it.
    pub trunk: Hull,
    pub hulls: Vec<Hull>,
    /// The heights of the hip joints and of the shoulders.
    pub levels: [f32; 2],
    /// The left hip and knee.
    thigh: [usize; 2],
}

impl Dummy {
    pub fn of(character: &Character) -> Result<Self, Error> {
        let joints = &character.joints;
        let human = Humanoid::find(joints).ok_or(Error::NotHuman)?;
        let pivot = |joint: usize| joints[joint].pivot;
        let mut skin = character.mesh.clone();
        let Mesh { vertices, triangles } = &mut skin;
        let is_trunk = |vertex: &Vertex| !human.is_arm(joints, vertex.joints[0].into());
        triangles.retain(|it| it.iter().all(|&corner| is_trunk(&vertices[corner as usize])));
        let tree = |keep: &dyn Fn(Vec3) -> bool| {
            let middle =
                |it: &[u32; 3]| it.map(|it| skin.corner(it).position).iter().sum::<Vec3>() / 3.0;
            let kept = skin.triangles.iter().copied().filter(|it| keep(middle(it)));
            Tree::new(skin.positions(), kept.collect(), K::default()).map_err(|_| Error::NotHuman)
        };

        let (whole, hip) = (tree(&|_| true)?, pivot(human.legs[0][0]).with_y(0.0));
        let levels = [hip.z, pivot(human.arms[0][0]).z];
        let up = |share: f32| hip + Vec3::Z * (levels[1] - levels[0]) * share;
        let waist = ancestry(joints, human.chest).filter(|&it| pivot(it).z > up(0.2).z).last();
        let mut hulls = Vec::new();
        for (leg, side) in human.legs.iter().zip([1.0, -1.0]) {
            let half = tree(&|middle| middle.y * side > 0.0)?;
            let ([hip, knee, ankle], past) = (leg.map(pivot), Vec3::Z * OVERLAP_M);
            hulls.push(Hull::measure(&half, leg[1], [ankle + past, knee + past]));
            hulls.push(Hull::measure(&half, leg[0], [knee - past, hip - past]));
        }
        hulls.push(Hull::measure(&whole, human.pelvis, [up(-0.17), up(0.32)]));
        hulls.push(Hull::measure(&whole, waist.unwrap_or(human.chest), [up(0.3), up(0.8)]));
        let trunk = Hull::measure(&whole, human.pelvis, [up(-0.1), up(0.8)]);
        Ok(Self { skin, trunk, hulls, levels, thigh: [human.legs[0][0], human.legs[0][1]] })
    }

    /// The front edge and the height of a seat that rises from the floor as the thighs get level.
    pub fn seat(&self, joints: &[Joint], placed: &[Turn]) -> (f32, f32) {
        let [hip, knee] = self.thigh.map(|it| placed[it].apply(joints[it].pivot));
        let (length, level) = (hip.distance(knee), (knee - hip).normalize_or_zero().x);
        (knee.x - length * 0.3, (hip.z - length * 0.34).min(knee.z - length * 0.18) * level)
    }

    /// A vertex that moves as the trunk does near a point.
    pub fn follower(&self, point: Vec3) -> Vertex {
        let lowest = self.levels[0] + (self.levels[1] - self.levels[0]) * 0.2;
        let near = self.trunk.surface(point.z.max(lowest), point.truncate().to_angle(), 0.0);
        let used = self.skin.triangles.iter().map(|it| self.skin.corner(it[0]));
        let distance = |vertex: &Vertex| vertex.position.distance_squared(near);
        let nearest = used.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let (joints, weights) =
            nearest.map_or(([0; 4], [1.0, 0.0, 0.0, 0.0]), |it| (it.joints, it.weights));
        Vertex { joints, weights, ..Vertex::at(point) }
    }

    /// Moves cloth out wherever one of its triangles crosses one of the posed body.
    pub fn clear(
        &self,
        placed: &[Turn],
        cloth: &mut [Vec3],
        triangles: &[[u32; 3]],
    ) -> Result<(), Error> {
        let posed =
            self.skin.vertices.iter().map(|it| it.skinning(placed).transform_point3(it.position));
        let body = Tree::new(posed.collect(), self.skin.triangles.clone(), K::default())?;
        let mut sheet = Tree::new(cloth.to_vec(), triangles.to_vec(), K::default())?;
        for _ in 0..MOST_NUDGES {
            let crossings = Pair::new(&body, &sheet, Update::default())?.pairs(&Pose::default());
            if crossings.is_empty() {
                break;
            }
            let mut pushes = vec![Vec3::ZERO; cloth.len()];
            for [skin, fabric] in crossings {
                let [a, b, c] = body.corners(skin);
                let outward = (b - a).cross(c - a).normalize_or_zero();
                triangles[fabric as usize].iter().for_each(|&it| pushes[it as usize] += outward);
            }
            for (particle, push) in cloth.iter_mut().zip(pushes) {
                *particle += push.normalize_or_zero() * NUDGE_M;
            }
            sheet.deform(cloth)?;
        }
        Ok(())
    }
}
