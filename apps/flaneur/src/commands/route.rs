//! `flaneur route`

use std::sync::Arc;

use anyhow::Context;
use flaneur_geom::DVec2;
use flaneur_nav::{Navigation, Spot, Temperament};
use serde_json::json;

use super::within;
use crate::terminal;

/// How far a point off walkable ground, such as one inside a building, may be moved, in metres.
const REACH: f32 = 25.0;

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
    /// The distance kept from corners; narrower gaps than twice this are shut [default: 0.18]
    #[arg(long, value_name = "M", value_parser = within(0.0..=Navigation::MAX_RADIUS.into()))]
    radius: Option<f64>,
    /// How far to go round to stay out of traffic [default: 0.6]
    #[arg(long, value_name = "0..1", value_parser = within(0.0..=1.0))]
    caution: Option<f64>,
    /// How readily to cut across a road or a lawn [default: 0.4]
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

    let mut navigation =
        Navigation::with_radius(Arc::new(super::build(&args.city)?), radius).with_context(name)?;
    navigation.set_time(flaneur_plan::WeekTime::USUAL);
    let from = locate(&navigation, "--from", args.from, args.from_level).with_context(name)?;
    let to = locate(&navigation, "--to", args.to, args.to_level).with_context(name)?;
    let route = navigation.route(from, to, temperament.strolling(args.stroll));
    let path = route.and_then(|route| navigation.path(from, &route));
    let path = path.with_context(|| {
        let found = navigation.surface().nearest_break(from, &[to], temperament);
        let found = found.map(|it| format!("; {it}")).unwrap_or_default();
        format!("{}: no way {} m wide joins the two points{found}", name(), 2.0 * radius)
    })?;

    let regions =
        navigation.regions_along(&path).into_iter().map(|region| &navigation.city()[region]);
    if json {
        // The surface is accurate to 0.1 mm. Adding zero turns -0 into 0.
        let tidy = |metres: f64| (metres * 1e4).round() / 1e4 + 0.0;
        return terminal::print(json!({
            "length_m": tidy(path.length),
            "risky_m": tidy(path.risky),
            "points": path.points.iter().map(|point| point.to_array().map(tidy)).collect::<Vec<_>>(),
            "regions": regions.map(|region| &region.key).collect::<Vec<_>>(),
        }));
    }
    let mut kinds: Vec<_> = regions.map(|region| region.kind.name()).collect();
    kinds.dedup();
    terminal::print(format_args!(
        "{:.1} m, {:.1} m of it among traffic\n{}",
        path.length,
        path.risky,
        kinds.join(", ")
    ))
}

fn locate(
    navigation: &Navigation,
    flag: &str,
    point: DVec2,
    level: Option<i8>,
) -> anyhow::Result<Spot> {
    /// A move of fewer metres than this is only rounding.
    const NOTICEABLE: f64 = 0.01;
    let given = format!("{flag} {},{}", point.x, point.y);
    let surface = navigation.surface();
    let other_levels = || {
        let is_there =
            |it: &i8| Some(*it) != level && surface.locate(point, Some(*it), 0.0).is_some();
        let levels: Vec<i8> = navigation.city().levels().iter().copied().filter(is_there).collect();
        if levels.is_empty() {
            String::new()
        } else {
            format!("; the point has ground on levels {levels:?}")
        }
    };
    let spot = surface.locate(point, level, REACH).with_context(|| {
        format!("there is no walkable ground within {REACH} m of {given}{}", other_levels())
    })?;
    let moved = surface.point(spot.at).distance(point);
    if moved > NOTICEABLE {
        terminal::note(format_args!(
            "warning: {given} is not on walkable ground; using the nearest, {moved:.2} m away{}",
            other_levels()
        ));
    }
    Ok(spot)
}
