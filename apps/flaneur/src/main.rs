//! The `flaneur` program.

use std::process::ExitCode;

/// Mimalloc requests huge pages. Without them a large crowd stalls on TLB misses.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    quiet_mesa();
    flaneur::main(std::env::args_os()).into()
}

/// Mesa picks a device by asking Wayland, which prints an error where there is no user session,
/// as in a container. There is nothing to pick there.
#[allow(unsafe_code, reason = "the driver takes this setting only from the environment")]
fn quiet_mesa() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: this runs first in `main`, before there is another thread to read the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}
