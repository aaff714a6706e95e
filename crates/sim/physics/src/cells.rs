//! The city's collision geometry: its triangles, cut into cubic cells.
//!
//! A cell is fetched from the city's trees only when an object moves near it, so the cost does not
//! depend on the size of the city.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::thread::JoinHandle;

use flaneur_asset::Bounds;
use flaneur_city::City;
use flaneur_collide::{Aabb, Tree};
use flaneur_mesh::collision::Solids;
use glam::{DVec3, IVec3, Vec3};
use rapier3d::prelude::{ColliderBuilder, ColliderHandle, PhysicsWorld};

use crate::hull::{tree, vector};
use crate::pairs::Mover;

/// The side of a cell.
const SIDE_M: f32 = 8.0;
/// The offset of the grid, so that level ground and round coordinates lie on no face of a cell.
const SHIFT_M: Vec3 = Vec3::new(0.37, 0.37, 2.37);
/// A triangle of less than about a square millimetre has no normal to trust.
const LEAST_CROSS: f32 = 2e-6;
/// Cells with no object nearby are dropped once the count has grown by this many.
const SPARE: usize = 512;

pub(crate) type Key = [i32; 3];

/// The triangles of a cell that has any.
pub(crate) struct Cell {
    pub tree: Tree,
    pub bounds: Aabb,
    pub collider: ColliderHandle,
}

impl Cell {
    fn new(corners: Vec<Vec3>, world: &mut PhysicsWorld) -> Option<Self> {
        let (Bounds { min, max }, tree) = (corners.iter().copied().collect(), tree(corners)?);
        let vertices = tree.vertices().iter().copied().map(vector).collect();
        let collider = ColliderBuilder::trimesh(vertices, tree.triangles().to_vec()).ok()?;
        Some(Self {
            tree,
            bounds: Aabb { min, max },
            collider: world.insert_collider(collider, None),
        })
    }
}

/// An edited city's solids, and the triangles of the cells in use that the edit comes near.
type Remesh = (Option<Arc<Solids>>, Vec<(Key, Vec<Vec3>)>);

#[derive(Default)]
pub(crate) struct Cells {
    /// The city that the cells are cut from, and its solids if it can be meshed.
    ground: Option<(Arc<City>, Option<Arc<Solids>>)>,
    origin: DVec3,
    all: BTreeMap<Key, Option<Cell>>,
    most: usize,
    /// The meshing in progress: the edited city, the cells that existed when it began, and its
    /// thread.
    remesh: Option<(Arc<City>, Vec<Key>, JoinHandle<Remesh>)>,
}

impl Cells {
    /// Resets the cells, when the first object is added.
    pub fn begin(&mut self, city: &Arc<City>, origin: DVec3, world: &mut PhysicsWorld) {
        self.keep(world, |_| false);
        self.ground.take_if(|(old, _)| !Arc::ptr_eq(old, city));
        self.ground.get_or_insert_with(|| {
            (Arc::clone(city), Solids::new(Arc::clone(city)).ok().map(Arc::new))
        });
        (self.origin, self.remesh) = (origin, None);
    }

    pub fn all(&self) -> impl Iterator<Item = &Cell> {
        self.all.values().flatten()
    }

    /// Fetches the cells that the movers may reach in this step.
    pub fn fetch(&mut self, movers: &[Mover], world: &mut PhysicsWorld) {
        let reached = |mover: &Mover| keys(mover.swept());
        if self.all.len() > self.most {
            let near: BTreeSet<Key> = movers.iter().flat_map(reached).collect();
            self.keep(world, |key| near.contains(key));
            self.most = near.len() + SPARE;
        }
        let Some((_, Some(solids))) = &self.ground else { return };
        for key in movers.iter().filter(|it| it.is_awake).flat_map(reached) {
            self.all
                .entry(key)
                .or_insert_with(|| Cell::new(corners(solids, self.origin, key), world));
        }
    }

    fn keep(&mut self, world: &mut PhysicsWorld, keeps: impl Fn(&Key) -> bool) {
        for (_, cell) in self.all.extract_if(.., |key, _| !keeps(key)) {
            cell.and_then(|cell| world.remove_collider(cell.collider));
        }
    }

