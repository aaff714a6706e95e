//! `flaneur serve`

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail};
use flaneur_physics::Fit;
use flaneur_share::{Server, ServerOptions};
use flaneur_sim::Options;
use serde_json::json;

use crate::terminal;

pub(super) const FITS: &[(&str, Fit)] = &[("exact", Fit::Exact), ("boxes", Fit::Boxes)];
/// How often the server's log is polled.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

const EXAMPLES: &str = "\
Examples:
  flaneur serve town.ron --people 2000";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    city: super::CityArgument,
    /// Where to listen; 0.0.0.0:PORT lets other machines in [default: a free port of 127.0.0.1]
    #[arg(long, value_name = "ADDRESS:PORT", value_parser = address)]
    listen: Option<SocketAddr>,
    /// The folder that keeps the edits and the secrets [default: one for this city, in your state folder]
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,
    /// Make new secrets, so that no earlier URL works
    #[arg(long)]
    new_secrets: bool,
    #[command(flatten)]
    population_args: super::PopulationArgs,
    /// The collision shapes of dropped objects [default: exact]
    #[arg(long, value_parser = super::one_of(FITS))]
    fit: Option<Fit>,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let port = text
        .trim_start_matches(':')
        .parse()
        .map(|port: u16| SocketAddr::from(([127, 0, 0, 1], port)));
    let alone = || text.parse().ok().map(|address: IpAddr| SocketAddr::new(address, 0));
    let whole = || text.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6);
    port.ok()
        .or_else(alone)
        .or_else(whole)
        .ok_or_else(|| "expected an address and a port, such as 0.0.0.0:7000".into())
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let bar = terminal::progress("Building");
    let opened = args.city.open()?;
    let server_options = server_options(args, &opened)?;
    let (store, options) = (server_options.store.clone(), &server_options.simulation);
    let has_demand = options.people.or(options.vehicles).is_some() || options.scenario.has_file();
    let server = Server::start(opened.plan, server_options)?;
    drop(bar);
    if let Some(warning) = &server.latest_tick().warning {
        if has_demand {
            bail!("{}: {warning}", args.city.display());
        }
        terminal::note(format_args!("note: {warning}"));
    }
    let interrupted = crate::interrupt::listen();
    let (url, watching_url) = (server.url(), server.watching_url());
    if json {
        terminal::print(
            json!({ "url": url, "watching_url": watching_url, "store": store.to_string_lossy() }),
        )?;
    } else {
        terminal::print(format_args!("{url}\n{watching_url}"))?;
        terminal::note(
            "The first URL is for editing and the second for watching: give one to `flaneur edit` or `flaneur view`.",
        );
        let file =
            opened.is_plan_file.then(|| format!(", and written to {}", opened.path.display()));
        terminal::note(format_args!(
            "Edits are kept in {}{}. Ctrl+C stops.",
            store.display(),
            file.unwrap_or_default()
        ));
    }
    if !server.address().ip().is_loopback() {
        terminal::note(
            "note: other machines can connect, by this one's own address in the URL. Nothing is encrypted; docs/reference/sharing.md says how to put TLS in front",
        );
    }
    while interrupted.recv_timeout(POLL_INTERVAL).is_err() && server.error().is_none() {
        server.take_log().into_iter().for_each(terminal::note);
    }
    let fault = server.error();
    server.stop().into_iter().for_each(terminal::note);
    fault.map_or(Ok(()), |fault| Err(fault.into()))
}

fn server_options(args: &Args, opened: &flaneur_pipeline::Opened) -> anyhow::Result<ServerOptions> {
    let usual = || Some(flaneur_share::default_store(&opened.path, &flaneur_file::state_folder()?));
    let store = args
        .store
        .clone()
        .or_else(usual)
        .context("there is no home folder; name a folder with --store")?;
    let mut server_options = flaneur_share::ServerOptions::new(store);
    server_options.simulation = Options::of(args.population_args.scenario(&args.city)?);
    args.population_args.apply(&mut server_options.simulation);
    (server_options.listen, server_options.renews_secrets, server_options.fit) =
        (args.listen, args.new_secrets, args.fit.unwrap_or_default());
    server_options.file = opened.is_plan_file.then(|| opened.path.clone());
    Ok(server_options)
}

/// Joins the city that another `serve` hosts.
#[cfg(feature = "windows")]
pub fn join(
    url: &str,
    name: Option<&str>,
) -> Result<flaneur_share::Client, flaneur_plan::FileError> {
    let (_bar, name) = (
        terminal::progress("Joining"),
        name.map_or_else(flaneur_share::default_user_name, str::to_owned),
    );
    flaneur_share::Client::join(url, &name)
        .map_err(|cause| flaneur_plan::FileError::new(url, cause))
}
