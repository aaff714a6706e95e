//! Draws small scenes on the machine's adapter, and checks pixels that geometry predicts.

use flaneur_asset::{Material, MaterialId, Mesh, MeshId, Placement, Primitive, Vertex};
use flaneur_gpu::Gpu;
use flaneur_render::{Camera, Frame, Paint, Person, Prop, PropId, PropMesh, Quality, Renderer};
use glam::{DVec2, DVec3, Vec2, Vec3};
use image::RgbImage;

const SIZE: [u32; 2] = [160, 120];

/// A horizontal square that faces up.
fn square(half_side: f32, material: u32) -> Mesh {
    let mut part = Primitive::new(MaterialId(material));
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
    part.vertices = corners
        .map(|(x, y)| Vertex::new(Vec3::new(x, y, 0.0) * half_side, Vec3::Z, Vec2::ZERO))
        .into();
    part.triangles = vec![[0, 1, 2], [0, 2, 3]];
    Mesh::new("square", vec![part])
}

/// Grey ground round `centre`, with a red canopy 4 m wide and 10 m above it.
fn canopy(quality: Quality, centre: DVec3) -> Renderer {
    let mut renderer =
        Renderer::new(&Gpu::open().expect("an adapter; tests/run installs one"), quality);
    renderer.set_library(
        &[Material::new("grey", [0.4; 3]), Material::new("red", [0.8, 0.0, 0.0])],
        &[square(2.0, 1)],
    );
    renderer.set_tile(
        0,
        centre,
        &square(50.0, 0),
        vec![(MeshId(0), Placement::at(centre + DVec3::Z * 10.0))],
    );
    renderer
}

fn draw(renderer: &mut Renderer, frame: &Frame) -> RgbImage {
    renderer.draw(frame);
    renderer.read_image().expect("a working device")
}

fn color_at(picture: &RgbImage, camera: &Camera, point: DVec3) -> [u8; 3] {
    let pixel = camera.project(point, DVec2::from(SIZE.map(f64::from))).expect("a point in view");
    picture.get_pixel(pixel.x as u32, pixel.y as u32).0
}

#[test]
fn a_prop_shows_where_it_stands_and_shades_the_ground_away_from_the_sun() {
    for quality in [Quality::Low, Quality::High] {
        let camera = Camera::looking_at(DVec3::new(30.0, 0.0, 30.0), DVec3::ZERO);
        let mut frame = Frame::new(camera, SIZE);
        // At noon at 60 degrees north the sun stands 45 degrees high in the south.
        (frame.hour, frame.latitude) = (12.0, 60.0);
        let picture = draw(&mut canopy(quality, DVec3::ZERO), &frame);
        let [red, green, _] = color_at(&picture, &camera, DVec3::Z * 10.0);
        assert!(red > 180 && green < 60, "{red} {green}");
        let [north, south] =
            [10.0, -10.0].map(|y| f32::from(color_at(&picture, &camera, DVec3::Y * y)[0]));
        assert!(north < 0.75 * south, "{north} {south}");
    }
}

#[test]
fn a_model_shows_its_back_only_if_two_sided_and_is_cut_where_its_mask_is() {
    use flaneur_asset::{Alpha, MapKind, Texture, TextureMap};
    // The picture's left half is clear. By the second coordinates, that half lies to the west.
    let picture =
        image::RgbaImage::from_fn(16, 16, |x, _| [255, 0, 0, if x < 8 { 0 } else { 255 }].into());
    let mut map = TextureMap::new(Texture::new("half", picture));
    map.uses_second_uvs = true;
    let mut material = Material::new("cut", [1.0; 3]);
    (material.alpha, *material.map_mut(MapKind::Color)) = (Alpha::Mask(0.5), Some(map));
    let mut mesh = square(2.0, 1);
    let part = &mut mesh.primitives[0];
    part.second_uvs = part.vertices.iter().map(|it| it.position.truncate() / 4.0 + 0.5).collect();
    part.triangles.iter_mut().for_each(|it| it.reverse());
    part.vertices.iter_mut().for_each(|it| it.normal = Vec3::NEG_Z);

    let camera = Camera::looking_at(DVec3::new(0.0, -3.0, 20.0), DVec3::Z * 10.0);
    for is_two_sided in [false, true] {
        let mut renderer = canopy(Quality::Low, DVec3::ZERO);
        material.two_sided = is_two_sided;
        renderer.set_library(
            &[Material::new("grey", [0.4; 3]), material.clone()],
            std::slice::from_ref(&mesh),
        );
        renderer.set_tile(
            0,
            DVec3::ZERO,
            &square(50.0, 0),
            vec![(MeshId(0), Placement::at(DVec3::Z * 10.0))],
        );
        let picture = draw(&mut renderer, &Frame::new(camera, SIZE));
        let colors = [-1.0, 1.0].map(|x| color_at(&picture, &camera, DVec3::new(x, 0.0, 10.0)));
        assert_eq!(
            colors.map(|[red, green, _]| red / 2 > green),
            [false, is_two_sided],
            "{colors:?}"
        );
    }
}

