// Programs from six more fields, written as libtorch users write them.
#include <limits>
#include <tuple>

#include "harness.h"

using at::Tensor;
using at::indexing::Ellipsis;
using at::indexing::None;
using at::indexing::Slice;
using bench::digest;
using bench::Rng;

namespace {

/// The matrix that takes the cross product with `v`.
Tensor skew(const Tensor& v) { return at::linalg_cross(at::eye(3, v.options()), v.unsqueeze(0)); }

/// The unit normal at each point: the direction in which its neighbours spread least.
Tensor surface_normals(const Tensor& cloud, int64_t neighbours) {
  const Tensor nearest = std::get<1>(at::cdist(cloud, cloud).topk(neighbours, 1, false));
  Tensor patches = cloud.index({nearest});
  patches = patches - patches.mean(1, true);
  const auto [spreads, axes] = at::linalg_eigh(at::einsum("nki,nkj->nij", {patches, patches}));
  const Tensor normals = axes.index({Ellipsis, 0});
  return normals * normals.index({Slice(), Slice(2, None)}).sign();
}

}  // namespace

// Robotics: aligns a lidar scan with a map by iterative closest points, point to plane.
BENCH(scan_matching) {
  const Tensor ground = Rng(11).uniform<double>({600, 2}, -3, 3);
  const Tensor height = at::sin(ground.select(1, 0)) * at::cos(1.3 * ground.select(1, 1)) / 2;
  const Tensor map = at::column_stack({ground, height});
  const Tensor twist = at::tensor({0.02, -0.03, 0.05}, at::kDouble);
  const Tensor scan = map.slice(0, 0, 600, 2).mm(at::linalg_matrix_exp(skew(twist))) + 0.04;

  return [=] {
    at::NoGradGuard no_grad;
    const Tensor normals = surface_normals(map, 10);
    Tensor pose = at::eye(4, map.options());
    for (int iteration = 0; iteration < 10; ++iteration) {
      const Tensor moved =
          at::addmm(pose.index({Slice(0, 3), 3}), scan, pose.index({Slice(0, 3), Slice(0, 3)}).t());
      const auto [distances, matches] = at::cdist(moved, map).min(1);
      const Tensor normal = normals.index_select(0, matches);
      const Tensor error = ((map.index_select(0, matches) - moved) * normal).sum(-1);
      const Tensor jacobian = at::cat({at::cross(moved, normal, 1), normal}, 1);
      const Tensor weighted = jacobian / (1 + (distances / 0.2).square()).unsqueeze(1);
      const Tensor factor = at::linalg_cholesky(weighted.t().mm(jacobian));
      const Tensor step =
          at::cholesky_solve(weighted.t().mm(error.unsqueeze(1)), factor).squeeze(1);

      Tensor update = at::eye(4, pose.options());
      update.index_put_({Slice(0, 3), Slice(0, 3)},
                        at::linalg_matrix_exp(skew(step.narrow(0, 0, 3))));
      update.index_put_({Slice(0, 3), 3}, step.narrow(0, 3, 3));
      pose = update.mm(pose);
    }
    return 20 * digest(pose.inverse() - at::eye(4)) + digest(normals);
  };
}

namespace {

Tensor mel_filters(int64_t bands, int64_t bins, double rate) {
  const double top = 2595 * std::log10(1 + rate / 2 / 700);
  const Tensor edges = 700 * (at::pow(10, at::linspace(0, top, bands + 2) / 2595) - 1);
  const Tensor slopes = edges.unsqueeze(0) - at::linspace(0, rate / 2, bins).unsqueeze(1);
  const Tensor widths = edges.diff();
  const Tensor rising = -slopes.slice(1, 0, -2) / widths.slice(0, 0, -1);
  return at::min(rising, slopes.slice(1, 2) / widths.slice(0, 1)).clamp_min(0);
}

}  // namespace

