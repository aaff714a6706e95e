//! Reads a CSV table of the people or vehicles that were counted in the streets.

use std::path::Path;

use flaneur_file::{Field, FileError, Place, Row, match_fields, parse_number, read_csv};
use flaneur_geom::LonLat;
use glam::DVec2;

use super::check::check_range;
use super::notation::{Notation, parse_time};
use super::table::{END, MAX_HEADER_ROW, START, cell, parse_count, split_header};
use super::values::DAY;
use super::{Point, Time};
use super::{Scenario, StatedCount};

/// The most rows in a table.
pub(super) const MAX_ROWS: usize = 20_000;
/// The radius of a site that states none, in metres.
const USUAL_RADIUS: f64 = 15.0;

/// The columns that are read, in the order of [`Column`].
const FIELDS: [Field; 15] = [
    Field::new("name", "site sitename location locationname sensor sensorname counter station"),
    Field::new("count", "counts volume flow people persons pedestrians").suggested_by("total"),
    START,
    END,
    Field::new("lon", "longitude lng long lon1"),
    Field::new("lat", "latitude lat1"),
    Field::new("x", "x1"),
    Field::new("y", "y1"),
    Field::new("lon2", "longitude2 lng2"),
    Field::new("lat2", "latitude2"),
    Field::new("x2", ""),
    Field::new("y2", ""),
    Field::new("radius", "radiusm"),
    Field::new("direction", "heading bearing dir"),
    Field::new("mode", "").suggested_by("vehicles cars vehicletype class"),
];

#[derive(Clone, Copy)]
enum Column {
    Name,
    Count,
    Start,
    End,
    Lon,
    Lat,
    X,
    Y,
    Lon2,
    Lat2,
    X2,
    Y2,
    Radius,
    Direction,
    Mode,
}

/// The people or vehicles that passed one site in one period.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Count {
    /// The line of the file that it is on, or its number from 1 among a scenario's `counts`.
    pub line: usize,
    /// The site's name.
    pub name: String,
    /// The centre of the site, or one end of its screenline.
    pub at: Point,
    /// The other end of its screenline. With none, all who came within `radius` were counted.
    pub to: Option<Point>,
    /// In metres.
    pub radius: f64,
    /// The unit direction of those who were counted; `None` for all directions.
    pub direction: Option<DVec2>,
    /// Whether motor vehicles were counted, and not people on foot.
    pub is_of_vehicles: bool,
    /// The start and the end of the period in seconds after midnight. The end may be in the next day.
    pub period: [f64; 2],
    /// How many passed.
    pub count: f64,
}

impl From<Count> for StatedCount {
    fn from(
        Count { name, at, to, radius, direction, is_of_vehicles, period, count, .. }: Count,
    ) -> Self {
        let [start, end] = period.map(|it| Time::Clock(it % DAY));
        let direction = direction.map(|it| {
            ((90.0 - it.to_angle().to_degrees()) * 100.0).round().rem_euclid(36_000.0) / 100.0
        });
        let radius = (radius != USUAL_RADIUS).then_some(radius);
        Self { name, at, start, end, count, to, radius, direction, vehicles: is_of_vehicles }
    }
}

impl Scenario {
    /// Its `counts`, as if they were read from a table.
    pub fn listed_counts(&self) -> Vec<Count> {
        let count = |(line, stated): (usize, &StatedCount)| {
            let StatedCount { name, at, start, end, count, to, radius, direction, vehicles } =
                stated.clone();
            let [start, end] =
                [start, end].map(|it| (self.start_of_day() + self.seconds_to(it)) % DAY);
            let period = [start, if end > start { end } else { end + DAY }];
            let (radius, direction) =
                (radius.unwrap_or(USUAL_RADIUS), direction.map(along_bearing));
            Count { line, name, at, to, radius, direction, is_of_vehicles: vehicles, period, count }
        };
        (1..).zip(&self.counts).map(count).collect()
    }
}

/// The unit direction of a bearing in degrees.
fn along_bearing(bearing: f64) -> DVec2 {
    DVec2::from_angle((90.0 - bearing).to_radians())
}

/// A table's header, and the column of each of the [`FIELDS`].
struct Layout<'a> {
    header: &'a [String],
    columns: Vec<Option<usize>>,
    /// The notation of the bare times under a heading that states none.
    notation: Option<Notation>,
}

impl Count {
    /// Reads all counts of a file. A row with an empty count, as from a broken sensor, is skipped.
    pub fn read_all(path: &Path) -> Result<Vec<Self>, FileError> {
        let table = read_csv(path)?;
        let top = table.iter().take(MAX_HEADER_ROW).position(is_header).ok_or_else(|| {
            let cause = "expected a heading with the columns name, lon, lat, start, end and count";
            FileError::at(path, Place::Line(1), cause)
        })?;
        let ((line, header), body) = (&table[top], &table[top + 1..]);
        if body.len() > MAX_ROWS {
            return Err(FileError::new(
                path,
                format!("a table may have {MAX_ROWS} counts at most"),
            ));
        }
        let body: Vec<&Row> = body.iter().filter(|row| row.1 != *header).collect();
        let layout = Layout::of(header, &body)
            .map_err(|cause| FileError::at(path, Place::Line(*line), cause))?;
        let count = |(line, cells): &Row| {
            let read = layout.count(*line, cells).transpose()?;
            Some(read.map_err(|cause| FileError::at(path, Place::Line(*line), cause)))
        };
        let counts: Vec<Self> = body.into_iter().filter_map(count).collect::<Result<_, _>>()?;
        if counts.is_empty() {
            return Err(FileError::new(path, "the table has no counts"));
        }
        Ok(counts)
    }
}

