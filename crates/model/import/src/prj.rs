//! The `.prj` file that states the coordinate system of the grid or picture beside it.

use std::path::{Path, PathBuf};

use flaneur_file::read_text;

/// The EPSG code that the `.prj` of a file states, if it has one that does.
pub(crate) fn epsg_of(file: &Path) -> Option<u32> {
    epsg_of_wkt(&read_text(&sibling(file, &["prj"])?).ok()?)
}

/// The file with the same stem and one of the extensions, in lower or upper case.
pub(crate) fn sibling(file: &Path, extensions: &[&str]) -> Option<PathBuf> {
    let spellings = extensions.iter().flat_map(|it| [it.to_lowercase(), it.to_uppercase()]);
    spellings.map(|ending| file.with_extension(ending)).find(|path| path.is_file())
}

/// The EPSG code at the end of a system's well-known text. ArcGIS writes no code, so otherwise it
/// is the code of the WGS84 UTM zone that the text names.
fn epsg_of_wkt(text: &str) -> Option<u32> {
    let tight = text.replace(|letter: char| letter.is_whitespace() || letter == '"', "");
    let last = tight.strip_suffix("]]").and_then(|open| open.rsplit_once("[EPSG,")?.1.parse().ok());
    last.or_else(|| {
        let zone = tight.split_once("WGS_1984_UTM_Zone_")?.1.split(',').next()?;
        let base = if zone.ends_with('N') { 32600 } else { 32700 };
        let number: u32 = zone.trim_end_matches(['N', 'S']).parse().ok()?;
        (1..=60).contains(&number).then(|| base + number)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_code_or_the_name_of_the_whole_system_counts() {
        let texts = [
            r#"PROJCS["a",UNIT["m",1,AUTHORITY["EPSG","9001"]],AUTHORITY["EPSG","3067"]]"#,
            r#"PROJCS["a",UNIT["m",1,AUTHORITY["EPSG","9001"]]]"#,
            r#"PROJCS["WGS_1984_UTM_Zone_33S",GEOGCS["GCS_WGS_1984"],UNIT["Meter",1.0]]"#,
        ];
        assert_eq!(texts.map(epsg_of_wkt), [Some(3067), None, Some(32733)]);
    }
}
