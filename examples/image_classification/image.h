#pragma once

#include <tensel/tensel.h>

#include <filesystem>

namespace example {

/// Decodes a JPEG or PNG file to uint8 [height, width, RGB]. Ignores alpha and EXIF orientation.
tensel::Tensor read_image(const std::filesystem::path& path);

}  // namespace example
