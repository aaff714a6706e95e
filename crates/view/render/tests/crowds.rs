//! Compares the three levels of detail of a person with each other.

use std::sync::{Arc, LazyLock};

use flaneur_character::{Character, CharacterSet, Motion};
use flaneur_gpu::Gpu;
use flaneur_render::{Camera, Frame, LodMode, Person, Quality, Renderer};
use glam::{DVec2, DVec3};
use image::RgbImage;

static GPU: LazyLock<Gpu> =
    LazyLock::new(|| Gpu::open().expect("an adapter; tests/run installs one"));
/// A character with mirrored impostors and one with cloth, each with only its walk clip.
static CHARACTER_SETS: LazyLock<[CharacterSet; 2]> = LazyLock::new(|| {
    ["man", "woman-in-dress"].map(|name| {
        let mut character =
            Character::built_in(name).expect("a built-in name").expect("a dress that fits");
        character.clips.retain(|clip| clip.motion == Motion::Walk);
        character.bake(&GPU, &|_, _| {}).expect("a bake");
        CharacterSet::new([Arc::new(character)])
    })
});

fn walker(id: u64, position: DVec3, walked: f32) -> Person {
    let mut person = Person::standing(id, position);
    person.gait.speed = 1.3;
    person.gait.advance(walked);
    person
}

fn draw(renderer: &mut Renderer, frame: &Frame) -> RgbImage {
    renderer.draw(frame);
    renderer.read_image().expect("a working device")
}

/// Returns which pixels of an image with LOD colours are a mesh's red or an impostor's green.
fn silhouette(picture: &RgbImage) -> Vec<bool> {
    let is_marked = |pixel: &image::Rgb<u8>| {
        let [red, green, blue] = pixel.0.map(f32::from);
        red > 1.25 * green || green > 1.6 * red.max(blue)
    };
    picture.pixels().map(is_marked).collect()
}

#[test]
fn at_the_switch_an_impostor_covers_its_mesh_and_has_its_colour() {
    const SIZE: [u32; 2] = [96, 112];
    let mut renderer = Renderer::new(&GPU, Quality::High);
    let (mut overlaps, mut shades) = (Vec::new(), Vec::new());
    for character_set in &*CHARACTER_SETS {
        renderer.set_characters(character_set);
        let impostors = character_set.characters()[0].impostors.as_ref().unwrap();
        for view in 0..40_u8 {
            let people = [walker(view.into(), DVec3::ZERO, f32::from(view) * 0.37)];
            let scale = character_set
                .instance(people[0].id, people[0].kind, &people[0].gait, 0.0)
                .unwrap()
                .scale;
            let (bearing, elevation) = (f64::from(view) * 2.4, f64::from(view) / 24.9);
            let toward = (DVec2::from_angle(bearing) * elevation.cos()).extend(elevation.sin());
            // With this field of view, a texel covers one pixel at 20 m.
            let middle = DVec3::Z * f64::from(character_set.characters()[0].height / 2.0);
            let field_of_view =
                2.0 * (f64::from(SIZE[1] as f32 * impostors.texel * scale) / 40.0).atan();
            let mut picture = |distance: f64, show_lod, people| {
                let mut frame =
                    Frame::new(Camera::looking_at(middle + toward * distance, middle), SIZE);
                (frame.camera.field_of_view, frame.people, frame.show_lod) =
                    (field_of_view, people, show_lod);
                (draw(&mut renderer, &frame), renderer.lod_counts().unwrap())
            };
            let [(mesh, before), (card, after)] =
                [19.98, 20.02].map(|it| picture(it, true, &people));
            assert_eq!([before.geometry, after.impostors], [1, 1]);
            let [mesh, card] = [mesh, card].map(|it| silhouette(&it));
            let both: Vec<bool> = mesh.iter().zip(&card).map(|(a, b)| *a && *b).collect();
            let area = |it: &[bool]| it.iter().filter(|it| **it).count() as f32;
            overlaps.push(area(&both) / area(&mesh).max(area(&card)));

            let [near, far] = [19.98, 20.02].map(|distance| {
                let picture = picture(distance, false, &people).0;
                let inside = picture.pixels().zip(&both).filter(|it| *it.1);
                inside.map(|it| glam::Vec3::from(it.0.0.map(f32::from))).sum::<glam::Vec3>()
                    / area(&both)
            });
            shades.push((near - far).abs().max_element());
        }
    }
    println!("overlaps {overlaps:.2?}\nshades {shades:.0?}");
    assert!(shades.iter().all(|&it| it <= 10.0));
    assert!(overlaps.iter().all(|&it| it >= 0.85), "{overlaps:.2?}");
}

#[test]
fn a_person_twenty_kilometres_out_does_not_shake_at_any_level_of_detail() {
    let mut renderer = Renderer::new(&GPU, Quality::Low);
    renderer.set_characters(&CHARACTER_SETS[1]);
    for lod_mode in [LodMode::Geometry, LodMode::Impostors] {
        // At that distance an `f32` has steps of 2 mm, which is one pixel here.
        for step in 0..8 {
            let [near, far] = [DVec3::ZERO, DVec3::new(20_000.0, -20_000.0, 0.0)].map(|centre| {
                let feet = centre + DVec3::X * f64::from(step) * 0.0007;
                let people = [walker(3, feet + DVec3::Z * 50.0, 0.2)];
                let chest = people[0].position + DVec3::Z * 1.3;
                let mut frame = Frame::new(
                    Camera::looking_at(chest + DVec3::new(0.3, -0.4, -0.3), chest),
                    [200, 200],
                );
                (frame.people, frame.lod_mode) = (&people, lod_mode);
                draw(&mut renderer, &frame)
            });
            let moved =
                near.pixels().zip(far.pixels()).filter(|(a, b)| a.0[1].abs_diff(b.0[1]) > 8);
            assert_eq!(moved.count(), 0, "{lod_mode:?}, step {step}");
        }
    }
}

#[test]
fn a_crowd_uses_all_three_levels_of_detail_and_is_the_same_picture_every_time() {
    let mut renderer = Renderer::new(&GPU, Quality::Low);
    renderer.set_characters(&CHARACTER_SETS[0]);
    let place = |id: u64| {
        DVec3::new(0.0, 3.0 + id as f64 * 0.05, 0.0) * if id % 3 == 2 { -1.0 } else { 1.0 }
    };
    let people: Vec<_> = (0..3000).map(|id| walker(id, place(id), 0.0)).collect();
    let mut frame =
        Frame::new(Camera::looking_at(DVec3::Z * 1.7, DVec3::new(0.0, 10.0, 1.0)), [320, 240]);
    frame.people = &people;
    let (first, lod_counts) = (draw(&mut renderer, &frame), renderer.lod_counts().unwrap());
    assert!(
        lod_counts.geometry > 10 && lod_counts.impostors > 500 && lod_counts.specks > 500,
        "{lod_counts:?}"
    );
    assert_eq!(lod_counts.total(), 2000);
    assert!(first == draw(&mut renderer, &frame));
}
