//! `flaneur completions`

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  flaneur completions bash > ~/.local/share/bash-completion/completions/flaneur
  flaneur completions fish > ~/.config/fish/completions/flaneur.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell that is to complete commands, flags and their values
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "flaneur", &mut script);
    let script = String::from_utf8(script)?;
    if json {
        return terminal::print(json!({ "script": script }));
    }
    terminal::print(script.trim_end())
}
