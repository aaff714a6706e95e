//! The body as a collider for cloth.
//!
//! During the simulation, each bone of the trunk and the legs has a radial distance field: a table
//! of the skin's distance from the bone's axis, measured by ray casts. It finds a penetrating
//! particle in constant time, and can always push it out. The finished frames are then tested
//! against the skinned triangles themselves.

use std::f32::consts::TAU;

use flaneur_collide::{K, Pair, Pose, Tree, Update};
use glam::{Vec2, Vec3};

use crate::humanoid::Humanoid;
use crate::rig::ancestry;
use crate::{Character, Error, Joint, Mesh, RigidTransform, Vertex};

/// The number of directions in each ring of a distance field.
const BEARINGS: usize = 24;
/// The greatest distance between two rings, in metres.
const RING_M: f32 = 0.025;
/// How far a distance field extends past a joint, in metres, so that it covers the joint when it
/// bends.
const OVERLAP_M: f32 = 0.035;
/// The radius used where a ray hits no skin, as between the thighs, in metres.
const MIN_RADIUS_M: f32 = 0.03;
/// The distance that cloth which intersects the body is pushed out in one iteration, in metres.
const NUDGE_M: f32 = 0.003;
/// The greatest number of those iterations.
const MAX_NUDGES: usize = 24;

/// The radial distance field of the skin round one vertical bone, in the rest pose.
pub(super) struct RadialField {
    pub joint: usize,
    /// The point of the axis at the lowest ring. `step` leads from one ring to the next.
    foot: Vec3,
    step: Vec3,
    rings: Vec<[f32; BEARINGS]>,
    widest: f32,
}

impl RadialField {
    fn measure(skin: &Tree, joint: usize, [low, high]: [Vec3; 2]) -> Self {
        let count = ((high.z - low.z) / RING_M).ceil().max(1.0);
        let step = (high - low) / count;
        let radius = |centre: Vec3, bearing: usize| {
            let out = Vec2::from_angle(bearing as f32 / BEARINGS as f32 * TAU).extend(0.0);
            skin.cast(centre + out, -out).map_or(0.0, |hit| 1.0 - hit.distance).max(MIN_RADIUS_M)
        };
        let ring = |ring: usize| std::array::from_fn(|it| radius(low + step * ring as f32, it));
        let rings: Vec<[f32; BEARINGS]> = (0..=count as usize).map(ring).collect();
        let widest = rings.as_flattened().iter().copied().fold(0.0, f32::max);
        Self { joint, foot: low, step, rings, widest }
    }

    /// Returns the point that is `off` metres from the skin, at a height and a bearing.
    pub fn surface(&self, z: f32, bearing: f32, off: f32) -> Vec3 {
        let level = ((z - self.foot.z) / self.step.z).clamp(0.0, self.rings.len() as f32 - 1.001);
        let column = bearing.rem_euclid(TAU) / TAU * BEARINGS as f32;
        let on = |ring: usize| {
            let [a, b] = [0, 1].map(|it| self.rings[ring][(column as usize + it) % BEARINGS]);
            a + (b - a) * column.fract()
        };
        let (below, above) = (on(level as usize), on(level as usize + 1));
        let radius = below + (above - below) * level.fract() + off;
        ((self.foot + self.step * level).truncate() + Vec2::from_angle(bearing) * radius).extend(z)
    }

    /// If a point is inside the skin or less than `off` metres from it, returns where it must move
    /// to.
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

pub(super) struct BodyCollider {
    /// The body without its arms, which hang outside the garment.
    skin: Mesh,
    /// The whole trunk, used to wrap the panels round it.
    pub trunk: RadialField,
    pub fields: Vec<RadialField>,
    /// The heights of the hip joints and of the shoulders.
    pub levels: [f32; 2],
    /// The joint indices of the left hip and knee.
    thigh: [usize; 2],
}

impl BodyCollider {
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
        let up = |fraction: f32| hip + Vec3::Z * (levels[1] - levels[0]) * fraction;
        let waist = ancestry(joints, human.chest).filter(|&it| pivot(it).z > up(0.2).z).last();
        let mut fields = Vec::new();
        for (leg, side) in human.legs.iter().zip([1.0, -1.0]) {
            let half = tree(&|middle| middle.y * side > 0.0)?;
            let ([hip, knee, ankle], past) = (leg.map(pivot), Vec3::Z * OVERLAP_M);
            fields.push(RadialField::measure(&half, leg[1], [ankle + past, knee + past]));
            fields.push(RadialField::measure(&half, leg[0], [knee - past, hip - past]));
        }
        fields.push(RadialField::measure(&whole, human.pelvis, [up(-0.17), up(0.32)]));
        fields.push(RadialField::measure(&whole, waist.unwrap_or(human.chest), [up(0.3), up(0.8)]));
        let trunk = RadialField::measure(&whole, human.pelvis, [up(-0.1), up(0.8)]);
        Ok(Self { skin, trunk, fields, levels, thigh: [human.legs[0][0], human.legs[0][1]] })
    }

    /// Returns the x of the front edge and the height of a seat. The seat rises from the floor as
    /// the thighs become horizontal.
    pub fn seat(&self, joints: &[Joint], placed: &[RigidTransform]) -> (f32, f32) {
        let [hip, knee] = self.thigh.map(|it| placed[it].apply(joints[it].pivot));
        let (length, level) = (hip.distance(knee), (knee - hip).normalize_or_zero().x);
        (knee.x - length * 0.3, (hip.z - length * 0.34).min(knee.z - length * 0.18) * level)
    }

    /// Returns a vertex at `point` with the skin weights of the nearest part of the trunk.
    pub fn skinned_vertex(&self, point: Vec3) -> Vertex {
        let lowest = self.levels[0] + (self.levels[1] - self.levels[0]) * 0.2;
        let near = self.trunk.surface(point.z.max(lowest), point.truncate().to_angle(), 0.0);
        let used = self.skin.triangles.iter().map(|it| self.skin.corner(it[0]));
        let distance = |vertex: &Vertex| vertex.position.distance_squared(near);
        let nearest = used.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let (joints, weights) =
            nearest.map_or(([0; 4], [1.0, 0.0, 0.0, 0.0]), |it| (it.joints, it.weights));
        Vertex { joints, weights, ..Vertex::at(point) }
    }

    /// Pushes the cloth outward wherever one of its triangles intersects the posed body.
    pub fn resolve_intersections(
        &self,
        placed: &[RigidTransform],
        cloth: &mut [Vec3],
        triangles: &[[u32; 3]],
    ) -> Result<(), Error> {
        let posed =
            self.skin.vertices.iter().map(|it| it.skinning(placed).transform_point3(it.position));
        let body = Tree::new(posed.collect(), self.skin.triangles.clone(), K::default())?;
        let mut sheet = Tree::new(cloth.to_vec(), triangles.to_vec(), K::default())?;
        for _ in 0..MAX_NUDGES {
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
