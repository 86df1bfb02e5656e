//! `math.noise`: Ken Perlin's improved noise, in single precision so that its values are Luau's.

use luwu_vm::number;

/// Perlin's permutation.
const PERMUTATION: [u8; 256] = [
    151, 160, 137, 91, 90, 15, 131, 13, 201, 95, 96, 53, 194, 233, 7, 225, 140, 36, 103, 30, 69, 142, 8, 99, 37, 240,
    21, 10, 23, 190, 6, 148, 247, 120, 234, 75, 0, 26, 197, 62, 94, 252, 219, 203, 117, 35, 11, 32, 57, 177, 33, 88,
    237, 149, 56, 87, 174, 20, 125, 136, 171, 168, 68, 175, 74, 165, 71, 134, 139, 48, 27, 166, 77, 146, 158, 231, 83,
    111, 229, 122, 60, 211, 133, 230, 220, 105, 92, 41, 55, 46, 245, 40, 244, 102, 143, 54, 65, 25, 63, 161, 1, 216,
    80, 73, 209, 76, 132, 187, 208, 89, 18, 169, 200, 196, 135, 130, 116, 188, 159, 86, 164, 100, 109, 198, 173, 186,
    3, 64, 52, 217, 226, 250, 124, 123, 5, 202, 38, 147, 118, 126, 255, 82, 85, 212, 207, 206, 59, 227, 47, 16, 58, 17,
    182, 189, 28, 42, 223, 183, 170, 213, 119, 248, 152, 2, 44, 154, 163, 70, 221, 153, 101, 155, 167, 43, 172, 9, 129,
    22, 39, 253, 19, 98, 108, 110, 79, 113, 224, 232, 178, 185, 112, 104, 218, 246, 97, 228, 251, 34, 242, 193, 238,
    210, 144, 12, 191, 179, 162, 241, 81, 51, 145, 235, 249, 14, 239, 107, 49, 192, 214, 31, 181, 199, 106, 157, 184,
    84, 204, 176, 115, 121, 50, 45, 127, 4, 150, 254, 138, 236, 205, 93, 222, 114, 67, 29, 24, 72, 243, 141, 128, 195,
    78, 66, 215, 61, 156, 180,
];

/// The directions from the centre of a cube to its edges, with four repeated to make a power of two.
#[rustfmt::skip]
const GRADIENTS: [[f32; 3]; 16] = [
    [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0], [1.0, -1.0, 0.0], [-1.0, -1.0, 0.0],
    [1.0, 0.0, 1.0], [-1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [-1.0, 0.0, -1.0],
    [0.0, 1.0, 1.0], [0.0, -1.0, 1.0], [0.0, 1.0, -1.0], [0.0, -1.0, -1.0],
    [1.0, 1.0, 0.0], [0.0, -1.0, 1.0], [-1.0, 1.0, 0.0], [0.0, -1.0, -1.0],
];

/// Where a coordinate lies in the lattice, which repeats every 256 cells.
struct Axis {
    cell: u8,
    offset: f32,
}

impl Axis {
    #[inline(always)]
    fn new(coordinate: f64) -> Axis {
        let coordinate = coordinate as f32;
        let cell = number::floor(coordinate.into());
        Axis { cell: number::to_i32(cell) as u8, offset: coordinate - cell as f32 }
    }

    /// Mixes the values on the near and the far side of the cell, by a curve that is flat at both.
    #[inline(always)]
    fn blend(&self, near: f32, far: f32) -> f32 {
        let offset = self.offset;
        let weight = offset * offset * offset * (offset * (offset * 6.0 - 15.0) + 10.0);
        near + weight * (far - near)
    }
}

/// What one corner of a cell contributes. `sides` is 0 or 1 for each axis.
#[inline(always)]
fn corner(axes: &[Axis; 3], sides: [usize; 3]) -> f32 {
    let hash = (0..3).fold(0, |hash, axis| {
        usize::from(PERMUTATION[(hash + usize::from(axes[axis].cell) + sides[axis]) % PERMUTATION.len()])
    });
    let gradient = GRADIENTS[hash % GRADIENTS.len()];
    let along = |axis: usize| gradient[axis] * (axes[axis].offset - sides[axis] as f32);
    along(0) + along(1) + along(2)
}

/// What the near or the far face of a cell contributes.
#[inline(always)]
fn face(axes: &[Axis; 3], z: usize) -> f32 {
    let near = axes[0].blend(corner(axes, [0, 0, z]), corner(axes, [1, 0, z]));
    let far = axes[0].blend(corner(axes, [0, 1, z]), corner(axes, [1, 1, z]));
    axes[1].blend(near, far)
}

pub(super) fn noise(x: f64, y: Option<f64>, z: Option<f64>) -> f64 {
    let axes = [Axis::new(x), Axis::new(y.unwrap_or(0.0)), Axis::new(z.unwrap_or(0.0))];
    axes[2].blend(face(&axes, 0), face(&axes, 1)).into()
}
