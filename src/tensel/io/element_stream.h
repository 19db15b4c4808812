#pragma once

#include <string_view>
#include <vector>

#include "tensel/io/output_file.h"
#include "tensel/ops/tensor.h"

namespace tensel::io {

/// A tensor's bytes in row-major order, piece by piece, so that a strided tensor or one on a GPU
/// is saved without a copy of its whole size.
class ElementStream {
 public:
  explicit ElementStream(const Tensor& tensor) {
    if (tensor.numel() > 0) pending_.push_back(tensor);
  }

  /// The next piece, valid until the next call. Empty at the end.
  std::string_view next() {
    while (!pending_.empty()) {
      piece_ = std::move(pending_.back());
      pending_.pop_back();
      if (piece_.nbytes() <= kLargestCopy || (piece_.is_cpu() && piece_.is_contiguous())) {
        piece_ = piece_.contiguous().cpu();
        return {piece_.impl().data(), piece_.nbytes()};
      }
      const Tensor rows = piece_.squeeze();
      pending_.push_back(rows.slice(0, rows.size(0) / 2));
      pending_.push_back(rows.slice(0, 0, rows.size(0) / 2));
    }
    piece_.reset();
    return {};
  }

  void write_to(OutputFile& file) {
    for (std::string_view piece = next(); !piece.empty(); piece = next()) file.write(piece);
  }

 private:
  static constexpr size_t kLargestCopy = 4 << 20;

  /// The last comes first.
  std::vector<Tensor> pending_;
  Tensor piece_;
};

}  // namespace tensel::io