// Audio: three seconds of 16-bit stereo to normalised cepstral features of the voiced frames.
BENCH(speech_features) {
  constexpr int64_t kRate = 16000, kFrame = 400, kHop = 160, kBins = 201, kBands = 40;
  Rng rng(12);
  const Tensor pcm = bench::generate<int16_t>({3 * kRate, 2}, [&](int64_t i) {
    const int64_t frame = i / 2;
    const double t = static_cast<double>(frame) / kRate;
    const double voice = std::sin(1400 * t + 30 * std::sin(9 * t)) + 0.4 * std::sin(5200 * t);
    return (std::fmod(t, 0.5) < 0.3 ? 9000 * voice : 0) + 200 * rng.gaussian();
  });
  const Tensor turns = at::outer(at::arange(kFrame), at::arange(kBins)) % kFrame;
  const Tensor angles = turns * (2 * std::numbers::pi / kFrame);
  const Tensor fourier = at::cat({angles.cos(), -angles.sin()}, 1);
  const Tensor cosines =
      at::cos(at::outer(at::arange(kBands) + 0.5, at::arange(13)) * (std::numbers::pi / kBands));

  return [=] {
    at::InferenceMode inference;
    Tensor wave = pcm.toType(at::kFloat).mean(1) / 32768;
    wave = at::cat({wave.slice(0, 0, 1), wave.slice(0, 1) - 0.97 * wave.slice(0, 0, -1)});
    wave = at::pad(wave.unsqueeze(0), {kFrame / 2, kFrame / 2}, "reflect").squeeze(0);
    const Tensor frames = wave.unfold(0, kFrame, kHop) * at::hann_window(kFrame);
    const std::vector<Tensor> parts = frames.matmul(fourier).chunk(2, -1);
    const Tensor power = parts[0].square() + parts[1].square();

    Tensor decibels = 10 * power.matmul(mel_filters(kBands, kBins, kRate)).clamp_min(1e-10).log10();
    decibels = at::maximum(decibels, decibels.max() - 50);
    const Tensor cepstra = decibels.matmul(cosines);
    const Tensor padded = at::pad(cepstra.t().unsqueeze(1), {2, 2}, "replicate");
    const Tensor deltas =
        at::conv1d(padded, at::arange(-2.0, 3.0).view({1, 1, 5}) / 10).squeeze(1).t();

    const Tensor energy = frames.square().sum(1);
    const Tensor voiced = at::hstack({cepstra, deltas}).index({energy > 0.1 * energy.max()});
    const auto [deviation, mean] = at::std_mean(voiced, 0, true, true);
    return digest((voiced - mean) / (deviation + 1e-5));
  };
}

// Vision: finds Shi-Tomasi corners in one frame, and follows them into the next by Lucas-Kanade.
BENCH(corner_tracking) {
  constexpr int64_t kHeight = 240, kWidth = 320, kCorners = 100;
  const Tensor coarse = Rng(13).uniform({1, 3, 31, 41}, 30, 220);
  const Tensor scene = at::upsample_bicubic2d(coarse, {kHeight + 2, kWidth + 2}, false);
  const auto photograph = [&](int64_t top, int64_t left) {
    return scene[0].narrow(1, top, kHeight).narrow(2, left, kWidth).permute({1, 2, 0}).contiguous();
  };

  return [first = photograph(0, 0), second = photograph(1, 2)] {
    const Tensor luma = at::tensor({0.299f, 0.587f, 0.114f}) / 255;
    const Tensor before = first.matmul(luma).index({None, None});
    const Tensor after = second.matmul(luma).index({None, None});
    const Tensor sobel = at::outer(at::tensor({1.f, 2.f, 1.f}), at::tensor({-1.f, 0.f, 1.f})) / 8;
    const Tensor gradient =
        at::conv2d(before, at::stack({sobel, sobel.t()}).unsqueeze(1), {}, 1, 1);

    const Tensor dx = gradient.select(1, 0), dy = gradient.select(1, 1);
    const auto moments = at::avg_pool2d(at::cat({dx * dx, dx * dy, dy * dy}), 5, 1, 2).unbind(0);
    Tensor score =
        (moments[0] + moments[2]) / 2 - at::hypot((moments[0] - moments[2]) / 2, moments[1]);
    score *= score == at::max_pool2d(score.unsqueeze(0), 7, 1, 3)[0];
    const Tensor inside = score.index({Slice(10, -10), Slice(10, -10)});
    const Tensor best = std::get<0>(std::get<1>(inside.flatten().topk(kCorners)).sort());
    const Tensor corners =
        at::stack({best % inside.size(1), at::div(best, inside.size(1), "floor")}, 1) + 10;

    const Tensor offsets = at::cartesian_prod({at::arange(-4.0, 5.0), at::arange(-4.0, 5.0)});
    const Tensor extent = at::tensor({kWidth - 1.f, kHeight - 1.f});
    const auto sample = [&](const Tensor& image, const Tensor& centres) {
      const Tensor grid = (centres.unsqueeze(1) + offsets) / extent * 2 - 1;
      return at::grid_sampler(image, grid.unsqueeze(0), 0, 1, true)[0].permute({1, 2, 0});
    };
    const Tensor patches = sample(before, corners), jacobian = sample(gradient, corners);
    const Tensor hessian = jacobian.mT().bmm(jacobian);
    Tensor flow = at::zeros({kCorners, 2});
    for (int iteration = 0; iteration < 6; ++iteration) {
      const Tensor error = patches - sample(after, corners + flow);
      flow += at::linalg_solve(hessian, jacobian.mT().bmm(error)).squeeze(-1);
    }
    return digest(flow) + digest(corners) / 100;
  };
}

