//! Writes CSV in which a spreadsheet reads every name as text.

use std::borrow::Cow;

use flaneur_geom::Projection;
use flaneur_sim::Legend;

use crate::Figures;
use crate::measure::CompletedTrip;

/// One value of a row.
pub(crate) enum Cell<'a> {
    Text(Cow<'a, str>),
    Number(Option<f64>),
    /// Text that the program made, which is written unescaped.
    Code(String),
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<f64> for Cell<'_> {
    fn from(number: f64) -> Self {
        Self::Number(Some(number))
    }
}

impl Cell<'_> {
    fn written(self) -> String {
        match self {
            // A spreadsheet would take these for a formula; after an apostrophe they are text.
            Self::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
                format!("'{text}")
            }
            Self::Text(text) => text.into_owned(),
            Self::Number(number) => {
                number.map(|it| ((it * 1e4).round() / 1e4 + 0.0).to_string()).unwrap_or_default()
            }
            Self::Code(code) => code,
        }
    }
}

pub(crate) fn csv<'a>(
    headings: impl IntoIterator<Item = &'a str>,
    rows: impl IntoIterator<Item = Vec<Cell<'a>>>,
) -> Vec<u8> {
    const IN_MEMORY: &str = "writing to memory cannot fail";
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in std::iter::once(headings.into_iter().map(Cell::from).collect()).chain(rows) {
        writer.write_record(row.into_iter().map(Cell::written)).expect(IN_MEMORY);
    }
    writer.into_inner().expect(IN_MEMORY)
}

impl Figures {
    /// A row for each figure.
    pub fn to_csv(&self) -> Vec<u8> {
        csv(["figure", "value"], self.iter().map(|(name, value)| vec![name.into(), value.into()]))
    }
}

pub(crate) fn trips(
    completed: &[CompletedTrip],
    legend: &Legend,
    projection: Option<&Projection>,
) -> Vec<u8> {
    const HEADINGS: [&str; 15] = [
        "id",
        "source",
        "exit",
        "profile",
        "free_speed",
        "due_s",
        "set_out_s",
        "arrived_s",
        "walked_m",
        "waiting_s",
        "whole",
        "from_x",
        "from_y",
        "to_x",
        "to_y",
    ];
    const IN_DEGREES: [&str; 4] = ["from_lon", "from_lat", "to_lon", "to_lat"];
    fn name(names: &[String], number: Option<u32>) -> Cell<'_> {
        number.map_or("", |number| &names[number as usize]).into()
    }
    let row = |trip: &CompletedTrip| {
        let it = trip.itinerary;
        let names = [
            name(&legend.sources, it.source),
            name(&legend.exits, trip.exit),
            name(&legend.profiles, Some(it.profile.into())),
        ];
        let numbers = [
            it.free_speed.into(),
            it.due.into(),
            trip.set_out,
            trip.arrived,
            trip.walked,
            trip.waited,
            u8::from(it.is_whole).into(),
        ];
        let ends = [0, 1].map(|end| trip.ends.map(|it| it[end]));
        let metres =
            ends.into_iter().flat_map(|at| [0, 1].map(|axis| Cell::Number(at.map(|it| it[axis]))));
        let places = projection.into_iter().flat_map(|it| ends.map(|at| it.unproject(at?)));
        let degrees = places.flat_map(|it| [it.map(|it| it.lon), it.map(|it| it.lat)]);
        let degrees =
            degrees.map(|it| Cell::Code(it.map(|it| format!("{it:.7}")).unwrap_or_default()));
        std::iter::once(f64::from(trip.id).into())
            .chain(names)
            .chain(numbers.map(Cell::from))
            .chain(metres)
            .chain(degrees)
            .collect()
    };
    let headings =
        HEADINGS.into_iter().chain(IN_DEGREES.into_iter().filter(|_| projection.is_some()));
    csv(headings, completed.iter().map(row))
}

/// Adds a byte order mark to CSV that is not ASCII. Excel misreads it otherwise.
pub(crate) fn with_excel_bom(csv: Vec<u8>) -> Vec<u8> {
    if csv.is_ascii() { csv } else { ["\u{feff}".as_bytes(), &csv].concat() }
}
