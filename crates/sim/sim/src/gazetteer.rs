//! Resolves the names in a scenario to places in the city.

use std::collections::BTreeMap;

use flaneur_city::{City, Owner, Region, RegionId, RegionKind, Walk};
use flaneur_geom::{Bounds, Polygon, overlay, polyline};
use flaneur_plan::{Element, ElementId, ObjectKind, Road};
use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::Scenario;
use crate::passages::DoorSize;
use crate::scenario::Point;

/// People appear this many metres out from a door.
pub(crate) const DOORSTEP: f64 = 0.4;
/// The people of a venue use pavement within this many metres of it.
pub(crate) const VENUE_REACH: f64 = 150.0;

/// The places that a name stands for. There may be several.
#[derive(Clone, Debug, Default)]
pub(crate) struct Site {
    /// Polygons with their levels, where people appear, leave or are measured.
    pub ground: Vec<(Polygon, i8)>,
    /// Points that serve the same purposes, each with its level and the door that it stands for.
    pub points: Vec<(DVec2, i8, DoorSize)>,
    /// The regions that close when the site is closed.
    pub regions: Vec<RegionId>,
}

pub(crate) struct Gazetteer<'a> {
    city: &'a City,
    scenario: &'a Scenario,
    /// The elements by name or source, in lower case; built when first needed.
    elements: std::cell::OnceCell<BTreeMap<String, Vec<ElementId>>>,
    regions: std::cell::OnceCell<FxHashMap<ElementId, Vec<RegionId>>>,
}

impl<'a> Gazetteer<'a> {
    pub(crate) fn new(city: &'a City, scenario: &'a Scenario) -> Self {
        Self { city, scenario, elements: Default::default(), regions: Default::default() }
    }

    pub(crate) fn city(&self) -> &City {
        self.city
    }

    /// Finds the scenario's place of this name, or else all elements of the plan that have it.
    /// Letter case is ignored. The error suggests a similar name.
    pub(crate) fn find(&self, name: &str) -> Result<Site, String> {
        let (mut site, key) = (Site::default(), name.trim().to_lowercase());
        let places = &self.scenario.places;
        let alike = || places.iter().find(|(other, _)| other.to_lowercase() == key).map(|it| it.1);
        if let Some(place) = places.get(name).or_else(alike) {
            return self.place(place).map_err(|cause| format!("{name:?}: {cause}"));
        }
        match self.elements().get(&key) {
            Some(ids) => {
                // A café that is named after its street or its building is no part of that.
                let is_venue = |id| matches!(self.city.plan().get(id), Some(Element::Venue(_)));
                let only_venues = ids.iter().all(|&id| is_venue(id));
                let meant = ids.iter().filter(|&&id| only_venues || !is_venue(id));
                meant.for_each(|&id| self.add(&mut site, id));
            }
            None if key == "subway" => {
                let entrances =
                    self.city.objects().iter().filter(|it| it.kind == ObjectKind::SubwayEntrance);
                site.points.extend(
                    entrances
                        .map(|object| (object.at, object.level, DoorSize::of_object(object.kind))),
                );
            }
            None => return Err(self.unknown(name, &key)),
        }
        Ok(site)
    }

