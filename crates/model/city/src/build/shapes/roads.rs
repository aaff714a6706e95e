//! Draws links: their lanes, the crossings over them, and where they change level.

use std::ops::Range;

use flaneur_geom::arrangement::Figure;
use flaneur_geom::{Bounds, BoundsIndex, DVec2, Frame, GridPoint, Skeleton};
use flaneur_plan::{Area, BarrierKind, Building, CrossingKind, Lane, RoadClass, Structure};

use super::{Attributes, Claim, Drawing, Priority, Restriction, Role, Shape, Way, fingerprint};
use crate::build::crossings::Crossings;
use crate::build::network::{Joint, Network};
use crate::{
    Arm, CrossingId, End, Function, Heights, LaneId, Link, LinkId, Owner, RegionKind, Stretch,
    Surface, Walk, WalkingAccess,
};

/// The depth of the gap that a level leaves beside a joint, in metres.
const ABUTMENT: f64 = 0.25;
/// The distance between samples of a ramp's headroom, in metres.
const RAMP_STEP: f64 = 2.0;
/// The least depth of the ground over a tunnel's ceiling, in metres.
const LEAST_COVER: f64 = 0.3;
/// A bridge that lies deeper under the ground than this, in metres, leaves the ground whole.
const BURIED: f64 = 6.0;
/// The length for which a way that continues a passage passes through buildings too, in metres.
const MOUTH: f64 = 1.5;
/// Parts of a lane shorter than this, in metres, are not drawn.
const SHORTEST: f64 = 0.002;

fn centimetres([left, right]: [f64; 2]) -> u32 {
    ((left - right) * 100.0) as u32
}

/// The claim of a part of a link, ranked by road class and then by position. The rank's last byte
/// is left for the lane index.
pub(super) fn claim_for(
    network: &Network,
    index: usize,
    priority: Priority,
    piece: super::PieceId,
    attributes: Attributes,
) -> Claim {
    let link = &network.links[index];
    // Escalators and steps outrank the paths that overlap them.
    let class = match link.class {
        _ if link.conveyor.is_some() => u8::MAX,
        RoadClass::Steps => u8::MAX - 1,
        class => u8::MAX - 2 - class as u8,
    };
    Claim {
        passes_through_buildings: passes_through_buildings(link),
        width: centimetres(link.sides(link.skeleton.length() / 2.0)),
        ..Claim::new(
            priority,
            u64::from(class) << 40 | u64::from(network.link_drafts[index].order) << 8,
            piece,
            attributes,
        )
    }
}

fn passes_through_buildings(link: &Link) -> bool {
    matches!(link.structure, Structure::Passage | Structure::Tunnel)
        || link.class == RoadClass::Railway
        || (link.level != 0 && link.class.is_for_walking())
}

fn priority(link: &Link, lane: usize, yields: bool) -> Priority {
    match link.class {
        RoadClass::Railway => Priority::Railway,
        RoadClass::Tramway => Priority::Tramway,
        RoadClass::Cycleway => Priority::Cycleway,
        class if class.is_street() && Lane::roadway(&link.lanes).contains(&lane) => {
            Priority::Carriageway
        }
        class if class.is_street() => Priority::Sidewalk,
        _ if yields => Priority::Mouth,
        _ => Priority::Path,
    }
}

/// How far the end of a path is drawn into a wider one that it continues into. The two share no
/// corner, so rounding could otherwise leave a gap between them.
fn overlap_at(network: &Network, index: usize, end: End) -> DVec2 {
    /// In metres.
    const OVERLAP: f64 = 0.004;
    let (link, arm) = (&network.links[index], Arm { link: LinkId::new(index), end });
    let width = |arm: &Arm| centimetres(network.link(*arm).sides(0.0));
    match link.end(end).mitre {
        Some(mitre)
            if !link.class.is_street()
                && network.node(arm).arms.iter().any(|it| width(it) > width(&arm)) =>
        {
            mitre.perp().normalize() * if end == End::Start { OVERLAP } else { -OVERLAP }
        }
        _ => DVec2::ZERO,
    }
}

