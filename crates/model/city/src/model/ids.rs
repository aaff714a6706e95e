//! Indices into a city's lists. They are valid for one build only; [`crate::Region::key`] survives
//! edits.

use serde::Serialize;

use super::{Border, BuildingSite, City, Crossing, Door, Junction, Link, PlacedObject, Region};

macro_rules! ids {
    ($($id:ident names $thing:ident in $list:ident,)*) => {$(
        #[doc = concat!("The place of a [`", stringify!($thing), "`] in [`City::", stringify!($list), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, serde::Deserialize)]
        #[serde(transparent)]
        pub struct $id(u32);

        impl $id {
            /// The id of the item at this index.
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// The item's index in its list.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$id> for City {
            type Output = $thing;

            fn index(&self, id: $id) -> &$thing {
                &self.$list[id.index()]
            }
        }

        impl City {
            #[doc = concat!("Every [`", stringify!($thing), "`]. Index the city by a [`", stringify!($id), "`] for one.")]
            pub fn $list(&self) -> &[$thing] {
                &self.$list
            }
        }
    )*};
}

ids! {
    RegionId names Region in regions,
    BorderId names Border in borders,
    LinkId names Link in links,
    JunctionId names Junction in junctions,
    CrossingId names Crossing in crossings,
    BuildingId names BuildingSite in buildings,
    DoorId names Door in doors,
    ObjectId names PlacedObject in objects,
}
