//! Who walks: profiles, mixes of them, and parties.

use flaneur_world::Temperament;
use flaneur_world::walking::{Trip, USUAL_RADIUS};

use crate::rng::Rng;
use crate::scenario::{self, Mix, Scenario, Spread};

/// The names of the profiles that need no definition.
pub(crate) const BUILT_IN_PROFILES: [&str; 6] =
    ["adult", "commuter", "stroller", "child", "elderly", "wheelchair"];

/// The profiles of a town's people, by weight. They are guesses.
const TOWN_MIX: [(&str, f64); 5] =
    [("commuter", 70.0), ("stroller", 14.0), ("child", 6.0), ("elderly", 9.5), ("wheelchair", 0.5)];
/// The share of a town's trips that are made in a party. It is a guess.
const TOWN_GROUPS: f64 = 0.12;

/// A person's radius lies within this many metres of the profile's.
const RADIUS_SPREAD: f32 = 0.015;

/// The temperaments that a built-in profile has weights for.
const TEMPERAMENTS: [Temperament; 3] =
    [Temperament::CAUTIOUS, Temperament::ORDINARY, Temperament::LAZY];

/// A kind of person.
#[derive(Clone, Debug)]
pub(crate) struct Profile {
    pub name: String,
    speed: Spread,
    radius: f32,
    /// The temperaments, each with its weight.
    temperaments: Vec<(Temperament, f32)>,
    /// The share of door-to-door trips that have a stop.
    pauses: f32,
}

impl Profile {
    fn built_in(name: &str) -> Self {
        // Mean speed and its deviation, radius, weights of the temperaments, pauses.
        let (mean, sd, radius, weights, pauses) = match name {
            "commuter" => (1.49, 0.22, USUAL_RADIUS, [0.3, 0.52, 0.18], 0.02),
            "stroller" => (1.15, 0.18, USUAL_RADIUS, [0.0, 1.0, 0.0], 0.4),
            "child" => (1.2, 0.22, 0.13, [0.8, 0.2, 0.0], 0.05),
            "elderly" => (1.05, 0.18, USUAL_RADIUS, [0.85, 0.15, 0.0], 0.3),
            "wheelchair" => (0.95, 0.18, 0.3, [1.0, 0.0, 0.0], 0.0),
            _ => (Trip::USUAL_SPEED.into(), 0.26, USUAL_RADIUS, [0.0, 1.0, 0.0], 0.0),
        };
        let own =
            |it: Temperament| it.strolling(name == "stroller").without_steps(name == "wheelchair");
        let temperaments = TEMPERAMENTS.map(own).into_iter().zip(weights).filter(|it| it.1 > 0.0);
        let speed = Spread::Normal { mean, sd };
        Self { name: name.to_owned(), speed, radius, temperaments: temperaments.collect(), pauses }
    }

    fn changed(mut self, change: &scenario::Profile) -> Self {
        let or = |value: Option<f64>, old| value.map_or(old, |value| value as f32);
        self.speed = change.speed.unwrap_or(self.speed);
        (self.radius, self.pauses) =
            (or(change.radius, self.radius), or(change.pauses, self.pauses));
        for (it, _) in &mut self.temperaments {
            (it.caution, it.laziness) =
                (or(change.caution, it.caution), or(change.laziness, it.laziness));
            it.strolls = change.strolls.unwrap_or(it.strolls);
            it.step_free = change.step_free.unwrap_or(it.step_free);
        }
        self
    }

    /// The built-in profiles and then the scenario's own.
    pub(crate) fn all(scenario: &Scenario) -> Vec<Self> {
        let own = scenario
            .profiles
            .keys()
            .map(String::as_str)
            .filter(|name| !BUILT_IN_PROFILES.contains(name));
        let profile = |name| match scenario.profiles.get(name) {
            Some(change) => Self::built_in(name).changed(change),
            None => Self::built_in(name),
        };
        BUILT_IN_PROFILES.into_iter().chain(own).map(profile).collect()
    }
}

/// The weighted profiles that one kind of demand draws its people from.
pub(crate) struct ProfileMix {
    /// The profiles, each with its index among all profiles, and their weights.
    mix: Vec<((u8, Profile), f32)>,
    groups: f32,
    speed: Option<Spread>,
    /// Whether most keep to the left half of the way, to the right half, or (`None`) to neither.
    keeps_left: Option<bool>,
}

/// One to four people who walk together.
pub(crate) struct Party {
    pub temperament: Temperament,
    pub speed: f32,
    /// Whether the party would stop at a bench or a window.
    pub pauses: bool,
    pub members: Vec<Member>,
}

impl Party {
    /// The most members that a party has.
    pub(crate) const LARGEST: usize = 4;
}

#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub profile: u8,
    pub radius: f32,
    pub lane: f32,
}

