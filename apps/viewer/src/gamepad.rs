//! The first gamepad's two sticks. On Linux it is read through evdev, which needs no system
//! library; elsewhere through gilrs.

use glam::DVec2;

/// Tilts below this fraction are ignored, because a stick at rest wobbles.
const DEAD_ZONE: f64 = 0.15;

/// Each axis runs from -1 to 1. Positive is to the right and away from the player.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Sticks {
    pub left: DVec2,
    pub right: DVec2,
    /// Whether the lower face button is held.
    pub is_pressed: bool,
}

impl Sticks {
    fn new(sticks: [DVec2; 2], is_pressed: bool) -> Self {
        let past = |tilt: f64| ((tilt - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0);
        let [left, right] = sticks.map(|stick| stick.normalize_or_zero() * past(stick.length()));
        Self { left, right, is_pressed }
    }
}

#[cfg(target_os = "linux")]
#[derive(Default)]
pub(crate) struct Gamepad {
    device: Option<evdev::Device>,
    /// Opening every input device is slow, so it runs on a thread, and only when `/dev/input` has
    /// changed.
    search: Option<std::thread::JoinHandle<Option<evdev::Device>>>,
    searched: Option<std::time::SystemTime>,
}

#[cfg(target_os = "linux")]
impl Gamepad {
    /// Returns `None` if no gamepad is plugged in.
    pub fn read(&mut self) -> Option<Sticks> {
        use evdev::{AbsoluteAxisCode as Axis, KeyCode};
        if self.device.is_none() {
            self.look_for_one();
        }
        let read = |device: &evdev::Device| {
            let axes: Vec<_> = device.get_absinfo().ok()?.collect();
            let tilt = |code: Axis| {
                let axis = axes.iter().find(|it| it.0 == code && it.1.maximum() > it.1.minimum());
                axis.map_or(0.0, |(_, it)| {
                    let [value, low, high] =
                        [it.value(), it.minimum(), it.maximum()].map(f64::from);
                    (value - low) / (high - low) * 2.0 - 1.0
                })
            };
            let sticks = [[Axis::ABS_X, Axis::ABS_Y], [Axis::ABS_RX, Axis::ABS_RY]];
            let is_pressed = device.get_key_state().ok()?.contains(KeyCode::BTN_SOUTH);
            Some(Sticks::new(sticks.map(|[x, y]| DVec2::new(tilt(x), -tilt(y))), is_pressed))
        };
        let sticks = self.device.as_ref().and_then(read);
        self.device.take_if(|_| sticks.is_none());
        sticks
    }

    fn look_for_one(&mut self) {
        if let Some(search) = self.search.take_if(|it| it.is_finished()) {
            self.device = search.join().ok().flatten();
        }
        let changed = std::fs::metadata("/dev/input").and_then(|it| it.modified()).ok();
        // A new device gets its permissions a moment after it appears.
        let has_settled =
            changed.is_some_and(|it| it.elapsed().map_or(true, |it| it.as_secs() > 0));
        if self.search.is_none() && has_settled && changed != self.searched {
            let is_gamepad = |it: &evdev::Device| {
                it.supported_keys().is_some_and(|keys| keys.contains(evdev::KeyCode::BTN_SOUTH))
            };
            self.search = Some(std::thread::spawn(move || {
                evdev::enumerate().map(|it| it.1).find(is_gamepad)
            }));
            self.searched = changed;
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) struct Gamepad(Option<gilrs::Gilrs>);

#[cfg(not(target_os = "linux"))]
impl Default for Gamepad {
    fn default() -> Self {
        Self(gilrs::Gilrs::new().ok())
    }
}

#[cfg(not(target_os = "linux"))]
impl Gamepad {
    /// Returns `None` if no gamepad is plugged in.
    pub fn read(&mut self) -> Option<Sticks> {
        use gilrs::Axis::{LeftStickX, LeftStickY, RightStickX, RightStickY};
        let gilrs = self.0.as_mut()?;
        while gilrs.next_event().is_some() {}
        let (_, pad) = gilrs.gamepads().next()?;
        let sticks = [[LeftStickX, LeftStickY], [RightStickX, RightStickY]];
        let sticks = sticks.map(|axes| DVec2::from(axes.map(|axis| f64::from(pad.value(axis)))));
        Some(Sticks::new(sticks, pad.is_pressed(gilrs::Button::South)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resting_stick_is_still_and_a_corner_is_no_faster_than_an_edge() {
        let sticks = Sticks::new([DVec2::new(0.1, -0.05), DVec2::ONE], false);
        assert_eq!(sticks.left, DVec2::ZERO);
        assert!(sticks.right.abs_diff_eq(DVec2::ONE.normalize(), 1e-9));
    }
}
