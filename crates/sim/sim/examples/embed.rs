//! A crowd in another program's loop, which steers one of the people as its player.

use flaneur_city::City;
use flaneur_sim::{Options, Simulation};
use glam::Vec2;

const FRAMES_A_SECOND: u32 = 60;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let city = City::build(&flaneur_generate::town(7, 400.0)?)?;
    let mut options = Options::default();
    options.people = Some(500);
    let mut crowd = Simulation::new(city.into(), &options)?;
    let player = crowd.people().next().ok_or("the town is empty")?.id;

    for frame in 0..10 * FRAMES_A_SECOND {
        let now = f64::from(frame) / f64::from(FRAMES_A_SECOND);
        let stick = Vec2::from_angle(now as f32);
        crowd.steer(player, Some(stick * 1.4));

        // The crowd has a step of its own, whatever the frame rate.
        while crowd.time() < now {
            crowd.tick();
        }

        // A game would draw each person here, by `position` and `heading`.
        if frame % FRAMES_A_SECOND == 0 {
            let you = crowd.people().find(|it| it.id == player).ok_or("the player has left")?;
            let near = crowd.people().filter(|it| it.position.distance(you.position) < 20.0);
            println!("{now} s: at {:.1}, with {} others near", you.position, near.count() - 1);
        }
    }
    Ok(())
}
