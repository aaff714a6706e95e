//! What a server finds in its store. The command's own tests kill one.

use flaneur_physics::{LooseObject, Shape};
use flaneur_plan::Plan;
use flaneur_share::{Error, Server, Status, fetch};
use glam::DVec3;
use tempfile::TempDir;

use crate::{User, bench, options, serve, square, until};

fn again(folder: &TempDir) -> Result<Server, Error> {
    Server::start(square(), options(folder))
}

/// A stopped server's folder, and its plan after each of two edits.
fn edited_twice() -> (TempDir, [Plan; 2]) {
    let (server, folder) = serve();
    let mut user = User::join(&server.url(), "Editor");
    let plans = [1.0, 2.0].map(|x| {
        user.edit(|plan| _ = plan.add(bench(x)));
        user.plan.clone()
    });
    (folder, plans)
}

#[test]
fn a_client_rejoins_a_restarted_server_and_brings_what_it_did_meanwhile() {
    let (server, folder) = serve();
    let (url, mut user) = (server.url(), User::join(&server.url(), "Editor"));
    user.client.put(LooseObject::new(user.client.new_id(), Shape::Stall, DVec3::Z * 3.0));
    user.edit(|plan| _ = plan.add(bench(9.0)));
    assert!(
        again(&folder)
            .is_err_and(|fault| fault.to_string().contains("another server is using this store"))
    );
    drop(server);
    until(|| matches!(user.client.status(), Status::Rejoining(_)));
    user.plan.add(bench(2.0));
    user.client.submit(&user.plan);

    let server = again(&folder).unwrap();
    assert_eq!((server.url(), user.answer()), (url, None));
    assert_eq!((fetch(&server.url()).unwrap(), user.plan.len()), (user.plan.clone(), 3));
    assert_eq!(server.latest_tick().objects[0].shape, Shape::Stall);
    drop(server);

    let mut renewed = options(&folder);
    renewed.renews_secrets = true;
    let _server = Server::start(square(), renewed).unwrap();
    until(|| matches!(user.client.status(), Status::Ended(_)));
}

#[test]
fn a_record_cut_short_is_left_out_and_damage_before_the_end_is_named() {
    let (folder, [first, second]) = edited_twice();
    let path = folder.path().join("store/journal");
    let whole = std::fs::read(&path).unwrap();
    let from = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        again(&folder).map(|server| fetch(&server.url()).unwrap()).map_err(|it| it.to_string())
    };
    assert_eq!(from(&whole), Ok(second.clone()));
    assert_eq!(from(&[&whole[..], &[0; 100]].concat()), Ok(second));
    for lost in [1, 30] {
        assert_eq!(from(&whole[..whole.len() - lost]), Ok(first.clone()));
    }
    let mut damaged = whole.clone();
    damaged[60] ^= 1;
    assert!(from(&damaged).unwrap_err().contains("byte 18: the journal is damaged"));
    assert!(from(&damaged[..100]).unwrap_err().contains("the journal is damaged"));
    assert!(from(b"flaneur journal 2\n").unwrap_err().contains("format version 2"));
}

#[test]
fn the_edits_of_a_city_that_has_changed_since_are_set_aside() {
    let (folder, [_, edited]) = edited_twice();
    let mut changed = square();
    changed.add(bench(50.0));
    let server = Server::start(changed.clone(), options(&folder)).unwrap();
    assert_eq!(fetch(&server.url()).unwrap(), changed);
    assert!(server.take_log()[0].ends_with("plan.ron"));
    assert_eq!(Plan::load(&folder.path().join("store/earlier-1/plan.ron")).unwrap(), edited);
}

#[test]
fn the_plans_file_gets_the_edits_unless_another_program_has_changed_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("town.ron");
    square().save(&path).unwrap();
    let session = |meanwhile: &dyn Fn()| {
        let mut options = options(&folder);
        options.file = Some(path.clone());
        let server = Server::start(Plan::load(&path).unwrap(), options).unwrap();
        meanwhile();
        User::join(&server.url(), "Editor").edit(|plan| _ = plan.add(bench(1.0)));
        (
            server.stop().iter().any(|note| note.contains("another program")),
            Plan::load(&path).unwrap().len(),
        )
    };
    assert_eq!([session(&|| ()), session(&|| ())], [(false, 2), (false, 3)]);
    assert_eq!(session(&|| Plan::default().save(&path).unwrap()), (true, 0));
}
