// A BERT model with mean pooling, such as sentence-transformers/all-MiniLM-L6-v2.
#pragma once

#include "common/model_folder.h"
#include "word_piece.h"

namespace example {

class SentenceEncoder {
 public:
  inline static const std::vector<std::string> kFiles = {"config.json", "sentence_bert_config.json",
                                                         "vocab.txt", "model.safetensors"};

  explicit SentenceEncoder(const std::filesystem::path& folder,
                           tensel::Device device = tensel::kCPU);

  /// A row of unit length for each of at least one sentence, on the model's device.
  tensel::Tensor embed(const std::vector<std::string>& sentences) const;

 private:
  struct Layer {
    Affine query_key_value, attention_output, attention_norm, expand, contract, output_norm;
  };
  /// Sentences laid end to end, so that no work goes on padding.
  struct Batch {
    std::vector<int64_t> tokens, positions, lengths;
  };

  tensel::Tensor embed_batch(const Batch& batch) const;
  tensel::Tensor attend(const tensel::Tensor& query_key_value, const Batch& batch) const;
  tensel::Tensor normalize(const tensel::Tensor& x, const Affine& norm) const;

  WordPiece tokenizer_;
  size_t token_limit_;
  int64_t heads_;
  double epsilon_;
  tensel::Tensor words_, positions_;
  Affine embedding_norm_;
  std::vector<Layer> layers_;
};

}  // namespace example
