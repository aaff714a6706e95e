//! Changes as they are sent and stored, and the asset content that they refer to by hash.
//!
//! Nothing here opens a file. An asset's path is only a name, and its content must be sent with it.
//!
//! Messages and the journal encode these types by position, so changing one needs a new version of
//! both the protocol and the store.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, Weak};

use flaneur_physics::{Form, LooseObject, LooseObjectId, Shape};
use flaneur_plan::{Asset, Edit, ElementId, Plan, Settings};
use glam::{DVec3, Quat, Vec3};
use serde::{Deserialize, Serialize};

/// A BLAKE3 hash.
pub(crate) type Digest = [u8; 32];

/// The number of ids in a client's block. Each client allocates from its own block, so additions
/// never collide.
pub(crate) const ID_BLOCK: u64 = 1_000_000;

pub(crate) fn digest(content: &[u8]) -> Digest {
    blake3::hash(content).into()
}

/// Asset content, keyed by hash.
#[derive(Clone, Default)]
pub(crate) struct AssetContents {
    pub bytes: HashMap<Digest, Arc<[u8]>>,
    /// The decoded meshes that objects currently use.
    forms: HashMap<Digest, Weak<Form>>,
}

impl AssetContents {
    pub fn insert(&mut self, content: &[u8]) -> Digest {
        let digest = digest(content);
        self.bytes.entry(digest).or_insert_with(|| content.into());
        digest
    }

    pub fn get(&self, digest: &Digest) -> Result<&Arc<[u8]>, String> {
        self.bytes.get(digest).ok_or_else(|| "it names an asset whose content was not sent".into())
    }

    fn form(&mut self, digest: &Digest) -> Result<Arc<Form>, String> {
        if let Some(form) = self.forms.get(digest).and_then(Weak::upgrade) {
            return Ok(form);
        }
        let form = Arc::new(Form::decode(self.get(digest)?.to_vec()).map_err(|it| it.to_string())?);
        self.forms.insert(*digest, Arc::downgrade(&form));
        Ok(form)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Change {
    Plan(Patch),
    Objects(Vec<ObjectCommand<ObjectRecord>>),
}

impl Change {
    pub fn digests(&self) -> BTreeSet<Digest> {
        match self {
            Self::Plan(patch) => patch.digests().collect(),
            Self::Objects(commands) => {
                commands.iter().filter_map(|command| command.put()?.digest()).collect()
            }
        }
    }
}

/// A part of a plan that is replaced whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    Settings,
    Element(ElementId),
}

impl Part {
    pub fn element(self) -> Option<ElementId> {
        if let Self::Element(id) = self { Some(id) } else { None }
    }
}

pub(crate) fn differences(plan: &Plan, earlier: &Plan) -> impl Iterator<Item = Part> + use<> {
    let settings = (plan.settings != earlier.settings).then_some(Part::Settings);
    plan.changed_since(earlier).into_iter().map(Part::Element).chain(settings)
}

/// Returns the edit that copies `parts` from `source`.
pub(crate) fn copying(source: &Plan, parts: impl IntoIterator<Item = Part>) -> Edit {
    let copy = |part| match part {
        Part::Settings => Edit::settings(source.settings.clone()),
        Part::Element(id) => Edit::copy(source, id),
    };
    parts.into_iter().map(copy).collect()
}

/// Some parts of a plan, encoded for sending or storing.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Patch {
    /// A plan file that holds the new elements, compressed with Snappy.
    text: Vec<u8>,
    removed: Vec<ElementId>,
    has_settings: bool,
    /// The content hash of each asset path.
    pub assets: Vec<(String, Digest)>,
}

/// A decoded patch: a plan, and the parts of it that apply.
pub(crate) struct Excerpt {
    pub plan: Plan,
    pub parts: Vec<Part>,
}

impl Excerpt {
    pub fn edit(&self) -> Edit {
        copying(&self.plan, self.parts.iter().copied())
    }
}

impl Patch {
    pub fn whole(plan: &Plan, contents: &mut AssetContents) -> Result<Self, String> {
        Self::of(plan, Vec::new(), true, contents)
    }

    pub fn of_parts(
        plan: &Plan,
        parts: &BTreeSet<Part>,
        contents: &mut AssetContents,
    ) -> Result<Self, String> {
        let ids = parts.iter().filter_map(|part| part.element());
        let (mut excerpt, has_settings) =
            (plan.excerpt(ids.clone()), parts.contains(&Part::Settings));
        if !has_settings {
            excerpt.settings = Settings::default();
        }
        Self::of(
            &excerpt,
            ids.filter(|&id| plan.get(id).is_none()).collect(),
            has_settings,
            contents,
        )
    }

