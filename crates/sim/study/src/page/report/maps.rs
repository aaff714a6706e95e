//! The report's maps, and its worst spots.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::Report;
use crate::footfall::LinkSet;
use crate::measure::{Hotspot, WINDOW, hotspots};
use crate::page::map::{BaseMap, Mark};
use crate::page::{figure, legend, number};
use crate::{ColourScale, LevelOfService};

impl Report<'_> {
    pub(super) fn maps(&mut self) {
        let (city, grid) = (self.simulation.city(), &self.measured.grid);
        let spots = hotspots(city, grid, &self.readings);
        let backdrops = BaseMap::all(city, self.readings.iter().map(|it| it.square), grid.side);
        let notes = self.link_notes();
        let maps =
            backdrops.iter().flat_map(|it| self.maps_of(it, &spots, &notes, backdrops.len() > 1));
        let maps: Vec<_> = maps.collect();
        self.page.heading("Where people walked");
        self.page.figures(maps);
        self.page.heading("The worst spots");
        let row = |(rank, spot): (usize, &Hotspot)| {
            let service = format!("{:?}", LevelOfService::at(spot.peak_density));
            let place = format!("{:.0}, {:.0}, level {}", spot.at.x, spot.at.y, spot.level);
            vec![
                format!("{rank}. {}", spot.name),
                number(spot.peak_density),
                service,
                number(spot.waiting / 60.0),
                place,
            ]
        };
        let headings = [
            "Place",
            "Persons/m²",
            "Level of service",
            "Waiting, person-minutes",
            "x, y in metres",
        ];
        self.page.table(&headings, (1..).zip(&spots).map(row));
    }

    fn link_notes(&self) -> Vec<Mark> {
        let links = LinkSet::of(self.simulation.city());
        let readings = links.readings(self.simulation, self.measured, &self.readings);
        Mark::notes(links.named().zip(readings).map(|((link, name), it)| {
            let values = format!(
                "{} people per hour\nPeak density {} persons/m² ({:?})",
                it.people_per_hour.round(),
                number(it.peak_density),
                LevelOfService::at(it.peak_density)
            );
            (link, name, it.people_per_hour, values)
        }))
    }

    fn maps_of(
        &self,
        base_map: &BaseMap,
        spots: &[Hotspot],
        notes: &[Mark],
        names_level: bool,
    ) -> [String; 2] {
        let (side, is_shown) =
            (self.measured.grid.side, |level| base_map.level.is_none_or(|it| it == level));
        let mut squares: FxHashMap<IVec2, [f64; 2]> = FxHashMap::default();
        for reading in self.readings.iter().filter(|it| is_shown(it.square.0)) {
            let [footfall, density] = squares.entry(reading.square.1).or_default();
            (*footfall, *density) =
                (*footfall + reading.footfall, density.max(reading.peak_density));
        }
        let titled = |title: &str| match base_map.level.filter(|_| names_level) {
            Some(level) => format!("{title}, level {level}"),
            None => title.to_owned(),
        };

        let most = self.readings.iter().map(|it| it.footfall).fold(1.0, f64::max);
        let (amounts, densities) = (ColourScale::of_amounts(most), ColourScale::of_densities());
        let lines = self.measured.gauges.lines.iter().filter(|line| is_shown(line.level));
        let lines = lines.map(|line| Mark::Line(line.ends, line.name.clone()));
        let marks: Vec<_> = notes.iter().cloned().chain(lines).collect();
        let footfall = base_map.draw(
            side,
            |place| Some(amounts.class(squares.get(&place)?[0].max(1.0))?.colour),
            &marks,
        ) + &legend(amounts.legend());

        let numbered = (1..).zip(spots).filter(|(_, spot)| is_shown(spot.level));
        let numbers = numbered.map(|(rank, spot)| Mark::Number(spot.at, rank));
        let marks: Vec<_> = notes.iter().cloned().chain(numbers).collect();
        let density = base_map.draw(
            side,
            |place| Some(densities.class(squares.get(&place)?[1])?.colour),
            &marks,
        ) + &legend(densities.legend());
        [
            figure(
                &titled("Footfall"),
                &format!("People who entered each square of {side} m."),
                &footfall,
            ),
            figure(
                &titled("Density"),
                &format!(
                    "Fruin's levels of service: persons/m² in each square's fullest {WINDOW} s."
                ),
                &density,
            ),
        ]
    }
}
