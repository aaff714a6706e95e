//! The heights of a city's surfaces.
//!
//! Each region takes its heights from one [`Carrier`]: a link's profile, a junction, a deck or the
//! ground. Two neighbours with different carriers may therefore differ along their border. If they
//! differ by more than a kerb, that border is a retaining wall.

mod ground;
mod profile;

use std::sync::Arc;

use flaneur_geom::{Bounds, BoundsIndex, DVec2, polyline};
use flaneur_plan::{Connector, ElementId, Elevation, Settings};
use rustc_hash::FxHashMap;

pub(crate) use ground::GroundEdge;
pub(crate) use profile::Profile;

use super::{City, End, JunctionForm, JunctionId, Link, LinkId, RegionId};

/// Off the ground, a point takes the height of a region within this distance, in metres.
const LEVEL_REACH: f64 = 3.0;
/// The floor at an end of a connector is sampled this far in front of it, in metres.
const THRESHOLD: f64 = 0.05;

/// What a region takes its heights from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Carrier {
    /// The ground or, on another level, the height that the plan gives that level.
    Level,
    /// The terrain, which no road shapes.
    Terrain,
    Link(LinkId),
    Junction(JunctionId),
    /// A flat deck at this height.
    Deck(f64),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Heights {
    pub terrain: Option<Arc<Elevation>>,
    pub settings: Settings,
    /// Whether any link may lie off zero.
    pub is_solved: bool,
    /// The height of each area that is a deck.
    pub decks: FxHashMap<ElementId, f64>,
    ground_edges: BoundsIndex<GroundEdge>,
    /// In a city with no terrain, the rectangles outside which level 0 lies at zero.
    uneven: BoundsIndex<()>,
    /// The floors of placed meshes, which override all other heights.
    pub floors: BoundsIndex<(i8, Arc<Elevation>)>,
    /// By region. It is empty if every region has [`Carrier::Level`].
    pub carriers: Vec<Carrier>,
}

impl Heights {
    pub fn new(terrain: Option<Arc<Elevation>>, settings: Settings) -> Self {
        Self { terrain, settings, ..Self::default() }
    }

    pub fn set_solution(
        &mut self,
        links: &[Link],
        decks: FxHashMap<ElementId, f64>,
        mut edges: Vec<GroundEdge>,
    ) {
        /// No road or junction reaches farther from a centre line than this, in metres.
        const WIDEST: f64 = 30.0;
        if self.terrain.is_none() {
            let steps = links.iter().flat_map(|it| it.profile.sections().windows(2));
            let steps = steps.filter(|it| [it[0].1, it[1].1] != [0.0; 2]);
            let roads = steps.map(|it| Bounds::new(it[0].0.origin, it[1].0.origin).grown(WIDEST));
            let banks = edges.iter().filter(|it| it.heights != [0.0; 2]).map(GroundEdge::bounds);
            self.uneven = roads.chain(banks).map(|it| (it, ())).collect();
            edges.retain(|it| self.uneven.touching(it.bounds()).next().is_some());
        }
        self.ground_edges = edges.into_iter().map(|it| (it.bounds(), it)).collect();
        (self.is_solved, self.decks) = (true, decks);
    }

    pub fn terrain(&self, point: DVec2) -> f64 {
        self.terrain.as_ref().and_then(|terrain| terrain.height(point)).unwrap_or(0.0)
    }

    pub fn ground(&self, point: DVec2) -> f64 {
        ground::height(&self.ground_edges, point, self.terrain(point))
    }

    fn floor(&self, level: i8, point: DVec2) -> Option<f64> {
        self.floors_of(level, Bounds::around(point, 0.0)).find_map(|it| it.1.height(point))
    }

    fn floors_of(&self, level: i8, bounds: Bounds) -> impl Iterator<Item = &(i8, Arc<Elevation>)> {
        self.floors.touching(bounds).filter(move |floor| floor.0 == level)
    }

    fn carrier(&self, region: RegionId) -> Carrier {
        self.carriers.get(region.index()).copied().unwrap_or(Carrier::Level)
    }
}

impl City {
    /// The height of a region's surface at a point, in metres, ignoring kerbs. It is continuous
    /// within the region.
    pub fn height(&self, region: RegionId, point: DVec2) -> f64 {
        self.height_of(self.heights.carrier(region), self[region].level, point)
    }