    fn of(
        plan: &Plan,
        removed: Vec<ElementId>,
        has_settings: bool,
        contents: &mut AssetContents,
    ) -> Result<Self, String> {
        let text = snap::raw::Encoder::new()
            .compress_vec(plan.to_ron()?.as_bytes())
            .map_err(|it| it.to_string())?;
        let by_path: std::collections::BTreeMap<_, _> =
            plan.assets().map(|it| (it.path(), it.content())).collect();
        let assets = by_path
            .into_iter()
            .map(|(path, content)| (path.to_owned(), contents.insert(content)))
            .collect();
        Ok(Self { text, removed, has_settings, assets })
    }

    pub fn digests(&self) -> impl Iterator<Item = Digest> + '_ {
        self.assets.iter().map(|(_, digest)| *digest)
    }

    /// Decodes the patch and validates it like a plan file. Fails if its text exceeds `longest`
    /// bytes.
    pub fn read(&self, contents: &AssetContents, longest: usize) -> Result<Excerpt, String> {
        if snap::raw::decompress_len(&self.text).is_ok_and(|length| length > longest) {
            return Err(format!("an edit may be {} MiB long at most", longest >> 20));
        }
        let text =
            snap::raw::Decoder::new().decompress_vec(&self.text).map_err(|it| it.to_string())?;
        let text = String::from_utf8(text).map_err(|it| it.to_string())?;
        let mut plan = Plan::from_ron(&text, Path::new("")).map_err(|fault| fault.cause)?;
        let mut filled = HashMap::new();
        for (path, digest) in &self.assets {
            filled.insert(path.as_str(), Asset::new(path, Arc::clone(contents.get(digest)?)));
        }
        for asset in plan.assets_mut() {
            let path = asset.path();
            // Saving the plan writes its assets, and a hidden file could configure another program.
            if path.split(['/', '\\']).any(|name| name.starts_with('.') && name != ".") {
                return Err(format!("the path {path:?} leads to a hidden file"));
            }
            *asset = filled
                .get(path)
                .ok_or_else(|| format!("the content of {path:?} was not sent"))?
                .clone();
        }
        let ids = plan.elements().map(|(id, _)| id).chain(self.removed.iter().copied());
        let parts =
            ids.map(Part::Element).chain(self.has_settings.then_some(Part::Settings)).collect();
        Ok(Excerpt { plan, parts })
    }
}

/// A command for one physics object.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum ObjectCommand<T> {
    Put(T),
    Remove(LooseObjectId),
}

impl<T> ObjectCommand<T> {
    pub fn put(&self) -> Option<&T> {
        if let Self::Put(object) = self { Some(object) } else { None }
    }
}

impl ObjectCommand<ObjectRecord> {
    pub fn read(&self, contents: &mut AssetContents) -> Result<ObjectCommand<LooseObject>, String> {
        match self {
            Self::Put(stored) => stored.read(contents).map(ObjectCommand::Put),
            Self::Remove(id) => Ok(ObjectCommand::Remove(*id)),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Kind {
    Box,
    Ball,
    Barrier,
    Stall,
    Mesh(Digest),
}

/// A physics object as it is sent and stored, with its mesh referred to by hash.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ObjectRecord {
    pub id: LooseObjectId,
    kind: Kind,
    scale: f32,
    color: [u8; 3],
    position: DVec3,
    rotation: Quat,
    velocity: Vec3,
    is_resting: bool,
}

impl ObjectRecord {
    pub fn of(object: &LooseObject) -> Self {
        let kind = match &object.shape {
            Shape::Ball => Kind::Ball,
            Shape::Barrier => Kind::Barrier,
            Shape::Stall => Kind::Stall,
            Shape::Mesh(form) => Kind::Mesh(form.digest()),
            _ => Kind::Box,
        };
        let LooseObject { id, scale, color, position, rotation, velocity, is_resting, .. } =
            *object;
        Self { id, kind, scale, color, position, rotation, velocity, is_resting }
    }

    pub fn digest(&self) -> Option<Digest> {
        if let Kind::Mesh(digest) = self.kind { Some(digest) } else { None }
    }

    pub fn read(&self, contents: &mut AssetContents) -> Result<LooseObject, String> {
        let shape = match &self.kind {
            Kind::Box => Shape::Box,
            Kind::Ball => Shape::Ball,
            Kind::Barrier => Shape::Barrier,
            Kind::Stall => Shape::Stall,
            Kind::Mesh(digest) => Shape::Mesh(contents.form(digest)?),
        };
        let mut object = LooseObject::new(self.id, shape, self.position);
        (object.scale, object.color, object.rotation) = (self.scale, self.color, self.rotation);
        (object.velocity, object.is_resting) = (self.velocity, self.is_resting);
        Ok(object)
    }
}
