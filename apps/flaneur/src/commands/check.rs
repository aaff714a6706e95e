//! `flaneur check`

use std::fmt::Write;

use flaneur_city::City;
use flaneur_plan::Problem;
use serde_json::json;

use crate::terminal;

/// How many problems are listed unless all are asked for.
const LISTED: usize = 20;

const EXAMPLES: &str = "\
Examples:
  flaneur check district.osm.pbf --all";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    city: super::CityArgument,
    /// List every problem, not just the first few
    #[arg(long)]
    pub all: bool,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let (city, mut problems) = super::build_with_problems(&args.city)?;
    let bar = terminal::progress("Looking for clashes and places that are cut off");
    let (clashes, cut_off) =
        rayon::join(|| flaneur_mesh::collision::clashes(&city), || cut_off(&city));
    problems.extend(clashes?.into_iter().chain(cut_off));
    drop(bar);
    let (extent, regions) = (city.extent(), city.regions().len());
    let buildings = city.buildings().iter().filter(|site| site.parent.is_none()).count();
    if json {
        return terminal::print(json!({
            "crs": city.projection().map(|projection| projection.definition().to_owned()),
            "extent": [extent.min.x, extent.min.y, extent.max.x, extent.max.y],
            "regions": regions,
            "buildings": buildings,
            "problems": problems,
        }));
    }
    let (size, doors, crossings) = (extent.size(), city.doors().len(), city.crossings().len());
    terminal::print(format_args!(
        "{}: {:.0} x {:.0} m, {regions} regions, {buildings} buildings, {doors} doors, {crossings} crossings\n{}",
        args.city.display(),
        size.x,
        size.y,
        list(&problems, args.all)?,
    ))
}

/// What cannot be reached from the streets. A floor scene has no streets.
fn cut_off(city: &City) -> Vec<Problem> {
    let found =
        if city.plan().settings.ground { flaneur_nav::cut_off(city) } else { Ok(Vec::new()) };
    found.unwrap_or_else(|cause| {
        vec![Problem::new(format!("nobody can walk in it: {cause}"), None, None)]
    })
}

/// Formats problems as text.
pub fn list(problems: &[Problem], all: bool) -> anyhow::Result<String> {
    let mut text = match problems.len() {
        0 => "no problems".to_owned(),
        1 => "1 problem:".to_owned(),
        count => format!("{count} problems:"),
    };
    for problem in problems.iter().take(if all { usize::MAX } else { LISTED }) {
        let place = problem.at.map(|at| format!(" at {:.1},{:.1}", at.x, at.y)).unwrap_or_default();
        let line =
            format!("{}{place}: {}", problem.source.as_deref().unwrap_or("city"), problem.message);
        // Text from a map must not send control characters to the terminal.
        write!(text, "\n  {}", line.replace(char::is_control, " "))?;
    }
    if !all && problems.len() > LISTED {
        write!(text, "\n  and {} more, which --all lists", problems.len() - LISTED)?;
    }
    Ok(text)
}