impl Drawing {
    pub(super) fn link(&mut self, network: &Network, crossings: &Crossings, index: usize) {
        let (link, yielding) = (&network.links[index], &crossings.yielding[index]);
        if link.internal {
            return;
        }
        let span = link.span();
        let mut cuts = vec![span.start, span.end];
        cuts.extend(link.stretches.iter().map(|stretch| stretch.along.end));
        cuts.extend(yielding.iter().flat_map(|range| [range.start, range.end]));
        // A passage may be mapped to end just inside its wall, so the way that continues it opens that.
        let mouths = End::BOTH.map(|end| {
            let arms = &network.node(Arm { link: LinkId::new(index), end }).arms;
            let is_mouth = !passes_through_buildings(link)
                && arms.iter().any(|&arm| network.link(arm).structure == Structure::Passage);
            if is_mouth { MOUTH } else { f64::MIN }
        });
        let outdoors = span.start + mouths[0]..span.end - mouths[1];
        cuts.extend([outdoors.start, outdoors.end]);
        cuts.retain(|cut| (span.start..=span.end).contains(cut));
        cuts.sort_by(f64::total_cmp);
        let piece = |lane: usize| {
            let owner = Owner::Lane(LaneId { link: LinkId::new(index), index: lane as u8 });
            self.piece(format!("{}/{lane}", link.key), owner, Some(link.road))
        };
        let pieces: Vec<_> = (0..link.lanes.len()).map(piece).collect();
        let access = WalkingAccess::new(&link.access, link.barriers());
        let restriction = self.restriction(|| format!("link {}", link.key), access);
        let claim = |lane: usize, priority: Priority| {
            let attributes = Attributes::of_lane(link, link.lanes[lane].kind);
            let claim = claim_for(network, index, priority, pieces[lane], attributes);
            // A street that is closed to walkers has sidewalks only so that they can walk beside it.
            let is_exempt =
                |it: &Restriction| it.is_closed && attributes.kind == RegionKind::Sidewalk;
            let restriction = restriction.filter(|it| !is_exempt(it));
            // Rank by lane too, because a road that doubles back overlaps itself.
            Claim { rank: (priority, claim.rank.1 | lane as u64), restriction, ..claim }
        };
        for cut in cuts.windows(2).filter(|cut| cut[1] - cut[0] > SHORTEST) {
            let middle = cut[0].midpoint(cut[1]);
            let (level, yields) =
                (link.level_at(middle), yielding.iter().any(|range| range.contains(&middle)));
            let mut frames = frames_between(link, cut[0]..cut[1]);
            for end in End::BOTH.into_iter().filter(|&end| cut[end as usize] == link.end(end).along)
            {
                let last = frames.len() - 1;
                frames[[0, last][end as usize]].origin += overlap_at(network, index, end);
            }
            let edges: Vec<_> =
                (0..=link.lanes.len()).map(|edge| link.edge_line(edge, &frames)).collect();
            for lane in 0..link.lanes.len() {
                let mut claim = claim(lane, priority(link, lane, yields));
                claim.passes_through_buildings |= !outdoors.contains(&middle);
                self.strip(&edges[lane], &edges[lane + 1], level, Role::Claim(claim));
            }
        }
        let [left, right] = network.link_drafts[index].apron;
        if left + right > 0.0 && link.stretches.len() == 1 {
            let frames = link.frames(0.0..link.skeleton.length());
            let line =
                |offset: f64| frames.iter().map(|frame| frame.at(offset)).collect::<Vec<_>>();
            let apron = Claim {
                passes_through_buildings: false,
                width: u32::MAX,
                ..claim(0, Priority::Apron)
            };
            self.strip(&line(left), &line(-right), link.stretches[0].level, Role::Claim(apron));
        }
    }

    /// Draws between a link's outer edges.
    fn whole_width(&mut self, link: &Link, frames: &[Frame], level: i8, role: Role) {
        self.strip(
            &link.edge_line(0, frames),
            &link.edge_line(link.lanes.len(), frames),
            level,
            role,
        );
    }

    /// Closes the sides of an escalator or a moving walkway.
    pub(super) fn balustrades(&mut self, link: &Link) {
        let span = link.span();
        for stretch in link.stretches.iter().filter(|_| link.conveyor.is_some()) {
            let along = stretch.along.start.max(span.start)..stretch.along.end.min(span.end);
            for edge in
                [0, link.lanes.len()].into_iter().filter(|_| along.end - along.start > SHORTEST)
            {
                let figure =
                    Figure::line(&link.edge_line(edge, &frames_between(link, along.clone())));
                let role = Role::Barrier { kind: BarrierKind::Rail, yields: false };
                self.shapes.push(Shape { figure, level: stretch.level, role });
            }
        }
    }

    pub(super) fn joint(&mut self, network: &Network, joint: &Joint) {
        let (link, frame) = (&network.links[joint.link], joint.frame);
        let role = Role::Abutment {
            joint: fingerprint(&(GridPoint::nearest(frame.origin), joint.levels)) as u64,
            width: centimetres(link.sides(link.skeleton.length() / 2.0)),
        };
        let shifted = |by: f64| Frame { origin: frame.origin - frame.left.perp() * by, ..frame };
        self.whole_width(link, &[frame, shifted(ABUTMENT)], joint.levels[0], role);
        self.whole_width(link, &[shifted(-ABUTMENT), frame], joint.levels[1], role);
    }

    /// Removes the ground where a bridge or tunnel is too close to it to leave headroom.
    pub(super) fn ramps(&mut self, link: &Link, heights: &Heights) {
        for stretch in link.stretches.iter().filter(|stretch| stretch.level != 0) {
            self.cut_floor(link, stretch, 0, |at, height| {
                let above = height - heights.ground(at);
                match stretch.level {
                    ..0 => -above < link.tunnel_height() + LEAST_COVER,
                    _ => (-BURIED..Building::HEADROOM).contains(&above),
                }
            });
        }
    }