// Graphs: PageRank, connected components and hop counts on 20000 nodes and 120000 links.
BENCH(link_analysis) {
  constexpr int64_t kNodes = 20000, kLinks = 120000, kIsland = 2500;
  Rng rng(14);
  int64_t island = 0;
  const Tensor links = bench::generate<int64_t>({kLinks, 2}, [&](int64_t i) {
    if (i % 2 == 0) island = rng.below(kNodes / kIsland);
    return island * kIsland + kIsland * std::pow(rng.between(0, 1), 1 + i % 2 * 2);
  });

  return [=] {
    const Tensor codes =
        std::get<0>(at::_unique2(links.select(1, 0) * kNodes + links.select(1, 1)));
    Tensor source = codes.floor_divide(kNodes), target = codes.remainder(kNodes);
    const Tensor proper = source != target;
    source = source.masked_select(proper);
    target = target.masked_select(proper);

    const Tensor degree = at::bincount(source, {}, kNodes).to(at::kFloat);
    Tensor rank = at::full({kNodes}, 1.0 / kNodes);
    for (int iteration = 0; iteration < 15; ++iteration) {
      const Tensor shares = (rank / degree.clamp_min(1)).index_select(0, source);
      const Tensor stranded = rank.masked_select(degree == 0).sum();
      rank = 0.15 / kNodes +
             0.85 * (at::zeros_like(rank).index_add_(0, target, shares) + stranded / kNodes);
    }

    const Tensor from = at::cat({source, target}), to = at::cat({target, source});
    Tensor component = at::arange(kNodes);
    for (Tensor previous; !previous.defined() || !previous.equal(component);) {
      previous = component;
      component = component.scatter_reduce(0, to, component.index({from}), "amin");
      component = component.index({component});
    }

    Tensor hops = at::full({kNodes}, -1, at::kInt);
    hops[rank.argmax()] = 0;
    for (int level = 0;; ++level) {
      Tensor reached = at::zeros({kNodes}, at::kBool);
      reached.index_put_({to.index({(hops == level).index({from})})}, true);
      reached &= hops < 0;
      if (!reached.any().item<bool>()) break;
      hops.masked_fill_(reached, level + 1);
    }
    return kNodes * digest(rank) + digest(component) / kNodes + digest(hops);
  };
}

