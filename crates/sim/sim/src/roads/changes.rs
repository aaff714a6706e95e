//! Traffic on changed ground: things left in the road, and an edited city.

use flaneur_city::{City, Owner};
use flaneur_crowd::Crowd;
use flaneur_geom::polyline;
use flaneur_nav::Obstacle;
use flaneur_plan::Element;
use flaneur_traffic::Pedestrian;

use super::Roads;
use crate::Error;

/// The metres between two of the points by which drivers know an obstacle: less than a bicycle's width.
const SPACING: f64 = 0.4;

impl Roads {
    /// Drivers stop for the obstacles that lie on a roadway, and plan their way round those links.
    pub(crate) fn obstruct(&mut self, obstacles: &[Obstacle]) {
        let city = self.traffic.network().city().clone();
        for obstacle in obstacles {
            let points = polyline::ring_segments(&obstacle.outline.outer).flat_map(|[a, b]| {
                let steps = (a.distance(b) / SPACING).ceil();
                (0..steps as u32).map(move |step| a.lerp(b, f64::from(step) / steps))
            });
            for at in points {
                let Some(region) = city.region_at(at, obstacle.level).filter(|&id| city[id].sunken)
                else {
                    continue;
                };
                let mut thing = Pedestrian::default();
                thing.position = at.extend(city.height(region, at));
                self.things.push(thing);
                if let Owner::Lane(lane) = city[region].owner {
                    self.blocked.push(lane.link);
                }
            }
        }
        self.blocked.sort_unstable();
        self.blocked.dedup();
        self.traffic.set_closed(&self.blocked, true);
    }

    /// Goes on from other roads, at `time`. Their vehicles drive on, unless an edit has changed the
    /// roads. That may have moved any lane, so then they count as arrived and new ones are placed.
    pub(crate) fn take_over(
        &mut self,
        mut old: Self,
        time: f64,
        crowd: &mut Crowd,
    ) -> Result<(), Error> {
        if have_same_roads(self.traffic.network().city(), old.traffic.network().city()) {
            if old.blocked != self.blocked {
                old.traffic.set_closed(&old.blocked, false);
                old.traffic.set_closed(&self.blocked, true);
            }
            (self.traffic, self.state) = (old.traffic, old.state);
            self.show(crowd, false);
            return Ok(());
        }
        self.traffic.set_clock(self.traffic.clock() + time);
        self.state.arrived = old.state.arrived + old.traffic.len() as u64;
        self.state.impossible = old.state.impossible;
        self.state.streams = old.state.streams;
        self.state.streams.iter_mut().for_each(|progress| progress.waiting = None);
        self.populate(crowd)
    }
}

/// Whether two cities give vehicles the same lanes, lights and lines.
fn have_same_roads(new: &City, old: &City) -> bool {
    let is_driven = |id| {
        let mut both = [new, old].into_iter().filter_map(|city| city.plan().get(id));
        both.any(|it| matches!(it, Element::Road(_) | Element::TransitLine(_)))
    };
    std::ptr::eq(new, old)
        || (new.plan().settings == old.plan().settings
            && !new.plan().changed_since(old.plan()).into_iter().any(is_driven)
            && new.extent() == old.extent()
            && (new.links(), new.junctions()) == (old.links(), old.junctions())
            && (new.crossings(), new.signs()) == (old.crossings(), old.signs())
            && new.controllers() == old.controllers())
}
