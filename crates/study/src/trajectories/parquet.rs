//! Trajectories as Apache Parquet, written a row group at a time.

use std::io::{self, Write};
use std::sync::Arc;

use flaneur_sim::Person;
use parquet::basic::{Compression, Encoding};
use parquet::data_type::{DataType, DoubleType, Int32Type, Int64Type};
use parquet::errors::Result;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;

/// The rows that are held before they are written: about 6 MB.
const ROW_GROUP: usize = 1 << 17;

const SCHEMA: &str = "message trajectories {
    required int64 id;
    required int64 frame;
    required double x;
    required double y;
    required double z;
    required int32 activity;
}";

pub(super) struct Table<W> {
    out: W,
    /// It encodes into memory, from where each row group is passed on. So a fault of `out` keeps
    /// its kind, which the library would hide in an error of its own.
    writer: SerializedFileWriter<Vec<u8>>,
    ids: Vec<i64>,
    frames: Vec<i64>,
    positions: [Vec<f64>; 3],
    activities: Vec<i32>,
}

impl<W: Write> Table<W> {
    pub(super) fn new(out: W, rate: f64) -> io::Result<Self> {
        let rate = KeyValue::new("framerate".to_owned(), rate.to_string());
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_dictionary_enabled(false)
            .set_encoding(Encoding::PLAIN)
            .set_key_value_metadata(Some(vec![rate]))
            .build();
        let schema = Arc::new(parse_message_type(SCHEMA)?);
        let writer = SerializedFileWriter::new(Vec::new(), schema, Arc::new(properties))?;
        let (ids, frames, positions, activities) = Default::default();
        Ok(Self { out, writer, ids, frames, positions, activities })
    }

    pub(super) fn push(&mut self, frame: u64, person: &Person) -> io::Result<()> {
        self.ids.push(person.id.into());
        self.frames.push(frame.cast_signed());
        for (column, metres) in self.positions.iter_mut().zip(person.position.to_array()) {
            column.push((metres * 1000.0).round() / 1000.0 + 0.0);
        }
        self.activities.push(person.activity as i32);
        if self.ids.len() == ROW_GROUP { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut group = self.writer.next_row_group()?;
        write_column::<Int64Type>(&mut group, &mut self.ids)?;
        write_column::<Int64Type>(&mut group, &mut self.frames)?;
        for column in &mut self.positions {
            write_column::<DoubleType>(&mut group, column)?;
        }
        write_column::<Int32Type>(&mut group, &mut self.activities)?;
        group.close()?;
        self.out.write_all(&std::mem::take(self.writer.inner_mut()))
    }

    pub(super) fn finish(mut self) -> io::Result<W> {
        if !self.ids.is_empty() {
            self.flush()?;
        }
        self.out.write_all(&self.writer.into_inner()?)?;
        Ok(self.out)
    }
}

/// Writes the group's next column, and empties `values`.
fn write_column<T: DataType>(
    group: &mut SerializedRowGroupWriter<'_, Vec<u8>>,
    values: &mut Vec<T::T>,
) -> Result<()> {
    let mut column =
        group.next_column()?.expect("the schema has a column for each that is written");
    column.typed::<T>().write_batch(values, None, None)?;
    values.clear();
    column.close()
}
