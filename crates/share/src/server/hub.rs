//! Puts all changes in one order, and announces each only after it is on disk.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, SyncSender};
use std::time::Duration;

use flaneur_physics::{Thing, Things};
use flaneur_plan::Plan;

use super::Shared;
use super::store::{Record, Store};
use super::world::News;
use crate::change::{Change, Contents, Excerpt, Order, Patch, Sketch};
use crate::message::{Revision, Token, Welcome};
use crate::{Error, PeerId, limits, lock};

/// How often an idle sequencer checks whether the server is stopping.
const GLANCE: Duration = Duration::from_millis(50);

/// A change that has been decoded and validated on its own, but not yet against the store.
pub(super) enum Read {
    Plan(Box<Excerpt>),
    Things(Vec<Order<Thing>>),
}

pub(super) struct Submission {
    pub token: Token,
    pub number: u64,
    pub change: Change,
    pub read: Read,
    /// Holds all the content that the change refers to.
    pub contents: Contents,
}

pub(super) enum Call {
    Join {
        token: Token,
        may_edit: bool,
        has: Option<Revision>,
        outbox: SyncSender<Post>,
    },
    Submit(Submission),
    /// From the simulation thread: the objects that have come to rest or fallen out of the city.
    Settled(Vec<Order<Sketch>>),
}

/// A message for a connection to send to its client.
#[derive(Clone)]
pub(super) enum Post {
    /// The welcome and, if the client needs it, the plan. The connection encodes the plan.
    Welcome(Box<Welcome>, Option<Box<Plan>>),
    Edited(Arc<Patch>),
    Done(u64, Option<String>),
}

/// An effect that is deferred until the journal is committed.
enum Outcome {
    Joined(Token, SyncSender<Post>, Post),
    ToAll(Post),
    To(Token, Post),
    Ordered(Vec<Order<Thing>>),
}

pub(super) struct Hub {
    outboxes: HashMap<Token, SyncSender<Post>>,
    revision: Revision,
    joined: u32,
    world: Sender<News>,
    builder: Sender<Plan>,
}

impl Hub {
    pub fn new(world: Sender<News>, builder: Sender<Plan>) -> Result<Self, Error> {
        Ok(Self {
            outboxes: HashMap::new(),
            revision: (crate::random()?, 0),
            joined: 0,
            world,
            builder,
        })
    }

    /// Handles requests until the server stops. Requests that arrive during a disk write are
    /// committed as one batch.
    pub fn run(mut self, shared: &Shared, calls: &Receiver<Call>) {
        while !shared.is_stopping() {
            let Ok(first) = calls.recv_timeout(GLANCE) else { continue };
            let batch: Vec<Call> = [first].into_iter().chain(calls.try_iter()).collect();
            let (mut store, before, mut outcomes) =
                (lock(&shared.store), self.revision, Vec::new());
            let assets = store.contents.bytes.len();
            let heeded = batch
                .into_iter()
                .try_for_each(|call| self.heed(call, &mut store, shared, &mut outcomes));
            if let Err(fault) = heeded.and_then(|()| store.commit()) {
                return shared.fail(fault);
            }
            if store.contents.bytes.len() > assets {
                *lock(&shared.contents) = Arc::new(store.contents.clone());
            }
            outcomes.into_iter().for_each(|outcome| self.deliver(outcome));
            if self.revision != before {
                // The builder outlives the sequencer, so this cannot fail.
                let _ = self.builder.send(store.plan.clone());
            }
            if let Err(fault) = store.compact_if_long() {
                return shared.fail(fault);
            }
        }
    }

