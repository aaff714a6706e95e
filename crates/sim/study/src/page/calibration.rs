//! The page about a fit to counts.

use flaneur_sim::scenario::Time;

use super::map::{BaseMap, Mark};
use super::{Page, chart, figure, legend, number, title};
use crate::calibrate::geh;
use crate::colour_scale::CHANGE_COLOURS;
use crate::{Agreement, Calibrated, FittedCount};

/// The ratios of model to count at which the colour of a site changes.
const RATIOS: [f64; 4] = [0.5, 0.8, 1.25, 2.0];
/// The colours of the sites below, between and above those ratios.
const COLOURS: [[u8; 3]; 5] =
    [CHANGE_COLOURS[0], CHANGE_COLOURS[2], [255; 3], CHANGE_COLOURS[3], CHANGE_COLOURS[5]];

pub(crate) fn calibration(calibrated: &Calibrated) -> String {
    let Calibrated { city, options, .. } = calibrated;
    let subtitle = format!("Daily demand, fitted to {} counts", calibrated.counts().len());
    let mut page = Page::new(&title(city, options), &subtitle);
    page.caution(
        "A good match at the fitted sites says little about other streets. For those, see \
        the sites left out: each was predicted by a fit to the rest. All flows here are assigned, not simulated. \
        A simulated run varies around them, and falls short of them where streets are jammed.",
    );
    for (heading, of_vehicles) in [("People", false), ("Vehicles", true)] {
        let counts = calibrated.counts().iter().filter(|it| it.count.is_of_vehicles == of_vehicles);
        let counts: Vec<&FittedCount> = counts.collect();
        if !counts.is_empty() {
            page.heading(heading);
            agreement(&mut page, calibrated.agreement(of_vehicles));
            page.figures([scatter(&counts), map(calibrated, &counts)]);
            let headings =
                ["Site", "Period", "Counted", "Before", "Fitted", "GEH", "Left out", "GEH"];
            page.table(&headings, counts.iter().map(|it| row(it)));
        }
    }
    page.heading("Inputs");
    page.inputs(city, options, []);
    page.finish()
}

fn agreement(page: &mut Page, stages: [Option<Agreement>; 3]) {
    let percent = |share: f64| format!("{:.0}%", 100.0 * share);
    let row = |(stage, it): (&str, Option<Agreement>)| {
        let it = it?;
        let shares = [it.within_a_quarter, it.within_factor_two, it.geh_under_five].map(percent);
        let r2 = it.r2.map_or("–".to_owned(), |it| format!("{it:.2}"));
        Some(
            [stage.to_owned(), r2, format!("{:.2}", it.median_ratio)]
                .into_iter()
                .chain(shares)
                .collect(),
        )
    };
    page.table(
        &[
            "",
            "r² of the logarithms",
            "Median model / count",
            "Within 25%",
            "Within a factor of 2",
            "GEH under 5",
        ],
        ["Before the fit", "Fitted", "Sites left out"].into_iter().zip(stages).filter_map(row),
    );
}

fn scatter(counts: &[&FittedCount]) -> String {
    let series = |name: &str, modelled: fn(&FittedCount) -> Option<f64>| {
        let flows = counts.iter().filter_map(|it| Some(it.hourly(modelled(it)?)));
        (name.to_owned(), flows.map(|[modelled, counted]| [counted, modelled]).collect())
    };
    let all = [series("Fitted", |it| Some(it.fitted)), series("Left out", |it| it.left_out)];
    figure(
        "Model against count",
        "The model's flow per hour. On the line the two are equal.",
        &chart::against_counts(&all),
    )
}

fn map(calibrated: &Calibrated, counts: &[&FittedCount]) -> String {
    let mut sorted = counts.to_vec();
    sorted.sort_by_key(|it| it.at.to_array().map(f64::to_bits));
    let dot = |site: &[&FittedCount]| {
        let sum =
            |value: fn(&FittedCount) -> f64| site.iter().map(|it| value(it)).sum::<f64>().round();
        let (counted, fitted) = (sum(|it| it.count.count), sum(|it| it.fitted));
        let unseen = sum(|it| it.left_out.unwrap_or(it.before));
        let class = RATIOS.partition_point(|&ratio| ratio * (counted + 1.0) < unseen + 1.0);
        let note = format!(
            "{}\n{counted} counted\n{fitted} fitted\n{unseen} when left out",
            site[0].count.name
        );
        Mark::Dot(site[0].at, COLOURS[class], note)
    };
    let dots: Vec<Mark> = sorted.chunk_by(|a, b| a.at == b.at).map(dot).collect();
    let labels =
        ["under half", "too low", "within 25%", "too high", "over double"].map(str::to_owned);
    let picture = BaseMap::of_town(&calibrated.city).draw(1.0, |_| None, &dots)
        + &legend(COLOURS.into_iter().zip(labels));
    figure(
        "The sites",
        "How each is predicted when it is left out, over all its periods.",
        &picture,
    )
}

fn row(it: &FittedCount) -> Vec<String> {
    let [start, end] = it.count.period.map(|seconds| Time::Clock(seconds % (24.0 * 3600.0)));
    let judged = |modelled: Option<f64>| match modelled {
        Some(modelled) => [number(modelled.round()), format!("{:.1}", geh(it.hourly(modelled)))],
        None => ["–".to_owned(), "–".to_owned()],
    };
    let bearing = |it: glam::DVec2| (90.0 - it.to_angle().to_degrees()).round().rem_euclid(360.0);
    let direction = it.count.direction.map(|it| format!(", heading {}°", bearing(it)));
    let known = [
        it.count.name.clone() + &direction.unwrap_or_default(),
        format!("{start}–{end}"),
        number(it.count.count),
        number(it.before.round()),
    ];
    known.into_iter().chain(judged(Some(it.fitted))).chain(judged(it.left_out)).collect()
}
