//! Reads columns of numbers from a CSV file, as scripts and spreadsheets save it.

use std::path::Path;

use crate::table::read_rows;
use crate::{FileError, Place, Row};

/// Reads the numeric columns `names` of a CSV file. A heading may name them, in any order and among
/// other columns. Without a heading, the file must have exactly these columns. Cells may be
/// separated by semicolons, tabs, bars, commas or spaces, and numbers may have a decimal comma.
pub fn read_numbers<const N: usize>(
    path: &Path,
    names: [&str; N],
) -> Result<Vec<[f64; N]>, FileError> {
    let rows = without_comments_and_margins(read_rows(path, b";\t|, ")?);
    let expected = format!("expected rows of {}", names.join(","));
    let is_data =
        |(_, cells): &Row| cells.len() >= N && cells.iter().any(|it| parse_number(it).is_some());
    let first = rows
        .iter()
        .position(is_data)
        .ok_or_else(|| FileError::at(path, Place::Line(1), &expected))?;

    let named = |(_, cells): &Row| {
        let column = |name: &str| cells.iter().position(|cell| is_heading(cell, name));
        names.map(column).into_iter().collect::<Option<Vec<usize>>>()
    };
    let heading = rows[..first].iter().rev().find_map(named);
    let read = |(line, cells): &Row| {
        let fault = |cause: String| FileError::at(path, Place::Line(*line), cause);
        if heading.is_none() && cells.len() != N {
            return Err(fault(format!(
                "{expected}, or a heading that names them, but found {} values",
                cells.len()
            )));
        }
        let mut values = [0.0; N];
        for (index, value) in values.iter_mut().enumerate() {
            let cell = cells
                .get(heading.as_ref().map_or(index, |it| it[index]))
                .map_or("", String::as_str);
            *value = parse_number(cell).ok_or_else(|| {
                fault(format!("{} is {cell:?}, which is not a number", names[index]))
            })?;
        }
        Ok(values)
    };
    rows[first..].iter().filter(|row| named(row).is_none()).map(read).collect()
}

/// Drops comment rows, each row's trailing empty cells, and empty columns on the left.
fn without_comments_and_margins(mut rows: Vec<Row>) -> Vec<Row> {
    rows.retain_mut(|(_, cells)| {
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        !(cells[0].starts_with('#') && cells.iter().all(|it| parse_number(it).is_none()))
    });
    let margin =
        rows.iter().map(|(_, cells)| cells.iter().take_while(|it| it.is_empty()).count()).min();
    rows.iter_mut().for_each(|(_, cells)| drop(cells.drain(..margin.unwrap_or(0))));
    rows
}

/// Whether a cell is a column's name, with or without a unit after it.
fn is_heading(cell: &str, name: &str) -> bool {
    cell.split(['(', '[', '/']).next().is_some_and(|it| it.trim().eq_ignore_ascii_case(name))
}

/// Parses a finite number, with a decimal point or comma, and with a hyphen or a Unicode minus
/// sign.
pub fn parse_number(word: &str) -> Option<f64> {
    let plain = || word.trim().replace(',', ".").replace('\u{2212}', "-").parse().ok();
    word.parse().ok().or_else(plain).filter(|it: &f64| it.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<[f64; 2]>, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), text).unwrap();
        let fault = |it: FileError| format!("{}: {}", it.place.unwrap(), it.cause);
        read_numbers(file.path(), ["x", "y"]).map_err(fault)
    }

    #[test]
    fn every_usual_form_of_a_table_gives_the_same_numbers() {
        for text in [
            "1.5,-2\n3,4e1\n",
            "\u{feff}Survey, east side\r\n\r\nid;Y (m);X (m)\r\n7;-2;1,5\r\n8;40;3\r\n;;\r\n",
            "# made by a script\n1.5   -2\n 3 40",
            "x,y,\n\"1,5\", -2,\n3,40,\n",
            "\t1.5\t-2\r\t3\t40\r",
        ] {
            assert_eq!(read(text), Ok(vec![[1.5, -2.0], [3.0, 40.0]]), "{text}");
        }
    }

    #[test]
    fn a_bad_row_is_refused_with_its_line() {
        assert_eq!(read("1,a\n3,4").unwrap_err(), "line 1: y is \"a\", which is not a number");
        assert_eq!(
            read("1,2\n\nnan,4").unwrap_err(),
            "line 3: x is \"nan\", which is not a number"
        );
        assert!(read("1,5,2,5").unwrap_err().ends_with("but found 4 values"));
    }
}
