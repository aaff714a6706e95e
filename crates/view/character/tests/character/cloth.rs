use std::path::Path;

use flaneur_character::{Character, Garment, Motion, Vertex};
use flaneur_collide::{K, Pair, Pose, Tree, Update};
use glam::Vec3;

use crate::{CHARACTERS, frames, seam_and_largest_step};

const SKIRT: &str = include_str!("../../garments/skirt.ron");

fn dressed() -> impl Iterator<Item = &'static Character> {
    CHARACTERS.characters().iter().map(|it| &**it).filter(|it| !it.clips[0].cloth.is_empty())
}

fn is_cloth(vertex: &Vertex) -> bool {
    vertex.particle != Vertex::NO_PARTICLE
}

#[test]
fn cloth_swings_and_jumps_no_more_at_its_seam_than_between_other_frames() {
    assert_eq!(dressed().count(), 4);
    for person in dressed() {
        for motion in [Motion::Walk, Motion::Run] {
            let (seam, largest) = seam_and_largest_step(&person.clip(motion).cloth);
            assert!(
                largest > 0.002 && seam <= largest,
                "{} {motion:?}: {seam} {largest}",
                person.name
            );
        }
    }
}

#[test]
fn cloth_stays_outside_trunk_and_legs() {
    for person in dressed() {
        let is_arm = |vertex: &Vertex| {
            let name = &person.joints[usize::from(vertex.joints[0])].name;
            name.contains("arm") || name.contains("hand")
        };
        let part = |keep: &dyn Fn(&Vertex) -> bool| -> Vec<[u32; 3]> {
            let all = person.mesh.triangles.iter().copied();
            all.filter(|it| it.iter().all(|&it| keep(&person.mesh.vertices[it as usize]))).collect()
        };
        let parts = [part(&is_cloth), part(&|it| !is_cloth(it) && !is_arm(it))];
        for clip in &person.clips {
            for (frame, points) in
                frames(person, clip).into_iter().enumerate().take(clip.cloth.len())
            {
                let [cloth, body] =
                    parts.clone().map(|it| Tree::new(points.clone(), it, K::default()).unwrap());
                let crossings =
                    Pair::new(&cloth, &body, Update::default()).unwrap().pairs(&Pose::default());
                assert_eq!(crossings.len(), 0, "{} {} {frame}", person.name, clip.source);
                // Without intersections, the cloth is entirely inside or entirely outside. It is
                // outside if a ray to the left from its leftmost point hits nothing.
                let corners = parts[0].as_flattened().iter().map(|&it| points[it as usize]);
                assert!(
                    body.cast(corners.max_by(|a, b| a.y.total_cmp(&b.y)).unwrap(), Vec3::Y)
                        .is_none()
                );
            }
        }
    }
}

#[test]
fn a_stiff_skirt_stands_out_where_a_silk_one_falls() {
    let hem = |fabric: &str| {
        let text =
            SKIRT.replace("Cotton", fabric).replace("0.65)", "1.0)").replace("0.63)", "1.0)");
        let mut woman = Character::built_in_body("woman").unwrap();
        woman.clips.retain(|clip| clip.motion == Motion::Idle);
        woman.dress(&Garment::from_ron(&text, Path::new("wide.ron")).unwrap()).unwrap();
        let low: Vec<&Vec3> = woman.clips[0].cloth[0].iter().filter(|it| it.z < 0.62).collect();
        low.iter().map(|it| it.truncate().length()).sum::<f32>() / low.len() as f32
    };
    let (silk, leather) = (hem("Silk"), hem("Leather"));
    assert!(leather > silk + 0.015, "{silk} {leather}");
}

#[test]
fn a_faulty_garment_is_refused_with_its_location_and_cause() {
    for (old, new, message) in [
        ("version: 1", "version: 2", "the garment has format version 2"),
        ("to: \"back\"", "to: \"bakc\"", "seam 1: no panel is named \"bakc\""),
        ("(0.55, 0.65)", "(0.1, 0.65)", "panel \"front\": `widths` needs"),
        ("Cotton", "Denim", "line 5"),
        ("girth: 0.74", "girth: NaN", "girth: it must be"),
    ] {
        let error = Garment::from_ron(&SKIRT.replace(old, new), Path::new("a.ron")).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}
