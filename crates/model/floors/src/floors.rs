//! Traces the walkable surface of the meshes that a plan places, so that walkers can stand on them
//! and are blocked by them.

use std::sync::Arc;

use flaneur_city::{City, Floors};
use flaneur_geom::{Bounds, Polygon, overlay};
use flaneur_heightmap::{Baker, Geometry, HeightMap, Settings, Soup, Triangle, Walkable};
use flaneur_mesh::Mesher;
use flaneur_plan::{ElementId, Elevation, Model, Plan};
use glam::{DVec2, IVec2};

use crate::HeightsError;
use crate::geometry::placed_models;

/// The cell size for tracing a mesh, in metres. It grows if the mesh would exceed [`MAX_CELLS`].
const MIN_CELL: f64 = 0.1;
/// The most cells in one traced height map, which bounds time and memory.
const MAX_CELLS: f64 = 3e7;
/// How far the walkable surface stays from walls and drops, in metres. Walkers add their own
/// radius.
const RADIUS: f64 = 0.1;
/// How far the ground is baked around a mesh, in metres.
const MARGIN: f64 = 2.0;
/// The side of the squares that approximate the ground, in metres.
const GROUND_SQUARE: f64 = 1.0;

/// Meshes that are near enough to each other to be traced together.
struct Cluster {
    element: ElementId,
    triangles: Vec<Triangle>,
    bounds: Bounds,
    step: Option<f64>,
}

/// Returns the city with the walkable floors of the meshes that its plan places. A city that has
/// them already, or places no mesh, is returned as it is.
pub fn with_floors(city: Arc<City>) -> Result<Arc<City>, HeightsError> {
    if city.has_floors() || city.plan().all::<Model>().next().is_none() {
        return Ok(city);
    }
    let clusters = clusters(city.plan(), placed_models(&Mesher::new(city.as_ref())?));
    let floors = clusters.into_iter().map(|cluster| trace(&city, cluster));
    let floors: Vec<Floors> = floors.collect::<Result<_, _>>()?;
    Ok(Arc::new(city.with_floors(&floors)?))
}

fn clusters(plan: &Plan, models: impl Iterator<Item = (ElementId, Vec<Triangle>)>) -> Vec<Cluster> {
    let mut clusters: Vec<Cluster> = Vec::new();
    for (element, triangles) in models {
        let Some(bounds) = triangles.iter().map(Triangle::bounds).reduce(Bounds::union) else {
            continue;
        };
        let step = plan.get(element).and_then(|it| <&Model>::try_from(it).ok()?.step);
        let mut joined =
            Cluster { element, triangles, step, bounds: bounds.grown(MARGIN + GROUND_SQUARE) };
        while let Some(near) = clusters.iter().position(|it| it.bounds.intersects(joined.bounds)) {
            let near = clusters.remove(near);
            (joined.element, joined.bounds) =
                (near.element.min(joined.element), near.bounds.union(joined.bounds));
            joined.step = joined.step.into_iter().chain(near.step).reduce(f64::max);
            joined.triangles.extend(near.triangles);
        }
        clusters.push(joined);
    }
    clusters
}

fn trace(
    city: &City,
    Cluster { element, mut triangles, bounds, step }: Cluster,
) -> Result<Floors, HeightsError> {
    let cell = (bounds.size().element_product() / MAX_CELLS).sqrt().max(MIN_CELL);
    let settings = Settings::with_cell((cell * 100.0).ceil() / 100.0);
    let settings = step.map_or(settings, |step| settings.climbing(step));
    let highest = city.regions_touching(bounds).map(|region| city[region].level).max();
    let ground = Ground { city, square: GROUND_SQUARE.max(4.0 * settings.cell) };
    if highest.is_some() {
        triangles.extend(ground.triangles(bounds));
    }
    let map = HeightMap::new(Clipped(Soup::new(triangles), bounds), settings, Baker::cpu())?;
    let mut floors = Floors::new(element);
    let Walkable { mut levels, joints, raised, .. } = match highest {
        Some(_) => map.trace_on(RADIUS, &|point| ground.height(point))?,
        None => map.trace(RADIUS)?,
    };
    if highest.is_some() {
        let free = levels.first_mut().map(|it| std::mem::replace(&mut it.polygons, raised));
        let within = Polygon::new(bounds.grown(-2.0 * settings.cell).corners());
        floors.blocked = overlay::difference(&[within], &free.unwrap_or_default());
    }

    // Traced levels above the ground are numbered after the city's own bridge levels.
    let level = |traced: usize| {
        let above = if traced == 0 { 0 } else { highest.unwrap_or(0).max(0) };
        let level = i8::try_from(traced).ok().and_then(|traced| traced.checked_add(above));
        level.ok_or_else(|| {
            flaneur_heightmap::Error::Limit(format!(
                "model {element} needs more than {} levels",
                i8::MAX
            ))
        })
    };
    for (index, traced) in levels.into_iter().enumerate() {
        let (grid, cell) = (traced.heights, DVec2::splat(settings.cell));
        if let Some(heights) = Elevation::new(grid.south_west, cell, grid.columns, grid.heights) {
            floors.add(level(index)?, traced.polygons, heights);
        }
    }
    for joint in joints {
        floors.joints.push(([level(joint.levels[0])?, level(joint.levels[1])?], joint.ends));
    }
    Ok(floors)
}

/// Triangles that are baked only within the given bounds.
struct Clipped(Soup, Bounds);

impl Geometry for Clipped {
    fn bounds(&self) -> Bounds {
        self.1
    }

    fn triangles(&self, bounds: Bounds) -> Vec<Triangle> {
        self.0.triangles(bounds)
    }
}

/// The city's ground as a grid of squares, each split along its south-west to north-east diagonal.
struct Ground<'a> {
    city: &'a City,
    square: f64,
}

impl Ground<'_> {
    fn corner(&self, corner: IVec2) -> glam::DVec3 {
        let point = corner.as_dvec2() * self.square;
        point.extend(self.city.height_on(0, point))
    }

    fn triangles(&self, bounds: Bounds) -> impl Iterator<Item = Triangle> {
        let [low, high] = [bounds.min, bounds.max].map(|it| (it / self.square).floor().as_ivec2());
        let squares = (low.y - 1..=high.y + 1)
            .flat_map(move |y| (low.x - 1..=high.x + 1).map(move |x| IVec2::new(x, y)));
        squares.flat_map(|square| {
            let [a, b, c, d] =
                [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y].map(|it| self.corner(square + it));
            [[a, b, c], [a, c, d]].map(Triangle::new)
        })
    }

    fn height(&self, point: DVec2) -> f64 {
        let (square, fraction) =
            ((point / self.square).floor().as_ivec2(), (point / self.square).fract_gl());
        let beside = if fraction.x > fraction.y { IVec2::X } else { IVec2::Y };
        let [a, b, c] = [IVec2::ZERO, beside, IVec2::ONE].map(|it| self.corner(square + it).z);
        a + (b - a) * fraction.max_element() + (c - b) * fraction.min_element()
    }
}
