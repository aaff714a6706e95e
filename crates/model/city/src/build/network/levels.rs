//! Says where each link changes level.
//!
//! A node has one level. A link of another level keeps the node's until it is clear of all else
//! there, and changes at a joint: a cut across its whole width.

use flaneur_geom::Frame;

use super::{Network, half_width_of};
use crate::{End, Stretch};

/// How far past the last thing at its node a joint lies, in metres.
const JOINT_GAP: f64 = 0.3;
/// A link spends at least this far on its own level, in metres, or does not go there at all.
const SHORTEST_STRETCH: f64 = 1.0;
/// Each end's stretch takes at most this share of a link's lanes.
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
        let homes =
            End::BOTH.map(|end| network.nodes[network.courses[index].nodes[end as usize]].level);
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
