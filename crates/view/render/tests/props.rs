//! Draws moving props, and checks pixels that geometry predicts.

use flaneur_gpu::Gpu;
use flaneur_render::{Camera, Frame, Paint, Prop, PropId, PropMesh, Quality, Renderer};
use glam::{DVec2, DVec3, Vec3};

#[test]
fn a_prop_is_tinted_lit_and_takes_its_shadow_along() {
    let gpu = Gpu::open().expect("an adapter; tests/run installs one");
    let (centre, [ground, canopy]) = (DVec3::new(20_000.0, -20_000.0, 0.0), [1, 2].map(PropId));
    for quality in [Quality::Low, Quality::High] {
        let mut renderer = Renderer::new(&gpu, quality);
        let [mut slab, mut roof] = <[PropMesh; 2]>::default();
        slab.cuboid(Vec3::new(-50.0, -50.0, -1.0), Vec3::new(50.0, 50.0, 0.0), Paint::TINT);
        roof.cuboid(Vec3::new(-2.0, -2.0, -0.1), Vec3::new(2.0, 2.0, 0.0), Paint::TINT);
        roof.cuboid(
            Vec3::new(4.0, -1.0, -0.1),
            Vec3::new(6.0, 1.0, 0.0),
            Paint::lamp([0, 255, 0], 2),
        );
        renderer.set_prop_mesh(ground, &slab);
        renderer.set_prop_mesh(canopy, &roof);
        let camera = Camera::looking_at(centre + DVec3::new(30.0, 0.0, 30.0), centre);
        let mut colors = |y: f64, lamps: u8| {
            let mut props = [(ground, DVec3::ZERO), (canopy, DVec3::new(0.0, y, 10.0))]
                .map(|(mesh, at)| Prop::new(mesh, centre + at))
                .to_vec();
            (props[0].tint, props[1].tint, props[1].lamps) = ([160; 3], [230, 0, 0], lamps);
            props.push(Prop::new(canopy, camera.eye + DVec3::X * 100.0));
            let mut frame = Frame::new(camera, [160, 120]);
            // At noon at 60 degrees north the sun stands 45 degrees high in the south.
            (frame.hour, frame.latitude, frame.props) = (12.0, 60.0, &props);
            assert_eq!(renderer.draw(&frame).props, 2);
            let picture = renderer.read_image().unwrap();
            [[0.0, y, 10.0], [5.0, y, 10.0], [0.0, 10.0, 0.0]].map(|at| {
                let pixel = camera.project(centre + DVec3::from(at), DVec2::new(160.0, 120.0));
                picture.get_pixel(pixel.unwrap().x as u32, pixel.unwrap().y as u32).0
            })
        };
        let ([roof, lit, shaded], [_, unlit, sunny]) = (colors(0.0, 0b100), colors(-8.0, 0b011));
        assert!(roof[0] > 180 && roof[1] < 60, "{roof:?}");
        assert!(lit[1] > 230 && unlit[1] < 130, "{lit:?} {unlit:?}");
        assert!(f32::from(shaded[0]) < 0.75 * f32::from(sunny[0]), "{shaded:?} {sunny:?}");
    }
}
