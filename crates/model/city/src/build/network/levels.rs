//! Finds where each link changes level.
//!
//! A node has one level. A link of another level stays on the node's level until it is clear of the
//! other roads there. It then changes level at a joint: a cut across its whole width.

use flaneur_geom::Frame;

use super::{Network, half_width_of};
use crate::{End, Stretch};

/// The distance from the last overlap at a node to the joint, in metres.
const JOINT_GAP: f64 = 0.3;
/// A link enters its own level only if it can stay there for this many metres.
const SHORTEST_STRETCH: f64 = 1.0;
/// The greatest fraction of a link's lane length that may lie on the level of one end.
const LONGEST_STUB: f64 = 0.45;

/// A cut across a link at which it changes level.
pub(crate) struct Joint {
    pub link: usize,
    pub frame: Frame,
    /// The level before it and the level after it.
    pub levels: [i8; 2],
}

pub(super) fn join(network: &mut Network) {
    let mut clear: Vec<[f64; 2]> =
        network.links.iter().map(|link| [link.ends[0].along, link.ends[1].along]).collect();
    for &[a, b] in &network.meets {
        for [own, other] in [[a, b], [b, a]] {
            let reach = network
                .overlap([own, other], half_width_of(network.links[other.link].sides(other.along)));
            let [start, finish] = &mut clear[own.link];
            if own.along <= reach {
                *start = start.max(own.along + reach);
            }
            if own.along >= network.links[own.link].skeleton.length() - reach {
                *finish = finish.min(own.along - reach);
            }
        }
    }

    for (index, link) in network.links.iter_mut().enumerate() {
        let homes = End::BOTH
            .map(|end| network.nodes[network.link_drafts[index].nodes[end as usize]].level);
        let (span, length) = (link.span(), link.skeleton.length());
        let longest = (span.end - span.start) * LONGEST_STUB;
        let from = (clear[index][0] + JOINT_GAP).min(span.start + longest);
        let to = (clear[index][1] - JOINT_GAP).max(span.end - longest);
        let stays = homes.contains(&link.level) || to - from >= SHORTEST_STRETCH;
        let parts = match stays {
            true => vec![(from, homes[0]), (to, link.level), (length, homes[1])],
            false => vec![(from.midpoint(to), homes[0]), (length, homes[1])],
        };
        for (end, level) in parts {
            match link.stretches.last_mut() {
                Some(last) if last.level == level => last.along.end = end,
                last => {
                    let start = last.map_or(0.0, |last| last.along.end);
                    link.stretches.push(Stretch { along: start..end, level });
                }
            }
        }
        network.joints.extend(link.stretches.windows(2).map(|pair| Joint {
            link: index,
            frame: link.skeleton.frame(pair[0].along.end),
            levels: [pair[0].level, pair[1].level],
        }));
    }
}