/// Whether a row names a count and a coordinate.
fn is_header((_, cells): &Row) -> bool {
    let names = |column: Column| {
        cells.iter().any(|it| FIELDS[column as usize].is_suggested_by(split_header(it).0))
    };
    names(Column::Count) && (names(Column::Lon) || names(Column::X))
}

impl<'a> Layout<'a> {
    fn of(header: &'a [String], body: &[&Row]) -> Result<Self, String> {
        use Column::*;
        let values = |column| body.iter().map(move |(_, cells)| cell(cells, column));
        let names: Vec<&str> = header.iter().map(|it| split_header(it).0).collect();
        let columns =
            match_fields(&FIELDS, &names, "column", |a, b| values(Some(a)).eq(values(Some(b))))?;
        let position = if columns[Lon as usize].is_some() { [Lon, Lat] } else { [X, Y] };
        let mut required = [Count, Start, End].into_iter().chain(position).map(|it| it as usize);
        if let Some(missing) = required.find(|&it| columns[it].is_none()) {
            return Err(format!("the column {:?} is missing", FIELDS[missing].name()));
        }
        let notation =
            Notation::infer(values(columns[Start as usize]).chain(values(columns[End as usize])));
        Ok(Self { header, columns, notation })
    }

    fn count(&self, line: usize, cells: &[String]) -> Result<Option<Count>, String> {
        use Column::*;
        if cells.iter().skip(self.header.len()).any(|it| !it.is_empty()) {
            return Err(
                "the row has more cells than the heading; a comma in a cell needs quotes".into()
            );
        }
        let text = |column: Column| cell(cells, self.columns[column as usize]);
        let is_total = [Lon, Lat, X, Y, Start].into_iter().all(|it| text(it).is_empty());
        if is_total || ["", "-", "na", "n/a", "nan"].contains(&&*text(Count).to_lowercase()) {
            return Ok(None);
        }
        let number = |column: Column| {
            let (name, text) = (FIELDS[column as usize].name(), text(column));
            parse_number(text).ok_or_else(|| format!("{name} is {text:?}, which is not a number"))
        };
        let point = |[lon, lat, x, y]: [Column; 4]| {
            let is_given = |pair: [Column; 2]| pair.into_iter().any(|it| !text(it).is_empty());
            let point = if is_given([lon, lat]) {
                Point::Degrees(LonLat { lon: number(lon)?, lat: number(lat)? })
            } else if is_given([x, y]) {
                Point::Local(DVec2::new(number(x)?, number(y)?))
            } else {
                return Ok(None);
            };
            point.check().map(|()| Some(point))
        };
        let at = point([Lon, Lat, X, Y])?.ok_or("the row has no position")?;
        let to = point([Lon2, Lat2, X2, Y2])?;
        if to == Some(at) {
            return Err("the two ends of the screenline are the same point".into());
        }
        let radius = if text(Radius).is_empty() { USUAL_RADIUS } else { number(Radius)? };
        check_range("radius", radius, 0.5..=200.0)?;
        let (start, end) = (self.time(cells, Start)?, self.time(cells, End)?);
        if start == end && start > 0.0 {
            return Err("the period ends when it starts".into());
        }
        let count = parse_count(text(Count))?;
        check_range("count", count, 0.0..=1e7)?;
        Ok(Some(super::Count {
            line,
            name: Some(text(Name))
                .filter(|it| !it.is_empty())
                .map_or(format!("line {line}"), Into::into),
            at,
            to,
            radius,
            direction: direction(text(Direction))?,
            is_of_vehicles: is_of_vehicles(text(Mode))?,
            period: [start, if end > start { end } else { end + DAY }],
            count,
        }))
    }

    /// A time of day, in seconds after midnight.
    fn time(&self, cells: &[String], column: Column) -> Result<f64, String> {
        let column = self.columns[column as usize];
        let (text, stated) = (cell(cells, column), split_header(cell(self.header, column)).1);
        match parse_time(text, stated.or(self.notation)) {
            Ok(Time::Clock(seconds)) => Ok(seconds % DAY),
            _ => Err(format!("{text:?} is not a time of day; write it as 07:30")),
        }
    }
}

/// Parses a point of the compass or a bearing in degrees.
fn direction(text: &str) -> Result<Option<DVec2>, String> {
    /// The points of the compass, clockwise from north.
    const POINTS: [&str; 8] = ["n", "ne", "e", "se", "s", "sw", "w", "nw"];
    let word = text.to_lowercase();
    if ["", "both", "all"].contains(&&*word) {
        return Ok(None);
    }
    let short = [("north", "n"), ("east", "e"), ("south", "s"), ("west", "w"), ("bound", "")]
        .into_iter()
        .fold(word.replace([' ', '-'], ""), |word, (long, short)| word.replace(long, short));
    let named = POINTS.iter().position(|&it| it == short.trim_end_matches('b'));
    let bearing = named.map(|it| 45.0 * it as f64).or(parse_number(text)).ok_or_else(|| {
        format!("the direction {text:?} is neither a point of the compass, such as NE, nor a bearing in degrees")
    })?;
    Ok(Some(along_bearing(bearing)))
}

fn is_of_vehicles(mode: &str) -> Result<bool, String> {
    match mode.to_lowercase().trim_end_matches('s') {
        "" | "people" | "person" | "pedestrian" | "foot" | "walking" => Ok(false),
        "vehicle" | "motor vehicle" | "car" => Ok(true),
        _ => Err(format!("the mode is {mode:?}, but must be people or vehicles")),
    }
}
