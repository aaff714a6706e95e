//! The part of a city that is exported: what lies in a box, or has one of some names, or both.

use flaneur_asset::{Mesh, Primitive, Vertex, clip_face};
use flaneur_city::{BuildingId, City, Owner, RegionId};
use flaneur_geom::Bounds;
use flaneur_mesh::{Detail, Mesher, Piece, Subject, TileKey};
use glam::DVec2;

use super::SceneOptions;
use super::groups::host;

/// A prop or a fence within this distance of a region belongs to it, in metres.
const REACH: f64 = 0.1;

pub(super) struct Selection<'a> {
    pub mesher: &'a Mesher<&'a City>,
    within: Option<Bounds>,
    /// Whether each region has one of the names. `None` if no name was given.
    is_named: Option<Vec<bool>>,
}

impl<'a> Selection<'a> {
    /// Fails if nothing has one of the names, or if the box lies outside the city.
    pub fn new(mesher: &'a Mesher<&'a City>, options: &SceneOptions) -> Result<Self, String> {
        let (city, mut is_named) = (mesher.city(), None);
        let regions = || (0..city.regions().len()).map(RegionId::new);
        for wanted in &options.only {
            let lower_case = wanted.trim().to_lowercase();
            let has_name = |&region: &RegionId| {
                let own =
                    city[host(city, region)].element.and_then(|it| city.plan().get(it)?.name());
                let spaces =
                    city.hierarchy().spaces_of(region).map(|it| city.hierarchy()[it].name.as_str());
                own.into_iter().chain(spaces).any(|name| name.to_lowercase() == lower_case)
            };
            let found: Vec<_> = regions().filter(has_name).collect();
            if found.is_empty() {
                return Err(format!(
                    "the city has no street, building, area, block or quarter called {wanted:?}"
                ));
            }
            let is_named = is_named.get_or_insert_with(|| vec![false; city.regions().len()]);
            found.into_iter().for_each(|it| is_named[it.index()] = true);
        }
        if options.within.is_some_and(|it| !it.intersects(city.extent())) {
            let Bounds { min, max } = city.extent();
            return Err(format!(
                "the box lies outside the city, which spans {:.0},{:.0},{:.0},{:.0} in local metres",
                min.x, min.y, max.x, max.y
            ));
        }
        Ok(Self { mesher, within: options.within, is_named })
    }

    /// The tiles that may hold a part of it.
    pub fn keys(&self) -> Vec<TileKey> {
        let is_near = |&key: &TileKey| {
            self.within.zip(self.mesher.bounds(key)).is_none_or(|(a, b)| a.intersects(b))
        };
        self.mesher.keys().filter(is_near).collect()
    }

    /// Whether a prop at a point is exported.
    pub fn has_point(&self, point: DVec2) -> bool {
        self.within.is_none_or(|it| it.contains(point)) && self.is_on_named(point)
    }

    /// Whether a building is exported. It is never cut, so its middle decides.
    pub fn has_building(&self, id: BuildingId) -> bool {
        let city = self.mesher.city();
        let footprint = &city[id].footprint;
        let bounds = footprint.iter().map(|it| it.bounds()).reduce(Bounds::union);
        let is_named = |is_named: &Vec<bool>| {
            let mut near = bounds.into_iter().flat_map(|it| city.regions_touching(it));
            near.any(|it| is_named[it.index()] && city[it].owner == Owner::Building(id))
        };
        self.within.zip(bounds).is_none_or(|(within, own)| within.contains(own.centre()))
            && self.is_named.as_ref().is_none_or(is_named)
    }

    fn is_on_named(&self, point: DVec2) -> bool {
        let city = self.mesher.city();
        self.is_named.as_ref().is_none_or(|is_named| {
            let mut near = city.regions_touching(Bounds::around(point, REACH));
            near.any(|it| is_named[it.index()] && city[it].polygon.distance(point) <= REACH)
        })
    }

    /// The pieces of a tile that are exported. All but buildings are cut off at the box.
    pub fn pieces(&self, key: TileKey, detail: Detail) -> Vec<Piece> {
        let mut pieces = self.mesher.pieces(key, detail);
        pieces.retain_mut(|piece| {
            let is_named = match piece.subject {
                Subject::Building(id) => return self.has_building(id),
                Subject::Fixture => self.is_on_named(piece.anchor),
                Subject::Surface(id) | Subject::Fittings(id) => {
                    self.is_named.as_ref().is_none_or(|it| it[id.index()])
                }
            };
            if let Some(Bounds { min, max }) = self.within {
                clip(
                    &mut piece.mesh,
                    [min, max].map(|it| (it - key.origin().truncate()).as_vec2()),
                );
            }
            is_named && piece.mesh.triangle_count() > 0
        });
        pieces
    }
}

/// Cuts away all that lies outside a rectangle.
fn clip(mesh: &mut Mesh, [min, max]: [glam::Vec2; 2]) {
    for primitive in &mut mesh.primitives {
        let mut kept = Primitive::new(primitive.material);
        for mut face in primitive.faces() {
            for axis in 0..2 {
                face = clip_face(&face, |it: &Vertex| it.position[axis] - min[axis]);
                face = clip_face(&face, |it: &Vertex| max[axis] - it.position[axis]);
            }
            kept.add_face(&face);
        }
        *primitive = kept;
    }
}
