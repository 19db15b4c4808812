// Finds the rigid motion between two scans of a surface, by iterative closest points.
#include <tensel/tensel.h>

#include <iostream>

namespace at = tensel;
using at::Tensor;

/// The rotation and shift that best carry each row of `from` onto the same row of `to` (Kabsch).
std::pair<Tensor, Tensor> best_motion(const Tensor& from, const Tensor& to) {
  const Tensor from_centre = from.mean(0);
  const Tensor to_centre = to.mean(0);
  const auto [u, spreads, vh] = at::linalg_svd((to - to_centre).t().mm(from - from_centre));
  u.select(1, 2) *= u.mm(vh).det();  // A rotation, never a reflection.
  const Tensor rotation = u.mm(vh);
  return {rotation, to_centre - rotation.mv(from_centre)};
}

int main() {
  at::manual_seed(0);
  const Tensor ground = 6 * at::rand({500, 2}) - 3;
  const Tensor map = at::column_stack({ground, ground.sin().prod(1)});

  // The scan sees half of the points, with noise, after a turn of 0.1 about z and a shift.
  const Tensor twist = at::tensor({0.F, -0.1F, 0.F, 0.1F, 0.F, 0.F, 0.F, 0.F, 0.F}).view({3, 3});
  const Tensor seen = map.slice(0, 0, 250) + 0.01 * at::randn({250, 3});
  const Tensor scan = (seen - at::tensor({0.2F, -0.1F, 0.05F})).mm(at::matrix_exp(twist));

  Tensor rotation = at::eye(3);
  Tensor shift = at::zeros({3});
  for (int iteration = 0; iteration < 20; ++iteration) {
    const Tensor nearest = at::cdist(at::linear(scan, rotation, shift), map).argmin(1);
    std::tie(rotation, shift) = best_motion(scan, map.index({nearest}));
  }
  std::cout << "turn: " << at::atan2(rotation[1][0], rotation[0][0]) << "\n";
  std::cout << "shift: " << shift << "\n";
}
