//! A small BVH file of a stick figure that walks.

use std::f64::consts::TAU;
use std::fmt::Write;

const FRAMES: u32 = 90;

/// A chain of joints from their offsets in centimetres. The last offset is the end site.
fn chain(name: &str, offsets: &[[f64; 3]], branches: &str) -> String {
    let [[x, y, z], rest @ ..] = offsets else { return String::new() };
    if rest.is_empty() {
        return format!("End Site\n{{\nOFFSET {x} {y} {z}\n}}\n");
    }
    let (own, passed) = if rest.len() == 3 { (branches, "") } else { ("", branches) };
    let (number, below) = (rest.len(), chain(name, rest, passed));
    format!("JOINT {name}{number}\n{{\nOFFSET {x} {y} {z}\nCHANNELS 1 Xrotation\n{below}{own}}}\n")
}

/// Three cycles of a second each.
pub fn walk() -> String {
    let leg = |name, x: f64| {
        chain(name, &[[9.5 * x, -5., 0.], [0., -42., 0.], [0., -41., 0.], [0., -7., 14.]], "")
    };
    let arm = |name, x: f64| {
        chain(
            name,
            &[[18. * x, 14., 0.], [28. * x, 0., 0.], [25. * x, 0., 0.], [9. * x, 0., 0.]],
            "",
        )
    };
    let arms = arm("LeftArm", 1.0) + &arm("RightArm", -1.0);
    let spine = [[0., 12., 0.], [0., 20., 0.], [0., 20., 0.], [0., 10., 0.], [0., 15., 0.]];
    let limbs = leg("LeftLeg", 1.0) + &leg("RightLeg", -1.0) + &chain("Spine", &spine, &arms);
    let mut text = format!(
        "HIERARCHY\nROOT Hips\n{{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n{limbs}}}\n\
        MOTION\nFrames: {FRAMES}\nFrame Time: 0.033333\n"
    );
    for seconds in (0..FRAMES).map(|frame| f64::from(frame) / 30.0) {
        _ = write!(text, "0 93.5 {:.2}", 125.0 * seconds);
        for phase in [seconds, seconds + 0.5].map(|it| it * TAU) {
            _ = write!(text, " {:.2} {:.2} 0", -22.0 * phase.sin(), 45.0 * phase.cos().max(0.0));
        }
        text += &(" 0".repeat(10) + "\n");
    }
    text
}
