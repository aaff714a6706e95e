//! Everything that a server refuses. After each refusal it still serves the other clients.

use std::io::{Read, Write};
use std::net::TcpStream;

use flaneur_physics::{LooseObject, LooseObjectId, Physics, Shape};
use flaneur_plan::{Asset, Building, Model, Plan};
use flaneur_share::{Client, Error, PROTOCOL_VERSION, Server, fetch, limits};
use glam::{DVec2, DVec3};
use tungstenite::stream::MaybeTlsStream;
use tungstenite::{Message, WebSocket};

use crate::{Proxy, User, bench, serve, square, until};

type Socket = WebSocket<MaybeTlsStream<TcpStream>>;

/// A bare socket that has said hello as docs/reference/sharing.md describes it: the version, a token, the
/// name "x", and no plan yet.
fn greet(url: &str, version: u32) -> Socket {
    let mut socket = tungstenite::connect(url).unwrap().0;
    let token: Vec<u8> = (0..16).map(|_| fastrand::u8(..)).collect();
    socket.send([&[version as u8], &token[..], &[1, 1, b'x', 0]].concat().into()).unwrap();
    socket
}

/// Returns the server's reason for disconnecting, and the number of messages before it.
fn disconnect_reason(mut socket: Socket) -> (String, usize) {
    let mut count = 0;
    loop {
        match socket.read().unwrap() {
            Message::Text(reason) => return (reason.to_string(), count),
            _ => count += 1,
        }
    }
}

fn still_serves(server: &Server) {
    assert_eq!(User::join(&server.url(), "Next").edit(|plan| _ = plan.add(bench(0.0))), None);
}

/// Returns the server's whole response to a WebSocket upgrade request.
fn upgrade(server: &Server, path: &str, more_headers: &str) -> String {
    let (mut stream, mut answer) = (TcpStream::connect(server.address()).unwrap(), String::new());
    let request = format!(
        "GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
        Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n{more_headers}\r\n"
    );
    stream.write_all(request.as_bytes()).unwrap();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[test]
fn it_listens_on_loopback_with_two_random_secrets() {
    let [(first, _a), (second, _b)] = [serve(), serve()];
    assert!(first.address().ip().is_loopback());
    let urls = [first.url(), first.watching_url(), second.url()];
    let secrets: std::collections::BTreeSet<_> =
        urls.iter().map(|url| url.rsplit('/').next().unwrap()).collect();
    assert!(secrets.len() == 3 && secrets.iter().all(|secret| secret.len() == 32));
}

#[test]
fn a_wrong_secret_and_a_web_page_get_a_refusal_and_nothing_else() {
    let (server, _folder) = serve();
    let right = &server.url()[server.url().rfind('/').unwrap()..];
    for (path, headers, reason) in [
        ("/", "", "the secret in the URL is wrong"),
        (&right[..right.len() - 1], "", "the secret in the URL is wrong"),
        (right, "Origin: http://localhost\r\n", "web pages may not connect"),
        (right, "Origin: null\r\n", "web pages may not connect"),
    ] {
        let answer = upgrade(&server, path, headers);
        assert!(
            answer.starts_with("HTTP/1.1 403") && answer.ends_with(&format!("\r\n\r\n{reason}")),
            "{answer}"
        );
    }
    assert_eq!(
        fetch(&(server.url() + "0")),
        Err(Error::Refused("the secret in the URL is wrong".into()))
    );
    assert_eq!(fetch(&server.url().replace("ws:", "http:")), Err(Error::Url));
}

#[test]
fn a_client_of_another_version_is_told_both_and_gets_no_plan() {
    let (server, _folder) = serve();
    let expected =
        format!("it uses version {PROTOCOL_VERSION} of the protocol, and this client version 99");
    assert_eq!(disconnect_reason(greet(&server.url(), 99)), (expected, 0));
}

#[test]
fn a_watcher_cannot_edit_whatever_its_client_does() {
    let (server, _folder) = serve();
    let mut watcher = User::join(&server.watching_url(), "Watcher");
    assert_eq!(
        watcher.edit(|plan| _ = plan.add(bench(0.0))).unwrap(),
        "this URL is for watching only"
    );
    assert_eq!(watcher.plan, square());
    let mut socket = greet(&server.watching_url(), PROTOCOL_VERSION);
    // Change number 1: take object 7 away.
    socket.send(vec![1, 1, 1, 1, 1, 7].into()).unwrap();
    assert_eq!(disconnect_reason(socket).0, "this URL is for watching only");
}

#[test]
fn a_message_that_is_too_long_too_soon_or_garbled_ends_only_its_own_connection() {
    let (server, _folder) = serve();
    let after = |messages: Vec<Message>| {
        let mut socket = greet(&server.url(), PROTOCOL_VERSION);
        messages.into_iter().for_each(|message| socket.send(message).unwrap());
        disconnect_reason(socket).0
    };
    assert_eq!(
        after(vec![vec![4].into(); 3000]),
        "a client may send 200 messages a second at most"
    );
    assert_eq!(after(vec!["hello".into()]), "a garbled message: it is text");
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let noise = (0..50).map(|_| {
            (0..rng.usize(1..40)).map(|_| rng.u8(..4) * rng.u8(..64)).collect::<Vec<_>>().into()
        });
        assert!(after(noise.collect()).starts_with("a garbled message"));
    }
    // The head of a frame, which says how long it would be.
    let mut socket = greet(&server.url(), PROTOCOL_VERSION);
    let head =
        [&[0x82, 0xff], &(limits::MESSAGE_BYTES as u64 + 1).to_be_bytes()[..], &[0; 4]].concat();
    socket.get_mut().write_all(&head).unwrap();
    assert_eq!(disconnect_reason(socket).0, "a message may be 32 MiB long at most");
    still_serves(&server);
}

