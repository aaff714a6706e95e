//! Trajectories as Apache Parquet, written a row group at a time.
//!
//! One flat table of required numbers needs very little of the format: each column of a row group is
//! one plainly encoded page, compressed with Snappy. Field numbers are those of `parquet.thrift`.

use std::io::{self, Write};

use flaneur_sim::Person;

use super::thrift::Thrift::{self, I32, I64, List, Struct, Text};

const MAGIC: &[u8] = b"PAR1";

/// The rows that are held before they are written: about 6 MB.
const ROW_GROUP: i64 = 1 << 17;

/// Values of the format's enums.
const INT32: i32 = 1;
const INT64: i32 = 2;
const DOUBLE: i32 = 5;
const REQUIRED: i32 = 0;
const DATA_PAGE: i32 = 0;
const PLAIN: i32 = 0;
const RLE: i32 = 3;
const SNAPPY: i32 = 1;

const COLUMNS: [(&str, i32); 6] = [
    ("id", INT64),
    ("frame", INT64),
    ("x", DOUBLE),
    ("y", DOUBLE),
    ("z", DOUBLE),
    ("activity", INT32),
];

pub(super) struct Table<W> {
    out: W,
    rate: f64,
    /// The bytes and the rows that are written, and a description of each row group among them.
    offset: i64,
    rows: i64,
    groups: Vec<Thrift>,
    /// The rows that are held, column by column.
    held: i64,
    pages: [Vec<u8>; COLUMNS.len()],
}

impl<W: Write> Table<W> {
    pub(super) fn new(mut out: W, rate: f64) -> io::Result<Self> {
        out.write_all(MAGIC)?;
        Ok(Self {
            out,
            rate,
            offset: MAGIC.len() as i64,
            rows: 0,
            groups: Vec::new(),
            held: 0,
            pages: Default::default(),
        })
    }

    pub(super) fn push(&mut self, frame: u64, person: &Person) -> io::Result<()> {
        let [ids, frames, position @ .., activities] = &mut self.pages;
        ids.extend(i64::from(person.id).to_le_bytes());
        frames.extend(frame.to_le_bytes());
        for (column, metres) in position.iter_mut().zip(person.position.to_array()) {
            column.extend(((metres * 1000.0).round() / 1000.0 + 0.0).to_le_bytes());
        }
        activities.extend((person.activity as i32).to_le_bytes());
        self.held += 1;
        if self.held == ROW_GROUP { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        let size = self.pages.iter().map(Vec::len).sum::<usize>() as i64;
        let chunks =
            (0..COLUMNS.len()).map(|column| self.write_page(column)).collect::<io::Result<_>>()?;
        self.groups.push(Struct(vec![(1, List(chunks)), (2, I64(size)), (3, I64(self.held))]));
        self.rows += std::mem::take(&mut self.held);
        Ok(())
    }

    /// Writes what is held of a column, and returns the `ColumnChunk` that describes it.
    fn write_page(&mut self, column: usize) -> io::Result<Thrift> {
        let (plain, (name, kind)) = (std::mem::take(&mut self.pages[column]), COLUMNS[column]);
        let packed = snap::raw::Encoder::new().compress_vec(&plain)?;
        let values =
            Struct(vec![(1, I32(self.held as i32)), (2, I32(PLAIN)), (3, I32(RLE)), (4, I32(RLE))]);
        let sizes = [plain.len(), packed.len()];
        let header = vec![
            (1, I32(DATA_PAGE)),
            (2, I32(sizes[0] as i32)),
            (3, I32(sizes[1] as i32)),
            (5, values),
        ];
        let header = Struct(header).encoded();
        self.out.write_all(&header)?;
        self.out.write_all(&packed)?;

        let (start, [whole, written]) =
            (self.offset, sizes.map(|size| (header.len() + size) as i64));
        self.offset += written;
        let about = Struct(vec![
            (1, I32(kind)),
            (2, List(vec![I32(PLAIN)])),
            (3, List(vec![Text(name.to_owned())])),
            (4, I32(SNAPPY)),
            (5, I64(self.held)),
            (6, I64(whole)),
            (7, I64(written)),
            (9, I64(start)),
        ]);
        Ok(Struct(vec![(2, I64(start)), (3, about)]))
    }

    pub(super) fn finish(mut self) -> io::Result<W> {
        if self.held > 0 {
            self.flush()?;
        }
        let root =
            Struct(vec![(4, Text("trajectories".to_owned())), (5, I32(COLUMNS.len() as i32))]);
        let leaves = COLUMNS.map(|(name, kind)| {
            Struct(vec![(1, I32(kind)), (3, I32(REQUIRED)), (4, Text(name.to_owned()))])
        });
        let rate =
            Struct(vec![(1, Text("framerate".to_owned())), (2, Text(self.rate.to_string()))]);
        let footer = Struct(vec![
            (1, I32(1)),
            (2, List(std::iter::once(root).chain(leaves).collect())),
            (3, I64(self.rows)),
            (4, List(self.groups)),
            (5, List(vec![rate])),
            (6, Text(concat!("flaneur version ", env!("CARGO_PKG_VERSION")).to_owned())),
        ]);
        let footer = footer.encoded();
        self.out.write_all(&[&footer, &(footer.len() as u32).to_le_bytes()[..], MAGIC].concat())?;
        Ok(self.out)
    }
}