    fn unknown(&self, name: &str, key: &str) -> String {
        /// Names that are less alike than this are not worth suggesting.
        const ALIKE: f64 = 0.7;
        let plan = self.city.plan();
        let named = self.elements().values().filter_map(|ids| plan.get(ids[0])?.name());
        let known = self.scenario.places.keys().map(String::as_str).chain(named);
        let scored =
            known.map(|it| (strsim::normalized_damerau_levenshtein(key, &it.to_lowercase()), it));
        match scored.filter(|(score, _)| *score >= ALIKE).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, meant)) => format!("nothing is named {name:?}; did you mean {meant:?}?"),
            None => {
                format!("nothing is named {name:?}, in the city or among the scenario's places")
            }
        }
    }

    fn elements(&self) -> &BTreeMap<String, Vec<ElementId>> {
        self.elements.get_or_init(|| {
            let mut elements: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for (id, element) in self.city.plan().elements() {
                for name in
                    [element.name(), element.provenance().source.as_deref()].into_iter().flatten()
                {
                    elements.entry(name.trim().to_lowercase()).or_default().push(id);
                }
            }
            elements
        })
    }

    /// The lanes of a road, or the ground of an area. Junctions and crossings belong to no one road.
    fn regions_of(&self, id: ElementId) -> &[RegionId] {
        let all = self.regions.get_or_init(|| {
            let mut all: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (index, region) in self.city.regions().iter().enumerate() {
                if let (Some(element), Owner::Lane(_) | Owner::Area(_)) =
                    (region.element, region.owner)
                {
                    all.entry(element).or_default().push(RegionId::new(index));
                }
            }
            all
        });
        all.get(&id).map_or(&[], Vec::as_slice)
    }

    fn place(&self, place: &crate::scenario::Place) -> Result<Site, String> {
        let (mut site, locate) = (Site::default(), |point: &Point| point.in_city(self.city));
        let at = place.at.as_ref().map(locate).transpose()?;
        site.points.extend(at.map(|at| (at, place.level, DoorSize::USUAL)));
        let corners: Vec<DVec2> = place.outline.iter().map(locate).collect::<Result<_, _>>()?;
        for outline in overlay::repair(&Polygon::new(corners)) {
            if place.doors {
                self.add_doors(&mut site, |door| outline.contains(door.at));
                continue;
            }
            let is_mostly_inside = |&id: &RegionId| {
                let region = &self.city[id];
                let common = || {
                    overlay::intersection(
                        std::slice::from_ref(&region.polygon),
                        std::slice::from_ref(&outline),
                    )
                };
                region.level == place.level
                    && 2.0 * common().iter().map(Polygon::area).sum::<f64>() > region.polygon.area()
            };
            site.regions
                .extend(self.city.regions_touching(outline.bounds()).filter(is_mostly_inside));
            site.ground.push((outline, place.level));
        }
        Ok(site)
    }

    fn add_doors(&self, site: &mut Site, is_wanted: impl Fn(&flaneur_city::Door) -> bool) {
        let doors = self.city.doors().iter().filter(|door| is_wanted(door));
        site.points.extend(doors.map(|door| {
            (door.at + door.outward * DOORSTEP, self.city[door.outside].level, DoorSize::of(door))
        }));
    }

    fn add(&self, site: &mut Site, id: ElementId) {
        let city = self.city;
        let mut regions = self.regions_of(id).to_vec();
        match city.plan().get(id) {
            Some(Element::Zone(zone)) => site.ground.push((zone.outline.clone(), zone.level)),
            Some(Element::Object(object)) => {
                site.points.push((object.at, object.level, DoorSize::of_object(object.kind)))
            }
            Some(Element::Venue(venue)) => {
                let pavement = pavements_near(city, venue.at, VENUE_REACH).into_iter().next();
                site.points.extend(pavement.map(|(at, level)| (at, level, DoorSize::USUAL)));
            }
            Some(Element::Building(_)) => {
                self.add_doors(site, |door| city[door.building].element == id)
            }
            Some(Element::Group(group)) => {
                self.add_doors(site, |door| group.outline.contains(door.at))
            }
            Some(Element::Road(road)) => regions.extend(self.sidewalks_beside(road)),
            _ => {}
        }
        let safe = regions.iter().map(|&region| &city[region]).filter(|it| it.walk == Walk::Safe);
        site.ground.extend(safe.map(|region| (region.polygon.clone(), region.level)));
        site.regions.append(&mut regions);
    }

    /// The unnamed paths that run along a street, such as sidewalks that are mapped separately.
    fn sidewalks_beside(&self, road: &Road) -> Vec<RegionId> {
        /// A sidewalk lies within this many metres of its street's edge.
        const BESIDE: f64 = 6.0;
        let reach = BESIDE + road.lanes.iter().map(|lane| lane.width).sum::<f64>() / 2.0;
        let is_beside = |&id: &RegionId| {
            let region = &self.city[id];
            let Owner::Lane(lane) = region.owner else { return false };
            let is_path = matches!(region.kind, RegionKind::Sidewalk | RegionKind::Footway)
                && self.city[lane.link].class.is_for_walking()
                && self.city[lane.link].name.is_none();
            let corners = &region.polygon.outer;
            let near =
                corners.iter().filter(|&&corner| polyline::distance(&road.points, corner) < reach);
            is_path && region.level == road.level && 4 * near.count() >= 3 * corners.len()
        };
        let bounds = Bounds::of(road.points.iter().copied()).filter(|_| road.class.is_street());
        let near =
            bounds.into_iter().flat_map(|bounds| self.city.regions_touching(bounds.grown(reach)));
        let mut regions: Vec<_> = near.filter(is_beside).collect();
        regions.sort_unstable();
        regions
    }
}

impl Site {
    /// Whether a point of a level lies on its ground.
    pub(crate) fn contains(&self, point: DVec2, level: i8) -> bool {
        self.ground.iter().any(|(polygon, own)| *own == level && polygon.contains(point))
    }
}

/// The nearest point and the level of each public pavement within `reach` metres of a point,
/// nearest first.
pub(crate) fn pavements_near(city: &City, at: DVec2, reach: f64) -> Vec<(DVec2, i8)> {
    /// The distance of a point from the pavement's edge, in metres.
    const INSIDE: f64 = 0.6;
    /// A pavement on another level than the ground counts as this many metres farther.
    const OTHER_LEVEL: f64 = 30.0;
    let nearest = |region: &Region| {
        let is_paved =
            matches!(region.kind, RegionKind::Sidewalk | RegionKind::Footway | RegionKind::Square);
        let is_open = is_paved && region.walk == Walk::Safe && region.access.is_none();
        let edge = is_open.then(|| region.polygon.nearest_on_outline(at))??;
        let is_within = region.polygon.contains(at);
        let point = if is_within { at } else { edge + (edge - at).normalize_or_zero() * INSIDE };
        let cost = point.distance(at) + if region.level == 0 { 0.0 } else { OTHER_LEVEL };
        (cost <= reach).then_some((cost, point, region.level))
    };
    let regions = city.regions_touching(Bounds::around(at, reach));
    let mut points: Vec<_> = regions.filter_map(|id| nearest(&city[id])).collect();
    points.sort_by_key(|&(cost, point, level)| (cost.to_bits(), point.x.to_bits(), level));
    points.into_iter().map(|(_, point, level)| (point, level)).collect()
}
