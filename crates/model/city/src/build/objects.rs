//! Orients objects towards their road, and records them as obstacles on the lanes that they stand
//! on.

use flaneur_geom::{Bounds, DVec2};
use flaneur_plan::{ElementId, Object};
use rayon::prelude::*;

use super::input::BuildInput;
use super::network::Network;
use crate::{City, LaneObstacle, ObjectId, Owner, PlacedObject, RegionId, RegionKind};

/// An object faces a road or path that is within this distance, in metres.
const FACING_REACH: f64 = 25.0;

pub(super) fn place(input: &BuildInput, network: &Network) -> Vec<PlacedObject> {
    let place = |&(element, object): &(ElementId, &Object)| {
        let on_level = |link: usize| network.links[link].level == object.level;
        let to_road = || {
            let (chord, near) =
                network.skeleton_index.nearest(object.at, FACING_REACH, on_level)?;
            Some((near - object.at).normalize_or(chord.direction()))
        };
        let stated = object.heading_deg.map(|degrees| DVec2::from_angle(degrees.to_radians()));
        let facing = stated.or_else(to_road).unwrap_or(DVec2::NEG_Y);
        let Object { kind, at, height, level, .. } = *object;
        PlacedObject { element, kind, at, facing, height, level, region: None }
    };
    input.objects.par_iter().map(place).collect()
}

/// Finds the region round each object. The regions must already be built.
pub(super) fn assign_regions(city: &mut City) {
    let mut own: Vec<Vec<RegionId>> = vec![Vec::new(); city.objects.len()];
    for (index, region) in city.regions.iter().enumerate() {
        if let Owner::Object(object) = region.owner {
            own[object.index()].push(RegionId::new(index));
        }
    }
    let around = |(object, own): (&PlacedObject, Vec<RegionId>)| {
        let borders = own
            .iter()
            .flat_map(|&own| city.borders_of(own).iter().map(move |&border| (own, border)));
        let beyond = borders
            .filter_map(|(own, border)| Some((city[border].beyond(own)?, city[border].length())));
        let open = beyond.filter(|&(region, _)| {
            !matches!(city[region].kind, RegionKind::Obstacle | RegionKind::Building)
        });
        let longest = open.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(region, _)| region);
        longest.or_else(|| city.region_at(object.at, object.level))
    };
    let regions: Vec<Option<RegionId>> = city.objects.par_iter().zip(own).map(around).collect();
    for (index, region) in regions.into_iter().enumerate() {
        city.objects[index].region = region;
        let Some(Owner::Lane(lane)) = region.map(|region| city[region].owner) else { continue };
        let (object, link) = (&city.objects[index], &mut city.links[lane.link.index()]);
        let corners = object.kind.footprint(object.at, object.facing).outer.into_iter();
        let positions = corners.map(|corner| link.skeleton.position(corner));
        if let Some(Bounds { min, max }) =
            Bounds::of(positions.map(|it| DVec2::new(it.along, it.offset)))
        {
            let (object, along, offset) = (ObjectId::new(index), min.x..max.x, min.y..max.y);
            link.obstacles.push(LaneObstacle { object, lane: lane.index, along, offset });
        }
    }
    for link in &mut city.links {
        link.obstacles.sort_by(|a, b| a.along.start.total_cmp(&b.along.start));
    }
}
