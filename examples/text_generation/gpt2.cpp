#include "gpt2.h"

namespace example {

using tensel::Tensor;

namespace {

/// GPT-2 keeps its matrices as [inputs, outputs].
Tensor apply(const Affine& layer, const Tensor& x) {
  return tensel::addmm(layer.bias, x, layer.weight);
}

}  // namespace

Gpt2::Gpt2(const std::filesystem::path& folder, tensel::Device device) {
  const nlohmann::json config = read_config(folder, "model_type", "gpt2");
  heads_ = config.at("n_head");
  end_of_text_ = config.at("eos_token_id");
  epsilon_ = config.at("layer_norm_epsilon");

  Weights weights(folder, device);
  const std::string root = weights.contains("wte.weight") ? "" : "transformer.";
  words_ = weights.take(root + "wte.weight");
  positions_ = weights.take(root + "wpe.weight");
  final_norm_ = weights.take_affine(root + "ln_f");
  for (int i = 0; i < config.at("n_layer"); ++i) {
    const auto take = [&](const char* name) {
      return weights.take_affine(tensel::str(root, "h.", i, ".", name));
    };
    blocks_.push_back({.attention_norm = take("ln_1"),
                       .query_key_value = take("attn.c_attn"),
                       .attention_output = take("attn.c_proj"),
                       .mlp_norm = take("ln_2"),
                       .expand = take("mlp.c_fc"),
                       .contract = take("mlp.c_proj")});
  }
}

std::vector<int64_t> Gpt2::generate(const std::vector<int64_t>& prompt, int64_t count,
                                    const std::function<void(int64_t)>& on_token) const {
  const int64_t length = std::ssize(prompt);
  TENSEL_CHECK(length > 0, "the prompt is empty");
  TENSEL_CHECK(count <= positions_.size(0) - length, "the prompt's ", length, " tokens and ", count,
               " more do not fit in the model's ", positions_.size(0));
  const Tensor cache =
      words_.new_empty({std::ssize(blocks_), 2, heads_, length + count, words_.size(1) / heads_});
  std::vector<int64_t> tokens;
  for (int64_t i = 0; i < count; ++i) {
    const Tensor logits =
        i == 0 ? next_logits(prompt, 0, cache) : next_logits(tokens.back(), length + i - 1, cache);
    tokens.push_back(logits.argmax().item<int64_t>());
    if (on_token) on_token(tokens.back());
    if (tokens.back() == end_of_text_) break;
  }
  return tokens;
}

Tensor Gpt2::next_logits(tensel::IntList tokens, int64_t past, const Tensor& cache) const {
  const int64_t end = past + tokens.ssize();
  Tensor x = tensel::embedding(words_, tensel::tensor(tokens, words_.device())) +
             positions_.slice(0, past, end);
  for (int64_t i = 0; const Block& block : blocks_) {
    const Tensor projected = apply(block.query_key_value, normalize(x, block.attention_norm));
    const Tensor parts = projected.unflatten(1, {3, heads_, -1}).permute({1, 2, 0, 3});
    const Tensor seen = cache[i++].slice(2, 0, end);
    seen.slice(2, past).copy_(parts.slice(0, 1));
    const Tensor attended =
        tensel::scaled_dot_product_attention(parts[0], seen[0], seen[1], {}, 0.0,
                                             /*is_causal=*/past == 0);
    x += apply(block.attention_output, attended.transpose(0, 1).flatten(1));
    const Tensor hidden = tensel::gelu(apply(block.expand, normalize(x, block.mlp_norm)), "tanh");
    x += apply(block.contract, hidden);
  }
  return tensel::linear(normalize(x.slice(0, -1), final_norm_), words_);
}

Tensor Gpt2::normalize(const Tensor& x, const Affine& norm) const {
  return tensel::layer_norm(x, norm.weight.sizes(), norm.weight, norm.bias, epsilon_);
}

}  // namespace example
