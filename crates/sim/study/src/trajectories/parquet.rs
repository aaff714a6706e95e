//! Trajectories as Apache Parquet, written a row group at a time, and read back.

use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;

use glam::DVec3;
use parquet::basic::{Compression, Encoding};
use parquet::data_type::{DataType, DoubleType, Int32Type, Int64Type};
use parquet::errors::Result;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::record::RowAccessor;
use parquet::schema::parser::parse_message_type;

use super::Row;
use super::resume::Recorded;

/// The rows that are held before they are written: about 6 MB.
const ROW_GROUP: usize = 1 << 17;

/// The key of the frame rate in the file's metadata.
const RATE_KEY: &str = "framerate";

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
    /// Encodes into memory, from where each row group is copied to `out`. An I/O error of `out`
    /// then keeps its kind, which the library would hide.
    writer: SerializedFileWriter<Vec<u8>>,
    ids: Vec<i64>,
    frames: Vec<i64>,
    positions: [Vec<f64>; 3],
    activities: Vec<i32>,
}

impl<W: Write> Table<W> {
    pub(super) fn new(out: W, rate: f64) -> io::Result<Self> {
        let rate = KeyValue::new(RATE_KEY.to_owned(), rate.to_string());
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

    pub(super) fn push(&mut self, row: Row) -> io::Result<()> {
        self.ids.push(row.id.into());
        self.frames.push(row.frame.cast_signed());
        for (column, metres) in self.positions.iter_mut().zip(row.position.to_array()) {
            column.push((metres * 1000.0).round() / 1000.0 + 0.0);
        }
        self.activities.push(row.activity);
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

/// Reads a file that a [`Table`] wrote. For any other Parquet file the rate is `None`.
pub(super) fn read(file: File) -> io::Result<Recorded> {
    let reader = SerializedFileReader::new(file)?;
    let about = reader.metadata().file_metadata();
    let is_ours = about.schema().get_fields() == parse_message_type(SCHEMA)?.get_fields();
    let rate = about.key_value_metadata().into_iter().flatten().find(|it| it.key == RATE_KEY);
    let rate = rate.filter(|_| is_ours).and_then(|it| it.value.as_ref()?.parse().ok());
    let rows = reader.into_iter().map(|row| {
        let row = row?;
        Ok(Row {
            id: row.get_long(0)? as u32,
            frame: row.get_long(1)?.cast_unsigned(),
            position: DVec3::new(row.get_double(2)?, row.get_double(3)?, row.get_double(4)?),
            activity: row.get_int(5)?,
        })
    });
    Ok((rate, Box::new(rows)))
}
