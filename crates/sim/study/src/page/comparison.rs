//! The page about two cities or scenarios.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::chart;
use super::map::{BaseMap, Mark};
use super::{LIMITS, Page, figure, legend, number, title};
use crate::footfall::{LinkReading, LinkSet};
use crate::statistics::sorted;
use crate::{ColourScale, Comparison, Difference};

/// The figures that come first, with their labels.
const MAIN: [(&str, &str); 27] = [
    ("paired.trips", "Walks completed in both"),
    ("paired.travel_s", "Mean time of a walk, s"),
    ("paired.waiting_s", "Mean wait in a walk, s"),
    ("paired.walked_m", "Mean length of a walk, m"),
    ("paired.made_impossible", "Walks made impossible"),
    ("paired.made_possible", "Walks made possible"),
    ("people.arrived", "People who arrived"),
    ("clearance_s.p95", "Clearance time of 95%, s"),
    ("clearance_s.all", "Clearance time, s"),
    ("crossing_wait_s.mean", "Mean wait at a crossing, s"),
    ("paired.vehicles.trips", "Vehicle trips completed in both"),
    ("paired.vehicles.km", "Total length of those trips, km"),
    ("paired.vehicles.driven_m", "Mean length of a drive, m"),
    ("paired.vehicles.travel_s", "Mean time of a drive, s"),
    ("paired.vehicles.delay_s", "Mean delay of a drive, s"),
    ("paired.vehicles.made_impossible", "Vehicle trips made impossible"),
    ("paired.vehicles.made_possible", "Vehicle trips made possible"),
    ("vehicles.arrived", "Vehicles that arrived"),
    ("vehicles.active", "Vehicles still on the road"),
    ("vehicles.held_back", "Vehicles with no room to enter"),
    ("vehicles.km", "Kilometres driven by all vehicles"),
    ("vehicles.speed_kmh", "Mean vehicle speed, km/h"),
    ("vehicles.delay_s_per_km", "Vehicle delay, s/km"),
    ("vehicles.longest_queue", "Vehicles in the longest queue"),
    ("density.peak", "Peak density, persons/m²"),
    ("service_m2.E", "Area at level of service E, m²"),
    ("service_m2.F", "Area at level of service F, m²"),
];

const HEADINGS: [&str; 6] = ["Figure", "Before", "After", "Change", "95% interval", ""];

fn signed(value: f64) -> String {
    if value > 0.0 { format!("+{}", number(value)) } else { number(value) }
}

fn row(label: &str, Difference { before, after, change, .. }: &Difference) -> Vec<String> {
    let interval = change
        .interval
        .map_or("–".to_owned(), |[low, high]| format!("{} to {}", signed(low), signed(high)));
    let verdict = match (change.is_clear(), change.mean > 0.0) {
        (true, true) => "▲ higher",
        (true, false) => "▼ lower",
        (false, _) if change.interval == Some([0.0; 2]) || change.interval.is_none() => "",
        (false, _) => "not significant",
    };
    vec![
        label.to_owned(),
        number(*before),
        number(*after),
        signed(change.mean),
        interval,
        verdict.to_owned(),
    ]
}

/// The label of a figure of an exit, a passage, a counting line or an area, such as `lines.NAME.forward`.
fn gauge_label(figure: &str) -> Option<String> {
    let (group, rest) = figure.split_once('.')?;
    let (name, field) = rest.rsplit_once('.')?;
    Some(match (group, field) {
        ("exits", "people") => format!("People leaving by {name}"),
        (_, "people") => format!("People through {name}"),
        (_, "forward" | "backward") => format!("People crossing {name}, {field}"),
        (_, "peak_density") => format!("Peak density in {name}, persons/m²"),
        _ => return None,
    })
}

impl Comparison {
    /// The differences that its report shows first, each with a label in words.
    pub fn main_differences(&self) -> Vec<(String, Difference)> {
        let differences = self.differences();
        let find = |name: &str| differences.iter().find(|it| it.figure == name);
        let has_people = find("people.spawned").is_some_and(|it| it.before + it.after > 0.0);
        let has_only_vehicles = !has_people && find("paired.vehicles.trips").is_some();
        let main =
            MAIN.into_iter().filter(|(name, _)| !has_only_vehicles || name.contains("vehicles."));
        let gauges = differences.iter().filter_map(|it| Some((gauge_label(&it.figure)?, it)));
        main.filter_map(|(name, label)| Some((label.to_owned(), find(name)?)))
            .chain(gauges)
            .map(|(label, it)| (label, it.clone()))
            .collect()
    }
}

