//! The commands that menus, buttons and keyboard shortcuts can issue.

use egui::{Key, KeyboardShortcut, Modifiers};

const NONE: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

macro_rules! commands {
    ($($command:ident $name:literal $(, $modifiers:ident $key:ident)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum Command {
            $($command,)*
        }

        impl Command {
            pub const ALL: &[Self] = &[$(Self::$command,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$command => $name,)*
                }
            }

            pub fn shortcut(self) -> Option<KeyboardShortcut> {
                match self {
                    $(Self::$command => None$(.or(Some(KeyboardShortcut::new($modifiers, Key::$key))))?,)*
                }
            }
        }
    };
}

commands! {
    New "New", CTRL N;
    Open "Open…", CTRL O;
    Generate "Generate a town…";
    Save "Save", CTRL S;
    SaveAs "Save as…", CTRL_SHIFT S;
    Import "Import a map or GIS layer…", CTRL I;
    ChooseUnderlay "Underlay…";
    RemoveUnderlay "Remove the underlay";
    ChooseTerrain "Terrain…";
    RemoveTerrain "Remove the terrain";
    ChooseMesh "Mesh…";
    ChooseCounts "Counts…";
    Export "Export…", CTRL E;
    ExportReport "Export the report…";
    ExportLayer "Export a GIS layer…";
    Quit "Quit", CTRL Q;
    Undo "Undo", CTRL Z;
    Redo "Redo", CTRL_SHIFT Z;
    Cut "Cut", CTRL X;
    Copy "Copy", CTRL C;
    Paste "Paste", CTRL V;
    Delete "Delete", NONE Delete;
    SelectAll "Select all", CTRL A;
    RotateLeft "Rotate left", NONE OpenBracket;
    RotateRight "Rotate right", NONE CloseBracket;
    Find "Find…", CTRL F;
    SelectStreet "Select the whole street";
    CloseToCars "Close to cars";
    OpenToCars "Open to cars";
    FillEmptyBlocks "Fill all empty blocks";
    Join "Join", NONE J;
    Reverse "Reverse", CTRL R;
    Bridge "Raise to a bridge", NONE PageUp;
    Tunnel "Lower to a tunnel", NONE PageDown;
    OnGround "Put on the ground";
    Pedestrianise "Pedestrianise…", CTRL P;
    Fit "Whole plan", NONE Home;
    FitSelection "Selection", NONE End;
    Pane "3D pane", NONE F3;
    Play "Play", NONE F5;
    Run "Run", NONE F6;
    Shortcuts "Keyboard shortcuts", NONE F1;
    Guide "Draw your first street";
}

impl Command {
    /// Its shortcut as it is printed on the keys, or nothing.
    pub fn keys(self, context: &egui::Context) -> String {
        let text = self.shortcut().map(|it| context.format_shortcut(&it)).unwrap_or_default();
        text.replace("OpenBracket", "[").replace("CloseBracket", "]").replace("Page", "Page ")
    }
}
