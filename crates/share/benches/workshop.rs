//! A workshop at full load, with the server and all its clients in this one process: 32 clients who
//! look round and edit, 1,000 objects of which some keep falling, and 20,000 people.

use std::time::{Duration, Instant};

use flaneur_city::{City, Walk};
use flaneur_physics::{LooseObject, LooseObjectId, Shape};
use flaneur_plan::{Object, ObjectKind, Plan};
use flaneur_share::{Client, Presence, Server, ServerOptions, View};
use glam::{DVec2, DVec3};

const CLIENTS: usize = 32;
const OBJECTS: usize = 1000;
const PEOPLE: usize = 20_000;
const TOWN_M: f64 = 1200.0;
/// In each round one client edits the plan and drops an object again, and all move their cursors.
const ROUND: Duration = Duration::from_millis(250);
const ROUNDS: usize = 120;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome<()> {
    let plan = flaneur_generate::town(1, TOWN_M)?;
    let (spots, folder) = (pavement(&plan)?, tempfile::tempdir()?);
    let mut options = ServerOptions::new(folder.path());
    options.simulation.people = Some(PEOPLE);
    let server = Server::start(plan, options)?;
    let join = |_| Client::join(&server.url(), "Planner").map(|client| (client.plan(), client));
    let mut clients: Vec<(Plan, Client)> = (0..CLIENTS).map(join).collect::<Result<_, _>>()?;
    let shapes = [Shape::Box, Shape::Ball, Shape::Barrier, Shape::Stall];
    let object = |id, number: usize| {
        LooseObject::new(id, shapes[number % 4].clone(), spots[number].extend(3.0))
    };
    let ids: Vec<LooseObjectId> = (0..OBJECTS).map(|_| clients[0].1.new_id()).collect();
    ids.iter().zip(0..).for_each(|(&id, number)| clients[0].1.put(object(id, number)));
    std::thread::sleep(Duration::from_secs(10));

    let (start, first, mut delays) = (Instant::now(), server.latest_tick(), Vec::new());
    for round in 0..ROUNDS {
        for ((_, client), &spot) in clients.iter().zip(&spots) {
            let (mut presence, target) = (Presence::default(), spot.extend(0.0));
            presence.view = Some(View::new(target + DVec3::new(0.0, -40.0, 30.0), target));
            presence.cursor = Some(target + DVec3::X * round as f64);
            client.set_presence(presence);
        }
        let (plan, editor) = &mut clients[round % CLIENTS];
        editor.put(object(ids[round], round));
        let (id, sent) =
            (plan.add(Object::new(ObjectKind::Lamp, spots[OBJECTS + round])), Instant::now());
        editor.submit(plan);
        for (plan, client) in &mut clients {
            while plan.get(id).is_none() {
                std::thread::sleep(
                    Duration::from_micros(200) * u32::from(client.receive(plan).is_empty()),
                );
            }
        }
        delays.push(sent.elapsed().as_secs_f64() * 1e3);
        std::thread::sleep((ROUND * (round as u32 + 1)).saturating_sub(start.elapsed()));
    }

    let (last, seconds) = (server.latest_tick(), start.elapsed().as_secs_f64());
    let seen: Vec<_> = clients.iter().filter_map(|(_, client)| client.ticks().pop()).collect();
    let behind = seen.iter().map(|it| last.snapshot.time - it.snapshot.time).fold(0.0, f64::max);
    delays.sort_by(f64::total_cmp);
    println!(
        "{} people and {} objects, {} at rest; warning: {:?}",
        last.population,
        last.objects.len(),
        last.objects.iter().filter(|it| it.is_resting).count(),
        last.warning
    );
    println!("{:.3} of real time", (last.snapshot.time - first.snapshot.time) / seconds);
    println!(
        "each client is sent {} people, and is at most {behind:.1} s behind",
        seen.iter().map(|it| it.snapshot.people.len()).sum::<usize>() / CLIENTS
    );
    println!(
        "an edit reaches all in {:.0} ms (median), {:.0} ms (95%), {:.0} ms (most)",
        delays[ROUNDS / 2],
        delays[ROUNDS * 95 / 100],
        delays[ROUNDS - 1]
    );
    Ok(())
}

/// Points on the pavement all over the town, shuffled.
fn pavement(plan: &Plan) -> Outcome<Vec<DVec2>> {
    let city = City::build(plan)?;
    let safe = city.regions().iter().filter(|it| it.walk == Walk::Safe && it.polygon.area() > 10.0);
    let mut spots: Vec<DVec2> = safe.map(|region| region.polygon.interior_point()).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut spots);
    Ok(spots)
}
