use flaneur_character::{Character, Impostors, Motion};
use flaneur_gpu::Gpu;

use crate::built_in;

fn baked(mut character: Character, motion: Motion) -> Character {
    character.clips.retain(|clip| clip.motion == motion);
    character
        .bake(&Gpu::open().expect("an adapter; tests/run installs one"), &|_, _| {})
        .expect("a bake");
    character
}

#[test]
fn a_walk_has_22_views_and_16_frames_a_second_and_only_a_symmetric_one_is_mirrored() {
    for (name, is_symmetric) in [("man", true), ("woman-in-skirt", false)] {
        let person = baked(built_in(name), Motion::Walk);
        let impostors = person.impostors.unwrap();
        assert_eq!(
            (impostors.views, person.clips[0].seconds, impostors.clips[0].frames),
            (22, 1.0, 16)
        );
        let mirrored = impostors.clips[0].cells.iter().filter(|cell| cell.is_mirrored).count();
        assert_eq!(mirrored, if is_symmetric { 16 * Impostors::RINGS.len() * 10 } else { 0 });
    }
}

#[test]
fn a_wide_and_thin_figure_has_40_views() {
    let mut board = built_in("man");
    board.coarse.iter_mut().flat_map(|it| &mut it.vertices).for_each(|it| it.position.x *= 0.4);
    assert_eq!(baked(board, Motion::Idle).impostors.unwrap().views, 40);
}

#[test]
fn a_long_clip_keeps_its_frame_rate_and_gets_coarser_texels() {
    let mut dancer = built_in("woman-in-skirt");
    dancer.clips.iter_mut().for_each(|clip| clip.seconds = 12.0);
    let impostors = baked(dancer, Motion::Run).impostors.unwrap();
    assert_eq!(impostors.clips[0].frames, 12 * 16);
    assert!(impostors.bytes() < 90_000_000 && impostors.texel > 1.65 / 70.0);
}

#[test]
fn at_every_level_each_texel_belongs_to_one_cell_and_a_figure_keeps_its_area() {
    let impostors = baked(built_in("woman-in-dress"), Motion::Idle).impostors.unwrap();
    let mut areas = Vec::new();
    for (level, texels) in impostors.levels.iter().enumerate() {
        let mut owners = vec![0; texels.len()];
        for cell in &impostors.clips[0].cells {
            let [x, y] = cell.corner.map(usize::from);
            let span = |from: usize, size: u16| {
                from >> level..(from + usize::from(size)).div_ceil(1 << level)
            };
            for row in span(y, cell.size[1]) {
                let first = row * (Impostors::ATLAS_WIDTH as usize >> level);
                span(x, cell.size[0]).for_each(|column| owners[first + column] += 1);
            }
        }
        let filled = || texels.iter().zip(&owners).filter(|it| *it.0 != Impostors::EMPTY);
        assert!(owners.iter().all(|&it| it <= 1) && filled().all(|it| *it.1 == 1));
        areas.push((filled().count() << (2 * level)) as f32);
    }
    assert!(areas.iter().all(|area| (area / areas[0] - 1.0).abs() < 0.04), "{areas:?}");
}

#[test]
fn a_file_gives_the_character_back_and_is_refused_when_newer_or_damaged() {
    let (folder, person) =
        (tempfile::tempdir().unwrap(), baked(built_in("woman-in-coat"), Motion::Sit));
    let path = folder.path().join("a.character");
    person.save(&path).unwrap();
    assert!(Character::load(&path).unwrap() == person);

    let whole = std::fs::read(&path).unwrap();
    let changed = |at: usize| [&whole[..at], &[whole[at] ^ 6], &whole[at + 1..]].concat();
    for (bytes, message) in [
        (changed(12), "the character has format version 7"),
        (changed(0), "not a character file"),
        (changed(5000), "damaged"),
        (whole[..whole.len() - 1].to_vec(), "cut short"),
    ] {
        std::fs::write(&path, bytes).unwrap();
        assert!(Character::load(&path).unwrap_err().to_string().contains(message), "{message}");
    }
}
