//! Trajectory files, read back.

use std::io::Write;
use std::sync::Arc;

use flaneur_city::City;
use flaneur_geom::Polygon;
use flaneur_plan::{Area, AreaKind, Plan, Source, Zone, ZoneRole};
use flaneur_sim::{Options, Simulation};
use flaneur_study::{Format, Trajectories};
use glam::dvec2;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::RowAccessor;

/// Ten seconds of one person who walks east at 1.25 m/s, through x = 0.
fn record(format: Format, rate: f64) -> Vec<u8> {
    record_many(1, format, rate)
}

fn record_many(people: u32, format: Format, rate: f64) -> Vec<u8> {
    let strip = |west, east| Polygon::rectangle(dvec2(west, -5.0), dvec2(east, 5.0));
    let (mut plan, mut source) = (Plan::default(), Source::default());
    (source.count, source.speed, source.speed_sd) = (people, 1.25, 0.0);
    plan.settings.ground = false;
    plan.add(Area::new(AreaKind::Square, strip(-10.0, 12.0)));
    let corner = Polygon::rectangle(dvec2(-6.0, -0.5), dvec2(-5.0, 0.0));
    plan.add(Zone::new(
        ZoneRole::Source(source),
        if people > 1 { strip(-10.0, 2.0) } else { corner },
    ));
    plan.add(Zone::new(ZoneRole::Exit, strip(11.0, 12.0)));
    let mut simulation =
        Simulation::new(Arc::new(City::build(&plan).unwrap()), &Options::default()).unwrap();
    let mut trajectories = Trajectories::new(Vec::new(), format, rate).unwrap();
    trajectories.record(&simulation).unwrap();
    while simulation.time() < 10.0 {
        simulation.tick();
        trajectories.record(&simulation).unwrap();
    }
    trajectories.finish().unwrap()
}

#[test]
fn frames_are_evenly_spaced_at_any_rate() {
    for rate in [0.5, 3.0, 10.0, 16.0] {
        let text = String::from_utf8(record(Format::Text, rate)).unwrap();
        assert!(text.starts_with(&format!("# framerate: {rate}\n# id frame x/m y/m z/m\n1 0 -5.")));
        let rows: Vec<Vec<f64>> = text
            .lines()
            .skip(2)
            .map(|line| line.split(' ').map(|n| n.parse().unwrap()).collect())
            .collect();
        assert_eq!(rows.len(), (10.0 * rate) as usize + 1);
        for pair in rows.windows(2).filter(|pair| pair[0][1] / rate >= 2.0) {
            assert_eq!(pair[1][1] - pair[0][1], 1.0);
            assert!((pair[1][2] - pair[0][2] - 1.25 / rate).abs() < 0.002, "{rate}: {pair:?}");
        }
    }
}

#[test]
fn a_rate_out_of_range_is_refused() {
    for rate in [0.0, -1.0, f64::NAN, 1e9] {
        assert!(Trajectories::new(Vec::new(), Format::Text, rate).is_err());
    }
}

#[test]
fn a_parquet_file_holds_the_rows_of_the_text() {
    // Enough rows for several row groups.
    let [text, parquet] = [Format::Text, Format::Parquet].map(|it| record_many(300, it, 100.0));
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(&parquet).unwrap();
    let reader = SerializedFileReader::new(file).unwrap();
    let about = reader.metadata().file_metadata().key_value_metadata().unwrap();
    assert_eq!((about[0].key.as_str(), about[0].value.as_deref()), ("framerate", Some("100")));
    assert!(reader.num_row_groups() > 1);

    let rows = reader.into_iter().map(|row| {
        let row = row.unwrap();
        let [id, frame] = [0, 1].map(|column| row.get_long(column).unwrap());
        let [x, y, z] = [2, 3, 4].map(|column| row.get_double(column).unwrap());
        format!("{id} {frame} {x:.3} {y:.3} {z:.3}")
    });
    assert!(rows.eq(String::from_utf8(text).unwrap().lines().skip(2)));
}
