// Programs from ten further fields, written as libtorch users write them.
#include <tuple>

#include "harness.h"

using at::Tensor;
using at::indexing::None;
using at::indexing::Slice;
using bench::digest;
using bench::Rng;

// Eight steps of a particle filter that localises a robot from its ranges to six beacons.
BENCH(particle_filter) {
  constexpr int64_t kParticles = 5000;
  Rng rng(21);
  const Tensor start = rng.uniform<double>({kParticles, 3}, -3, 3);
  const Tensor noise = rng.normal<double>({8, kParticles, 3}, 0.05);
  const Tensor beacons = rng.uniform<double>({6, 2}, -10, 10);
  const Tensor ranges = beacons.norm(2, 1);
  return [=] {
    Tensor poses = start;
    for (int64_t step = 0; step < noise.size(0); ++step) {
      const Tensor heading = poses.select(1, 2);
      poses = poses + 0.1 * at::stack({heading.cos(), heading.sin(), at::ones_like(heading)}, 1) +
              noise[step];
      const Tensor expected = (poses.index({Slice(), None, Slice(0, 2)}) - beacons).norm(2, -1);
      const Tensor weights = (-0.5 * (expected - ranges).pow(2).sum(1)).softmax(0);
      const Tensor marks = (at::arange(kParticles, poses.options()) + 0.5) / kParticles;
      poses = poses.index_select(
          0, at::searchsorted(weights.cumsum(0), marks).clamp_max(kParticles - 1));
    }
    return digest(poses.mean(0)) + digest(poses.std(0));
  };
}

// Ten generations of Life on a torus.
BENCH(life) {
  const Tensor start = Rng(22).integers<uint8_t>({600, 800}, 0, 2);
  return [=] {
    Tensor board = start;
    for (int generation = 0; generation < 10; ++generation) {
      const Tensor rows = board + board.roll(1, 0) + board.roll(-1, 0);
      const Tensor neighbours = rows + rows.roll(1, 1) + rows.roll(-1, 1) - board;
      board = ((neighbours == 3) | ((board == 1) & (neighbours == 2))).to(at::kByte);
    }
    return board.sum().item<double>();
  };
}

// Shades the nearest of twelve spheres along each ray of a 160 by 120 image.
BENCH(ray_tracing) {
  Rng rng(23);
  const Tensor centres = rng.uniform({12, 3}, -2, 2) + at::tensor({0.0F, 0.0F, 6.0F});
  const Tensor radii = rng.uniform({12}, 0.4, 0.9);
  const Tensor colours = rng.uniform({12, 3});
  const Tensor light = at::tensor({0.6F, 0.0F, -0.8F});
  return [=] {
    const auto grid =
        at::meshgrid({at::linspace(-0.4, 0.4, 120), at::linspace(-0.5, 0.5, 160)}, "ij");
    Tensor rays = at::stack({grid[1], grid[0], at::ones_like(grid[0])}, -1).view({-1, 3});
    rays = rays / rays.norm(2, 1, true);
    const Tensor along = (rays.unsqueeze(1) * centres).sum(-1);
    const Tensor inside = along * along - centres.square().sum(1) + radii * radii;
    const auto [depth, hit] = at::where(inside > 0, along - inside.clamp_min(0).sqrt(), 1e3).min(1);
    const Tensor normals =
        (rays * depth.unsqueeze(1) - centres.index({hit})) / radii.index({hit}).unsqueeze(1);
    const Tensor shade = (normals * light).sum(1, true).clamp(0.1, 1);
    return digest(
        (colours.index({hit}) * shade).masked_fill((depth > 100).unsqueeze(1), 0).pow(1 / 2.2));
  };
}

// Sixty steps of a small recurrent policy on one observation at a time.
BENCH(recurrent_policy) {
  constexpr int64_t kHidden = 64;
  Rng rng(24);
  const Tensor observations = rng.normal({60, 1, 24});
  const Tensor input_weight = rng.normal({4 * kHidden, 24}, 0.2);
  const Tensor hidden_weight = rng.normal({4 * kHidden, kHidden}, 0.1);
  const Tensor bias = rng.normal({4 * kHidden}, 0.1);
  const Tensor head = rng.normal({6, kHidden}, 0.3);
  return [=] {
    Tensor hidden = at::zeros({1, kHidden});
    Tensor cell = at::zeros({1, kHidden});
    double total = 0;
    for (int64_t step = 0; step < observations.size(0); ++step) {
      const auto gates =
          (at::linear(observations[step], input_weight, bias) + at::linear(hidden, hidden_weight))
              .chunk(4, 1);
      cell = gates[1].sigmoid() * cell + gates[0].sigmoid() * gates[2].tanh();
      hidden = gates[3].sigmoid() * cell.tanh();
      total += at::linear(hidden, head).log_softmax(1).max().item<double>();
    }
    return total;
  };
}

// Twenty steps of gradient descent on a softmax regression.
BENCH(softmax_regression) {
  Rng rng(25);
  const Tensor raw = rng.normal({3000, 40}, 2);
  const Tensor labels = raw.slice(1, 0, 5).argmax(1);
  return [=] {
    const Tensor features = (raw - raw.mean(0)) / raw.std(0);
    const Tensor targets = at::one_hot(labels, 5).to(at::kFloat);
    Tensor weights = at::zeros({40, 5});
    for (int step = 0; step < 20; ++step) {
      const Tensor errors = features.mm(weights).softmax(1) - targets;
      weights -= 0.5 * (features.t().mm(errors) / 3000 + 0.01 * weights);
    }
    return digest(weights) +
           (features.mm(weights).argmax(1) == labels).to(at::kFloat).mean().item<double>();
  };
}

