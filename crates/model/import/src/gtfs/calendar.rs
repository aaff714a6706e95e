//! The days on which each service runs.

use chrono::{Datelike, NaiveDate};
use flaneur_file::FileError;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::archive::Archive;

#[derive(Deserialize)]
struct WeekRow {
    service_id: String,
    monday: u8,
    tuesday: u8,
    wednesday: u8,
    thursday: u8,
    friday: u8,
    saturday: u8,
    sunday: u8,
    start_date: String,
    end_date: String,
}

#[derive(Deserialize)]
struct ExceptionRow {
    service_id: String,
    date: String,
    exception_type: u8,
}

#[derive(Default)]
struct Service {
    /// Each period's first and last day, and whether it runs on each day of the week from Monday.
    periods: Vec<([NaiveDate; 2], [bool; 7])>,
    /// Whether it runs on a day, whatever the periods say.
    exceptions: FxHashMap<NaiveDate, bool>,
}

pub(super) struct Calendar(FxHashMap<String, Service>);

fn date(text: &str) -> Result<NaiveDate, String> {
    let parsed = NaiveDate::parse_from_str(text, "%Y%m%d");
    parsed.map_err(|_| format!("{text:?} is not a date such as 20260127"))
}

impl Calendar {
    pub fn read(archive: &Archive) -> Result<Self, FileError> {
        let mut services: FxHashMap<String, Service> = FxHashMap::default();
        archive.optional("calendar.txt", |it: WeekRow| {
            let days = [
                it.monday,
                it.tuesday,
                it.wednesday,
                it.thursday,
                it.friday,
                it.saturday,
                it.sunday,
            ];
            let period = ([date(&it.start_date)?, date(&it.end_date)?], days.map(|it| it == 1));
            services.entry(it.service_id).or_default().periods.push(period);
            Ok(())
        })?;
        archive.optional("calendar_dates.txt", |it: ExceptionRow| {
            let service = services.entry(it.service_id).or_default();
            service.exceptions.insert(date(&it.date)?, it.exception_type == 1);
            Ok(())
        })?;
        Ok(Self(services))
    }

    pub fn runs(&self, service: &str, day: NaiveDate) -> bool {
        self.0.get(service).is_some_and(|service| service.runs(day))
    }

    pub fn has_service(&self, day: NaiveDate) -> bool {
        self.0.values().any(|service| service.runs(day))
    }

    /// Says which days the feed covers.
    pub fn describe(&self) -> String {
        let periods = self.0.values().flat_map(|it| &it.periods).flat_map(|it| it.0);
        let added =
            self.0.values().flat_map(|it| &it.exceptions).filter(|it| *it.1).map(|it| *it.0);
        let days = periods.chain(added);
        match days.clone().min().zip(days.max()) {
            Some((first, last)) => format!("the feed covers {first} to {last}"),
            None => {
                "the feed has no calendar.txt or calendar_dates.txt that lists a day".to_owned()
            }
        }
    }
}

impl Service {
    fn runs(&self, day: NaiveDate) -> bool {
        let weekday = day.weekday().num_days_from_monday() as usize;
        self.exceptions.get(&day).copied().unwrap_or_else(|| {
            self.periods
                .iter()
                .any(|&([first, last], days)| (first..=last).contains(&day) && days[weekday])
        })
    }
}
