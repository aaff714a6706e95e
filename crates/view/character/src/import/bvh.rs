//! Reads a BVH (Biovision Hierarchy) motion capture file.

use std::path::Path;

use flaneur_file::{FileError, Place, parse_number, read_text};
use glam::{Mat3, Quat, Vec3};

use crate::humanoid::Humanoid;
use crate::rig::skinning_transforms;
use crate::{Character, Joint, Pose, RigidTransform};

/// The most frames in a file: an hour at 120 frames per second.
const MAX_FRAMES: usize = 432_000;
/// The names of the channels, in lower case.
const CHANNELS: [&str; 6] =
    ["xposition", "yposition", "zposition", "xrotation", "yrotation", "zrotation"];

/// A motion capture, in the file's units, on a skeleton with a character's rest axes.
pub(super) struct Capture {
    pub joints: Vec<Joint>,
    pub human: Humanoid,
    /// For each frame, the skinning transform of each joint.
    pub frames: Vec<Vec<RigidTransform>>,
    pub frame_s: f32,
}

struct Tokens<'a, I> {
    path: &'a Path,
    rest: I,
    line: usize,
}

impl<'a, I: Iterator<Item = (usize, &'a str)>> Tokens<'a, std::iter::Peekable<I>> {
    fn refuse(&self, cause: impl ToString) -> FileError {
        FileError::at(self.path, Place::Line(self.line), cause)
    }

    fn next(&mut self, wanted: &str) -> Result<&'a str, FileError> {
        let word;
        (self.line, word) = self
            .rest
            .next()
            .ok_or_else(|| self.refuse(format!("the file ends where {wanted} should be")))?;
        Ok(word)
    }

    fn expect(&mut self, wanted: &str) -> Result<(), FileError> {
        let word = self.next(&format!("`{wanted}`"))?;
        let fits = word.eq_ignore_ascii_case(wanted);
        fits.then_some(())
            .ok_or_else(|| self.refuse(format!("expected `{wanted}`, and found `{word:.40}`")))
    }

    fn number(&mut self) -> Result<f32, FileError> {
        let word = self.next("a number")?;
        let number = parse_number(word).filter(|it| it.abs() < 1e9).map(|it| it as f32);
        number.ok_or_else(|| self.refuse(format!("expected a number, and found `{word:.40}`")))
    }

    fn count(&mut self, what: &str, max: usize) -> Result<usize, FileError> {
        let number = self.number()?;
        let fits = number.fract() == 0.0 && (0.0..=max as f32).contains(&number);
        fits.then_some(number as usize)
            .ok_or_else(|| self.refuse(format!("there may be 0 to {max} {what}, not {number}")))
    }

    /// Parses the hierarchy. Returns the joints, including end sites, and the channels of each.
    fn hierarchy(&mut self) -> Result<(Vec<Joint>, Vec<Vec<usize>>), FileError> {
        let (mut joints, mut channels, mut open) =
            (Vec::<Joint>::new(), Vec::<Vec<usize>>::new(), Vec::<u8>::new());
        self.expect("HIERARCHY")?;
        loop {
            let word = self.next("a joint or `MOTION`")?;
            match (word.to_ascii_uppercase().as_str(), open.last().map(|&it| usize::from(it))) {
                ("ROOT", None) | ("JOINT" | "END", Some(_)) => {
                    let words = std::iter::from_fn(|| {
                        self.rest.next_if(|it| it.1 != "{" && it.0 == self.line)
                    });
                    let name = words.map(|it| it.1).collect::<Vec<_>>().join(" ");
                    let number = u8::try_from(joints.len());
                    let number = number.map_err(|_| {
                        self.refuse(format!(
                            "a skeleton has {} joints at most",
                            Character::MAX_JOINTS
                        ))
                    })?;
                    self.expect("{")?;
                    self.expect("OFFSET")?;
                    let (offset, parent) = (
                        Vec3::new(self.number()?, self.number()?, self.number()?),
                        open.last().copied(),
                    );
                    let pivot =
                        parent.map_or(Vec3::ZERO, |it| joints[usize::from(it)].pivot) + offset;
                    joints.push(Joint { name, parent, pivot });
                    channels.push(Vec::new());
                    open.push(number);
                }
                // The values of a frame are in the order of the joints.
                ("CHANNELS", Some(joint)) if joint + 1 == joints.len() => {
                    for _ in 0..self.count("channels", CHANNELS.len())? {
                        let name = self.next("a channel")?;
                        let channel = CHANNELS.iter().position(|it| it.eq_ignore_ascii_case(name));
                        channels[joint].push(channel.ok_or_else(|| {
                            self.refuse(format!("`{name:.40}` is not a channel"))
                        })?);
                    }
                }
                ("}", Some(_)) => drop(open.pop()),
                ("MOTION", None) if channels.iter().any(|it| !it.is_empty()) => {
                    return Ok((joints, channels));
                }
                _ => return Err(self.refuse(format!("`{word:.40}` does not belong here"))),
            }
        }
    }

    /// Parses one frame, which must be one line.
    fn pose(&mut self, joints: &[Joint], channels: &[Vec<usize>]) -> Result<Pose, FileError> {
        let (mut pose, line) =
            (vec![RigidTransform::default(); joints.len()], self.rest.peek().map(|it| it.0));
        for ((joint, channels), transform) in joints.iter().zip(channels).zip(&mut pose) {
            let offset =
                joint.pivot - joint.parent.map_or(Vec3::ZERO, |it| joints[usize::from(it)].pivot);
            for &channel in channels {
                if self.rest.peek().is_some_and(|it| Some(it.0) != line) {
                    return Err(self.refuse("this frame has fewer numbers than there are channels"));
                }
                match (channel, self.number()?) {
                    (0..3, value) => transform.translation[channel] = value - offset[channel],
                    (_, degrees) => {
                        transform.rotation *=
                            Quat::from_axis_angle(Vec3::AXES[channel - 3], degrees.to_radians())
                    }
                }
            }
        }
        if self.rest.peek().is_some_and(|it| Some(it.0) == line) {
            return Err(self.refuse("this frame has more numbers than there are channels"));
        }
        Ok(pose)
    }
}

