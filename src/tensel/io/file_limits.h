// What a file may ask of its reader. docs/files.md lists these.
#pragma once

#include <cstdint>

namespace tensel::io {

/// Of a safetensors header, an index or a pickle.
inline constexpr int64_t kMaxHeaderBytes = 100'000'000;
inline constexpr int64_t kMaxNpyHeaderBytes = 1'000'000;
inline constexpr int64_t kMaxNesting = 100;
/// Tensors in a file, or entries in a zip archive.
inline constexpr int64_t kMaxEntries = 1'000'000;
/// Numbers, strings and containers in a JSON text or a pickle.
inline constexpr int64_t kMaxValues = 20'000'000;
/// Of a zip entry over its compressed size. Deflate cannot do better than 1032.
inline constexpr int64_t kMaxExpansion = 1100;
/// Of a checkpoint's flattened keys over its pickle, in which one container can appear many times.
inline constexpr int64_t kMaxKeyExpansion = 100;

}  // namespace tensel::io
