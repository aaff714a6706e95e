//! Parses groups of the command's flags, for the Python package. Its keyword arguments are these
//! flags, so they have the same names, values and messages.

use std::ffi::OsString;

use crate::commands::{OutputArgs, Units, export, import};

fn parse<A: clap::Args>(flags: &[OsString]) -> anyhow::Result<A> {
    let command = clap::Command::new("flaneur").no_binary_name(true).disable_help_flag(true);
    let matches = A::augment_args(command).try_get_matches_from(flags);
    matches.and_then(|matches| A::from_arg_matches(&matches)).map_err(|error| {
        let text = error.to_string();
        let cause = text.split("\nUsage:").next().unwrap_or_default().trim_start_matches("error:");
        anyhow::anyhow!(cause.split_whitespace().collect::<Vec<_>>().join(" "))
    })
}

/// The options of `flaneur export`.
pub fn export_options(flags: &[OsString]) -> anyhow::Result<flaneur_export::Options> {
    parse(flags).map(|it: export::Flags| it.options())
}

/// The options of `flaneur import`.
pub fn import_options(flags: &[OsString]) -> anyhow::Result<flaneur_import::Options> {
    parse(flags).map(|it: import::Flags| it.options())
}

/// The units of a mesh that is opened as a city.
pub fn mesh_units(flags: &[OsString]) -> anyhow::Result<flaneur_pipeline::MeshUnits> {
    parse(flags).map(|it: Units| it.of_mesh())
}

/// The files that `flaneur run` writes.
pub fn outputs(flags: &[OsString]) -> anyhow::Result<flaneur_study::Outputs> {
    parse(flags).map(|it: OutputArgs| it.outputs())
}