impl Capture {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let text = read_text(path)?.replace(':', " : ").replace('{', " { ").replace('}', " } ");
        // Some converters write a banner above the hierarchy.
        let is_top = |line: &str| line.trim().eq_ignore_ascii_case("HIERARCHY");
        let lines = (1..).zip(text.lines()).skip(text.lines().position(is_top).unwrap_or(0));
        let rest = lines.flat_map(|(line, text)| {
            let words = text.split(|it: char| it.is_whitespace() || it == ';');
            words.filter(|it| !it.is_empty()).map(move |it| (line, it))
        });
        let mut words = Tokens { path, rest: rest.peekable(), line: 1 };
        let (joints, channels) = words.hierarchy()?;
        ["Frames", ":"].into_iter().try_for_each(|it| words.expect(it))?;
        let count = words.count("frames", MAX_FRAMES)?;
        ["Frame", "Time", ":"].into_iter().try_for_each(|it| words.expect(it))?;
        let frame_s = words.number()?;
        if !(0.0005..=0.2).contains(&frame_s) {
            return Err(words.refuse("the frame time must be from 0.0005 to 0.2 seconds"));
        }
        let frames =
            (0..count).map(|_| Ok(skinning_transforms(&joints, &words.pose(&joints, &channels)?)));
        let frames = frames.collect::<Result<Vec<_>, FileError>>()?;
        if words.next("").is_ok() {
            return Err(words
                .refuse(format!("there are more frames than the {count} that the file states")));
        }
        Self::upright(&joints, frames, frame_s)
            .ok_or_else(|| FileError::new(path, crate::Error::NotHuman))
    }

    /// Converts a capture to the character's axes. Files have y or z up and may face any way, so
    /// this tries each orientation until it finds a humanoid whose toes point forward.
    fn upright(
        joints: &[Joint],
        mut frames: Vec<Vec<RigidTransform>>,
        frame_s: f32,
    ) -> Option<Self> {
        let aheads = [Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X, Vec3::NEG_Y, Vec3::Y];
        let tries = [Vec3::Y, Vec3::Z].into_iter().flat_map(|up| aheads.map(|ahead| (up, ahead)));
        let found = tries.filter(|(up, ahead)| up.dot(*ahead) == 0.0).filter_map(|(up, ahead)| {
            let transform =
                Quat::from_mat3(&Mat3::from_cols(ahead, up.cross(ahead), up).transpose());
            let turned = joints
                .iter()
                .map(|it| Joint { pivot: transform * (it.pivot - joints[0].pivot), ..it.clone() });
            let turned: Vec<_> = turned.collect();
            let human = Humanoid::find(&turned)?;
            let ankle = human.legs[0][2];
            let toes = turned
                .iter()
                .filter(|it| it.parent == Some(ankle as u8))
                .map(|it| it.pivot.x - turned[ankle].pivot.x);
            (toes.sum::<f32>() >= 0.0).then_some((transform, turned, human))
        });
        let (transform, turned, human) = found.into_iter().next()?;
        let into =
            RigidTransform { rotation: transform, translation: -(transform * joints[0].pivot) };
        frames.iter_mut().flatten().for_each(|it| *it = into.after(it).after(&into.inverse()));
        Some(Self { joints: turned, human, frames, frame_s })
    }

    pub fn position(&self, frame: usize, joint: usize) -> Vec3 {
        self.frames[frame][joint].apply(self.joints[joint].pivot)
    }
}
