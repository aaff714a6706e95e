use std::sync::Arc;

use flaneur_character::{Character, CharacterSet, Dye, Gait, Kind, Motion};
use glam::Vec3;

use crate::{CHARACTERS, assert_seamless, built_in};

#[test]
fn the_people_have_the_papers_triangles_and_stand_on_the_floor_at_their_height() {
    for kind in [Kind::Adult, Kind::Child, Kind::Elderly, Kind::Wheelchair] {
        assert!(CHARACTERS.characters().iter().any(|it| it.kind == kind));
    }
    for person in CHARACTERS.characters() {
        assert!((2000..=9000).contains(&person.mesh.triangles.len()), "{}", person.name);
        let standing = person.posed(&person.mesh, person.clip(Motion::Idle), 0.0);
        let heights = || standing.iter().map(|it| it.position.z);
        assert!(heights().fold(9.0, f32::min).abs() < 0.01, "{}", person.name);
        let top = heights().fold(0.0, f32::max);
        assert!(
            person.kind == Kind::Wheelchair || (top - person.height).abs() < 0.04,
            "{}",
            person.name
        );
    }
}

#[test]
fn a_walker_always_touches_the_floor_and_never_digs_into_it() {
    for person in CHARACTERS.characters() {
        for points in crate::frames(person, person.clip(Motion::Walk)) {
            let lowest = points.iter().map(|it| it.z).fold(9.0, f32::min);
            assert!(lowest.abs() < 0.012, "{}: {lowest}", person.name);
        }
    }
}

#[test]
fn each_sex_has_its_own_walk() {
    for (name, walk) in
        [("man", "male walk"), ("woman", "female walk"), ("student", "neutral walk")]
    {
        assert_eq!(built_in(name).clip(Motion::Walk).source, walk);
    }
}

#[test]
fn no_clip_jumps_more_at_its_seam_than_between_other_frames() {
    CHARACTERS.characters().iter().for_each(|person| assert_seamless(person));
}

/// Returns the median speed, in m/s, at which the parts of the soles that touch the ground slide
/// over it.
fn slip(person: &Character, speed: f32) -> f32 {
    const STEP_S: f32 = 0.01;
    let (character_set, mut gait) =
        (CharacterSet::new([Arc::new(person.clone())]), Gait::default());
    gait.speed = speed;
    let (mut still, mut clip) = (person.clone(), person.clip(Motion::Idle).clone());
    still.mesh.vertices.retain(|it| it.position.z < 0.005);
    let soles = (1..=200_u8).map(|step| {
        gait.advance(speed * STEP_S);
        let instance = character_set.instance(1, Kind::Adult, &gait, 0.0).expect("a character");
        clip.poses = vec![person.pose(&instance)];
        let travelled = Vec3::X * speed * STEP_S * f32::from(step);
        still
            .posed(&still.mesh, &clip, 0.0)
            .iter()
            .map(|it| it.position * instance.scale + travelled)
            .collect()
    });
    let soles: Vec<Vec<Vec3>> = soles.collect();
    let down =
        soles.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1])).filter(|it| it.0.z < 0.004);
    let mut slips: Vec<f32> = down.map(|(a, b)| (b.x - a.x).abs() / STEP_S).collect();
    slips.sort_by(f32::total_cmp);
    slips[slips.len() / 2]
}

#[test]
fn a_planted_foot_stands_still_at_any_speed() {
    for name in ["man", "woman", "child", "old-man"] {
        for speed in [0.3, 0.7, 1.3, 1.9, 3.2] {
            let slip = slip(&built_in(name), speed);
            assert!(slip < 0.08 * speed, "{name} at {speed} m/s slips by {slip}");
        }
    }
}

#[test]
fn a_crowd_wears_many_outfits_and_everybodys_lips_go_with_their_skin() {
    let instance = |id| CHARACTERS.instance(id, Kind::Adult, &Gait::default(), 0.0).unwrap();
    let look = |id| {
        (
            instance(id).character,
            [Dye::Top, Dye::Bottom, Dye::Hair].map(|it| it.swatch_of(instance(id).outfit)),
        )
    };
    assert!((0..300).map(look).collect::<std::collections::HashSet<_>>().len() > 290);
    for outfit in (0..300).map(|id| instance(id).outfit) {
        let [skin, lips] =
            [Dye::Skin, Dye::Lips].map(|it| f32::from(it.swatch_of(outfit).color[0]));
        assert!((0.8..0.9).contains(&(lips / skin)));
    }
}
