//! `flaneur route`

use std::sync::Arc;

use anyhow::Context;
use flaneur_geom::DVec2;
use flaneur_nav::{Navigation, Temperament};
use flaneur_pipeline::{RouteEnd, RoutePlanner};
use serde_json::json;

use super::within;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  flaneur route demo --from -60,20 --to 120,-40 --caution 1 --laziness 0";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true, after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    city: super::CityArgument,
    /// The start, in the city's metres
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = point)]
    from: DVec2,
    /// The destination
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = point)]
    to: DVec2,
    /// The level of the start [default: the nearest to the ground]
    #[arg(long, value_name = "LEVEL")]
    from_level: Option<i8>,
    /// The level of the destination
    #[arg(long, value_name = "LEVEL")]
    to_level: Option<i8>,
    /// The distance kept from corners; gaps narrower than twice this are impassable [default: 0.18]
    #[arg(long, value_name = "M", value_parser = within(0.0..=Navigation::MAX_RADIUS.into()))]
    radius: Option<f64>,
    /// How strongly the walker avoids traffic [default: 0.6]
    #[arg(long, value_name = "0..1", value_parser = within(0.0..=1.0))]
    caution: Option<f64>,
    /// How readily the walker takes a shortcut across a road or a lawn [default: 0.4]
    #[arg(long, value_name = "0..1", value_parser = within(0.0..=1.0))]
    laziness: Option<f64>,
    /// Cross squares and parks down their middle, not by the shortest way
    #[arg(long)]
    stroll: bool,
    /// Avoid steps, escalators, steep slopes and what is closed to wheelchairs
    #[arg(long)]
    step_free: bool,
}

fn point(text: &str) -> Result<DVec2, &'static str> {
    let number = |text: &str| text.trim().parse().ok();
    let point = text.split_once(',').and_then(|(x, y)| Some(DVec2::new(number(x)?, number(y)?)));
    point
        .filter(|point| point.is_finite())
        .ok_or("expected two numbers with a comma between them, such as -3,4.5")
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let or = |value: Option<f64>, default| value.map_or(default, |value| value as f32);
    let (usual, radius) = (Temperament::default(), or(args.radius, Navigation::BODY_RADIUS));
    let temperament =
        Temperament::new(or(args.caution, usual.caution), or(args.laziness, usual.laziness))
            .without_steps(args.step_free);
    let name = || args.city.display().to_string();
    let planner =
        RoutePlanner::new(Arc::new(super::build(&args.city)?), radius).with_context(name)?;
    let ends = [
        RouteEnd { label: "--from", point: args.from, level: args.from_level },
        RouteEnd { label: "--to", point: args.to, level: args.to_level },
    ];
    let mut warn = |warning| terminal::note(format_args!("warning: {warning}"));
    let mut walk =
        planner.plan(ends, temperament.strolling(args.stroll), &mut warn).with_context(name)?;
    if json {
        return terminal::print(json!(walk));
    }
    walk.kinds.dedup();
    terminal::print(format_args!(
        "{:.1} m, {:.1} m of it among traffic\n{}",
        walk.length_m,
        walk.risky_m,
        walk.kinds.join(", ")
    ))
}
