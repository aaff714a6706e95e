use flaneur_heightmap::{Baker, HeightMap, Triangle};
use glam::DVec2;

use crate::{block, floor, map_of, open_floors, ramp, stairs_and_deck};

fn bytes_of(map: &HeightMap) -> Vec<u8> {
    let mut bytes = Vec::new();
    map.write(&mut bytes).expect("the map bakes");
    bytes
}

fn reopened(bytes: &[u8]) -> (tempfile::TempDir, Result<HeightMap, String>) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let path = folder.path().join("map.heights");
    std::fs::write(&path, bytes).expect("a writable folder");
    (folder, HeightMap::open(&path).map_err(|error| error.to_string()))
}

#[test]
fn a_file_pages_in_under_a_budget_and_has_the_same_floors() {
    let map = map_of(
        &[ramp([-100.0, -100.0, -9.0], [100.0, 100.0, 7.0]), stairs_and_deck()],
        0.2,
        Baker::cpu(),
    );
    let (_folder, stored) = reopened(&bytes_of(&map));
    let (stored, mut rng) = (stored.unwrap().with_budget(300_000), fastrand::Rng::with_seed(1));
    for _ in 0..500 {
        let DVec2 { x, y } = DVec2::new(rng.f64(), rng.f64()) * 220.0 - 110.0;
        assert_eq!(open_floors(&stored, x, y), open_floors(&map, x, y));
        assert!(stored.resident_bytes() <= 300_000);
    }
    assert!(map.resident_bytes() > 4_000_000);
    assert!(bytes_of(&stored) == bytes_of(&map));
}

#[test]
fn a_level_or_unreachable_tile_takes_a_few_dozen_bytes() {
    let mut rng = fastrand::Rng::with_seed(2);
    let roof = |it: u16| {
        let (x, y) = (f64::from(it % 32) * 3.2, f64::from(it / 32) * 3.2);
        ramp([x, y, rng.f64() * 20.0], [x + 3.2, y + 3.2, rng.f64() * 20.0])
    };
    let roofs = (0..1024).flat_map(roof).map(Triangle::unreachable).collect();
    for triangles in [ramp([0.0, 0.0, 7.0], [102.4, 102.4, 7.0]), roofs] {
        let bytes = bytes_of(&map_of(&[triangles], 0.2, Baker::cpu())).len();
        assert!(bytes < 16 * 64, "{bytes} for 16 tiles");
    }
}

#[test]
fn any_damaged_or_cut_file_is_refused_by_name() {
    let whole = bytes_of(&map_of(&[floor(9.0, 0.0), stairs_and_deck()], 0.2, Baker::cpu()));
    for offset in 0..whole.len() {
        let mut changed = whole.clone();
        changed[offset] ^= 0x10;
        for bytes in [&changed[..], &whole[..offset]] {
            let error =
                reopened(bytes).1.err().unwrap_or_else(|| panic!("byte {offset} went unnoticed"));
            assert!(error.contains("map.heights: byte"), "{error}");
        }
    }
    let mut newer = whole;
    newer[8] = 2;
    assert!(reopened(&newer).1.err().unwrap().contains("format version 2"));
}

#[test]
fn tiles_are_baked_when_looked_at_and_again_only_where_an_edit_touched() {
    let before = map_of(&[floor(200.0, 0.0)], 0.2, Baker::cpu());
    assert_eq!(before.tiles_baked(), 0);
    open_floors(&before, 5.0, 5.0);
    assert_eq!(before.tiles_baked(), 16);

    let (_folder, stored) = reopened(&bytes_of(&before));
    let edited = [floor(200.0, 0.0), block([3.0, 3.0, 0.0], [9.0, 9.0, 5.0])];
    for earlier in [&before, &stored.unwrap()] {
        let after = map_of(&edited, 0.2, Baker::cpu()).reusing(earlier);
        assert!(bytes_of(&after) == bytes_of(&map_of(&edited, 0.2, Baker::cpu())));
        assert_eq!(after.tiles_baked(), 1);
    }
}

#[test]
fn a_picture_has_north_at_the_top_and_the_heights_of_the_map() {
    let map = map_of(
        &[ramp([0.0, 0.0, 1.0], [3.9, 3.9, 1.0]), block([0.0, 3.0, 4.0], [1.0, 3.9, 6.0])],
        1.0,
        Baker::cpu(),
    );
    let (mut png, mut tiff) = (Vec::new(), Vec::new());
    map.raster(None).unwrap().write_png(&mut png).unwrap();
    let mut greys = [0; 32];
    png::Decoder::new(std::io::Cursor::new(png))
        .read_info()
        .unwrap()
        .next_frame(&mut greys)
        .unwrap();
    assert_eq!(greys[..4], [255, 255, 0, 1]);

    map.raster(Some(1)).unwrap().write_geotiff(&mut tiff).unwrap();
    let mut decoder = tiff::decoder::Decoder::new(std::io::Cursor::new(tiff)).unwrap();
    assert_eq!(
        decoder.get_tag_f64_vec(tiff::tags::Tag::ModelTiepointTag).unwrap()[3..5],
        [0.0, 4.0]
    );
    let tiff::decoder::DecodingResult::F32(heights) = decoder.read_image().unwrap() else {
        panic!()
    };
    assert!(heights[0] == 6.0 && heights[1..].iter().all(|height| height.is_nan()));
}
