//! How built-up each part of a city is. That decides whether unmapped land is a lawn or is paved.

use flaneur_city::{City, Function, Owner, Region, RegionId, RegionKind};
use flaneur_geom::Bounds;
use flaneur_plan::{Attribute, Building, BuildingFunction};
use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

/// The side of a cell, in metres. A place is judged by its cell and the eight round it.
const CELL_M: f64 = 100.0;
/// In a town centre, streets, squares and large buildings cover more than this share of the land.
const CENTRE_SHARE: f64 = 0.26;
/// Land by the water is a quay where they cover more than this share.
const HARBOUR_SHARE: f64 = 0.12;
/// A quay has water along more than this share of its outline.
const QUAY_WATERFRONT: f64 = 0.15;
/// Land that rises by more than this share of its diagonal is a hillside, which nobody paves.
const HILLSIDE_GRADE: f64 = 0.09;
/// A building of unknown use that is smaller than this, in m², may be a house in its garden.
const LARGEST_HOUSE_M2: f64 = 300.0;
/// Unmapped land is a lawn only if 4 × area / perimeter exceeds this, in metres. For a square, that
/// ratio is its side.
const MIN_GARDEN_WIDTH_M: f64 = 11.0;

pub(crate) struct LandCover {
    /// By cell, the square metres that are built on.
    built: FxHashMap<IVec2, f64>,
    extent: Bounds,
}

fn cell(at: DVec2) -> IVec2 {
    (at / CELL_M).floor().as_ivec2()
}

fn is_house(building: &Building) -> bool {
    let is_unknown = building.provenance.guessed.contains(&Attribute::Kind);
    matches!(building.function, BuildingFunction::House | BuildingFunction::Outbuilding)
        || (is_unknown && building.outline.area() < LARGEST_HOUSE_M2)
}

/// Points at even distances round a rectangle.
pub(crate) fn points_round(bounds: Bounds, per_side: u8) -> impl Iterator<Item = DVec2> {
    let corners = bounds.corners();
    (0..4).flat_map(move |side| {
        let along = move |step| f64::from(step) / f64::from(per_side);
        (0..per_side).map(move |step| corners[side].lerp(corners[(side + 1) % 4], along(step)))
    })
}

/// The share of a region's outline that borders on regions of a kind.
fn share_along(city: &City, id: RegionId, kind: RegionKind) -> f64 {
    let borders = city.borders_of(id).iter().map(|&border| &city[border]);
    let along = borders.filter(|it| it.beyond(id).is_some_and(|other| city[other].kind == kind));
    along.map(|it| it.length()).sum::<f64>() / city[id].polygon.perimeter()
}

/// Whether a region is unmapped land with railway tracks on both sides.
pub(crate) fn is_between_tracks(city: &City, id: RegionId) -> bool {
    /// The least share of its outline that runs along tracks.
    const BOTH_SIDES: f64 = 0.6;
    city[id].kind == RegionKind::Ground && share_along(city, id, RegionKind::Rail) > BOTH_SIDES
}

impl LandCover {
    pub fn of(city: &City) -> Self {
        let is_built = |region: &&Region| match region.owner {
            Owner::Building(building) => !is_house(&city[building].building),
            _ => {
                region.function != Function::Free
                    || matches!(region.kind, RegionKind::Square | RegionKind::Parking)
            }
        };
        let mut built = FxHashMap::default();
        for region in city.regions().iter().filter(|it| it.level == 0).filter(is_built) {
            // A region's area is shared among the cells of its edges.
            let per_metre = region.polygon.area() / region.polygon.perimeter();
            for [a, b] in region.polygon.edges() {
                let count = (a.distance(b) / CELL_M).ceil();
                for step in 0..count as u32 {
                    let at = a.lerp(b, (f64::from(step) + 0.5) / count);
                    *built.entry(cell(at)).or_default() += per_metre * a.distance(b) / count;
                }
            }
        }
        Self { built, extent: city.extent() }
    }

    /// The share of the land round a point that is built on.
    fn share(&self, at: DVec2) -> f64 {
        let cells = (-1..=1).flat_map(|x| (-1..=1).map(move |y| cell(at) + IVec2::new(x, y)));
        let [low, high] = [-1, 2].map(|it| {
            ((cell(at) + it).as_dvec2() * CELL_M).clamp(self.extent.min, self.extent.max)
        });
        cells.filter_map(|it| self.built.get(&it)).sum::<f64>()
            / (high - low).element_product().max(1.0)
    }

    /// Whether a region is unmapped land that is drawn as grass: wide, and either steep or neither in a
    /// town centre nor on a quay.
    pub fn is_garden(&self, city: &City, id: RegionId) -> bool {
        /// Larger land is open country, in m², whatever lies along its edges.
        const OPEN_COUNTRY_M2: f64 = 6e4;
        let region = &city[id];
        if region.kind != RegionKind::Ground
            || is_between_tracks(city, id)
            || 4.0 * region.polygon.area() <= MIN_GARDEN_WIDTH_M * region.polygon.perimeter()
        {
            return false;
        }
        let limit = if share_along(city, id, RegionKind::Water) > QUAY_WATERFRONT {
            HARBOUR_SHARE
        } else {
            CENTRE_SHARE
        };
        let heights = || region.polygon.outer.iter().map(|&it| city.height(id, it));
        let relief = heights().fold(f64::MIN, f64::max) - heights().fold(f64::MAX, f64::min);
        let is_hillside = relief > HILLSIDE_GRADE * region.polygon.bounds().size().length();
        is_hillside
            || region.polygon.area() > OPEN_COUNTRY_M2
            || self.share(region.polygon.interior_point()) < limit
    }

    /// Whether the town goes on beyond most of the land at the city's edge.
    pub fn continues_beyond_edge(&self, city: &City) -> bool {
        const PROBES_PER_SIDE: u8 = 16;
        let probes = points_round(self.extent.grown(-1.0), PROBES_PER_SIDE);
        let is_land = |at: &DVec2| {
            city.region_at(*at, 0).is_some_and(|it| city[it].kind != RegionKind::Water)
        };
        let shares: Vec<f64> = probes.filter(is_land).map(|at| self.share(at)).collect();
        // Only a map is a part of something larger.
        city.plan().settings.origin.is_some()
            && 2 * shares.iter().filter(|&&it| it > HARBOUR_SHARE).count() > shares.len()
    }
}