impl ProfileMix {
    /// The people of a town's streets.
    pub(crate) fn of_town(scenario: &Scenario, keeps_left: bool) -> Self {
        let usual = TOWN_MIX.into_iter().map(|(name, weight)| (name.to_owned(), weight)).collect();
        let mix = if scenario.mix.is_empty() { &usual } else { &scenario.mix };
        Self::new(scenario, mix, scenario.groups.unwrap_or(TOWN_GROUPS), None, Some(keeps_left))
    }

    /// The people of a source: adults, unless it or the scenario has a mix.
    pub(crate) fn of_source(
        scenario: &Scenario,
        source: &scenario::Source,
        keeps_left: Option<bool>,
    ) -> Self {
        let usual = Mix::from([(BUILT_IN_PROFILES[0].to_owned(), 1.0)]);
        let mix =
            [&source.mix, &scenario.mix].into_iter().find(|mix| !mix.is_empty()).unwrap_or(&usual);
        Self::new(scenario, mix, source.groups, source.speed, keeps_left)
    }

    fn new(
        scenario: &Scenario,
        mix: &Mix,
        groups: f64,
        speed: Option<Spread>,
        keeps_left: Option<bool>,
    ) -> Self {
        let weighed = (0..).zip(Profile::all(scenario)).filter_map(|(number, profile)| {
            let weight = *mix.get(&profile.name).filter(|&&weight| weight > 0.0)?;
            Some(((number, profile), weight as f32))
        });
        Self { mix: weighed.collect(), groups: groups as f32, speed, keeps_left }
    }

    /// Every temperament in the mix, with the name of its profile and the widest body that has it.
    pub(crate) fn temperaments(&self) -> impl Iterator<Item = (&str, Temperament)> {
        let profiles = self.mix.iter().map(|((_, profile), _)| profile);
        profiles.flat_map(|it| {
            it.temperaments.iter().map(|&(temperament, _)| {
                (it.name.as_str(), temperament.with_radius(it.radius + RADIUS_SPREAD))
            })
        })
    }

    /// Draws the size of a party. This must be the first draw of a trip.
    pub(crate) fn party_size(&self, rng: &mut Rng) -> usize {
        /// The sizes of parties, by weight. Pairs are by far the most common.
        const SIZES: [(usize, f32); 3] = [(2, 0.7), (3, 0.2), (Party::LARGEST, 0.1)];
        if rng.share() < self.groups { *rng.pick(&SIZES) } else { 1 }
    }

    /// Like [`party`](Self::party), for people who have a taste in routes.
    pub(crate) fn party_with_taste(&self, size: usize, rng: &mut Rng) -> Party {
        let party = self.party(size, rng);
        let seed = 1 + rng.up_to(u32::from(u16::MAX) - 1) as u16;
        Party { temperament: party.temperament.with_taste(seed), ..party }
    }

    /// A party who can take the route of another: they have its profile, temperament and bodies, but
    /// their own number, speed and lanes.
    pub(crate) fn party_like(&self, other: &Party, rng: &mut Rng) -> Party {
        let Member { profile, radius, .. } = other.members[0];
        let (size, alike) = (self.party_size(rng), self.mix.iter().find(|it| it.0.0 == profile));
        let mut party = self.party_of(&alike.unwrap_or(&self.mix[0]).0, size, rng);
        party.members.iter_mut().for_each(|member| member.radius = radius);
        Party { temperament: other.temperament, ..party }
    }

    /// A party of some size, all of one profile.
    pub(crate) fn party(&self, size: usize, rng: &mut Rng) -> Party {
        self.party_of(rng.pick(&self.mix), size, rng)
    }

    fn party_of(&self, (number, profile): &(u8, Profile), size: usize, rng: &mut Rng) -> Party {
        /// Each companion takes this share off a party's speed.
        const SLOWING: f32 = 0.04;
        /// The lateral distance between two companions, as a share of a passage's width.
        const ABREAST: f32 = 0.22;
        let speed = rng.speed(self.speed.unwrap_or(profile.speed));
        let width = ABREAST * (size - 1) as f32;
        let first_lane = (1.0 - width)
            * match self.keeps_left {
                Some(true) => 1.0 - rng.share().sqrt(),
                Some(false) => rng.share().sqrt(),
                None => rng.share(),
            };
        let member = |place: usize| Member {
            profile: *number,
            radius: profile.radius + RADIUS_SPREAD * (2.0 * rng.share() - 1.0),
            lane: first_lane + ABREAST * place as f32,
        };
        let members: Vec<_> = (0..size).map(member).collect();
        let widest = members.iter().map(|it| it.radius).fold(0.0, f32::max);
        Party {
            temperament: rng.pick(&profile.temperaments).with_radius(widest),
            speed: speed * (1.0 - SLOWING * (size - 1) as f32),
            pauses: rng.share() < profile.pauses,
            members,
        }
    }
}
