// GPT-2 with a key-value cache, such as distilbert/distilgpt2.
#pragma once

#include <functional>

#include "common/model_folder.h"

namespace example {

class Gpt2 {
 public:
  inline static const std::vector<std::string> kFiles = {"config.json", "vocab.json", "merges.txt",
                                                         "model.safetensors"};

  explicit Gpt2(const std::filesystem::path& folder, tensel::Device device = tensel::kCPU);

  /// Continues the prompt with the likeliest token, `count` times or until the end of the text.
  /// `on_token` sees each one as it comes.
  std::vector<int64_t> generate(const std::vector<int64_t>& prompt, int64_t count,
                                const std::function<void(int64_t)>& on_token = {}) const;

 private:
  struct Block {
    Affine attention_norm, query_key_value, attention_output, mlp_norm, expand, contract;
  };

  /// The logits of what follows `tokens`, which are the whole prompt or one token after `past`
  /// others. `cache` is [block, key or value, head, position, channel].
  tensel::Tensor next_logits(tensel::IntList tokens, int64_t past,
                             const tensel::Tensor& cache) const;
  tensel::Tensor normalize(const tensel::Tensor& x, const Affine& norm) const;

  int64_t heads_;
  int64_t end_of_text_;
  double epsilon_;
  tensel::Tensor words_, positions_;
  std::vector<Block> blocks_;
  Affine final_norm_;
};

}  // namespace example