pub(crate) fn comparison(comparison: &Comparison) -> String {
    let [before, after] = comparison
        .sides
        .each_ref()
        .map(|(city, options)| format!("{} ({})", title(city, options), super::city_name(options)));
    let seeds = comparison.seeds.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
    let after = if after == before { "the same, with its edits".to_owned() } else { after };
    let subtitle = format!(
        "Before: {before}. After: {after}. The same trips, with {} paired seeds.",
        comparison.seeds.len()
    );
    let (mut page, differences) =
        (Page::new("Before and after", &subtitle), comparison.differences());
    let find = |name: &str| differences.iter().find(|it| it.figure == name);
    let change = |name, unit| find(name).map(|it| format!("{} {unit}", signed(it.change.mean)));
    let count = |name| find(name).map(|it| number(it.after));
    let has_people = find("people.spawned").is_some_and(|it| it.before + it.after > 0.0);
    let has_vehicles = find("paired.vehicles.trips").is_some();
    if has_people || !has_vehicles {
        page.tiles([
            (change("paired.travel_s", "s"), "travel time of a walk"),
            (change("paired.waiting_s", "s"), "waiting time of a walk"),
            (change("paired.walked_m", "m"), "length of a walk"),
            (count("paired.made_impossible"), "walks made impossible, per run"),
        ]);
    }
    if has_vehicles {
        page.tiles([
            (count("paired.vehicles.trips"), "vehicle trips completed in both"),
            (change("paired.vehicles.km", "km"), "driven on those trips"),
            (change("paired.vehicles.travel_s", "s"), "travel time of a vehicle"),
            (change("paired.vehicles.delay_s", "s"), "delay of a vehicle"),
            (count("paired.vehicles.made_impossible"), "vehicle trips made impossible, per run"),
        ]);
    }
    if comparison.delays.is_empty() && !comparison.footfall.is_empty() {
        page.caution(
            "No trip was begun and completed on both sides. Run for longer to compare times.",
        );
    }
    page.caution(LIMITS);

    page.heading("What changed");
    page.paragraph("Each value is a mean over the seeds. The interval is that of the change from seed to seed (Student's t): it covers the model's randomness, not its errors.");
    page.table(&HEADINGS, comparison.main_differences().iter().map(|(label, it)| row(label, it)));
    let histograms = [
        ("Change in walking time", &comparison.delays),
        ("Change in driving time", &comparison.vehicle_delays),
    ];
    let histograms = histograms.into_iter().filter(|it| !it.1.is_empty()).map(|(title, delays)| {
        let chart = chart::histogram(&sorted(delays.iter().copied()), "seconds longer");
        figure(title, "Trips that both sides made, from all seeds.", &chart)
    });
    let footfall = if has_people { maps(comparison) } else { Vec::new() };
    page.figures(footfall.into_iter().chain(traffic_map(comparison)).chain(histograms));
    page.folded("Every figure", |page| {
        page.table(&HEADINGS, differences.iter().map(|it| row(&it.figure, it)))
    });

    for (heading, (city, options)) in
        ["Inputs before", "Inputs after"].into_iter().zip(&comparison.sides)
    {
        page.heading(heading);
        page.inputs(city, options, [("Seeds", seeds.clone())]);
    }
    page.finish()
}

/// The notes of the links, with an hourly flow before and after.
fn link_notes(comparison: &Comparison, noun: &str, flow: fn(&LinkReading) -> f64) -> Vec<Mark> {
    let links = LinkSet::of_both([0, 1].map(|side| &*comparison.sides[side].0));
    let flows = comparison.links[0].iter().zip(&comparison.links[1]).map(|(a, b)| [a, b].map(flow));
    let used = links.named().zip(flows).filter(|(_, flows)| *flows != [0.0; 2]);
    Mark::notes(used.map(|((link, name), flows)| {
        let [before, after] = flows.map(f64::round);
        let values = format!("{before} → {after} {noun} per hour ({})", signed(after - before));
        (link, name, before.max(after), values)
    }))
}

fn traffic_map(comparison: &Comparison) -> Option<String> {
    let Comparison { traffic, sides, seeds, .. } = comparison;
    let changes = || traffic.iter().map(|(&link, change)| (link, change / seeds.len() as f64));
    let scale = ColourScale::of_changes(changes().map(|(_, change)| change));
    let marks = changes().filter_map(|((side, link), change)| {
        scale.class(change).map(|it| Mark::street(&sides[side].0[link], it.colour, it.weight + 1))
    });
    let marks = marks.chain(link_notes(comparison, "vehicles", |it| it.vehicles_per_hour));
    let picture = || BaseMap::of_town(&sides[1].0).draw(1.0, |_| None, &marks.collect::<Vec<_>>());
    let note = "The change in vehicles per hour, both ways together.";
    (!traffic.is_empty())
        .then(|| figure("Where the traffic went", note, &(picture() + &legend(scale.legend()))))
}

fn maps(comparison: &Comparison) -> Vec<String> {
    let (Comparison { footfall, side, .. }, runs) = (comparison, comparison.seeds.len() as f64);
    let scale = ColourScale::of_changes(footfall.values().map(|change| change / runs));
    let (colour, key) = (|change| Some(scale.class(change)?.colour), legend(scale.legend()));
    let notes = link_notes(comparison, "people", |it| it.people_per_hour);
    let map = |base_map: BaseMap| {
        let mut changes: FxHashMap<IVec2, f64> = FxHashMap::default();
        for (&(_, place), change) in
            footfall.iter().filter(|((level, _), _)| base_map.level.is_none_or(|it| it == *level))
        {
            *changes.entry(place).or_default() += change;
        }
        let title = base_map.level.map_or("Change in footfall".to_owned(), |level| {
            format!("Change in footfall, level {level}")
        });
        let picture =
            base_map.draw(*side, |place| colour(changes.get(&place)? / runs), &notes) + &key;
        figure(
            &title,
            &format!(
                "People per run who entered each square of {side} m, drawn on the changed plan."
            ),
            &picture,
        )
    };
    BaseMap::all(&comparison.sides[1].0, footfall.keys().copied(), *side)
        .into_iter()
        .map(map)
        .collect()
}