    /// Opens the decks of other levels, each given with its height, where a flight is too close to
    /// them to leave headroom.
    pub(super) fn stairwells(
        &mut self,
        network: &Network,
        index: usize,
        decks: &BoundsIndex<(&Area, f64)>,
    ) {
        let link = &network.links[index];
        if !network.link_drafts[index].road.is_flight() {
            return;
        }
        let Some(bounds) = Bounds::of(link.skeleton.flatten(0.0, 1.0)) else { return };
        let mut near: Vec<_> = decks.touching(bounds).collect();
        near.sort_by(|a, b| a.0.level.cmp(&b.0.level).then(a.1.total_cmp(&b.1)));
        for &(deck, floor) in near {
            for stretch in link.stretches.iter().filter(|it| it.level != deck.level) {
                let side = if stretch.level > deck.level { 1.0 } else { -1.0 };
                self.cut_floor(link, stretch, deck.level, |at, height| {
                    (-LEAST_COVER..Building::HEADROOM + LEAST_COVER)
                        .contains(&(side * (height - floor)))
                        && deck.outline.contains(at)
                });
            }
        }
    }

    /// Removes the floor of a level along the parts of a stretch that `is_close` to it, by their
    /// position and height.
    fn cut_floor(
        &mut self,
        link: &Link,
        stretch: &Stretch,
        level: i8,
        is_close: impl Fn(DVec2, f64) -> bool,
    ) {
        let Range { start, end } = stretch.along;
        let steps = ((end - start) / RAMP_STEP).ceil().max(1.0);
        let along = |step: usize| start + (end - start) * step as f64 / steps;
        let is_cut = |&step: &usize| {
            let middle = along(step).midpoint(along(step + 1));
            is_close(link.skeleton.point_at(middle), link.height(middle))
        };
        let cut: Vec<usize> = (0..steps as usize).filter(is_cut).collect();
        for run in cut.chunk_by(|a, b| a + 1 == *b) {
            let frames = frames_between(link, along(run[0])..along(run[run.len() - 1] + 1));
            self.whole_width(link, &frames, level, Role::Ramp);
        }
    }

    pub(super) fn crossing(&mut self, network: &Network, crossings: &Crossings, index: usize) {
        let crossing = &crossings.all[index];
        let (Some(line), Some((over, _))) =
            (Skeleton::straight(&crossing.line), crossing.crosses.first())
        else {
            return;
        };
        let is_quiet = |(link, _): &(LinkId, _)| {
            matches!(network.links[link.index()].class, RoadClass::Living | RoadClass::Service)
        };
        let is_safe =
            crossing.kind != CrossingKind::Unmarked || crossing.crosses.iter().all(is_quiet);
        let attributes = Attributes {
            function: Function::Lane,
            kind: RegionKind::Crossing,
            surface: Surface::Asphalt,
            walk: if is_safe { Walk::Safe } else { Walk::Risky },
            sunken: true,
            way: Way::Street,
        };
        let element = crossing.element.unwrap_or(network.links[over.index()].road);
        let piece = self.piece(
            crossings.keys[index].clone(),
            Owner::Crossing(CrossingId::new(index)),
            Some(element),
        );
        let place = fingerprint(&GridPoint::nearest(line.point_at(line.length() / 2.0))) as u32;
        let claim = Claim::new(
            Priority::Path,
            (crossing.kind as u64) << 32 | u64::from(place),
            piece,
            attributes,
        );
        // A crossing that a path makes has the rules of that path.
        let is_own = |link: usize| {
            let link = &network.links[link];
            Some(link.road) == crossing.element && !link.class.is_street()
        };
        let path = network.skeleton_index.nearest(
            line.point_at(line.length() / 2.0),
            crossing.width,
            is_own,
        );
        let access = path.and_then(|(chord, _)| {
            let path = &network.links[chord.skeleton];
            WalkingAccess::new(&path.access, path.barriers())
        });
        let restriction = self.restriction(|| crossings.keys[index].clone(), access);
        let [left, right] = [0.5, -0.5].map(|side| line.flatten(side * crossing.width, 1.0));
        self.strip(&left, &right, crossing.level, Role::Crossing(Claim { restriction, ..claim }));
    }
}

/// A link's frames over a range. The end frames match those of the adjacent ranges exactly.
fn frames_between(link: &Link, along: Range<f64>) -> Vec<Frame> {
    let mut frames = link.frames(along.clone());
    let last = frames.len() - 1;
    if along.start > 0.0 {
        frames[0] = link.skeleton.frame(along.start);
    }
    if along.end < link.skeleton.length() {
        frames[last] = link.skeleton.frame(along.end);
    }
    frames
}
