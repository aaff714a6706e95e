//! Finds the volumes of a building in the city, and what each of their walls faces.

use std::fmt::Debug;
use std::slice;

use flaneur_city::{BuildingId, BuildingSite, City, Owner, RegionId, RegionKind};
use flaneur_geom::{Polygon, overlay};
use flaneur_plan::{Building, BuildingStructure};
use glam::DVec2;

use crate::Detail;
use crate::builder::MeshBuilder;
use crate::building::{self, Frontage, Site};
use crate::random::HashRng;

/// A wall faces a street if there is one at any of these distances in front of it, in metres.
const STREET_PROBES_M: [f64; 3] = [0.0, 3.0, 8.0];
/// Below this latitude, in degrees north or south, walls have earth colours.
const SOUTHERN_LATITUDE: f64 = 45.0;
/// A smaller volume, in m², is dropped as a sliver left by subtracting one part from another.
const MIN_VOLUME_AREA_M2: f64 = 0.5;

/// A passage is cut this much wider and longer than its floor, in metres. The floor ends on the
/// millimetre grid, and would leave a film of wall across its mouth.
const OVERCUT_M: f64 = 0.02;

/// One connected piece of a building, or of one of its parts.
pub(crate) struct Volume<'a> {
    city: &'a City,
    id: BuildingId,
    footprint: Polygon,
}

impl<'a> Volume<'a> {
    /// Returns the volumes of a building or building part. Parts are subtracted from their
    /// building, and taller parts from lower ones, so that no two walls coincide.
    pub fn all_of(city: &'a City, id: BuildingId) -> Vec<Self> {
        let site = &city[id];
        let hides = |other: &BuildingId| {
            let (own, other_part) = (&site.building, &city[*other].building);
            let taller = (other_part.height, *other) > (own.height, id);
            let stands_on_it = other_part.min_height >= own.height - 0.1;
            if site.parent.is_none() {
                !stands_on_it
            } else {
                taller && other_part.min_height <= own.min_height
            }
        };
        let parts = &city[site.parent.unwrap_or(id)].parts;
        let hidden: Vec<Polygon> = parts
            .iter()
            .copied()
            .filter(hides)
            .flat_map(|part| city[part].footprint.clone())
            .collect();
        let mut pieces = if hidden.is_empty() {
            site.footprint.clone()
        } else {
            overlay::difference(&site.footprint, &overlay::union(&hidden))
        };
        pieces.retain(|piece| piece.area() > MIN_VOLUME_AREA_M2.max(0.1 * piece.perimeter()));
        pieces.into_iter().map(|footprint| Self { city, id, footprint }).collect()
    }

    pub fn build(&self, builder: &mut MeshBuilder, detail: Detail) {
        let whole = &self.whole().building;
        // Seed an imported building by its source, so that it keeps its appearance when it is
        // moved. A drawn building has only its id.
        let rng = HashRng::new(whole.provenance.source.as_deref().unwrap_or(""), self.seed());
        self.with_site(|site| {
            building::build(builder, &self.city[self.id].building, whole, site, rng, detail)
        });
    }

    /// All the data that [`Volume::build`] reads from the city, for the tile's fingerprint.
    pub fn inputs(&self) -> impl Debug + '_ {
        let surroundings = self.with_site(|site| {
            (
                site.base,
                site.southern,
                site.doors.to_vec(),
                site.passages.to_vec(),
                building::surroundings(site),
            )
        });
        (
            &self.footprint,
            &self.city[self.id].building,
            &self.whole().building,
            self.seed(),
            surroundings,
        )
    }

    fn seed(&self) -> u64 {
        let whole = self.whole();
        if whole.building.provenance.source.is_some() { 0 } else { whole.element.0 }
    }

    fn whole_id(&self) -> BuildingId {
        self.city[self.id].parent.unwrap_or(self.id)
    }

    fn whole(&self) -> &'a BuildingSite {
        &self.city[self.whole_id()]
    }

    fn with_site<T>(&self, work: impl FnOnce(&Site) -> T) -> T {
        let city = self.city;
        let doors: Vec<_> = self.whole().doors.iter().map(|&door| city[door].at).collect();
        let mut under: Vec<_> = city.regions_touching(self.footprint.bounds()).collect();
        let BuildingSite { base, floor, .. } = *self.whole();
        // A way of another level crosses the ground floor too, if it is at that height.
        let is_at_ground_floor = |region: RegionId| {
            let inside = overlay::intersection(
                slice::from_ref(&city[region].polygon),
                slice::from_ref(&self.footprint),
            );
            let heights = base - Building::HEADROOM..floor + 1.0;
            inside.iter().any(|it| heights.contains(&city.height(region, it.interior_point())))
        };
        under.retain(|&region| match city[region].level {
            0 => city[region].under == Some(self.whole_id()),
            _ => is_at_ground_floor(region),
        });
        under.sort_unstable();
        let passages: Vec<_> = under
            .into_iter()
            .flat_map(|it| overlay::offset(&city[it].polygon, OVERCUT_M))
            .collect();
        work(&Site {
            footprint: &self.footprint,
            base: self.whole().floor,
            ground: &|point| city.ground_height(point),
            frontage: &|point, outward| self.frontage(point, outward),
            southern: city
                .plan()
                .settings
                .origin
                .is_some_and(|origin| origin.lat.abs() < SOUTHERN_LATITUDE),
            doors: &doors,
            passages: &if passages.is_empty() { passages } else { overlay::union(&passages) },
        })
    }

    fn frontage(&self, point: DVec2, outward: DVec2) -> Frontage {
        for distance in STREET_PROBES_M {
            let Some(region) =
                self.city.region_at(point + outward * distance, 0).map(|id| &self.city[id])
            else {
                break;
            };
            match (region.owner, region.kind) {
                (Owner::Building(other), _) if distance == 0.0 && other != self.whole_id() => {
                    let site = &self.city[other];
                    // A building with parts may be low where it touches this one.
                    if site.parts.is_empty() && site.building.structure == BuildingStructure::Solid
                    {
                        return Frontage::Neighbour { top: site.floor + site.building.height };
                    }
                    break;
                }
                (Owner::Building(_), _) => break,
                (_, RegionKind::Ground | RegionKind::Green) => {}
                _ => return Frontage::Street,
            }
        }
        Frontage::Yard
    }
}
