#include "sentence_encoder.h"

namespace example {

using tensel::Tensor;

namespace {

/// Enough rows for efficient matrix products, and few enough to stay in cache.
constexpr size_t kBatchTokens = 512;

Tensor apply(const Affine& layer, const Tensor& x) {
  return tensel::linear(x, layer.weight, layer.bias);
}

}  // namespace

SentenceEncoder::SentenceEncoder(const std::filesystem::path& folder, tensel::Device device)
    : tokenizer_(folder / "vocab.txt"),
      token_limit_(read_json(folder / "sentence_bert_config.json").at("max_seq_length")) {
  const nlohmann::json config = read_config(folder, "model_type", "bert");
  heads_ = config.at("num_attention_heads");
  epsilon_ = config.at("layer_norm_eps");

  Weights weights(folder, device);
  words_ = weights.take("embeddings.word_embeddings.weight");
  // Every token is of type 0.
  positions_ = weights.take("embeddings.position_embeddings.weight") +
               weights.take("embeddings.token_type_embeddings.weight")[0];
  embedding_norm_ = weights.take_affine("embeddings.LayerNorm");
  for (int i = 0; i < config.at("num_hidden_layers"); ++i) {
    const auto take = [&](const char* name) {
      return weights.take_affine(tensel::str("encoder.layer.", i, ".", name));
    };
    const Affine query = take("attention.self.query");
    const Affine key = take("attention.self.key");
    const Affine value = take("attention.self.value");
    layers_.push_back({.query_key_value = {tensel::cat({query.weight, key.weight, value.weight}),
                                           tensel::cat({query.bias, key.bias, value.bias})},
                       .attention_output = take("attention.output.dense"),
                       .attention_norm = take("attention.output.LayerNorm"),
                       .expand = take("intermediate.dense"),
                       .contract = take("output.dense"),
                       .output_norm = take("output.LayerNorm")});
  }
}

Tensor SentenceEncoder::embed(const std::vector<std::string>& sentences) const {
  std::vector<Tensor> embeddings;
  Batch batch;
  for (const std::string& sentence : sentences) {
    if (batch.tokens.size() >= kBatchTokens)
      embeddings.push_back(embed_batch(std::exchange(batch, {})));
    int64_t position = 0;
    for (const int64_t token : tokenizer_.encode(sentence, token_limit_)) {
      batch.tokens.push_back(token);
      batch.positions.push_back(position++);
    }
    batch.lengths.push_back(position);
  }
  embeddings.push_back(embed_batch(batch));
  return tensel::cat(embeddings);
}

Tensor SentenceEncoder::embed_batch(const Batch& batch) const {
  const tensel::Device device = words_.device();
  Tensor x = tensel::embedding(words_, tensel::tensor(batch.tokens, device)) +
             tensel::embedding(positions_, tensel::tensor(batch.positions, device));
  x = normalize(x, embedding_norm_);
  for (const Layer& layer : layers_) {
    const Tensor attended = attend(apply(layer.query_key_value, x), batch);
    x = normalize(x + apply(layer.attention_output, attended), layer.attention_norm);
    const Tensor hidden = tensel::gelu(apply(layer.expand, x));
    x = normalize(x + apply(layer.contract, hidden), layer.output_norm);
  }
  std::vector<Tensor> means;
  for (const Tensor& sentence : x.split(batch.lengths)) means.push_back(sentence.mean(0));
  const Tensor pooled = tensel::stack(means);
  return pooled * (pooled * pooled).sum(1, true).rsqrt();
}

/// Each sentence attends to itself alone.
Tensor SentenceEncoder::attend(const Tensor& query_key_value, const Batch& batch) const {
  std::vector<Tensor> attended;
  for (const Tensor& sentence : query_key_value.split(batch.lengths)) {
    const Tensor parts = sentence.unflatten(1, {3, heads_, -1}).permute({1, 2, 0, 3});
    attended.push_back(
        tensel::scaled_dot_product_attention(parts[0], parts[1], parts[2]).transpose(0, 1));
  }
  return tensel::cat(attended).flatten(1);
}

Tensor SentenceEncoder::normalize(const Tensor& x, const Affine& norm) const {
  return tensel::layer_norm(x, norm.weight.sizes(), norm.weight, norm.bias, epsilon_);
}

}  // namespace example