    /// The height of a level at a point, in metres, ignoring kerbs. It jumps at retaining walls.
    pub fn height_on(&self, level: i8, point: DVec2) -> f64 {
        if self.is_flat(level, Bounds::around(point, 0.0)) {
            return 0.0;
        }
        let reach = if level == 0 { 0.0 } else { LEVEL_REACH };
        let is_solved = self.heights.is_solved;
        let near = self.regions_touching(Bounds::around(point, reach)).take_while(|_| is_solved);
        let carried = near
            .filter(|&it| self[it].level == level && self.heights.carrier(it) != Carrier::Level);
        let distances = carried.map(|it| (self[it].polygon.distance(point), it));
        let nearest = distances
            .filter(|it| it.0 <= reach)
            .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        self.height_of(
            nearest.map_or(Carrier::Level, |it| self.heights.carrier(it.1)),
            level,
            point,
        )
    }

    /// The height of the ground at a point, in metres, even where a road, a building or a cutting
    /// takes its place.
    pub fn ground_height(&self, point: DVec2) -> f64 {
        self.height_of(Carrier::Level, 0, point)
    }

    /// [`Link::height`], or the height of the floor of a placed mesh that the link runs over.
    pub fn link_height(&self, link: &Link, along: f64) -> f64 {
        let on_floor = || self.heights.floor(link.level_at(along), link.skeleton.point_at(along));
        self.has_floors().then(on_floor).flatten().unwrap_or_else(|| link.height(along))
    }

    /// The height of a junction's surface at a point, in metres. It meets the end of each arm.
    fn junction_height(&self, junction: JunctionId, point: DVec2) -> f64 {
        let (mut sum, mut weights) = (0.0, 0.0);
        for arm in &self[junction].arms {
            let (link, along) = (&self[arm.link], self[arm.link].end(arm.end).along);
            let frame = link.skeleton.frame(along);
            let distance =
                polyline::distance_to_segment(link.sides(along).map(|it| frame.at(it)), point);
            let weight = distance.max(1e-6).recip();
            sum += weight * link.height(along);
            weights += weight;
        }
        if weights > 0.0 { sum / weights } else { self.ground_height(point) }
    }

    /// The height of the floor at each end of a connector, in metres.
    pub fn connector_heights(&self, connector: &Connector) -> [f64; 2] {
        let outward = [-THRESHOLD, THRESHOLD].map(|it| connector.direction() * it);
        [0, 1].map(|end| self.height_on(connector.levels[end], connector.ends[end] + outward[end]))
    }

    /// Whether a level is certain to have height zero all over `bounds`.
    pub fn is_flat(&self, level: i8, bounds: Bounds) -> bool {
        let Heights { terrain, uneven, .. } = &self.heights;
        level == 0
            && terrain.is_none()
            && uneven.touching(bounds).next().is_none()
            && self.heights.floors_of(level, bounds).next().is_none()
    }

    fn height_of(&self, carrier: Carrier, level: i8, point: DVec2) -> f64 {
        let heights = &self.heights;
        heights.floor(level, point).unwrap_or_else(|| match carrier {
            Carrier::Level if level == 0 => heights.ground(point),
            Carrier::Level => heights.terrain(point) + heights.settings.elevation(level),
            Carrier::Terrain => heights.terrain(point),
            Carrier::Link(link) => self.height_on_link(link, point),
            Carrier::Junction(junction) => self.junction_height(junction, point),
            Carrier::Deck(height) => height,
        })
    }

    /// The height of a link's surface at a point, or of the junction into which the link runs there.
    fn height_on_link(&self, id: LinkId, point: DVec2) -> f64 {
        let (link, profile) = (&self[id], &self[id].profile);
        let along = profile.position(point);
        let junction = End::BOTH.into_iter().find(|&end| link.distance_from_end(end, along) < 0.0);
        let junction = junction.map(|end| link.end(end).junction).filter(|&it| {
            !profile.sections().is_empty()
                && !matches!(self[it].form, JunctionForm::End | JunctionForm::Continuation)
        });
        junction.map_or_else(|| profile.along(along), |it| self.junction_height(it, point))
    }
}
