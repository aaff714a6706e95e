//! A scenario's places, lines and count sites, as things that have a name and points.

use std::collections::BTreeSet;

use flaneur_geom::{Bounds, DVec2};
use flaneur_plan::Plan;
use flaneur_sim::Scenario;
use flaneur_sim::scenario::{Line, Place, Point, StatedCount, Time};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Place,
    Line,
    /// Where one or more of the scenario's counts were made.
    Site,
}

/// No two items of a kind share a name. A count site is all the counts of its name.
#[derive(Clone, PartialEq)]
pub(super) struct Item {
    pub kind: Kind,
    pub name: String,
}

impl Item {
    pub fn all(scenario: &Scenario, kind: Kind) -> Vec<Self> {
        let names: Vec<&String> = match kind {
            Kind::Place => scenario.places.keys().collect(),
            Kind::Line => scenario.lines.iter().map(|it| &it.name).collect(),
            Kind::Site => {
                Vec::from_iter(scenario.counts.iter().map(|it| &it.name).collect::<BTreeSet<_>>())
            }
        };
        names.into_iter().map(|name| Self { kind, name: name.clone() }).collect()
    }

    /// Every item with its points in the plan. A site has those of its first count.
    pub fn shapes(scenario: &Scenario, plan: &Plan) -> Vec<(Self, Vec<DVec2>)> {
        let places = scenario.places.iter().map(|(name, it)| {
            (Kind::Place, name, it.outline.iter().copied().chain(it.at).collect())
        });
        let lines = scenario.lines.iter().map(|it| (Kind::Line, &it.name, vec![it.left, it.right]));
        let mut seen = BTreeSet::new();
        let sites = scenario
            .counts
            .iter()
            .filter(|it| seen.insert(&it.name))
            .map(|it| (Kind::Site, &it.name, [it.at].into_iter().chain(it.to).collect()));
        let shape = |(kind, name, points): (Kind, &String, Vec<Point>)| {
            let points: Vec<_> =
                points.into_iter().filter_map(|it| it.in_plan(plan).ok()).collect();
            (!points.is_empty()).then(|| (Self { kind, name: name.clone() }, points))
        };
        places.chain(lines).chain(sites).filter_map(shape).collect()
    }

    /// Adds an item under the first free name. Two points give a place its rectangle.
    pub fn add(scenario: &mut Scenario, kind: Kind, points: &[DVec2]) -> Self {
        const HOUR: f64 = 3600.0;
        let (taken, word) = (Self::all(scenario, kind), ["place", "line", "site"][kind as usize]);
        let name = (1..)
            .map(|number| format!("{word} {number}"))
            .find(|name| taken.iter().all(|it| it.name != *name))
            .unwrap_or_default();
        let (mut line, mut count, start) =
            (Line::default(), StatedCount::default(), scenario.start_of_day());
        match kind {
            Kind::Place => _ = scenario.places.insert(name.clone(), Place::default()),
            Kind::Line => {
                line.name.clone_from(&name);
                scenario.lines.push(line);
            }
            Kind::Site => {
                (count.name, count.count) = (name.clone(), 100.0);
                [count.start, count.end] =
                    [start, start + HOUR].map(|it| Time::Clock(it % (24.0 * HOUR)));
                scenario.counts.push(count);
            }
        }
        let item = Self { kind, name };
        match *points {
            [a, b] if kind == Kind::Place => {
                item.set_points(scenario, &Bounds::new(a, b).corners())
            }
            _ => item.set_points(scenario, points),
        }
        item
    }

    pub fn set_points(&self, scenario: &mut Scenario, points: &[DVec2]) {
        let points: Vec<Point> =
            points.iter().map(|&it| flaneur_geom::to_millimetre(it).into()).collect();
        match self.kind {
            Kind::Place => {
                scenario.places.get_mut(&self.name).into_iter().for_each(|place| match points[..] {
                    [at] => place.at = Some(at),
                    _ => place.outline.clone_from(&points),
                })
            }
            Kind::Line => scenario
                .lines
                .iter_mut()
                .filter(|it| it.name == self.name)
                .for_each(|it| (it.left, it.right) = (points[0], points[points.len() - 1])),
            Kind::Site => {
                // Counts of the same name that were made elsewhere stay there.
                let place =
                    scenario.counts.iter().find(|it| it.name == self.name).map(|it| (it.at, it.to));
                let own = scenario
                    .counts
                    .iter_mut()
                    .filter(|it| it.name == self.name && Some((it.at, it.to)) == place);
                own.for_each(|it| (it.at, it.to) = (points[0], points.get(1).copied()));
            }
        }
    }

    pub fn remove(&self, scenario: &mut Scenario) {
        match self.kind {
            Kind::Place => {
                scenario.places.remove(&self.name);
                scenario.areas.retain(|it| *it != self.name);
            }
            Kind::Line => scenario.lines.retain(|it| it.name != self.name),
            Kind::Site => scenario.counts.retain(|it| it.name != self.name),
        }
    }

    /// Renames it, also wherever the scenario refers to it. Does nothing if the name is empty or taken.
    pub fn rename(&mut self, scenario: &mut Scenario, name: &str) {
        if name.is_empty() || Self::all(scenario, self.kind).iter().any(|it| it.name == name) {
            return;
        }
        let old = std::mem::replace(&mut self.name, name.to_owned());
        let uses: Vec<&mut String> = match self.kind {
            Kind::Place => {
                let place = scenario.places.remove(&old);
                scenario.places.extend(place.map(|it| (name.to_owned(), it)));
                references(scenario).collect()
            }
            Kind::Line => scenario.lines.iter_mut().map(|it| &mut it.name).collect(),
            Kind::Site => scenario.counts.iter_mut().map(|it| &mut it.name).collect(),
        };
        let is_same = |it: &str| {
            it == old || self.kind == Kind::Place && it.to_lowercase() == old.to_lowercase()
        };
        uses.into_iter().filter(|it| is_same(it)).for_each(|it| name.clone_into(it));
    }
}

/// Every name by which a scenario may refer to a place.
fn references(
    Scenario { sources, traffic, events, areas, .. }: &mut Scenario,
) -> impl Iterator<Item = &mut String> {
    let sources = sources.iter_mut().flat_map(|it| {
        it.to.0.iter_mut().chain([&mut it.from]).chain(it.stops.iter_mut().map(|stop| &mut stop.at))
    });
    let traffic = traffic.iter_mut().flat_map(|it| it.to.0.iter_mut().chain([&mut it.from]));
    let events = events.iter_mut().flat_map(|it| {
        [&mut it.close, &mut it.open, &mut it.empty, &mut it.evacuate]
            .into_iter()
            .flatten()
            .chain(&mut it.to.0)
    });
    sources.chain(traffic).chain(events).chain(areas)
}
