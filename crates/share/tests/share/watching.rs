//! What clients see of the simulation and of one another.

use flaneur_physics::{LooseObject, Shape};
use flaneur_plan::{ElementId, Mode, Plan, Road, RoadClass, Side, Signals, TransitLine};
use flaneur_share::{Client, Presence, Server, View};
use glam::{DVec2, DVec3, dvec3};

use crate::{User, bench, options, serve, square, until};

fn look(client: &Client, target: DVec3, reach: f64) -> Presence {
    let (mut presence, mut view) =
        (Presence::default(), View::new(target + DVec3::Z * 20.0, target));
    view.reach = reach;
    presence.view = Some(view);
    client.set_presence(presence.clone());
    presence
}

#[test]
fn all_see_one_crowd_at_one_time_each_only_near_their_view_and_an_edit_does_not_restart_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut options = options(&folder);
    options.simulation.people = Some(800);
    let server = Server::start(square(), options).unwrap();
    let (mut all, near) =
        (User::join(&server.url(), "All"), Client::join(&server.watching_url(), "Near").unwrap());
    let middle = dvec3(20.0, 20.0, 0.0);
    look(&all.client, DVec3::ZERO, 1000.0);
    look(&near, middle, 40.0);
    let mut same_time = None;
    until(|| {
        let pairs = all
            .client
            .ticks()
            .into_iter()
            .flat_map(|a| near.ticks().into_iter().map(move |b| (a.clone(), b)));
        same_time = pairs.into_iter().find(|(a, b)| a.snapshot.time == b.snapshot.time);
        same_time.is_some()
    });
    let (whole, part) = same_time.unwrap();
    assert_eq!((whole.snapshot.people.len(), whole.population), (part.population, part.population));
    let within = |reach: f64| {
        whole.snapshot.people.iter().filter(|it| it.position.distance(middle) < reach).count()
    };
    assert!((within(39.99).max(10)..=within(40.01).min(400)).contains(&part.snapshot.people.len()));
    for person in &part.snapshot.people {
        assert!(
            whole
                .snapshot
                .people
                .iter()
                .any(|it| it.id == person.id && it.position.distance(person.position) < 0.004)
        );
    }

    // A house on the people near the middle: they step aside, and nobody is replaced.
    let house = flaneur_plan::Building::new(
        flaneur_geom::Polygon::regular(middle.truncate(), 25.0, 16),
        9.0,
    );
    let mut last = server.latest_tick();
    all.edit(|plan| _ = plan.add(house));
    until(|| {
        let now = server.latest_tick();
        let stayed = now.snapshot.people.iter().filter(|it| {
            last.snapshot
                .people
                .iter()
                .any(|old| old.id == it.id && old.position.distance(it.position) < 30.0)
        });
        assert!(stayed.count() > 600);
        last = now;
        last.snapshot.people.iter().all(|it| it.position.distance(middle) > 24.0)
    });
}

#[test]
fn signals_and_a_bus_line_that_one_draws_run_for_another_as_on_the_server() {
    let (folder, mut plan) = (tempfile::tempdir().unwrap(), Plan::default());
    for end in [DVec2::X * 150.0, DVec2::Y * 150.0] {
        plan.add(Road::new(vec![-end, DVec2::ZERO, end], RoadClass::Tertiary, Side::Right));
    }
    let mut options = options(&folder);
    options.simulation.vehicles = Some(4);
    let server = Server::start(plan, options).unwrap();
    let [mut first, mut second] = ["First", "Second"].map(|name| User::join(&server.url(), name));
    let mut line = TransitLine::new(Mode::Bus, vec![DVec2::X * -140.0, DVec2::X * 140.0]);
    line.headway = 20.0;
    assert_eq!(first.edit(|plan| _ = (plan.add(Signals::new(DVec2::ZERO)), plan.add(line))), None);
    second.comes_to(&first.plan);
    look(&second.client, DVec3::ZERO, 1000.0);
    until(|| {
        let there = server.latest_tick();
        let has_bus = there.snapshot.vehicles.iter().any(|it| it.kind == flaneur_sim::Kind::Bus);
        std::thread::sleep(std::time::Duration::from_millis(50));
        let here = second.client.ticks().into_iter().find(|it| it.snapshot == there.snapshot);
        has_bus && !there.snapshot.lights.is_empty() && here.is_some()
    });
}

#[test]
fn others_see_ones_name_cursor_selection_and_view_until_one_leaves() {
    let (server, _folder) = serve();
    let [first, second] =
        ["  First\u{1b}", "Second"].map(|name| Client::join(&server.url(), name).unwrap());
    let mut presence = look(&first, DVec3::X, 10.0);
    (presence.cursor, presence.selection) = (Some(DVec3::Y), vec![ElementId(1)]);
    first.set_presence(presence.clone());
    until(
        || matches!(&second.peers()[..], [peer] if peer.name == "First" && peer.presence == presence),
    );
    drop(first);
    until(|| second.peers().is_empty());
}

#[test]
fn an_object_falls_for_everybody_and_anybody_can_take_it_away() {
    let (server, _folder) = serve();
    let mut thrower = User::join(&server.url(), "Thrower");
    let id = thrower.client.new_id();
    thrower.client.put(LooseObject::new(id, Shape::Box, dvec3(0.0, 9.0, 3.0)));
    assert_eq!(thrower.edit(|plan| _ = plan.add(bench(0.0))), None);
    let late = Client::join(&server.url(), "Late").unwrap();
    let objects = |client: &Client| client.ticks().pop().map(|tick| tick.objects.clone());
    for client in [&thrower.client, &late] {
        look(client, DVec3::ZERO, 10.0);
        until(
            || matches!(objects(client).as_deref(), Some([it]) if it.is_resting && (it.position.z - 0.39).abs() < 0.02),
        );
    }
    until(|| objects(&thrower.client) == objects(&late));
    late.remove(id);
    until(|| objects(&thrower.client) == Some(Vec::new()));
}
