//! The crowd as drivers see it.

use flaneur_crowd::Crowd;
use flaneur_geom::Bounds;
use flaneur_traffic::{Pedestrian, People};
use glam::DVec2;

pub(crate) struct Pedestrians<'a>(pub &'a Crowd);

impl People for Pedestrians<'_> {
    fn near(&self, bounds: Bounds, visit: &mut dyn FnMut(Pedestrian)) {
        let surface = self.0.navigation().surface();
        for walker in self.0.walkers_in(bounds) {
            let mut person = Pedestrian::default();
            person.id = walker.id().0;
            person.position = surface.point(walker.spot().at).extend(walker.height().into());
            person.heading =
                if walker.is_resting() { DVec2::ZERO } else { walker.heading().as_dvec2() };
            person.speed = walker.velocity().length().into();
            person.radius = walker.radius().into();
            person.is_on_road = surface.ground_type(walker.spot()).is_road();
            visit(person);
        }
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
