//! The editor driven by pointer and keys, without a window.
#![allow(clippy::unwrap_used)]

mod blocks;
mod files;
mod panels;
mod profile;
mod results;
mod roads;
mod scenario;
mod selecting;
mod sharing;
mod start;
mod street;
mod traffic;
mod user;
