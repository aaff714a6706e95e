//! What commands print: results on stdout, and all else on stderr.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Prints a command's result. A closed pipe, as with `head`, is not an error.
pub fn print(result: impl Display) -> anyhow::Result<()> {
    match writeln!(std::io::stdout(), "{result}") {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(anyhow::anyhow!("stdout: {cause}"))
        }
        _ => Ok(()),
    }
}

/// Prints a warning or an error.
pub fn note(message: impl Display) {
    // With stderr gone there is nowhere left to say so.
    let _ = writeln!(std::io::stderr(), "{message}");
}

/// A bar that shows on a terminal only, and is gone when it is dropped.
pub fn progress(doing: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {msg} [{bar:30}] {percent}%");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
    let bar = ProgressBar::new(1)
        .with_style(style)
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}

/// Returns a callback that sets a bar to the steps done and their total.
pub fn counter(bar: &ProgressBar) -> impl Fn(usize, usize) + Sync + '_ {
    |done, all| {
        bar.set_length(all as u64);
        bar.set_position(done as u64);
    }
}
