//! Draws the built-in characters side by side, to inspect a change to bodies, clips or cloth.
//!
//! Usage: `line_up PICTURE.png SPEED METRES_WALKED TURN_DEGREES [NAME_OR_FILE...]`. A negative
//! speed shows them seated.

use std::sync::Arc;

use flaneur_character::{Character, CharacterSet};
use flaneur_render::{Camera, Frame, Person, Quality, Renderer};
use glam::{DVec3, dvec3};

/// The width and height of each character's image, in pixels.
const SIZE: [u32; 2] = [400, 800];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [output, speed, walked, turn, names @ ..] = &arguments[..] else {
        return Err(
            "usage: line_up PICTURE.png SPEED METRES_WALKED TURN_DEGREES [NAME_OR_FILE...]".into(),
        );
    };
    let all: Vec<String> = Character::built_in_names().map(String::from).collect();
    let names = if names.is_empty() { &all } else { names };
    let (speed, walked, turn): (f32, f32, f32) = (speed.parse()?, walked.parse()?, turn.parse()?);

    let mut renderer = Renderer::new(&flaneur_gpu::Gpu::open()?, Quality::High);
    let columns = names.len().min(6) as u32;
    let mut sheet =
        image::RgbImage::new(SIZE[0] * columns, SIZE[1] * (names.len() as u32).div_ceil(6));
    for (number, name) in (0..).zip(names) {
        let character = match Character::built_in(name) {
            Some(built) => built?,
            None => Character::load(name.as_ref())?,
        };
        let coarse = character.coarsest_mesh().triangles.len();
        println!("{name}: {} triangles, {coarse} coarse", character.mesh.triangles.len());
        renderer.set_characters(&CharacterSet::new([Arc::new(character)]));
        let mut person = Person::standing(number.into(), DVec3::ZERO);
        (person.gait.speed, person.gait.seated) = (speed.max(0.0), (-speed).clamp(0.0, 1.0));
        person.gait.advance(walked);
        person.heading = (turn - 110.0).to_radians();
        let people = [person];
        let mut frame =
            Frame::new(Camera::looking_at(dvec3(-0.9, -2.4, 1.4), DVec3::Z * 0.95), SIZE);
        frame.people = &people;
        renderer.draw(&frame);
        let (x, y) = (number % 6 * SIZE[0], number / 6 * SIZE[1]);
        image::imageops::replace(&mut sheet, &renderer.read_image()?, x.into(), y.into());
    }
    Ok(sheet.save(output)?)
}
