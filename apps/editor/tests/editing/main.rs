//! The editor driven by pointer and keys, without a window.
#![allow(clippy::unwrap_used)]

mod blocks;
mod files;
mod panels;
mod profile;
mod roads;
mod scenario;
mod selecting;
mod sharing;
mod traffic;
mod user;
