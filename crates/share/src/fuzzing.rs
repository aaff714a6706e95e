//! Seeded fuzzing of the protocol: real messages with a few bytes changed, read by either side.
//! `FLANEUR_SEEDS` scales their number, as a percentage.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::net::TcpStream;

use fastrand::Rng;
use flaneur_physics::{LooseObject, LooseObjectId, Shape};
use flaneur_plan::{Asset, Model, Plan};
use glam::{DVec2, DVec3};
use serde::Serialize;
use tungstenite::stream::MaybeTlsStream;
use tungstenite::{Message, WebSocket};

use crate::change::{AssetContents, Change, ObjectCommand, ObjectRecord, Patch};
use crate::message::{ClientMessage, Hello, ServerMessage};
use crate::socket::decode;
use crate::tick::Frame;
use crate::{PROTOCOL_VERSION, Presence, Server, ServerOptions, View, fetch, limits};

const MESH: &[u8] = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";

fn seeds(count: u64) -> impl Iterator<Item = Rng> {
    let share = std::env::var("FLANEUR_SEEDS").map_or(100, |it| it.parse().unwrap());
    (0..count * share / 100).map(Rng::with_seed)
}

fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).unwrap()
}

/// Mutates a message. Most mutations keep the length, so that the message still decodes and its
/// values get used.
fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.usize(..bytes.len());
    match rng.u8(..10) {
        0 => bytes.truncate(at),
        1 => drop(bytes.splice(at..at, [0xff; 9])),
        2..5 => bytes[at..].iter_mut().take(rng.usize(1..9)).for_each(|it| *it = 0xff),
        5..7 => bytes[at] ^= 1 << rng.u8(..8),
        _ => bytes[at] = rng.u8(..),
    }
}

fn street() -> Plan {
    let text = "(version: 1, elements: {
        1: Road(class: Residential, points: [(-60, 0), (60, 0)]),
        2: Building(outline: (outer: [(-50, 6), (-30, 6), (-30, 20)]), height: 9) })";
    Plan::from_ron(text, "street".as_ref()).unwrap()
}

fn patch(contents: &mut AssetContents) -> Patch {
    let mut plan = street();
    plan.add(Model::new(Asset::named("sail.obj", MESH), DVec2::ONE));
    Patch::whole(&plan, contents).unwrap()
}

fn view() -> View {
    View::new(DVec3::Z * 50.0, DVec3::ZERO)
}

fn serve(folder: &tempfile::TempDir) -> Server {
    let mut options = ServerOptions::new(folder.path());
    (options.simulation.people, options.simulation.vehicles) = (Some(10), Some(2));
    Server::start(street(), options).unwrap()
}

/// The messages that a client sends to make one change.
fn conversation(rng: &mut Rng) -> Vec<Vec<u8>> {
    let (token, name) = (rng.u128(..).to_le_bytes(), Some("Planner".into()));
    let object =
        LooseObject::new(LooseObjectId(rng.u64(..8)), Shape::Box, DVec3::new(2.0, 3.0, 1.5));
    let change = match rng.bool() {
        true => Change::Plan(patch(&mut AssetContents::default())),
        false => Change::Objects(vec![
            ObjectCommand::Remove(LooseObjectId(1)),
            ObjectCommand::Put(ObjectRecord::of(&object)),
        ]),
    };
    vec![
        encode(&Hello { version: PROTOCOL_VERSION, token, name, has: None }),
        encode(&ClientMessage::Presence(Presence { view: Some(view()), ..Presence::default() })),
        encode(&ClientMessage::Asset(MESH)),
        encode(&ClientMessage::Submit { number: 1, change: Cow::Owned(change) }),
    ]
}

/// Whether the server answers the change. If it does not, it must send a reason: a thread that
/// panics sends none.
fn is_answered(mut socket: WebSocket<MaybeTlsStream<TcpStream>>) -> bool {
    // The mutated change may need no answer. This text message then makes the server disconnect.
    let mut farewell = Some(Message::text("the end"));
    loop {
        match socket.read().expect("the server hung up without a word") {
            Message::Text(_) => return false,
            message => match decode(&message.into_data()).unwrap() {
                ServerMessage::Done { .. } => return true,
                ServerMessage::Heartbeat => {
                    farewell.take().into_iter().for_each(|it| _ = socket.send(it))
                }
                _ => {}
            },
        }
    }
}

#[test]
fn a_server_answers_or_dismisses_any_client_and_can_reopen_what_it_took() {
    let folder = tempfile::tempdir().unwrap();
    let (server, mut outcomes) = (serve(&folder), [0; 2]);
    for mut rng in seeds(200) {
        let mut messages = conversation(&mut rng);
        mutate(&mut messages[[0, 1, 2, 3, 3, 3][rng.usize(..6)]], &mut rng);
        let mut socket = tungstenite::connect(server.url()).unwrap().0;
        messages.into_iter().for_each(|message| socket.send(message.into()).unwrap());
        outcomes[usize::from(is_answered(socket))] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 0), "{outcomes:?}");
    assert_eq!(server.error(), None);
    let plan = fetch(&server.url()).unwrap();
    drop(server);
    assert_eq!(fetch(&serve(&folder).url()).unwrap(), plan);
}

#[test]
fn a_client_reads_or_refuses_any_edit_or_frame() {
    let (folder, mut contents) = (tempfile::tempdir().unwrap(), AssetContents::default());
    let mut tick = crate::TickState::clone(&serve(&folder).latest_tick());
    tick.objects.push(LooseObject::new(LooseObjectId(1), Shape::Ball, DVec3::Z));
    let samples = [
        encode(&ServerMessage::Edited(Cow::Owned(patch(&mut contents)))),
        encode(&ServerMessage::Frame(Frame::of(&tick, &view(), &[]).into())),
    ];
    let mut outcomes = [0; 2];
    for mut rng in seeds(10_000) {
        let mut bytes = samples[rng.usize(..2)].clone();
        mutate(&mut bytes, &mut rng);
        let is_read = match decode(&bytes) {
            Ok(ServerMessage::Edited(patch)) => {
                patch.read(&contents, limits::MESSAGE_BYTES).is_ok()
            }
            Ok(ServerMessage::Frame(frame)) => {
                frame.read(&mut BTreeMap::new(), &mut contents).is_ok()
            }
            other => other.is_ok(),
        };
        outcomes[usize::from(is_read)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 0), "{outcomes:?}");
}
