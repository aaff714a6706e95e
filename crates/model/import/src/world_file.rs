//! World files: the six numbers that georeference a picture, with the `.prj` that names their
//! system.

use std::path::{Path, PathBuf};

use flaneur_file::{FileError, Place, parse_number, read_text};
use flaneur_geom::{DVec2, LonLat, MAX_COORDINATE, Projection};
use flaneur_plan::Settings;

use crate::prj;

const WGS84: u32 = 4326;
/// A pixel size below this is in degrees, if the position allows it. No scanned map has 1 mm
/// pixels.
const LARGEST_PIXEL_IN_DEGREES: f64 = 1e-3;
/// The limit on a world file's numbers: over twice round the Earth in metres, and above any false
/// easting.
const LARGEST_NUMBER: f64 = 1e8;

/// Where a picture lies on a map.
#[derive(Clone, Debug)]
pub struct WorldFile {
    path: PathBuf,
    /// The map vectors of one pixel to the right and one pixel down.
    steps: [DVec2; 2],
    /// The middle of the top left pixel.
    first: DVec2,
    system: Option<Projection>,
}

impl WorldFile {
    /// Reads the world file of a picture, if it has one. That of `map.png` is `map.pgw`, `map.pngw`
    /// or `map.wld`.
    pub fn beside(picture: &Path) -> Result<Option<Self>, FileError> {
        let own = picture.extension().unwrap_or_default().to_string_lossy();
        let short: String = own.chars().take(1).chain(own.chars().last()).collect();
        let extensions = [&format!("{short}w"), &format!("{own}w"), "wld"];
        let Some(path) = prj::sibling(picture, &extensions) else { return Ok(None) };
        let system = prj::system_of(picture)?;
        Ok(Some(Self { system, ..Self::parse(&read_text(&path)?, path)? }))
    }

    fn parse(text: &str, path: PathBuf) -> Result<Self, FileError> {
        let mut numbers = Vec::new();
        for (line, content) in (1..).zip(text.lines()) {
            for word in content.split_whitespace() {
                numbers.push(parse_number(word).ok_or_else(|| {
                    FileError::at(&path, Place::Line(line), format!("`{word:.40}` is not a number"))
                })?);
            }
        }
        let [a, d, b, e, c, f] = numbers[..] else {
            return Err(FileError::new(
                path,
                format!("a world file has six numbers, not {}", numbers.len()),
            ));
        };
        let steps = [DVec2::new(a, d), DVec2::new(b, e)];
        if steps[0].perp_dot(steps[1]) == 0.0 {
            return Err(FileError::new(path, "it gives the picture no size"));
        }
        if numbers.iter().any(|it| it.abs() > LARGEST_NUMBER) {
            return Err(FileError::new(path, "its numbers are too large for any map"));
        }
        Ok(Self { path, steps, first: DVec2::new(c, f), system: None })
    }

    /// The middle of the top left pixel, and the steps in x and y to the next column and row. `None`
    /// if the picture is rotated.
    pub(crate) fn along_axes(&self) -> Option<[DVec2; 2]> {
        let [right, down] = self.steps;
        (right.y == 0.0 && down.x == 0.0).then_some([self.first, right + down])
    }

    /// The picture's top left corner and two side vectors in the plan, with a message for the user.
    /// A plan with no origin on Earth takes the picture's. A picture that cannot be located is
    /// centred on `centre`.
    pub fn place(
        &self,
        pixels: DVec2,
        settings: &mut Settings,
        centre: DVec2,
    ) -> Result<([DVec2; 3], &'static str), FileError> {
        const PLACED: &str = "The picture was placed by its world file.";
        let at = |share: DVec2| {
            let pixel = share * pixels - 0.5;
            self.first + self.steps[0] * pixel.x + self.steps[1] * pixel.y
        };
        let sides = |[corner, right, bottom]: [DVec2; 3]| [corner, right - corner, bottom - corner];
        let (corners, middle) = ([DVec2::ZERO, DVec2::X, DVec2::Y].map(at), at(DVec2::splat(0.5)));
        let in_degrees = LonLat { lon: middle.x, lat: middle.y }.is_valid()
            && self.steps[0].length() < LARGEST_PIXEL_IN_DEGREES;
        let wgs84 = || Projection::epsg(WGS84).ok().filter(|_| in_degrees);
        let Some(system) = self.system.clone().or_else(wgs84) else {
            if settings.origin.is_none() && middle.abs().max_element() < MAX_COORDINATE / 2.0 {
                return Ok((sides(corners), PLACED));
            }
            let remark = "The world file names no system, so it gave only the scale. Drag the picture into place.";
            return Ok((sides(corners.map(|corner| corner - middle + centre)), remark));
        };
        let refuse = |cause: String| FileError::new(&self.path, cause);
        let outside = || refuse(format!("its numbers are not a place in {}", system.name()));
        let origin = *settings.origin.get_or_insert(system.unproject(middle).ok_or_else(outside)?);
        let local = Projection::local(origin).map_err(|cause| refuse(cause.to_string()))?;
        let [a, b, c] = corners.map(|corner| {
            system.unproject(corner).and_then(|it| local.project(it)).ok_or_else(outside)
        });
        Ok((sides([a?, b?, c?]), PLACED))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<WorldFile, String> {
        WorldFile::parse(text, "map.pgw".into()).map_err(|fault| fault.to_string())
    }

    #[test]
    fn a_picture_in_degrees_gets_its_size_in_metres_and_gives_the_plan_its_origin() {
        let (world, mut settings) =
            (parse("0,00001\r\n0\r\n0\r\n-1e-5\r\n10\r\n60\r\n\r\n").unwrap(), Settings::default());
        let ([_, across, down], _) =
            world.place(DVec2::splat(1000.0), &mut settings, DVec2::ZERO).unwrap();
        // At 60° north a degree of longitude is 55.80 km, and one of latitude 111.41 km.
        assert!((across.x - 558.0).abs() < 0.5 && (down.y + 1114.1).abs() < 0.5, "{across} {down}");
        assert!((settings.origin.unwrap().lat - 59.995).abs() < 1e-4);
    }

    #[test]
    fn a_damaged_world_file_is_refused_with_its_line() {
        assert!(parse("1\n0\nx\n").err().unwrap().contains('3'));
        assert!(parse("1 0 0 -1 5").err().unwrap().contains("not 5"));
        assert!(parse("0 0 0 0 5 5").is_err());
    }
}
