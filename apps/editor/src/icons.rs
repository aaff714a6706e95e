//! Icons, which are the letters of the Lucide font.

use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use egui::{Align2, Color32, FontData, FontFamily, FontId, Pos2, Ui};
pub(crate) use lucide_icons::Icon;

const FONT: &str = "lucide";
/// The side of an icon, in points.
pub(crate) const SIZE: f32 = 16.0;

/// Paints an icon. The first call only loads the font, for the next frame.
pub(crate) fn paint(ui: &Ui, centre: Pos2, icon: Icon, color: Color32) {
    let family = FontFamily::Name(FONT.into());
    if ui.fonts(|fonts| fonts.families().contains(&family)) {
        ui.painter().text(
            centre,
            Align2::CENTER_CENTER,
            char::from(icon),
            FontId::new(SIZE, family),
            color,
        );
    } else {
        let families = vec![InsertFontFamily { family, priority: FontPriority::Highest }];
        ui.ctx().add_font(FontInsert::new(
            FONT,
            FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES),
            families,
        ));
        ui.ctx().request_repaint();
    }
}
