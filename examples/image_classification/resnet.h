// ResNet-18 as timm saves it, such as timm/resnet18.a1_in1k.
#pragma once

#include <optional>

#include "common/model_folder.h"

namespace example {

class ResNet {
 public:
  inline static const std::vector<std::string> kFiles = {"config.json", "model.safetensors"};

  explicit ResNet(const std::filesystem::path& folder, tensel::Device device = tensel::kCPU);

  /// Resizes, crops and normalises uint8 [height, width, RGB] into a batch of one on the device.
  tensel::Tensor preprocess(const tensel::Tensor& pixels) const;
  tensel::Tensor logits(const tensel::Tensor& batch) const;

 private:
  /// A convolution with the batch normalisation after it folded in.
  struct Convolution {
    Convolution() = default;
    Convolution(Weights& weights, const std::string& name, const std::string& norm, int64_t stride);
    tensel::Tensor operator()(const tensel::Tensor& x) const;

    tensel::Tensor weight, bias;
    int64_t stride = 1;
  };
  struct Block {
    Convolution first, second;
    std::optional<Convolution> shortcut;
  };

  int64_t side_;
  /// What an image's shorter side is resized to before the crop.
  int64_t resized_side_;
  tensel::Tensor mean_, deviation_;
  Convolution stem_;
  std::vector<Block> blocks_;
  Affine classifier_;
};

}  // namespace example
