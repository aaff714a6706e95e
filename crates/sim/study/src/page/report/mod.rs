//! The page about one run.

mod maps;
mod passages;
mod traffic;

use flaneur_sim::scenario::Time;
use flaneur_sim::{Activity, Simulation};

use super::chart;

use super::{LIMITS, Page, duration, figure, number, title};
use crate::measure::{CellReading, CompletedTrip, Measurements};
use crate::statistics::sorted;
use crate::{Figures, LevelOfService};

struct Report<'a> {
    page: Page,
    simulation: &'a Simulation,
    measured: &'a Measurements,
    readings: Vec<CellReading>,
    figures: Figures,
}

pub(crate) fn report(simulation: &Simulation, measured: &Measurements) -> String {
    let (city, options) = (simulation.city(), simulation.options());
    let readings = measured.grid.readings(city);
    let figures = Figures::new(simulation, measured, &readings);
    let start = Time::Clock(options.scenario.start_of_day());
    let warm_up = match measured.start {
        0.0 => String::new(),
        seconds => format!(". The first {} are left out", duration(seconds)),
    };
    let subtitle = format!(
        "{} simulated from {start}, with seed {}{warm_up}",
        duration(simulation.time()),
        options.seed
    );
    let page = Page::new(&title(city, options), &subtitle);
    let mut report = Report { page, simulation, measured, readings, figures };
    if simulation.summary().people.spawned > 0 || !simulation.has_traffic() {
        report.headlines();
        report.maps();
        report.flows();
        report.passages();
        report.times();
        report.crossings();
    } else {
        report.page.caution(LIMITS);
    }
    if simulation.has_traffic() {
        report.traffic();
    }
    report.inputs();
    report.page.finish()
}

/// The cumulative count over sorted event times.
fn cumulative(times: impl Iterator<Item = f64>, end: f64) -> Vec<[f64; 2]> {
    let mut points: Vec<_> =
        std::iter::once(0.0).chain(times).zip(0..).map(|(time, n)| [time, f64::from(n)]).collect();
    points.push([end, (points.len() - 1) as f64]);
    points
}