// Finance: a minimum-variance portfolio from three years of prices, and its risk by simulation.
BENCH(portfolio_risk) {
  constexpr int64_t kDays = 750, kAssets = 40, kPaths = 400, kHorizon = 20;
  Rng rng(15);
  const Tensor market = rng.normal<double>({kDays, 1}, 0.008);
  const Tensor exposure = rng.uniform<double>({kAssets}, 0.5, 1.5);
  Tensor prices =
      100 * (market * exposure + rng.normal<double>({kDays, kAssets}, 0.01)).cumsum(0).exp();
  prices.slice(0, 1).masked_fill_(rng.uniform({kDays - 1, kAssets}) < 0.02,
                                  std::numeric_limits<double>::quiet_NaN());
  const Tensor shocks = rng.normal<double>({kPaths, kHorizon, kAssets});

  return [=] {
    const Tensor days = at::arange(kDays).unsqueeze(1).expand_as(prices);
    const Tensor last_quoted = std::get<0>(days.masked_fill(prices.isnan(), 0).cummax(0));
    const Tensor returns = prices.gather(0, last_quoted).log().diff(1, 0);

    const Tensor sample = at::cov(returns.t());
    const Tensor covariance = at::lerp(sample, sample.diag().diag(), 0.1);
    Tensor weights = at::linalg_solve(covariance, at::ones({kAssets}, prices.options()));
    weights /= weights.sum();
    const Tensor factors = at::linalg_eigvalsh(at::corrcoef(returns.t())).flip(0);

    const Tensor history = returns.expm1().mv(weights);
    const Tensor volatility = history.unfold(0, 21, 1).std(-1) * std::sqrt(252);
    const Tensor wealth = (1 + history).cumprod(0);
    const Tensor drawdown = (1 - wealth / std::get<0>(wealth.cummax(0))).max();

    const Tensor moves = at::linear(shocks, at::linalg_cholesky(covariance), returns.mean(0));
    const Tensor losses = 1 - moves.cumsum(1).exp().matmul(weights).amin(1);
    const Tensor at_risk = at::quantile(losses, at::tensor({0.95, 0.99}, losses.options()));
    const double shortfall = losses.index({losses >= at_risk[0]}).mean().item<double>();
    return digest(weights) + digest(factors) / 10 + digest(volatility) + digest(at_risk) +
           drawdown.item().toDouble() + shortfall;
  };
}

namespace {

/// An exponential moving average down each column: a loop of the user's own.
Tensor smooth(const Tensor& table, double rate) {
  TORCH_CHECK(table.dim() == 2, "expected a table, not size ", table.sizes());
  Tensor result = table.clone();
  AT_DISPATCH_FLOATING_TYPES(table.scalar_type(), "smooth", [&] {
    auto cells = result.accessor<scalar_t, 2>();
    at::parallel_for(0, cells.size(1), 16, [&](int64_t begin, int64_t end) {
      for (int64_t row = 1; row < cells.size(0); ++row) {
        for (int64_t column = begin; column < end; ++column) {
          cells[row][column] += (1 - rate) * (cells[row - 1][column] - cells[row][column]);
        }
      }
    });
  });
  return result;
}

}  // namespace

// Tables: joins 50000 orders to their customers, cleans and pivots them, and fits a regression.
BENCH(sales_report) {
  constexpr int64_t kOrders = 50000, kCustomers = 3000, kRegions = 8, kDays = 365;
  Rng rng(16);
  const Tensor customer_id = bench::to_tensor(rng.permutation(kCustomers), {kCustomers}) * 7 + 1000;
  const Tensor customer_region = rng.integers({kCustomers}, 0, kRegions);
  const Tensor buyer = rng.integers({kOrders}, 0, kCustomers + 100) * 7 + 1000;
  const Tensor order_day = rng.integers({kOrders}, 0, kDays);
  Tensor order_amount = (rng.normal<double>({kOrders}, 0.6) + order_day / 500.0 + 3).exp();
  order_amount.index_put_({Slice(None, None, 37)}, std::numeric_limits<double>::quiet_NaN());

  return [=] {
    const Tensor known = at::isin(buyer, customer_id).nonzero().squeeze(1);
    const auto [ids, order] = customer_id.sort();
    const Tensor customer = order.index({at::searchsorted(ids, buyer.index({known}))});
    const Tensor region = customer_region.take(customer), day = order_day.index({known});

    Tensor amount = order_amount.index({known});
    amount = at::where(amount.isnan(), amount.nanmedian(), amount);
    amount.clamp_max_(at::quantile(amount, 0.99).item());

    Tensor pivot = at::zeros({kDays, kRegions}, amount.options());
    pivot.index_put_({day, region}, amount, /*accumulate=*/true);
    const Tensor spent = at::bincount(customer, amount, kCustomers);
    const Tensor bands = at::bucketize(spent, at::tensor({300.0, 500.0, 700.0}, spent.options()));

    const Tensor design = at::cat({at::one_hot(region, kRegions).to(amount.dtype()),
                                   (day.to(at::kDouble) / kDays).unsqueeze(1)},
                                  1);
    const Tensor fit = std::get<0>(at::linalg_lstsq(design, amount.log().unsqueeze(1)));
    return digest(smooth(pivot, 0.1)) / 500 + digest(at::bincount(bands)) / 500 +
           digest(std::get<0>(spent.topk(20))) / 1000 + digest(fit);
  };
}
