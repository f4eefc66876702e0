//! Blending Bevy's transforms.

use bevy_transform::components::Transform;
use dacapo::mirror::Blend;

/// A [`Transform`] that a [`Blender`](dacapo::mirror::Blender) can blend. Its distance is that of the translations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose(pub Transform);

impl Blend for Pose {
    fn blend(self, Self(to): Self, share: f32) -> Self {
        Self(Transform {
            translation: self.0.translation.lerp(to.translation, share),
            rotation: self.0.rotation.slerp(to.rotation, share),
            scale: self.0.scale.lerp(to.scale, share),
        })
    }

    fn distance(self, other: Self) -> f32 {
        self.0.translation.distance(other.0.translation)
    }

    fn shifted(self, Self(from): Self, Self(to): Self) -> Self {
        Self(Transform {
            translation: self.0.translation + (to.translation - from.translation),
            rotation: (to.rotation * from.rotation.inverse() * self.0.rotation).normalize(),
            scale: self.0.scale + (to.scale - from.scale),
        })
    }
}
