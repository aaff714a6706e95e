//! The profile view.

use egui::{PointerButton, vec2};
use egui_kittest::kittest::Queryable;
use flaneur_geom::DVec2;
use flaneur_plan::{Plan, Road};

use crate::user::{User, street};

#[test]
fn dragging_a_point_of_the_profile_raises_the_road_and_a_right_click_clears_it() {
    let mut plan = Plan::default();
    plan.add(street(&[(-80.0, 0.0), (0.0, 0.0), (80.0, 0.0)]));
    let mut user = User::with(plan);
    user.city();
    user.select((40.0, 0.0));
    user.choose("Profile");
    user.0.run_steps(3);
    let handle = user.0.get_by_label("Height 2").rect().center();
    user.drag_on_screen(handle, handle - vec2(0.0, 30.0));

    let [(at, height)] = user.only::<Road>().heights().collect::<Vec<_>>()[..] else {
        panic!("one height")
    };
    assert!(at == DVec2::ZERO && (2.0..4.0).contains(&height), "{at} {height}");
    assert!((user.city().height_on(0, at) - height).abs() < 0.01);

    user.0.run_steps(3);
    user.0.get_by_label("Height 2").click_button(PointerButton::Secondary);
    user.0.run_steps(3);
    assert_eq!(user.only::<Road>().heights().count(), 0);
}
