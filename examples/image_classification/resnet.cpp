#include "resnet.h"

#include <algorithm>
#include <cmath>

namespace example {

using tensel::Tensor;

ResNet::Convolution::Convolution(Weights& weights, const std::string& name, const std::string& norm,
                                 int64_t stride)
    : stride(stride) {
  const Affine affine = weights.take_affine(norm);
  const Tensor scale = affine.weight / (weights.take(norm + ".running_var") + 1e-5).sqrt();
  weight = weights.take(name + ".weight").mul_(scale.view({-1, 1, 1, 1}));
  bias = affine.bias - weights.take(norm + ".running_mean") * scale;
}

Tensor ResNet::Convolution::operator()(const Tensor& x) const {
  return tensel::conv2d(x, weight, bias, stride, /*padding=*/weight.size(2) / 2);
}

ResNet::ResNet(const std::filesystem::path& folder, tensel::Device device) {
  const nlohmann::json input = read_config(folder, "architecture", "resnet18").at("pretrained_cfg");
  side_ = input.at("input_size").at(1);
  resized_side_ =
      static_cast<int64_t>(static_cast<double>(side_) / input.at("crop_pct").get<double>());
  mean_ = tensel::tensor(input.at("mean").get<std::vector<float>>()).view({3, 1, 1});
  deviation_ = tensel::tensor(input.at("std").get<std::vector<float>>()).view({3, 1, 1});

  Weights weights(folder, device);
  stem_ = {weights, "conv1", "bn1", 2};
  for (int i = 0; i < 8; ++i) {
    const std::string name = tensel::str("layer", i / 2 + 1, ".", i % 2, ".");
    const bool halves = i > 0 && i % 2 == 0;
    Block& block = blocks_.emplace_back();
    block.first = {weights, name + "conv1", name + "bn1", halves ? 2 : 1};
    block.second = {weights, name + "conv2", name + "bn2", 1};
    if (halves) block.shortcut = {weights, name + "downsample.0", name + "downsample.1", 2};
  }
  classifier_ = weights.take_affine("fc");
}

Tensor ResNet::preprocess(const Tensor& pixels) const {
  const int64_t shorter = std::min(pixels.size(0), pixels.size(1));
  const int64_t height = pixels.size(0) * resized_side_ / shorter;
  const int64_t width = pixels.size(1) * resized_side_ / shorter;
  TENSEL_CHECK(std::max(height, width) <= 100 * resized_side_, "an image of ", pixels.size(1),
               " x ", pixels.size(0), " pixels is too narrow to classify");
  Tensor x = pixels.permute({2, 0, 1}).unsqueeze(0).to(tensel::kFloat);
  x = tensel::_upsample_bicubic2d_aa(x, {height, width}, /*align_corners=*/false);
  for (const int64_t dim : {2, 3}) {
    // As in torchvision, a margin that ends in a half rounds to even.
    x = x.narrow(dim, std::lrint(static_cast<double>(x.size(dim) - side_) / 2), side_);
  }
  return ((x.clamp(0, 255) / 255 - mean_) / deviation_).to(stem_.weight.device());
}

Tensor ResNet::logits(const Tensor& batch) const {
  Tensor x = tensel::max_pool2d(stem_(batch), 3, 2, 1).relu_();
  for (const Block& block : blocks_) {
    Tensor residual = block.second(block.first(x).relu_());
    x = residual.add_(block.shortcut ? (*block.shortcut)(x) : x).relu_();
  }
  return tensel::linear(x.mean({2, 3}), classifier_.weight, classifier_.bias);
}

}  // namespace example
