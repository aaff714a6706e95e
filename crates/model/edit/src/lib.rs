//! The operations behind the editor's tools and commands, for any program to call.
//!
//! Most take a plan and return an [`Edit`](flaneur_plan::Edit), which the caller applies, with or
//! without a history.
//!
//! ```
//! use flaneur_geom::DVec2;
//! use flaneur_plan::{Plan, Road, RoadClass, Side};
//!
//! let mut plan = Plan::default();
//! for direction in [DVec2::X, DVec2::Y] {
//!     let points = vec![direction * -80.0, direction * 80.0];
//!     let street = Road::new(points, RoadClass::Residential, Side::Right);
//!     plan.apply(flaneur_edit::add_drawn_road(&plan, &street));
//! }
//! plan.apply(flaneur_edit::add_roundabout(&plan, DVec2::ZERO, 15.0));
//! assert_eq!(plan.roads().count(), 5); // Four arms and the ring.
//! ```

mod blocks;
mod cross_sections;
mod cut_off;
mod draft;
mod heights;
mod joining;
mod paste;
mod pedestrianise;
mod placement;
mod roads;
mod roundabout;
mod section;
mod section_edit;
pub mod shape;
mod sidewalks;
mod signals;
mod turns;
pub mod vertices;

pub use blocks::{Filling, fill_block, fill_empty_blocks, next_group_name};
pub use cross_sections::{PRESETS, Preset, is_travelled, min_width};
pub use cut_off::{CutOff, cut_off};
pub use draft::remove;
pub use heights::set_height;
pub use joining::add_drawn_road;
pub use paste::{merge, paste};
pub use pedestrianise::{Exceptions, pedestrianised};
pub use placement::{align_underlay, points_along, rotate, row_of, valid_levels};
pub use roads::{join_roads, reverse_roads, set_road_level, split_road};
pub use roundabout::add_roundabout;
pub use section::{Room, Section};
pub use section_edit::{SectionEdit, edit_sections};
pub use sidewalks::with_wider_sidewalks;
pub use signals::{add_green_wave, rename_signal_group, split_signal_group};
pub use turns::{LaneEnd, Movement, lane_ends};