    /// Meshes an edited city on another thread. Once that is done, drops the cells that have
    /// changed and returns their keys. The others are kept, so that the objects on them stay
    /// asleep.
    pub fn follow(&mut self, city: &Arc<City>, world: &mut PhysicsWorld) -> Option<BTreeSet<Key>> {
        if let Some((city, remeshed, work)) = self.remesh.take_if(|(.., work)| work.is_finished()) {
            let (solids, fresh) = work.join().unwrap_or_default();
            let differs = |(key, corners): &(Key, Vec<Vec3>)| {
                self.all.get(key).is_some_and(|cell| {
                    cell.as_ref().map_or(&[][..], |it| it.tree.vertices()) != corners
                })
            };
            let later = self.all.keys().copied().filter(|key| remeshed.binary_search(key).is_err());
            let changed: BTreeSet<Key> =
                fresh.into_iter().filter(differs).map(|it| it.0).chain(later).collect();
            self.keep(world, |key| !changed.contains(key));
            self.ground = Some((city, solids));
            return Some(changed);
        }
        let (_, old) = self
            .ground
            .clone()
            .filter(|(old, _)| self.remesh.is_none() && !Arc::ptr_eq(old, city))?;
        let (new, origin, keys): (_, _, Vec<Key>) =
            (Arc::clone(city), self.origin, self.all.keys().copied().collect());
        self.remesh = Some((
            Arc::clone(city),
            keys.clone(),
            std::thread::spawn(move || remesh(old, new, origin, keys)),
        ));
        None
    }
}

fn remesh(old: Option<Arc<Solids>>, city: Arc<City>, origin: DVec3, keys: Vec<Key>) -> Remesh {
    let extent = city.extent();
    let revised = match &old {
        Some(old) => old.revised(city),
        None => Solids::new(city).map(|solids| (solids, vec![extent])),
    };
    // If the edited city has a mesh that cannot be read, the old geometry stays.
    let Ok((solids, changed)) = revised else { return (old, Vec::new()) };
    let is_changed = |&key: &Key| {
        let corner = (origin + least_corner(key)).truncate();
        changed
            .iter()
            .any(|it| it.intersects(flaneur_geom::Bounds::new(corner, corner + f64::from(SIDE_M))))
    };
    let fresh = keys
        .into_iter()
        .filter(is_changed)
        .map(|key| (key, corners(&solids, origin, key)))
        .collect();
    (Some(Arc::new(solids)), fresh)
}

fn least_corner(key: Key) -> DVec3 {
    (IVec3::from(key).as_vec3() * SIDE_M - SHIFT_M).as_dvec3()
}

/// The cells that a box reaches into.
pub(crate) fn keys(bounds: Aabb) -> impl Iterator<Item = Key> {
    let [low, high] =
        [bounds.min, bounds.max].map(|it| ((it + SHIFT_M) / SIDE_M).floor().as_ivec3());
    (low.x..=high.x).flat_map(move |x| {
        (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| [x, y, z]))
    })
}

/// The corners of the city's triangles within a cell, relative to `origin`.
fn corners(solids: &Solids, origin: DVec3, key: Key) -> Vec<Vec3> {
    let min = least_corner(key);
    let (max, mut corners) = (min + f64::from(SIDE_M), Vec::new());
    for triangle in solids.triangles_near(origin + min, origin + max) {
        let mut polygon = triangle.map(|corner| corner - origin).to_vec();
        for axis in 0..3 {
            polygon = clip(&clip(&polygon, |at| at[axis] - min[axis]), |at| max[axis] - at[axis]);
        }
        let fan =
            (2..polygon.len()).map(|last| [0, last - 1, last].map(|it| polygon[it].as_vec3()));
        corners
            .extend(fan.filter(|[a, b, c]| (b - a).cross(c - a).length() > LEAST_CROSS).flatten());
    }
    corners
}

/// The part of a convex polygon where `depth` is not negative.
fn clip(polygon: &[DVec3], depth: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
    let kept = |(&from, &to): (&DVec3, &DVec3)| {
        let [here, there] = [from, to].map(&depth);
        [
            (here >= 0.0).then_some(from),
            (here * there < 0.0).then(|| from.lerp(to, here / (here - there))),
        ]
    };
    edges.flat_map(kept).flatten().collect()
}
