//! `serve`, and its URL as the city of other commands.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use flaneur_plan::{Asset, Model, Object, ObjectKind, Plan};
use flaneur_share::{Client, Status, fetch};
use glam::dvec2;

use crate::{Folder, example};

/// A running server. Dropping it kills the process, which gets no chance to clean up.
pub struct Served {
    process: Child,
    pub url: String,
}

impl Served {
    pub fn new(folder: &Folder, arguments: &str) -> Self {
        let mut command = folder.command(&format!("serve {arguments}"));
        command.env("XDG_STATE_HOME", folder.path("state"));
        let mut process =
            command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("it starts");
        let stdout = BufReader::new(process.stdout.take().expect("a pipe"));
        let url = stdout.lines().next().and_then(Result::ok).unwrap_or_default();
        Self { process, url }
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

#[test]
fn a_killed_server_comes_back_with_every_acknowledged_edit() {
    let folder = Folder::new();
    let name = folder.take(&example("corner.ron"));
    let mut acknowledged = Plan::load(&folder.path(&name)).unwrap();
    for round in 0..6_u32 {
        let server = Served::new(&folder, &name);
        let client = Client::join(&server.url, "Editor").unwrap();
        let mut plan = client.plan();
        assert!(acknowledged.elements().all(|(id, it)| plan.get(id) == Some(it)), "round {round}");
        assert!(
            plan.len() <= acknowledged.len() + 1
                && plan.assets().all(|it| it.content().starts_with(b"v "))
        );

        let (start, mut server) = (Instant::now(), Some(server));
        let sail = format!("v 0 0 {round}\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
        plan.add(Model::new(Asset::named("sail.obj", sail.as_bytes()), dvec2(5.0, 5.0)));
        client.submit(&plan);
        let mut answers = 0;
        while client.status() == Status::Connected {
            assert!(start.elapsed() < Duration::from_secs(60));
            if client.is_saved() {
                (acknowledged, answers) = (plan.clone(), answers + 1);
                plan.add(Object::new(ObjectKind::Bin, dvec2(answers.into(), round.into())));
                client.submit(&plan);
            }
            // Each round is killed at another moment of an edit.
            std::thread::sleep(Duration::from_millis(1 + 2 * u64::from(round)));
            server.take_if(|_| answers > 5 + round);
        }
        assert!(server.is_none() && client.take_refusals().is_empty());
    }
}

#[test]
fn commands_take_the_url_like_a_file_and_never_show_its_secret() {
    let folder = Folder::new();
    let name = folder.take(&example("corner.ron"));
    let server = Served::new(&folder, &name);
    let (url, secret) = (&server.url, server.url.rsplit('/').next().unwrap());
    assert!(url.starts_with("ws://127.0.0.1:") && secret.len() == 32);
    assert_eq!(fetch(url).unwrap(), Plan::load(&folder.path(&name)).unwrap());
    for command in ["check", "run --people 20 --seconds 2"] {
        assert_eq!(
            folder.json(&format!("{command} {url}")),
            folder.json(&format!("{command} {name}"))
        );
    }
    folder.json(&format!("export {url} -o served.geojson --local"));
    folder.json(&format!("export {name} -o own.geojson --local"));
    assert_eq!(folder.read("served.geojson"), folder.read("own.geojson"));

    let run = folder.run(&format!("run {url} --people 20 --seconds 2 --report report.html"));
    folder.json(&format!("compare {url} {name} --people 20 --seconds 2 -o compared.html"));
    let wrong = folder.error(&format!("check {url}0"));
    assert!(wrong.contains("the secret in the URL is wrong"), "{wrong}");
    let check = folder.run(&format!("check {url}"));
    for shown in [
        run.stdout,
        check.stdout,
        wrong.into_bytes(),
        folder.read("report.html"),
        folder.read("compared.html"),
    ] {
        assert!(!shown.is_empty() && !String::from_utf8_lossy(&shown).contains(secret));
    }
}
