//! Edits, and how they converge.

use std::time::Duration;

use flaneur_plan::{Asset, Edit, Element, ElementId, History, Model, Object, ObjectKind, Plan};
use flaneur_share::fetch;
use glam::DVec2;

use crate::{Proxy, User, bench, serve, until};

/// Adds, moves and removes benches, whoever made them, renames the town, and undoes. Each also adds
/// lamps, which nobody else touches; their number is returned.
fn edit_at_random(user: &mut User, proxy: &Proxy, seed: u64) -> usize {
    let (mut rng, mut history, mut lamps) = (fastrand::Rng::with_seed(seed), History::default(), 0);
    for _ in 0..250 {
        let plan = &mut user.plan;
        let benches: Vec<ElementId> = plan
            .all::<Object>()
            .filter(|it| it.1.kind == ObjectKind::Bench)
            .map(|it| it.0)
            .collect();
        let (any, new) = (rng.choice(&benches).copied(), Element::from(bench(rng.f64() * 90.0)));
        let mut settings = plan.settings.clone();
        settings.name = Some(format!("Town {}", rng.u32(..)));
        let edit = match (rng.u8(..16), any) {
            (0..5, Some(id)) => Edit::replace(plan, id, new),
            (5..7, Some(id)) => Edit::remove([id]),
            (7, _) => Edit::settings(settings),
            (8..10, _) => {
                history.undo(plan);
                Edit::default()
            }
            (10, _) => {
                proxy.cut();
                Edit::default()
            }
            (11, _) => {
                lamps += 1;
                history.forget(
                    &[plan.add(Object::new(ObjectKind::Lamp, DVec2::Y * rng.f64() * 90.0))],
                    false,
                );
                Edit::default()
            }
            _ => Edit::add(plan, [new]),
        };
        history.apply(plan, edit);
        user.client.submit(plan);
        std::thread::sleep(Duration::from_millis(rng.u64(..12)));
        let foreign = user.client.receive(plan);
        history.forget(&foreign.elements, foreign.settings);
    }
    assert_eq!(user.answer(), None);
    lamps
}

#[test]
fn eight_clients_who_edit_at_random_and_lose_their_connections_end_with_one_plan() {
    let (server, _folder) = serve();
    let work = |seed: u64| {
        let proxy = Proxy::to(&server);
        let mut user = User::join(&proxy.url, "Editor");
        std::thread::spawn(move || (edit_at_random(&mut user, &proxy, seed), user))
    };
    let threads: Vec<_> = (0..8).map(work).collect();
    let (lamps, mut users): (Vec<usize>, Vec<User>) =
        threads.into_iter().map(|it| it.join().unwrap()).unzip();
    let plan = fetch(&server.url()).unwrap();
    for user in &mut users {
        user.comes_to(&plan);
        assert_eq!(user.plan.to_ron(), plan.to_ron());
    }
    let count = |kind| plan.all::<Object>().filter(|it| it.1.kind == kind).count();
    assert!(count(ObjectKind::Bench) > 50 && count(ObjectKind::Lamp) > 50);
    assert!(count(ObjectKind::Lamp) == lamps.iter().sum::<usize>());
    assert!(server.take_log().iter().filter(|note| note.ends_with("joined")).count() > 24);
}

#[test]
fn a_change_whose_answer_was_lost_is_not_made_twice() {
    let (server, _folder) = serve();
    let proxy = Proxy::to(&server);
    let (mut first, mut second) =
        (User::join(&proxy.url, "First"), User::join(&server.url(), "Second"));
    proxy.stall(true);
    let id = first.plan.add(bench(1.0));
    first.client.submit(&first.plan);
    second.comes_to(&first.plan);
    second.edit(|plan| _ = plan.apply(Edit::remove([id])));
    proxy.cut();
    proxy.stall(false);
    assert_eq!(first.answer(), None);
    first.comes_to(&second.plan);
    assert_eq!(fetch(&server.url()).unwrap().get(id), None);
}

#[test]
fn undo_takes_back_ones_own_edits_and_leaves_what_others_have_changed_since() {
    let (server, _folder) = serve();
    let [mut first, mut second] = ["First", "Second"].map(|name| User::join(&server.url(), name));
    let (mut history, kept) = (History::default(), first.plan.next_id());
    first.edit(|plan| history.apply(plan, Edit::add(plan, [bench(1.0).into(), bench(2.0).into()])));
    second.comes_to(&first.plan);
    second.edit(|plan| _ = plan.apply(Edit::replace(plan, kept, bench(3.0).into())));
    second.edit(|plan| _ = plan.add(bench(4.0)));
    until(|| {
        let foreign = first.client.receive(&mut first.plan);
        history.forget(&foreign.elements, foreign.settings);
        first.plan == second.plan
    });
    first.edit(|plan| _ = history.undo(plan));
    let places = |plan: &Plan| plan.all::<Object>().map(|it| it.1.at.x).collect::<Vec<_>>();
    assert_eq!(places(&fetch(&server.url()).unwrap()), [3.0, 4.0]);
}

#[test]
fn a_mesh_travels_with_its_edit_to_those_who_are_there_and_those_who_come_later() {
    let (server, _folder) = serve();
    let [mut first, mut second] = ["First", "Second"].map(|name| User::join(&server.url(), name));
    let content = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n".as_slice();
    assert_eq!(
        first.edit(|plan| _ = plan.add(Model::new(Asset::named("sail.obj", content), DVec2::ZERO))),
        None
    );
    second.comes_to(&first.plan);
    for plan in [second.plan, fetch(&server.watching_url()).unwrap()] {
        assert_eq!(plan.assets().map(Asset::content).collect::<Vec<_>>(), [content]);
    }
}