    fn heed(
        &mut self,
        call: Call,
        store: &mut Store,
        shared: &Shared,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<(), Error> {
        match call {
            Call::Join { token, may_edit, has, outbox } => {
                let member = may_edit.then(|| store.member(token));
                self.joined += 1;
                let (first_id, done) =
                    (member.map(|it| it.first_id), member.map_or(0, |it| it.done));
                let welcome = Welcome {
                    peer: PeerId(self.joined),
                    first_id,
                    done,
                    revision: self.revision,
                    plan: None,
                };
                let plan = (has != Some(self.revision)).then(|| store.plan.clone().into());
                outcomes.push(Outcome::Joined(token, outbox, Post::Welcome(welcome.into(), plan)));
            }
            // A client that lost its connection resends its last change, which may already be
            // stored.
            Call::Submit(it) if it.number <= store.member(it.token).done => {
                outcomes.push(Outcome::To(it.token, Post::Done(it.number, None)))
            }
            Call::Submit(it) => {
                let refusal = judge(&it, store, shared).err();
                let Submission { token, number, change, read, contents } = it;
                if refusal.is_none() {
                    store.keep(change.digests(), &contents)?;
                    match (read, &change) {
                        (Read::Plan(excerpt), Change::Plan(patch)) => {
                            store.edit(&excerpt);
                            self.revision.1 += 1;
                            outcomes.push(Outcome::ToAll(Post::Edited(patch.clone().into())));
                        }
                        (Read::Things(orders), _) => outcomes.push(Outcome::Ordered(orders)),
                        (Read::Plan(_), Change::Things(_)) => {}
                    }
                    store.record(Record::Changed(Some((token, number)), change));
                }
                outcomes.push(Outcome::To(token, Post::Done(number, refusal)));
            }
            Call::Settled(mut orders) => {
                // An object that was removed in the meantime must not come back.
                orders.retain(|order| {
                    order.put().is_none_or(|it| store.state.things.contains_key(&it.id))
                });
                store.record(Record::Changed(None, Change::Things(orders)));
            }
        }
        Ok(())
    }

    /// Carries out a deferred effect. A full outbox is dropped, which disconnects its client.
    fn deliver(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Joined(token, outbox, welcome) => {
                self.outboxes.insert(token, outbox);
                self.deliver(Outcome::To(token, welcome));
            }
            Outcome::ToAll(post) => {
                self.outboxes.retain(|_, outbox| outbox.try_send(post.clone()).is_ok())
            }
            Outcome::To(token, post) => {
                if self.outboxes.get(&token).is_some_and(|outbox| outbox.try_send(post).is_err()) {
                    self.outboxes.remove(&token);
                }
            }
            Outcome::Ordered(orders) => drop(self.world.send(News::Orders(orders))),
        }
    }
}

/// Checks a change against the limits and the store. The error is the reason for refusing it.
fn judge(
    Submission { change, read, contents, .. }: &Submission,
    store: &Store,
    shared: &Shared,
) -> Result<(), String> {
    let is_new = |digest: &_| !store.contents.bytes.contains_key(digest);
    let added: usize = change
        .digests()
        .into_iter()
        .filter(is_new)
        .filter_map(|it| contents.bytes.get(&it))
        .map(|it| it.len())
        .sum();
    if added > 0
        && added + store.contents.bytes.values().map(|it| it.len()).sum::<usize>()
            > limits::ASSET_BYTES
    {
        return Err(format!(
            "all assets together may be {} MiB at most",
            limits::ASSET_BYTES >> 20
        ));
    }
    if let Change::Plan(patch) = change {
        for (path, digest) in &patch.assets {
            let is_plain = path.starts_with("assets/")
                && !path.contains(['\\', ':'])
                && !path.contains(char::is_control);
            match store.paths.get(path) {
                Some(known) if known == digest => {}
                Some(_) => {
                    return Err(format!("the plan has other content under the path {path:?}"));
                }
                None if is_plain && !contents.get(digest)?.is_empty() => {}
                None => {
                    return Err(format!(
                        "a new asset must have content, and a path under assets/, not {path:?}"
                    ));
                }
            }
        }
    }
    let ids: BTreeSet<u64> = match read {
        Read::Plan(excerpt) => {
            let adds =
                excerpt.plan.elements().filter(|&(id, _)| store.plan.get(id).is_none()).count();
            if adds > 0 && store.plan.len() + adds > limits::ELEMENTS {
                return Err(format!(
                    "a shared plan may have {} elements at most",
                    limits::ELEMENTS
                ));
            }
            excerpt.parts.iter().filter_map(|part| Some(part.element()?.0)).collect()
        }
        Read::Things(orders) => {
            let (extent, things) = (*lock(&shared.extent), || orders.iter().filter_map(Order::put));
            things().try_for_each(|thing| thing.validate(extent)).map_err(|it| it.to_string())?;
            let new: BTreeSet<u64> = things()
                .filter(|it| !store.state.things.contains_key(&it.id))
                .map(|it| it.id.0)
                .collect();
            if store.state.things.len() + new.len() > Things::MOST {
                return Err(flaneur_physics::Error::TooMany.to_string());
            }
            new
        }
    };
    let is_given = ids.last().is_none_or(|&last| last < store.state.next_id);
    if is_given { Ok(()) } else { Err("it uses an id that the server has given to nobody".into()) }
}
