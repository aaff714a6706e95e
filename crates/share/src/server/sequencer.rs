//! Puts all changes in one order, and announces each only after it is on disk.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, SyncSender};
use std::time::Duration;

use flaneur_physics::{LooseObject, Physics};
use flaneur_plan::Plan;

use super::Shared;
use super::simulation::SimulationInput;
use super::store::{Record, Store};
use crate::change::{AssetContents, Change, Excerpt, ObjectCommand, ObjectRecord, Patch};
use crate::message::{Revision, Token, Welcome};
use crate::{Error, PeerId, limits, lock};

/// How often an idle sequencer checks whether the server is stopping.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// A change that has been decoded and validated on its own, but not yet against the store.
pub(super) enum DecodedChange {
    Plan(Box<Excerpt>),
    Objects(Vec<ObjectCommand<LooseObject>>),
}

pub(super) struct Submission {
    pub token: Token,
    pub number: u64,
    pub change: Change,
    pub read: DecodedChange,
    /// Holds all the content that the change refers to.
    pub contents: AssetContents,
}

pub(super) enum SequencerRequest {
    Join {
        token: Token,
        may_edit: bool,
        has: Option<Revision>,
        outbox: SyncSender<Outbound>,
    },
    Submit(Submission),
    /// From the simulation thread: the objects that have come to rest or fallen out of the city.
    Settled(Vec<ObjectCommand<ObjectRecord>>),
}

/// A message for a connection to send to its client.
#[derive(Clone)]
pub(super) enum Outbound {
    /// The welcome and, if the client needs it, the plan. The connection encodes the plan.
    Welcome(Box<Welcome>, Option<Box<Plan>>),
    Edited(Arc<Patch>),
    Done(u64, Option<String>),
}

/// An effect that is deferred until the journal is committed.
enum Effect {
    Joined(Token, SyncSender<Outbound>, Outbound),
    ToAll(Outbound),
    To(Token, Outbound),
    Ordered(Vec<ObjectCommand<LooseObject>>),
}

pub(super) struct Sequencer {
    outboxes: HashMap<Token, SyncSender<Outbound>>,
    revision: Revision,
    joined: u32,
    simulation_thread: Sender<SimulationInput>,
    builder: Sender<Plan>,
}

impl Sequencer {
    pub fn new(
        simulation_thread: Sender<SimulationInput>,
        builder: Sender<Plan>,
    ) -> Result<Self, Error> {
        Ok(Self {
            outboxes: HashMap::new(),
            revision: (crate::random()?, 0),
            joined: 0,
            simulation_thread,
            builder,
        })
    }

    /// Handles requests until the server stops. Requests that arrive during a disk write are
    /// committed as one batch.
    pub fn run(mut self, shared: &Shared, requests: &Receiver<SequencerRequest>) {
        while !shared.is_stopping() {
            let Ok(first) = requests.recv_timeout(POLL_INTERVAL) else { continue };
            let batch: Vec<SequencerRequest> =
                [first].into_iter().chain(requests.try_iter()).collect();
            let (mut store, before, mut effects) = (lock(&shared.store), self.revision, Vec::new());
            let assets = store.contents.bytes.len();
            let heeded = batch
                .into_iter()
                .try_for_each(|request| self.handle(request, &mut store, shared, &mut effects));
            if let Err(error) = heeded.and_then(|()| store.commit()) {
                return shared.fail(error);
            }
            if store.contents.bytes.len() > assets {
                *lock(&shared.contents) = Arc::new(store.contents.clone());
            }
            effects.into_iter().for_each(|outcome| self.deliver(outcome));
            if self.revision != before {
                // The builder outlives the sequencer, so this cannot fail.
                let _ = self.builder.send(store.plan.clone());
            }
            if let Err(error) = store.compact_if_long() {
                return shared.fail(error);
            }
        }
    }

    fn handle(
        &mut self,
        request: SequencerRequest,
        store: &mut Store,
        shared: &Shared,
        effects: &mut Vec<Effect>,
    ) -> Result<(), Error> {
        match request {
            SequencerRequest::Join { token, may_edit, has, outbox } => {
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
                effects.push(Effect::Joined(
                    token,
                    outbox,
                    Outbound::Welcome(welcome.into(), plan),
                ));
            }
            // A client that lost its connection resends its last change, which may already be
            // stored.
            SequencerRequest::Submit(it) if it.number <= store.member(it.token).done => {
                effects.push(Effect::To(it.token, Outbound::Done(it.number, None)))
            }
            SequencerRequest::Submit(it) => {
                let refusal = check_change(&it, store, shared).err();
                let Submission { token, number, change, read, contents } = it;
                if refusal.is_none() {
                    store.store_assets(change.digests(), &contents)?;
                    match (read, &change) {
                        (DecodedChange::Plan(excerpt), Change::Plan(patch)) => {
                            store.edit(&excerpt);
                            self.revision.1 += 1;
                            effects.push(Effect::ToAll(Outbound::Edited(patch.clone().into())));
                        }
                        (DecodedChange::Objects(commands), _) => {
                            effects.push(Effect::Ordered(commands))
                        }
                        (DecodedChange::Plan(_), Change::Objects(_)) => {}
                    }
                    store.record(Record::Changed(Some((token, number)), change));
                }
                effects.push(Effect::To(token, Outbound::Done(number, refusal)));
            }
            SequencerRequest::Settled(mut commands) => {
                // An object that was removed in the meantime must not come back.
                commands.retain(|command| {
                    command.put().is_none_or(|it| store.state.objects.contains_key(&it.id))
                });
                store.record(Record::Changed(None, Change::Objects(commands)));
            }
        }
        Ok(())
    }

    /// Carries out a deferred effect. A full outbox is dropped, which disconnects its client.
    fn deliver(&mut self, outcome: Effect) {
        match outcome {
            Effect::Joined(token, outbox, welcome) => {
                self.outboxes.insert(token, outbox);
                self.deliver(Effect::To(token, welcome));
            }
            Effect::ToAll(message) => {
                self.outboxes.retain(|_, outbox| outbox.try_send(message.clone()).is_ok())
            }
            Effect::To(token, message) => {
                if self.outboxes.get(&token).is_some_and(|outbox| outbox.try_send(message).is_err())
                {
                    self.outboxes.remove(&token);
                }
            }
            Effect::Ordered(commands) => {
                drop(self.simulation_thread.send(SimulationInput::Orders(commands)))
            }
        }
    }
}

/// Checks a change against the limits and the store. The error is the reason for refusing it.
fn check_change(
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
        DecodedChange::Plan(excerpt) => {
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
        DecodedChange::Objects(commands) => {
            let (extent, objects) =
                (*lock(&shared.extent), || commands.iter().filter_map(ObjectCommand::put));
            objects()
                .try_for_each(|object| object.validate(extent))
                .map_err(|it| it.to_string())?;
            let new: BTreeSet<u64> = objects()
                .filter(|it| !store.state.objects.contains_key(&it.id))
                .map(|it| it.id.0)
                .collect();
            if store.state.objects.len() + new.len() > Physics::MOST {
                return Err(flaneur_physics::Error::TooMany.to_string());
            }
            new
        }
    };
    let is_given = ids.last().is_none_or(|&last| last < store.state.next_id);
    if is_given { Ok(()) } else { Err("it uses an id that the server has given to nobody".into()) }
}
