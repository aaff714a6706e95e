//! A client's copy of the plan, and its queue of changes for the server.
//!
//! A part that the client has changed keeps the client's value until the server answers. It then
//! takes the server's value, whether the change was accepted or not. So once every change is
//! answered, all copies equal the server's.

use std::collections::{BTreeSet, VecDeque};

use flaneur_physics::{LooseObject, LooseObjectId, Shape};
use flaneur_plan::{ElementId, Plan};

use crate::change::{
    AssetContents, Change, Excerpt, ID_BLOCK, ObjectCommand, ObjectRecord, Part, Patch, copying,
    differences,
};

/// The most object commands in one change.
const MAX_COMMANDS: usize = 500;

/// What others have changed in a plan.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RemoteChanges {
    /// The elements that were added, changed or removed.
    pub elements: Vec<ElementId>,
    /// Whether the settings were changed.
    pub settings: bool,
}

impl RemoteChanges {
    /// Whether nothing was changed.
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty() && !self.settings
    }
}

#[derive(Default)]
pub(super) struct Replica {
    /// The plan as the server has it.
    confirmed: Plan,
    /// The plan as the app has it.
    shown: Plan,
    /// The parts that the app has changed and that are not sent yet.
    unsent: BTreeSet<Part>,
    commands: VecDeque<ObjectCommand<LooseObject>>,
    /// The parts of the change that awaits an answer, if there is one.
    sent: Option<BTreeSet<Part>>,
    /// The parts in which `confirmed` and `shown` may differ.
    stale: BTreeSet<Part>,
    first_id: Option<u64>,
    objects_created: u64,
}

impl Replica {
    pub fn may_edit(&self) -> bool {
        self.first_id.is_some()
    }

    pub fn is_saved(&self) -> bool {
        self.unsent.is_empty() && self.commands.is_empty() && self.sent.is_none()
    }

    fn is_pending(&self, part: &Part) -> bool {
        self.unsent.contains(part) || self.sent.as_ref().is_some_and(|sent| sent.contains(part))
    }

    pub fn has_edits(&self) -> bool {
        self.stale.iter().any(|part| !self.is_pending(part))
    }

    pub fn take_whole(&mut self) -> Plan {
        let mut plan = self.shown.clone();
        self.receive(&mut plan);
        plan
    }

    pub fn submit(&mut self, plan: &Plan) {
        let parts: Vec<Part> = differences(plan, &self.shown).collect();
        self.shown.apply(copying(plan, parts.iter().copied()));
        self.unsent.extend(parts);
    }

    pub fn receive(&mut self, plan: &mut Plan) -> RemoteChanges {
        self.first_id.into_iter().for_each(|first| plan.set_id_range(first..first + ID_BLOCK));
        let stale = std::mem::take(&mut self.stale).into_iter();
        let (pending, mut parts): (BTreeSet<Part>, BTreeSet<Part>) =
            stale.partition(|part| self.is_pending(part));
        self.stale = pending;
        parts.retain(|&part| match part {
            Part::Settings => self.shown.settings != self.confirmed.settings,
            Part::Element(id) => self.shown.get(id) != self.confirmed.get(id),
        });
        let edit = copying(&self.confirmed, parts.iter().copied());
        self.shown.apply(edit.clone());
        plan.apply(edit);
        RemoteChanges {
            settings: parts.contains(&Part::Settings),
            elements: parts.iter().filter_map(|it| it.element()).collect(),
        }
    }

    pub fn new_id(&mut self) -> LooseObjectId {
        self.objects_created += 1;
        LooseObjectId(self.first_id.unwrap_or(0) + self.objects_created % ID_BLOCK)
    }

    pub fn queue_command(&mut self, queue_command: ObjectCommand<LooseObject>) {
        self.commands.push_back(queue_command);
    }

    pub fn welcome(&mut self, first_id: Option<u64>, whole: Option<Plan>) {
        self.first_id = first_id;
        if let Some(whole) = whole {
            self.stale.extend(differences(&whole, &self.confirmed));
            self.confirmed = whole;
        }
    }

    pub fn edited(&mut self, excerpt: &Excerpt) {
        self.confirmed.apply(excerpt.edit());
        self.stale.extend(&excerpt.parts);
    }

    /// Takes the next change to send, unless one awaits an answer. The caller encodes it, outside
    /// the lock that the app also needs.
    pub fn next(&mut self) -> Option<Outgoing> {
        if self.sent.is_some() || self.is_saved() {
            return None;
        }
        if !self.commands.is_empty() {
            self.sent = Some(BTreeSet::new());
            return Some(Outgoing::Objects(
                self.commands.drain(..self.commands.len().min(MAX_COMMANDS)).collect(),
            ));
        }
        let parts = self.sent.insert(std::mem::take(&mut self.unsent)).clone();
        Some(Outgoing::Plan(
            self.shown.excerpt(parts.iter().filter_map(|it| it.element())).into(),
            parts,
        ))
    }

    /// Records that the server has answered the pending change.
    pub fn done(&mut self) {
        self.stale.extend(self.sent.take().unwrap_or_default());
    }
}

pub(super) enum Outgoing {
    Plan(Box<Plan>, BTreeSet<Part>),
    Objects(Vec<ObjectCommand<LooseObject>>),
}

impl Outgoing {
    pub fn encode(self, contents: &mut AssetContents) -> Result<Change, String> {
        let mut stored = |queue_command: ObjectCommand<LooseObject>| match queue_command {
            ObjectCommand::Put(object) => {
                if let Shape::Mesh(form) = &object.shape {
                    contents.bytes.entry(form.digest()).or_insert_with(|| form.bytes().into());
                }
                ObjectCommand::Put(ObjectRecord::of(&object))
            }
            ObjectCommand::Remove(id) => ObjectCommand::Remove(id),
        };
        match self {
            Self::Objects(commands) => {
                Ok(Change::Objects(commands.into_iter().map(&mut stored).collect()))
            }
            Self::Plan(plan, parts) => Patch::of_parts(&plan, &parts, contents).map(Change::Plan),
        }
    }
}
