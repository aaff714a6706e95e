//! Deserialises integer fields. They also accept `3.0`, which scripts and spreadsheets often write
//! for 3.
//!
//! There is one function for each field, so that an error can name the field.

use std::fmt;
use std::marker::PhantomData;

use serde::Deserializer;
use serde::de::{Error, Visitor};

/// A float of this magnitude or more may have been rounded to a different integer.
const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;

/// A visitor that reads the named field as the integer type `T`.
struct Integer<T>(&'static str, PhantomData<T>);

impl<T: TryFrom<i128>> Integer<T> {
    fn convert<E: Error>(self, number: i128) -> Result<T, E> {
        let name = self.0;
        let error = |_| E::custom(format!("`{name}` is {number}, which is out of its range"));
        number.try_into().map_err(error)
    }
}

impl<T: TryFrom<i128>> Visitor<'_> for Integer<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a whole number for `{}`", self.0)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<T, E> {
        self.convert(number.into())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<T, E> {
        self.convert(number.into())
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<T, E> {
        let cause = if number.fract() != 0.0 {
            "but must be a whole number"
        } else if number.abs() >= LARGEST_EXACT {
            "which is too large to be written with decimals or an exponent"
        } else {
            return self.convert(number as i128);
        };
        Err(E::custom(format!("`{}` is {number:?}, {cause}", self.0)))
    }
}

/// Like [`Integer`], for a field that may be null.
struct Optional<T>(Integer<T>);

impl<'de, T: TryFrom<i128>> Visitor<'de> for Optional<T> {
    type Value = Option<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(formatter)
    }

    fn visit_none<E: Error>(self) -> Result<Option<T>, E> {
        Ok(None)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Option<T>, D::Error> {
        deserializer.deserialize_any(self.0).map(Some)
    }
}

macro_rules! fields {
    ($($name:ident: $type:ty),*; optional $($optional:ident: $inner:ty),*) => {
        $(pub(super) fn $name<'de, D: Deserializer<'de>>(it: D) -> Result<$type, D::Error> {
            it.deserialize_any(Integer(stringify!($name), PhantomData))
        })*
        $(pub(super) fn $optional<'de, D: Deserializer<'de>>(it: D) -> Result<Option<$inner>, D::Error> {
            it.deserialize_option(Optional(Integer(stringify!($optional), PhantomData)))
        })*
    };
}

fields!(seed: u64, count: u32, level: i8; optional version: u32, people: usize, vehicles: usize);