impl Report<'_> {
    fn shown(&self, name: &str, show: fn(f64) -> String) -> String {
        self.figures.get(name).map_or("–".to_owned(), show)
    }

    fn headlines(&mut self) {
        let get = |name: &str| self.figures.get(name);
        let density = |peak: f64| format!("{} ({:?})", number(peak), LevelOfService::at(peak));
        self.page.tiles([
            (get("people.spawned").map(number), "people set out"),
            (get("people.arrived").map(number), "arrived"),
            (get("clearance_s.all").map(duration), "clearance time"),
            (get("travel_s.mean").map(duration), "mean travel time"),
            (get("waiting_s.mean").map(duration), "mean waiting time"),
            (get("density.peak").map(density), "peak density, persons/m²"),
        ]);
        let unfinished =
            if self.simulation.empties() { "Still inside when the run ended" } else { "" };
        let troubles = [
            ("people.active", unfinished),
            ("people.still_to_come", "Not yet entered"),
            ("people.stuck", "Stuck"),
            ("people.stranded", "Waiting for a route to open"),
            ("people.impossible", "Trips with no route"),
        ];
        let told = troubles.into_iter().filter(|(_, words)| !words.is_empty());
        let told: Vec<_> = told
            .filter_map(|(name, words)| {
                Some(format!("{words}: {}.", get(name).filter(|&it| it > 0.0)?))
            })
            .collect();
        if !told.is_empty() {
            self.page.caution(&told.join(" "));
        }
        self.page.caution(LIMITS);
    }

    fn flows(&mut self) {
        let (Measurements { history, completed, gauges, .. }, end) =
            (self.measured, self.simulation.time());
        let (exits, period) = (&self.simulation.legend().exits, [self.measured.start, end]);
        let left_by =
            |exit| completed.iter().filter(move |it| it.exit == Some(exit)).map(|it| it.arrived);
        let arrivals = || completed.iter().map(|trip| trip.arrived);
        let column = |name: &str, n: usize| {
            (name.to_owned(), history.iter().map(|it| [it[0], it[n]]).collect())
        };
        let flows = self.measured.flows(end);
        let mut charts = vec![
            figure(
                "People",
                "On their way, and held up.",
                &chart::over_time(&[column("Present", 1), column("Waiting", 2)]),
            ),
            figure("Flows", "People per minute, both ways together.", &chart::over_time(&flows)),
        ];
        if self.simulation.empties() || !exits.is_empty() {
            let by_exit = (0..)
                .zip(exits)
                .filter(|_| exits.len() > 1)
                .map(|(exit, name)| (name.clone(), cumulative(left_by(exit), end)));
            let curves: Vec<_> = std::iter::once(("All".to_owned(), cumulative(arrivals(), end)))
                .chain(by_exit)
                .collect();
            charts.push(figure(
                "Evacuation curve",
                "People who have left.",
                &chart::over_time(&curves),
            ));
        }
        if !gauges.areas.is_empty() {
            let areas = gauges.areas.iter().map(|it| {
                (
                    it.name.clone(),
                    (0..)
                        .zip(it.densities())
                        .map(|(second, density)| [f64::from(second) + 0.5, density])
                        .filter(|&[time, _]| time > period[0])
                        .collect(),
                )
            });
            charts.push(figure(
                "Areas",
                "Persons/m².",
                &chart::over_time(&areas.collect::<Vec<_>>()),
            ));
        }
        self.page.heading("Flows over time");
        self.page.figures(charts);

        if self.simulation.empties() {
            let times = ["p50", "p90", "p95", "p99", "all"]
                .map(|part| self.shown(&format!("clearance_s.{part}"), duration));
            let row = std::iter::once("Time until they had left".to_owned()).chain(times).collect();
            self.page.table(&["Clearance", "50%", "90%", "95%", "99%", "All"], [row]);
        }
        self.table(
            "exits",
            exits.iter(),
            &["Exit", "People", "Last departure"],
            &[("people", number), ("last_s", duration)],
        );
        let columns: [Column; 4] =
            [("forward", number), ("backward", number), ("flow", number), ("flow_per_m", number)];
        self.table(
            "lines",
            gauges.lines.iter().map(|it| &it.name),
            &["Line", "Forward", "Backward", "Persons/s", "Persons/(m·s)"],
            &columns,
        );
        let columns: [Column; 3] =
            [("density", number), ("peak_density", number), ("speed", number)];
        self.table(
            "areas",
            gauges.areas.iter().map(|it| &it.name),
            &["Area", "Persons/m²", "At most", "Speed, m/s"],
            &columns,
        );
    }

    /// A row for each name that has figures under `kind`.
    fn table<'a>(
        &mut self,
        kind: &str,
        names: impl Iterator<Item = &'a String>,
        headings: &[&str],
        columns: &[Column],
    ) {
        let known = names
            .filter(|name| self.figures.get(&format!("{kind}.{name}.{}", columns[0].0)).is_some());
        let row = |name: &String| {
            let cells = columns
                .iter()
                .map(|&(part, show)| self.shown(&format!("{kind}.{name}.{part}"), show));
            std::iter::once(name.clone()).chain(cells).collect()
        };
        let rows: Vec<_> = known.map(row).collect();
        self.page.table(headings, rows);
    }

    fn times(&mut self) {
        self.page.heading("Travel and waiting times");
        let trips = self.measured.whole_trips();
        if trips.clone().next().is_none() {
            return self.page.paragraph(
                "No trip was both begun and completed. Run for longer to measure times.",
            );
        }
        self.page.paragraph(&format!(
            "Of the {} trips that were both begun and completed in the run. A short run favours short trips.",
            trips.clone().count()
        ));
        self.page.figures([
            figure(
                "Travel time",
                "Trips, by the time from when they were due to set out.",
                &chart::histogram(
                    &sorted(trips.clone().map(CompletedTrip::travel_time)),
                    "seconds",
                ),
            ),
            figure(
                "Waiting time",
                "Trips, by the time held up at lights, in queues and in jams.",
                &chart::histogram(&sorted(trips.map(|it| it.waited)), "seconds"),
            ),
        ]);
        let kinds: [(&str, Column); 3] = [
            ("Travel time", ("travel_s", duration)),
            ("Waiting time", ("waiting_s", duration)),
            ("Metres walked", ("walked_m", number)),
        ];
        let rows = kinds.map(|(label, (name, show))| {
            let cells = ["mean", "p50", "p95", "max"]
                .map(|part| self.shown(&format!("{name}.{part}"), show));
            std::iter::once(label.to_owned()).chain(cells).collect()
        });
        self.page.table(&["", "Mean", "Median", "95th percentile", "Longest"], rows);
        let names = self.simulation.legend();
        self.table(
            "sources",
            names.sources.iter(),
            &["Source", "Arrived", "Mean travel time"],
            &[("arrived", number), ("travel_s", duration)],
        );
        self.table(
            "profiles",
            names.profiles.iter(),
            &["Profile", "Mean travel time"],
            &[("travel_s", duration)],
        );
        let share = |it: Activity| {
            vec![
                it.name().replace('_', " "),
                self.shown(&format!("activity.{}", it.name()), |share| {
                    format!("{:.1}%", 100.0 * share)
                }),
            ]
        };
        let rows = Activity::ALL.iter().copied().map(share).collect::<Vec<_>>();
        self.page.table(&["Activity", "Share of the time"], rows);
    }

    fn inputs(&mut self) {
        let (simulation, options) = (self.simulation, self.simulation.options());
        self.page.heading("Inputs");
        let more =
            [("Seed", options.seed.to_string()), ("Final state", simulation.summary().state_hash)];
        self.page.inputs(simulation.city(), options, more);
        let rows =
            self.figures.iter().map(|(name, value)| vec![name.to_owned(), value.to_string()]);
        self.page.folded("Every figure", |page| page.table(&["Figure", "Value"], rows));
    }
}

/// The last part of a figure's name, and how its value is shown.
type Column = (&'static str, fn(f64) -> String);