#[test]
fn a_person_walks_and_looks_the_same_twenty_kilometres_from_the_origin() {
    let pictures = |centre: DVec3| {
        let mut renderer = canopy(Quality::Low, centre);
        [0.0, 0.4].map(|walked| {
            let mut person = Person::standing(3, centre + DVec3::X * 20.0);
            person.gait.speed = 1.3;
            person.gait.advance(walked);
            let people = [person];
            let camera = Camera::looking_at(
                person.position + DVec3::new(0.0, -2.0, 2.0),
                person.position + DVec3::Z * 0.6,
            );
            let mut frame = Frame::new(camera, SIZE);
            frame.people = &people;
            draw(&mut renderer, &frame)
        })
    };
    let differing = |a: &RgbImage, b: &RgbImage| {
        a.pixels().zip(b.pixels()).filter(|(a, b)| a.0[1].abs_diff(b.0[1]) > 16).count()
    };
    let [near, far] = [DVec3::ZERO, DVec3::new(20_000.0, -20_000.0, 0.0)].map(pictures);
    assert!(differing(&near[0], &near[1]) > 100);
    assert!(differing(&near[0], &far[0]) < 10);
}

#[test]
fn what_is_out_of_view_is_not_drawn_and_no_size_is_too_small() {
    let mut renderer = canopy(Quality::Low, DVec3::ZERO);
    let people = [Person::standing(0, DVec3::ZERO)];
    let mut look = |toward: f64| {
        let mut frame = Frame::new(Camera::looking_at(DVec3::X * 100.0, DVec3::X * toward), [0, 0]);
        frame.people = &people;
        let drawn = renderer.draw(&frame);
        (renderer.lod_counts().unwrap().total(), drawn.triangles)
    };
    assert_eq!(look(0.0), (1, 4));
    assert_eq!(look(200.0), (0, 0));
    assert_eq!(renderer.read_image().unwrap().dimensions(), (1, 1));
}

#[test]
fn a_still_camera_shows_moved_props_and_a_moved_sun_as_a_first_frame_does() {
    let mut block = PropMesh::default();
    block.cuboid(Vec3::splat(-1.0), Vec3::splat(1.0), Paint::TINT);
    let [mut kept, mut fresh] = [(); 2].map(|()| canopy(Quality::Low, DVec3::ZERO));
    kept.set_prop_mesh(PropId(1), &block);
    let camera = Camera::looking_at(DVec3::new(0.0, -12.0, 4.0), DVec3::ZERO);
    for step in 0..24_u8 {
        // The props pass the camera, on the ground and above it, and one appears and disappears.
        let along = f64::from(step % 12) * 2.0 - 16.0;
        let places = [DVec3::new(-3.0, along, 1.0), DVec3::new(-along, 3.0, 6.0), DVec3::X * 4.0];
        let props = places.map(|at| Prop::new(PropId(1), at));
        let mut frame = Frame::new(camera, [330, 200]);
        frame.props = &props[..2 + usize::from(step % 2)];
        frame.hour = if step < 12 { 12.0 } else { 18.0 };
        // Setting a mesh makes a renderer shade everything again.
        fresh.set_prop_mesh(PropId(1), &block);
        assert!(draw(&mut kept, &frame) == draw(&mut fresh, &frame), "step {step}");
    }
}
