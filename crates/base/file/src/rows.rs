//! Splits the text of a CSV file into rows.

/// The rows that are not empty, each with its line's number and its trimmed cells. Lines end in `\n`.
pub fn csv_rows(text: &str, separator: u8) -> Vec<(usize, Vec<String>)> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    let row = |record: csv::StringRecord| {
        // The reader's place is before any blank lines that it skipped.
        let start = record.position()?;
        let blank = text.as_bytes()[start.byte() as usize..].iter().take_while(|&&it| it == b'\n');
        let cells: Vec<String> =
            record.iter().map(|it| it.trim().trim_matches('"').to_owned()).collect();
        let has_text = cells.iter().any(|cell| !cell.is_empty());
        has_text.then(|| (start.line() as usize + blank.count(), cells))
    };
    builder.from_reader(text.as_bytes()).into_records().flatten().filter_map(row).collect()
}
