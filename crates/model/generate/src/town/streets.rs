//! The street plan: a lattice that is bent, thinned, and led out to the edge of the map.

use std::f64::consts::TAU;

use flaneur_geom::{DVec2, Polygon};
use flaneur_plan::{Direction, Lane, LaneKind, Marker, MarkerKind, Road, RoadClass, Side, Sign};

use crate::random::Rng;

/// The usual distance between streets, in metres.
const SPACING: f64 = 92.0;
/// The width of the open land around the lattice, in metres.
const OUTSKIRTS: f64 = 90.0;
/// The amplitude and the wavelength of the lattice's bending, in metres.
const WAVE: (f64, f64) = (17.0, 430.0);
/// The number of streets from one park to the next.
const PARK_PERIOD: i32 = 7;
/// The number of streets from one main street to the next.
const MAIN_PERIOD: i32 = 5;
/// The radius of the roundabout's centre line, in metres.
const ROUNDABOUT: f64 = 16.0;

const NAMES: [&str; 14] = [
    "Mill", "Orchard", "Bridge", "Chapel", "Weavers", "Linden", "Harbour", "Bell", "Garden",
    "Foundry", "Meadow", "Coopers", "Willow", "Station",
];

/// A crossing of the lattice, by column and row. The square lies north-east of `[0, 0]`.
type Node = [i32; 2];

pub(super) struct Lattice {
    /// The first and last column, which are also the first and last row.
    first: i32,
    last: i32,
    spacing: f64,
    half_size: f64,
    phases: [f64; 2],
}

impl Lattice {
    pub fn new(size: f64, rng: &mut Rng) -> Self {
        let blocks = ((size - 2.0 * OUTSKIRTS) / SPACING).round().max(3.0);
        let first = -(blocks as i32 - 1) / 2;
        let (spacing, phases) =
            ((size - 2.0 * OUTSKIRTS) / blocks, [0; 2].map(|_| rng.range(0.0..TAU)));
        Self { first, last: first + blocks as i32, spacing, half_size: size / 2.0, phases }
    }

    /// How far the lattice extends from the centre, in metres.
    pub fn built_radius(&self) -> f64 {
        self.half_size - OUTSKIRTS
    }

    /// A point inside the block that becomes the square.
    pub fn square(&self) -> DVec2 {
        self.at(DVec2::splat(0.5))
    }

    pub fn is_park(&self, block: &Polygon) -> bool {
        let guess = (block.centroid() + self.built_radius()) / self.spacing + f64::from(self.first);
        let near = [guess.floor(), guess.ceil()]
            .into_iter()
            .flat_map(|x| [guess.floor(), guess.ceil()].map(|y| [x.x as i32, y.y as i32]));
        near.filter(|&node| self.is_in_park(node)).any(|node| block.contains(self.node(node)))
    }

    /// Whether a node is the centre of a park, which takes the four blocks around it.
    fn is_in_park(&self, node: Node) -> bool {
        let is_inner = node.iter().all(|&line| self.first < line && line < self.last);
        let is_small_town = self.last < 3;
        let anchor = if is_small_town { [self.last - 1, self.first + 1] } else { [2, -1] };
        let beside_square = node.iter().all(|line| (0..=1).contains(line));
        is_inner
            && !beside_square
            && (0..2).all(|axis| (node[axis] - anchor[axis]).rem_euclid(PARK_PERIOD) == 0)
    }

    fn at(&self, place: DVec2) -> DVec2 {
        let flat = (place - f64::from(self.first)) * self.spacing - self.built_radius();
        let wave = |across: f64, phase: f64| WAVE.0 * (TAU * across / WAVE.1 + phase).sin();
        flat + DVec2::new(
            wave(flat.y + 0.3 * flat.x, self.phases[0]),
            wave(flat.x - 0.3 * flat.y, self.phases[1]),
        )
    }

    fn node(&self, [column, row]: Node) -> DVec2 {
        self.at(DVec2::new(column.into(), row.into()))
    }

    fn roundabout(&self) -> Node {
        [0, self.first]
    }

    pub fn roads(&self, rng: &mut Rng) -> Vec<Road> {
        let mut roads = Vec::new();
        for axis in 0..2 {
            for line in self.first..=self.last {
                roads.extend(self.street(axis, line, rng));
            }
        }
        roads.extend(self.fork());
        roads.push(self.ring());
        roads
    }