#[test]
fn one_client_too_many_is_refused_until_another_leaves() {
    let (server, _folder) = serve();
    let mut clients: Vec<Client> =
        (0..limits::CLIENTS).map(|_| Client::join(&server.watching_url(), "").unwrap()).collect();
    assert_eq!(
        fetch(&server.url()),
        Err(Error::Busy("it has 64 clients, which is the limit".into()))
    );
    clients.pop();
    until(|| fetch(&server.url()).is_ok());
}

#[test]
fn objects_that_are_too_many_astray_or_of_an_id_not_given_are_refused() {
    let (server, _folder) = serve();
    let mut user = User::join(&server.url(), "Thrower");
    let ball = |id, at| LooseObject::new(id, Shape::Ball, at);
    user.client.put(ball(user.client.new_id(), DVec3::NAN));
    assert!(user.answer().unwrap().starts_with("an object must be over the city"));
    user.client.put(ball(LooseObjectId(u64::MAX), DVec3::Z));
    assert_eq!(user.answer().unwrap(), "it uses an id that the server has given to nobody");
    let place = |number: usize| {
        DVec3::new((number % 80) as f64 * 2.0 - 80.0, (number / 80) as f64 * 2.0 - 80.0, 9000.0)
    };
    (0..Physics::MOST)
        .for_each(|number| user.client.put(ball(user.client.new_id(), place(number))));
    assert_eq!(user.answer(), None);
    user.client.put(ball(user.client.new_id(), DVec3::Z));
    assert_eq!(user.answer().unwrap(), "there are 5000 objects, which is the limit");
}

#[test]
fn an_edit_beyond_a_plans_limits_or_a_messages_is_refused_and_taken_back() {
    let (server, _folder) = serve();
    let mut user = User::join(&server.url(), "Builder");
    let tower = Building::new(flaneur_geom::Polygon::regular(DVec2::ZERO, 5.0, 4), 1e9);
    assert!(user.edit(|plan| _ = plan.add(tower)).unwrap().contains("height is 1000000000"));
    let huge = Model::new(Asset::named("huge.obj", vec![b' '; limits::MESSAGE_BYTES]), DVec2::ZERO);
    assert!(user.edit(|plan| _ = plan.add(huge)).unwrap().contains("32 MiB at most"));
    assert_eq!((&user.plan, fetch(&server.url()).unwrap()), (&square(), square()));
}

#[test]
fn a_path_in_an_edit_makes_nobody_read_or_write_a_file_of_theirs() {
    let (server, folder) = serve();
    let private = folder.path().join("private.obj");
    std::fs::write(&private, "v 0 0 0").unwrap();
    let mut user = User::join(&server.url(), "Editor");
    let mut place = |path: &str, content: &[u8]| {
        user.edit(|plan: &mut Plan| {
            _ = plan.add(Model::new(Asset::new(path, content), DVec2::ZERO))
        })
    };
    for path in [
        private.to_str().unwrap(),
        "../private.obj",
        "assets/../../private.obj",
        "private.obj",
        "assets/.profile",
        "assets/a\\b",
    ] {
        assert!(place(path, b"").is_some() && place(path, b"v 1 1 1").is_some(), "{path}");
    }
    assert!(place("assets/empty.obj", b"").is_some());
    assert_eq!(fetch(&server.url()).unwrap(), square());
    assert_eq!(place("assets/one.obj", b"v 1 1 1"), None);
    assert!(place("assets/one.obj", b"v 2 2 2").unwrap().contains("other content"));
}

#[test]
fn a_client_that_reads_nothing_holds_nobody_up_and_catches_up_later() {
    let (server, _folder) = serve();
    let proxy = Proxy::to(&server);
    let (mut slow, mut quick) =
        (User::join(&proxy.url, "Slow"), User::join(&server.url(), "Quick"));
    let mute: Vec<TcpStream> =
        (0..200).map(|_| TcpStream::connect(server.address()).unwrap()).collect();
    proxy.stall(true);
    // More than the system's buffers hold, so that the server's writes to the slow one block.
    for number in 0..4 {
        let model =
            Model::new(Asset::named("blank.obj", vec![b' '; (4 << 20) + number]), DVec2::ZERO);
        assert_eq!(quick.edit(|plan| _ = plan.add(model)), None);
    }
    still_serves(&server);
    assert!(!slow.client.has_edits());
    proxy.stall(false);
    slow.comes_to(&fetch(&server.url()).unwrap());
    drop(mute);
}

#[test]
fn a_wss_url_begins_a_tls_handshake_and_keeps_its_secret() {
    /// The first byte of a TLS record that holds a handshake.
    const HANDSHAKE: u8 = 22;
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("wss://{}/open-sesame", listener.local_addr().unwrap());
    let fetching = std::thread::spawn(move || fetch(&url));
    let mut first = [0; 4096];
    let count = listener.accept().unwrap().0.read(&mut first).unwrap();
    assert!(first[0] == HANDSHAKE && !String::from_utf8_lossy(&first[..count]).contains("sesame"));
    assert!(matches!(fetching.join().unwrap(), Err(Error::Unreachable(_))));
}
