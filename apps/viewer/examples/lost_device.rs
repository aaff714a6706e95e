//! Destroys the window's device after some seconds, as a driver's reset would. The window should
//! come back with the clock where it was.

use std::sync::Arc;
use std::time::Duration;

use flaneur_viewer::Viewer;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let city = Arc::new(flaneur_pipeline::open(flaneur_pipeline::DEMO)?.build(&|_, _| {})?);
    flaneur_viewer::show("Losing the device", |screen| {
        let device = screen.gpu().device().clone();
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_secs(15));
            device.destroy();
        });
        Viewer::new(city, Default::default(), Some(screen))
    })?;
    Ok(())
}