    /// The roads of one row (axis 0) or column (axis 1).
    fn street(&self, axis: usize, line: i32, rng: &mut Rng) -> Vec<Road> {
        let node = |step: i32| if axis == 0 { [step, line] } else { [line, step] };
        let is_edge = line == self.first || line == self.last;
        let is_main = line.rem_euclid(MAIN_PERIOD) == 0;
        let class = match (is_main, axis) {
            (true, 0) => RoadClass::Secondary,
            (true, _) => RoadClass::Tertiary,
            _ => RoadClass::Residential,
        };
        let mut runs: Vec<(RoadClass, Vec<Node>)> = Vec::new();
        let reach = i32::from(is_main);
        for step in self.first - reach..self.last + reach {
            let ends = [node(step), node(step + 1)];
            let by_square = ends.iter().flatten().all(|line| (0..=1).contains(line));
            // Only columns are thinned, and never two side by side, so that no block grows large.
            let is_thinned = axis == 1
                && !is_main
                && !is_edge
                && line % 2 != 0
                && !by_square
                && rng.bernoulli(0.3);
            let touches_park =
                |offset: i32| ends.iter().any(|&[x, y]| self.is_in_park([x + offset, y]));
            if touches_park(0) || (is_thinned && !touches_park(1) && !touches_park(-1) && step != 0)
            {
                continue;
            }
            let class =
                if by_square && !is_main && axis == 0 { RoadClass::Pedestrian } else { class };
            match runs.last_mut() {
                Some((last, run))
                    if *last == class
                        && run.last() == Some(&ends[0])
                        && ends[0] != self.roundabout() =>
                {
                    run.push(ends[1])
                }
                _ => runs.push((class, ends.into())),
            }
        }
        let word = NAMES[(2 * line + axis as i32).rem_euclid(NAMES.len() as i32) as usize];
        let name = match class {
            RoadClass::Secondary => format!("{word} Avenue"),
            _ => format!("{word} {}", if axis == 0 { "Street" } else { "Road" }),
        };
        runs.into_iter().map(|(class, run)| self.road(class, &name, &run)).collect()
    }

    fn road(&self, class: RoadClass, name: &str, run: &[Node]) -> Road {
        let point = |(index, &node): (usize, &Node)| {
            let (at, neighbour) = (self.node(node), run[if index == 0 { 1 } else { index - 1 }]);
            let is_beyond = node.iter().any(|line| !(self.first..=self.last).contains(line));
            match node == self.roundabout() {
                true => self.ring_point(neighbour),
                false if is_beyond => {
                    self.node(neighbour) + (at - self.node(neighbour)).normalize() * 1.5 * OUTSKIRTS
                }
                false => at,
            }
        };
        let mut road = named(run.iter().enumerate().map(point).collect(), class, name);
        let has_lights = |node: &&Node| {
            node.iter().all(|line| line.rem_euclid(MAIN_PERIOD) == 0) && **node != self.roundabout()
        };
        let lights = run[1..run.len() - 1]
            .iter()
            .filter(has_lights)
            .filter(|_| class == RoadClass::Secondary);
        road.markers = lights
            .map(|&node| Marker::new(self.node(node), MarkerKind::Sign(Sign::Signal)))
            .collect();
        road
    }

    /// Where the street towards a neighbouring node leaves the roundabout.
    fn ring_point(&self, towards: Node) -> DVec2 {
        let centre = self.node(self.roundabout());
        centre + (self.node(towards) - centre).normalize() * ROUNDABOUT
    }

    fn ring(&self) -> Road {
        let [x, y] = self.roundabout();
        let round = [[x + 1, y], [x, y + 1], [x - 1, y], [x, y - 1], [x + 1, y]];
        let mut ring = named(
            round.map(|node| self.ring_point(node)).into(),
            RoadClass::Tertiary,
            "The Circus",
        );
        ring.roundabout = true;
        ring.lanes = vec![
            Lane::new(LaneKind::Car, 5.5, Direction::Forward),
            Lane::new(LaneKind::Sidewalk, 3.0, Direction::Both),
        ];
        ring
    }

    /// A road from the west that forks round a green.
    fn fork(&self) -> [Road; 3] {
        let (row, west) = (f64::from(self.last - 1), f64::from(self.first));
        let out = |metres: f64, row: f64| self.at(DVec2::new(west - metres / self.spacing, row));
        let parting = out(0.62 * OUTSKIRTS, row + 0.5);
        let prong = |end: f64, name: &str| {
            let bend = out(0.33 * OUTSKIRTS, row + 0.5 + (end - 0.5) * 0.72);
            named(vec![parting, bend, out(0.0, row + end)], RoadClass::Residential, name)
        };
        let stem = named(
            vec![out(1.5 * OUTSKIRTS, row + 0.5), parting],
            RoadClass::Residential,
            "Heath Lane",
        );
        [stem, prong(0.0, "Lower Green"), prong(1.0, "Upper Green")]
    }
}

fn named(points: Vec<DVec2>, class: RoadClass, name: &str) -> Road {
    let mut road = Road::new(points, class, Side::Right);
    (road.name, road.smooth) = (Some(name.into()), true);
    let sidewalk = match class {
        RoadClass::Secondary => 4.5,
        RoadClass::Pedestrian => 10.0,
        _ => 3.0,
    };
    road.lanes
        .iter_mut()
        .filter(|lane| lane.kind == LaneKind::Sidewalk)
        .for_each(|lane| lane.width = sidewalk);
    road
}