// The best path through 300 frames of a hidden Markov model with 40 states, and its likelihood.
BENCH(viterbi) {
  Rng rng(26);
  const Tensor emissions = rng.normal({300, 40}).log_softmax(1);
  const Tensor transitions = rng.normal({40, 40}).log_softmax(1);
  return [=] {
    Tensor best = emissions[0];
    Tensor total = best;
    std::vector<Tensor> pointers;
    for (int64_t t = 1; t < emissions.size(0); ++t) {
      const auto [scores, from] = (best.unsqueeze(1) + transitions).max(0);
      best = scores + emissions[t];
      total = (total.unsqueeze(1) + transitions).logsumexp(0) + emissions[t];
      pointers.push_back(from);
    }
    std::vector<double> path;
    auto state = best.argmax().item<int64_t>();
    for (auto from = pointers.rbegin(); from != pointers.rend(); ++from) {
      state = (*from)[state].item<int64_t>();
      path.push_back(static_cast<double>(state));
    }
    return digest(path) - total.logsumexp(0).item<double>() / 1000;
  };
}

// A segmentation head's logits to a colour overlay, and each class's intersection over union.
BENCH(segmentation) {
  constexpr int64_t kClasses = 12;
  Rng rng(27);
  const Tensor logits = rng.normal({1, kClasses, 60, 80});
  const Tensor truth = rng.integers({240, 320}, 0, kClasses);
  const Tensor image = rng.integers<uint8_t>({240, 320, 3}, 0, 256);
  const Tensor palette = rng.integers<uint8_t>({kClasses, 3}, 0, 256);
  return [=] {
    const auto [confidence, classes] =
        at::upsample_bilinear2d(logits, {240, 320}, false)[0].softmax(0).max(0);
    const Tensor blend = confidence.unsqueeze(-1);
    const Tensor overlay =
        (image * (1 - blend) + palette.index({classes}) * blend).round().to(at::kByte);
    const Tensor confusion =
        at::bincount((truth * kClasses + classes).flatten(), {}, kClasses * kClasses)
            .view({kClasses, kClasses});
    const Tensor overlap = confusion.diag();
    return digest(overlay) +
           (overlap / (confusion.sum(0) + confusion.sum(1) - overlap)).mean().item<double>();
  };
}

// Thirty steps of a 32 by 32 cloth of springs that hangs from its top row.
BENCH(cloth) {
  constexpr int64_t kSide = 32;
  const Tensor ids = at::arange(kSide * kSide).view({kSide, kSide});
  const Tensor from = at::cat({ids.slice(0, 0, -1).flatten(), ids.slice(1, 0, -1).flatten()});
  const Tensor to = at::cat({ids.slice(0, 1).flatten(), ids.slice(1, 1).flatten()});
  const Tensor axis = at::arange(kSide, at::kFloat);
  const Tensor start = at::cartesian_prod({axis, axis, at::zeros({1})});
  const Tensor gravity = at::tensor({0.0F, 0.0F, -1.0F});
  return [=] {
    Tensor position = start.clone();
    Tensor velocity = at::zeros_like(position);
    for (int step = 0; step < 30; ++step) {
      const Tensor offset = position.index({to}) - position.index({from});
      const Tensor length = offset.norm(2, 1, true);
      const Tensor pull = 20 * (length - 1) * offset / length;
      const Tensor force =
          at::zeros_like(position).index_add_(0, from, pull).index_add_(0, to, -pull);
      velocity = 0.99 * velocity + 0.05 * (force + gravity);
      velocity.index_put_({Slice(0, kSide)}, 0);
      position += 0.05 * velocity;
    }
    return digest(position);
  };
}

// Flags the readings of 24 sensors that stray from a moving window's statistics.
BENCH(anomaly_detection) {
  const Tensor readings = Rng(28).normal({24, 6000}).cumsum(1);
  return [=] {
    const Tensor changes = readings.diff();
    const Tensor windows = changes.unfold(1, 30, 1);
    const Tensor scores =
        ((changes.slice(1, 29) - windows.mean(-1)) / (windows.std(-1) + 1e-6)).abs();
    const Tensor limits = scores.quantile(0.99, 1, true);
    return digest(limits) + digest((scores > 3).sum(1)) +
           digest(std::get<0>(scores.amax(0).topk(20)));
  };
}

// Quantises a weight matrix to int8 in groups of 32, and measures what that loses in half
// precision.
BENCH(quantisation) {
  const Tensor weights = Rng(29).normal({768, 1024}, 0.1).to(at::kHalf);
  return [=] {
    const Tensor groups = weights.to(at::kFloat).view({-1, 32});
    const Tensor scales = groups.abs().amax(1, true).clamp_min(1e-8) / 127;
    const Tensor codes = (groups / scales).round().clamp(-127, 127).to(at::kChar);
    const Tensor restored = (codes.to(at::kHalf) * scales.to(at::kHalf)).view_as(weights);
    return 1e3 * (restored - weights).to(at::kFloat).square().mean().sqrt().item<double>() +
           (codes == 0).sum().item<double>() / 1e4;
  };
}
