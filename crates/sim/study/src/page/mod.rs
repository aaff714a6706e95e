//! Self-contained HTML pages: no link, and every picture and script inside.

mod calibration;
mod chart;
mod comparison;
mod map;
mod report;

use flaneur_city::City;
use flaneur_sim::Options;

pub(crate) use calibration::calibration;
pub(crate) use chart::round_step;
pub(crate) use comparison::comparison;
pub(crate) use report::report;

const LIMITS: &str = "Unless the scenario was calibrated to counts or states its own demand, the numbers of people \
    are estimated from the map, and a street's may be off by a factor of two or more; those of vehicles are guesses. \
    Crush pressure is not modelled, so this page cannot show that a dense crowd is safe. Lights run on fixed \
    timings, which are generated unless the plan states them.";

/// HTML for another page to embed: a map of a town, or one of each floor of a building.
pub fn city_maps(city: &City) -> String {
    let maps = if city.plan().settings.ground {
        vec![map::BaseMap::of_town(city)]
    } else {
        map::BaseMap::all(city, city.levels().iter().map(|&level| (level, glam::IVec2::ZERO)), 1.0)
    };
    let draw = |map: &map::BaseMap| {
        let level = map.level.filter(|_| maps.len() > 1).map(|it| format!("Level {it}"));
        let (level, picture) = (level.unwrap_or_default(), map.draw(1.0, |_| None, &[]));
        format!(
            "<div style=\"max-width:540px;padding:4px;font:12px sans-serif;background:#fff;color:#1f2933\">{level}{picture}</div>"
        )
    };
    maps.iter().map(draw).collect()
}

/// Escapes text for HTML.
fn escaped(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    entities.into_iter().fold(text.to_owned(), |text, (plain, entity)| text.replace(plain, entity))
}

/// A number with about three significant digits.
pub(crate) fn number(value: f64) -> String {
    let decimals = match value.abs() {
        size if size >= 100.0 || size.fract() == 0.0 => 0,
        10.0.. => 1,
        0.1.. => 2,
        _ => 3,
    };
    format!("{:.decimals$}", value + 0.0)
}

/// Formats seconds as seconds, minutes or hours.
fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        ..90 => format!("{} s", number((seconds * 10.0).round() / 10.0).trim_end_matches(".00")),
        whole @ ..3600 => format!("{} min {:02} s", whole / 60, whole % 60),
        whole => format!("{} h {:02} min", whole / 3600, whole / 60 % 60),
    }
}

fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn legend(entries: impl IntoIterator<Item = ([u8; 3], String)>) -> String {
    let entry = |(colour, label): (_, String)| {
        format!("<span><i style=\"background:{}\"></i>{}</span>", hex(colour), escaped(&label))
    };
    format!("<div class=\"legend\">{}</div>", entries.into_iter().map(entry).collect::<String>())
}

fn figure(title: &str, note: &str, picture: &str) -> String {
    format!(
        "<figure><figcaption>{}<small>{}</small></figcaption>{picture}</figure>\n",
        escaped(title),
        escaped(note)
    )
}

/// A page being written. Every method escapes the text that it is given.
struct Page(String);

impl Page {
    fn new(title: &str, subtitle: &str) -> Self {
        let (title, style) = (escaped(title), include_str!("style.css"));
        Self(format!(
            "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
             <title>{title}</title><style>\n{style}</style></head>\n<body><h1>{title}</h1>\
             <p class=\"faint\">{}</p>\n",
            escaped(subtitle)
        ))
    }

    fn heading(&mut self, text: &str) {
        self.0 += &format!("<h2>{}</h2>\n", escaped(text));
    }

    fn paragraph(&mut self, text: &str) {
        self.0 += &format!("<p>{}</p>\n", escaped(text));
    }

    fn caution(&mut self, text: &str) {
        self.0 += &format!("<p class=\"caution\">{}</p>\n", escaped(text));
    }

    /// Headline values, each with its label; those that are unknown are left out.
    fn tiles<'a>(&mut self, tiles: impl IntoIterator<Item = (Option<String>, &'a str)>) {
        let tile = |(value, label): (Option<String>, &str)| {
            Some(format!("<div><b>{}</b>{}</div>", escaped(&value?), escaped(label)))
        };
        self.0 += &format!(
            "<div class=\"tiles\">{}</div>\n",
            tiles.into_iter().filter_map(tile).collect::<String>()
        );
    }

    /// Pictures that [`figure`] made, side by side where there is room.
    fn figures(&mut self, figures: impl IntoIterator<Item = String>) {
        self.0 +=
            &format!("<div class=\"pair\">{}</div>\n", figures.into_iter().collect::<String>());
    }

    /// Nothing is written if there are no rows.
    fn table(&mut self, headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        let row = |cells: Vec<String>| {
            format!(
                "<tr>{}</tr>\n",
                cells.iter().map(|it| format!("<td>{}</td>", escaped(it))).collect::<String>()
            )
        };
        let body: String = rows.into_iter().map(row).collect();
        if !body.is_empty() {
            let head: String =
                headings.iter().map(|it| format!("<th>{}</th>", escaped(it))).collect();
            self.0 += &format!("<table><tr>{head}</tr>\n{body}</table>\n");
        }
    }

    /// Adds a collapsed section.
    fn folded(&mut self, summary: &str, write: impl FnOnce(&mut Self)) {
        self.0 += &format!("<details><summary>{}</summary>", escaped(summary));
        write(self);
        self.0 += "</details>\n";
    }

    /// Adds the table of a run's inputs.
    fn inputs(
        &mut self,
        city: &City,
        options: &Options,
        more: impl IntoIterator<Item = (&'static str, String)>,
    ) {
        let mut scenario = flaneur_sim::Scenario::clone(&options.scenario);
        scenario.city = city_name(options);
        let is_calibrated = std::mem::take(&mut scenario.calibration) != Default::default();
        let digest =
            xxhash_rust::xxh3::xxh3_64(city.plan().to_ron().unwrap_or_default().as_bytes());
        let rows = [
            ("City", Some(scenario.city.clone())),
            ("Digest of its plan", Some(format!("{digest:016x}"))),
            ("Map data", city.plan().settings.attribution.clone()),
            ("People kept walking", options.people.or(scenario.people).map(|it| it.to_string())),
            (
                "Vehicles kept driving",
                options.vehicles.or(scenario.vehicles).map(|it| it.to_string()),
            ),
            ("Demand", is_calibrated.then(|| "Calibrated to counts".to_owned())),
            ("Flaneur", Some(env!("CARGO_PKG_VERSION").to_owned())),
        ];
        let known = rows.into_iter().filter_map(|(label, value)| Some((label, value?)));
        self.table(
            &["Input", ""],
            known.chain(more).map(|(label, value)| vec![label.to_owned(), value]),
        );
        self.folded("The scenario", |page| {
            page.0 += &format!("<pre>{}</pre>", escaped(&scenario.to_ron()))
        });
    }

    fn finish(self) -> String {
        format!("{}<script>\n{}</script></body></html>\n", self.0, include_str!("maps.js"))
    }
}

/// The city's name without a URL's secret, because reports are passed on.
fn city_name(options: &Options) -> String {
    flaneur_file::without_secret(options.scenario.city.as_ref()).display().to_string()
}

fn title(city: &City, options: &Options) -> String {
    let file = || Some(options.scenario.origin().file_name()?.to_string_lossy().into_owned());
    let name = options.scenario.name.clone().or_else(|| city.plan().settings.name.clone());
    name.or_else(file).unwrap_or_else(|| "A run".to_owned())
}
