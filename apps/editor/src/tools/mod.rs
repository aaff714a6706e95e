//! What the pointer does on the map. A new tool is a [`Tool`] and a line in `tools!`.

mod block;
mod canvas;
mod connector;
mod fence;
mod fill;
mod furniture;
mod lights;
mod marker;
mod measure;
mod opening;
mod road;
mod route;
mod select;
mod sketch;
mod snap;
mod transit;
mod turns;
mod underlay;
mod venue;

use egui::Key;
use flaneur_plan::Plan;

use crate::command::Command;
use crate::icons::Icon;
pub(crate) use canvas::{Canvas, Selection};
pub(crate) use select::whole_streets;
use sketch::Sketch;
pub(crate) use snap::Snapping;

/// The result of a user's action. An error is a sentence that says what to do instead.
pub(crate) type Outcome = Result<(), &'static str>;

pub(crate) trait Tool {
    /// One line on how to use the tool in its current state.
    fn hint(&self) -> &'static str;

    /// Shows the tool's settings, on the bar above the map.
    fn options(&mut self, _ui: &mut egui::Ui, _plan: &Plan) -> Option<Command> {
        None
    }

    /// Handles the pointer, edits the plan, and previews what a click would do.
    fn interact(&mut self, canvas: &mut Canvas) -> Outcome;

    /// The tool's sketch, if it has one.
    fn sketch(&mut self) -> Option<&mut Sketch> {
        None
    }

    /// Discards unfinished work, and returns whether there was any.
    fn cancel(&mut self) -> bool {
        self.sketch().is_some_and(Sketch::clear)
    }

    /// Whether the tool has taken the current drag. Any other drag pans the map.
    fn is_dragging(&self) -> bool {
        false
    }
}

macro_rules! tools {
    ($($kind:ident, $field:ident: $tool:ty, $name:literal, $icon:ident, $key:ident, $about:literal;)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub(crate) enum ToolKind {
            #[default]
            $($kind,)*
        }

        impl ToolKind {
            /// Each tool with its name, shortcut and description.
            pub const ALL: &[(Self, &str, Key, &str)] = &[$((Self::$kind, $name, Key::$key, $about),)*];

            pub fn icon(self) -> Icon {
                match self {
                    $(Self::$kind => Icon::$icon,)*
                }
            }
        }

        /// Every tool, with the settings that it was left with.
        #[derive(Default)]
        pub(crate) struct Tools {
            pub kind: ToolKind,
            $(pub $field: $tool,)*
        }

        impl Tools {
            pub fn active(&mut self) -> &mut dyn Tool {
                match self.kind {
                    $(ToolKind::$kind => &mut self.$field,)*
                }
            }
        }
    };
}

tools! {
    Select, select: select::Select, "Select", MousePointer2, V, "Select, move and reshape";
    Road, road: road::DrawRoad, "Road", Road, R, "Draw a street, path or track";
    Roundabout, roundabout: road::Roundabout, "Roundabout", RefreshCcwDot, O, "Turn a junction into a roundabout";
    Split, split: road::Split, "Split", Scissors, X, "Cut a road in two";
    Crossing, crossing: marker::Crossing, "Crossing", Footprints, C, "Put a crossing on a road";
    Sign, sign: marker::Signpost, "Sign", Signpost, S, "Put a sign, lights or bollards on a road";
    Turns, turns: turns::Turns, "Turns", Split, T, "Link lanes and ban turns at a junction";
    Lights, lights: lights::Lights, "Lights", Timer, G, "Time traffic lights, singly or as a green wave";
    Line, line: transit::DrawLine, "Bus, tram", Bus, H, "Draw a bus or tram line and its stops";
    Block, block: block::DrawBlock, "Block", Building2, B, "Draw a building, park, square or hole";
    Fill, fill: fill::Fill, "Fill", PaintBucket, F, "Fill a loop of roads with buildings or a park";
    Group, group: block::DrawGroup, "Name", Tag, N, "Draw around things to name a block or quarter";
    Zone, zone: block::DrawZone, "Zone", SquareDashed, Z, "Draw where people appear or leave";
    Door, door: opening::Opening, "Door, gate", DoorOpen, D, "Put a door in a wall or a gate in a fence";
    Fence, fence: fence::Fence, "Fence", Fence, W, "Draw a fence, rail, hedge or wall";
    Furniture, furniture: furniture::Furniture, "Furniture", TreeDeciduous, U, "Place trees, lamps and benches";
    Venue, venue: venue::PlaceVenue, "Shop, office", Store, E, "Place a shop, restaurant, office, school, hotel, sight or station";
    Connector, connector: connector::DrawConnector, "Stairs, lift", ArrowUpDown, K, "Join levels by stairs, an escalator or a lift, or place a ticket gate";
    Mesh, mesh: furniture::PlaceMesh, "Mesh", Box, M, "Place a glTF or OBJ mesh";
    Underlay, underlay: underlay::PlaceUnderlay, "Underlay", Image, Y, "Place a scanned map to trace";
    Ruler, ruler: measure::Ruler, "Ruler", Ruler, L, "Measure lengths and areas";
    Probe, probe: route::RouteTool, "Route", Route, P, "See which way somebody would walk";
}

impl ToolKind {
    /// Whether the tool adds to the city.
    pub fn builds(self) -> bool {
        !matches!(self, Self::Select | Self::Underlay | Self::Ruler | Self::Probe)
    }
}
