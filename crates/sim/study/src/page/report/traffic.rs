//! The report's parts on vehicles and on crossings.

use super::Report;
use crate::measure::{LinkLoad, by_street, crossing_name};
use crate::page::chart::{self, round_step};
use crate::page::map::{BaseMap, Mark};
use crate::page::{duration, figure, legend, number};

/// The colours from a low value to a high one.
const COLOURS: [[u8; 3]; 5] =
    [[120, 178, 214], [60, 130, 190], [240, 170, 50], [220, 90, 40], [150, 20, 40]];

/// The number of rows that are shown. The rest are collapsed.
const SHOWN: usize = 12;

impl Report<'_> {
    pub(super) fn traffic(&mut self) {
        let (city, streets, seconds) = (
            self.simulation.city(),
            &self.measured.streets,
            self.measured.seconds(self.simulation),
        );
        let get = |name: &str| self.figures.get(&format!("vehicles.{name}"));
        self.page.heading("Vehicles");
        self.page.tiles([
            (get("spawned").map(number), "vehicles set out"),
            (get("arrived").map(number), "arrived"),
            (get("speed_kmh").map(|it| format!("{} km/h", number(it))), "mean speed"),
            (get("delay_s_per_km").map(duration), "delay per kilometre"),
            (get("longest_queue").map(number), "vehicles in the longest queue"),
            (get("boarded").filter(|&it| it > 0.0).map(number), "people boarded a bus or tram"),
        ]);
        let troubles = [
            ("stuck", "Stuck"),
            ("collisions", "Collisions"),
            ("held_back", "With no room to enter"),
            ("impossible", "With no route"),
        ];
        let told = troubles.iter().filter_map(|(name, words)| {
            Some(format!("{words}: {}.", get(name).filter(|&it| it > 0.0)?))
        });
        let told: Vec<String> = told.collect();
        if !told.is_empty() {
            self.page.caution(&told.join(" "));
        }

        let (loads, base_map) = (streets.loads(self.simulation), BaseMap::of_town(city));
        let notes = Mark::notes(loads.iter().map(|(&link, load)| {
            let (hourly, delay) =
                (load.vehicles * 3600.0 / seconds, load.delay / load.vehicles.max(1.0));
            let values = format!(
                "{} vehicles per hour\n{} of delay per vehicle",
                hourly.round(),
                duration(delay)
            );
            (&city[link], city[link].name.as_deref(), hourly, values)
        }));
        let map = |value: &dyn Fn(&LinkLoad) -> f64| {
            let step = round_step(loads.values().map(value).fold(1.0, f64::max) / 10.0);
            let limits = [0.0, 0.5, 1.0, 2.0, 4.0].map(|share| share * step);
            let class = |load: &LinkLoad| limits.partition_point(|&limit| limit <= value(load)) - 1;
            let mut classed: Vec<_> =
                loads.iter().map(|(&link, load)| (class(load), link)).collect();
            classed.sort_unstable();
            let marks: Vec<Mark> = classed
                .into_iter()
                .map(|(class, link)| Mark::street(&city[link], COLOURS[class], class))
                .chain(notes.iter().cloned())
                .collect();
            base_map.draw(1.0, |_| None, &marks)
                + &legend(COLOURS.into_iter().zip(limits.map(|it| format!("from {it}"))))
        };
        let column = |name: &str, n: usize| {
            (name.to_owned(), streets.history.iter().map(|it| [it[0], it[n]]).collect())
        };
        self.page.figures([
            figure(
                "Vehicle flow",
                "Vehicles per hour, both ways together.",
                &map(&|it| it.vehicles * 3600.0 / seconds),
            ),
            figure(
                "Delay",
                "The seconds that a vehicle lost on each link and at the junction after it.",
                &map(&|it| it.delay / it.vehicles.max(1.0)),
            ),
            figure(
                "Queues",
                "Vehicles on the road, and those in a queue.",
                &chart::over_time(&[column("Driving", 1), column("Queuing", 2)]),
            ),
        ]);
        let rows = by_street(city, &loads, seconds).into_iter().map(|it| {
            vec![it.name.to_owned(), number(it.hourly), duration(it.delay), it.queue.to_string()]
        });
        self.long_table(
            &["Street", "Vehicles per hour", "Delay from end to end", "Longest queue"],
            rows.collect(),
        );
    }

    pub(super) fn crossings(&mut self) {
        let mut used: Vec<_> = self.measured.crossings.used.iter().collect();
        used.sort_by(|a, b| b.1.total.total_cmp(&a.1.total));
        let city = self.simulation.city();
        let rows = used.iter().map(|&(&id, waits)| {
            let (kind, mean) = (
                format!("{:?}", city[id].kind).to_lowercase(),
                waits.total / f64::from(waits.people),
            );
            vec![
                crossing_name(city, id),
                kind,
                waits.people.to_string(),
                duration(mean),
                duration(waits.longest),
            ]
        });
        if !used.is_empty() {
            self.page.heading("Waiting at crossings");
            self.long_table(
                &["Crossing, with x and y in metres", "Kind", "People", "Mean wait", "Longest"],
                rows.collect(),
            );
        }
    }

    fn long_table(&mut self, headings: &[&str], mut rows: Vec<Vec<String>>) {
        let rest = rows.split_off(SHOWN.min(rows.len()));
        self.page.table(headings, rows);
        if !rest.is_empty() {
            self.page.folded(&format!("{} more", rest.len()), |page| page.table(headings, rest));
        }
    }
}
