//! Validates a plan's elements, sorts them by type, and reports those that cannot be built.

use std::path::Path;
use std::sync::Arc;

use flaneur_file::decode_text;
use flaneur_geom::{Bounds, BoundsIndex, DVec2, GridPoint, Polygon, overlay};
use flaneur_plan::{
    Area, Barrier, Building, BuildingStructure, Connector, Element, ElementId, Elevation, Object,
    Plan, Road, Signals,
};
use rayon::prelude::*;

use super::BuildError;
use crate::{BuildingId, BuildingSite, Heights, Problem};

/// The largest extent, in km²: three times Berlin. Time and memory grow even with empty area.
pub(super) const MAX_AREA_KM2: f64 = 2500.0;
/// The margin round a plan that states no extent, in metres. The extent is also rounded to this
/// step.
const MARGIN: f64 = 20.0;
/// An outline is reported as self-intersecting if repair changes its area by more than this
/// fraction.
const REPAIR_TOLERANCE: f64 = 0.02;

/// An element with its outline made valid and cut to the extent.
pub(super) struct Repaired<'a, T> {
    pub id: ElementId,
    pub element: &'a T,
    pub polygons: Vec<Polygon>,
}

pub(super) struct BuildInput<'a> {
    pub plan: &'a Plan,
    pub extent: Bounds,
    pub terrain: Option<Arc<Elevation>>,
    pub roads: Vec<(ElementId, &'a Road)>,
    pub buildings: Vec<Repaired<'a, Building>>,
    pub areas: Vec<Repaired<'a, Area>>,
    pub barriers: Vec<&'a Barrier>,
    pub connectors: Vec<(ElementId, &'a Connector)>,
    pub objects: Vec<(ElementId, &'a Object)>,
    pub signals: Vec<(ElementId, &'a Signals)>,
    pub problems: Vec<Problem>,
}

impl<'a> BuildInput<'a> {
    pub fn new(plan: &'a Plan) -> Result<Self, BuildError> {
        plan.settings.validate().map_err(BuildError::Settings)?;
        let mut problems = Vec::new();
        let mut valid = Vec::new();
        for (id, element) in plan.elements() {
            match element.validate() {
                Ok(()) => valid.push((id, element)),
                Err(cause) => {
                    problems.push(Problem::of(plan, id, None, &format!("left out: {cause}")))
                }
            }
        }
        let extent = extent(plan, &valid);
        let area_km2 = extent.size().element_product() / 1e6;
        if area_km2 > MAX_AREA_KM2 {
            return Err(BuildError::TooLarge(area_km2));
        }
        let mut objects: Vec<(ElementId, &Object)> = of_type(&valid);
        objects.retain(|(_, object)| extent.contains(object.at));
        // Sort roads by position, so that ties and rounding do not depend on their order in the
        // plan.
        let mut roads: Vec<(ElementId, &Road)> = of_type(&valid);
        let places = |road: &'a Road| road.points.iter().map(|&point| GridPoint::nearest(point));
        roads.sort_by(|(_, a), (_, b)| places(a).cmp(places(b)).then(a.class.cmp(&b.class)));
        Ok(Self {
            plan,
            extent,
            terrain: terrain(plan)?,
            roads,
            connectors: of_type(&valid),
            signals: of_type(&valid),
            buildings: outlined(
                plan,
                of_type(&valid),
                |it: &Building| &it.outline,
                extent,
                &mut problems,
            ),
            areas: outlined(plan, of_type(&valid), |it: &Area| &it.outline, extent, &mut problems),
            barriers: of_type(&valid).into_iter().map(|(_, barrier)| barrier).collect(),
            objects,
            problems,
        })
    }

    pub fn report(&mut self, id: ElementId, at: Option<DVec2>, message: &str) {
        self.problems.push(Problem::of(self.plan, id, at, message));
    }

    /// The buildings, with their ground heights set and their parts linked.
    pub fn buildings_on(&mut self, heights: &Heights) -> Vec<BuildingSite> {
        let site = |Repaired { id, element, polygons }: Repaired<Building>| {
            let corners = polygons.iter().flat_map(|polygon| &polygon.outer);
            let ground = corners.map(|&corner| heights.ground(corner));
            let (base, floor) =
                ground.fold((f64::MAX, f64::MIN), |(low, high), z| (low.min(z), high.max(z)));
            BuildingSite {
                element: id,
                building: element.clone(),
                footprint: polygons,
                base,
                floor,
                parent: None,
                parts: Vec::new(),
                doors: Vec::new(),
            }
        };
        let mut sites: Vec<_> =
            std::mem::take(&mut self.buildings).into_par_iter().map(site).collect();
        join_parts(&mut sites);
        sites
    }
}

fn of_type<'a, T>(elements: &[(ElementId, &'a Element)]) -> Vec<(ElementId, &'a T)>
where
    &'a T: TryFrom<&'a Element>,
{
    elements.iter().filter_map(|&(id, element)| Some((id, element.try_into().ok()?))).collect()
}

fn extent(plan: &Plan, elements: &[(ElementId, &Element)]) -> Bounds {
    if let Some(stated) = plan.settings.extent {
        return stated;
    }
    let connectors = of_type::<Connector>(elements).into_iter().flat_map(|(_, it)| it.corners());
    let points = elements.iter().flat_map(|(_, element)| element.points());
    let drawn = Bounds::of(points.chain(connectors));
    match drawn.unwrap_or(Bounds::around(DVec2::ZERO, 0.0)) {
        drawn if !plan.settings.ground && plan.roads().next().is_none() => drawn,
        Bounds { min, max } => {
            Bounds::new((min / MARGIN).floor() * MARGIN, (max / MARGIN).ceil() * MARGIN)
                .grown(MARGIN)
        }
    }
}

fn terrain(plan: &Plan) -> Result<Option<Arc<Elevation>>, BuildError> {
    let Some(asset) = &plan.settings.terrain else { return Ok(None) };
    let path = Path::new(asset.path());
    let grid =
        decode_text(asset.content(), path).and_then(|text| Elevation::from_ascii(&text, path));
    let mut grid = grid.map_err(BuildError::Terrain)?;
    Ok(grid.fill_voids().map(|_| Arc::new(grid)))
}

fn outlined<'a, T: Sync>(
    plan: &Plan,
    elements: Vec<(ElementId, &'a T)>,
    outline: fn(&T) -> &Polygon,
    extent: Bounds,
    problems: &mut Vec<Problem>,
) -> Vec<Repaired<'a, T>> {
    let repaired = |(id, element): (ElementId, &'a T)| {
        let drawn = outline(element);
        let mut polygons = overlay::repair(drawn);
        let area: f64 = polygons.iter().map(Polygon::area).sum();
        let fault = if polygons.is_empty() {
            Some("left out: its outline encloses nothing")
        } else if (area - drawn.area()).abs() > REPAIR_TOLERANCE * area {
            Some("its outline crosses itself; what it encloses was built")
        } else {
            None
        };
        if !drawn.bounds().corners().into_iter().all(|corner| extent.contains(corner)) {
            polygons = overlay::intersection(&polygons, &[Polygon::new(extent.corners())]);
        }
        (Repaired { id, element, polygons }, fault.map(|fault| Problem::of(plan, id, None, fault)))
    };
    let (mut outlined, faults): (Vec<_>, Vec<_>) = elements.into_par_iter().map(repaired).unzip();
    problems.extend(faults.into_iter().flatten());
    outlined.retain(|outlined| !outlined.polygons.is_empty());
    outlined
}

fn join_parts(sites: &mut [BuildingSite]) {
    let is_part = |site: &BuildingSite| site.building.structure == BuildingStructure::Part;
    let wholes = sites.iter().enumerate().filter(|(_, site)| !is_part(site));
    let wholes: BoundsIndex<usize> =
        wholes.map(|(i, site)| (site.building.outline.bounds(), i)).collect();
    for part in 0..sites.len() {
        if !is_part(&sites[part]) {
            continue;
        }
        let inside = sites[part].footprint[0].interior_point();
        let holds = |whole: &&usize| sites[**whole].footprint.iter().any(|it| it.contains(inside));
        if let Some(&whole) = wholes.touching(Bounds::around(inside, 0.0)).filter(holds).min() {
            sites[whole].parts.push(BuildingId::new(part));
            sites[part].parent = Some(BuildingId::new(whole));
            (sites[part].base, sites[part].floor) = (sites[whole].base, sites[whole].floor);
        }
    }
}
