#include "image.h"

#include <png.h>
#include <turbojpeg.h>

#include <memory>

#include "common/model_folder.h"

namespace example {
namespace {

/// A small file can claim any size.
constexpr int64_t kMostPixels = 200'000'000;

tensel::Tensor allocate_pixels(int64_t height, int64_t width, int64_t channels) {
  TENSEL_CHECK(height * width <= kMostPixels, width, " x ", height,
               " pixels are over the limit of ", kMostPixels);
  return tensel::empty({height, width, channels}, tensel::kByte);
}

tensel::Tensor decode_jpeg(const std::string& file) {
  const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
  const auto check = [&](int status) { TENSEL_CHECK(status == 0, tjGetErrorStr2(decoder.get())); };
  const auto* bytes = reinterpret_cast<const unsigned char*>(file.data());
  int width = 0;
  int height = 0;
  int subsampling = 0;
  int color_space = 0;
  check(tjDecompressHeader3(decoder.get(), bytes, file.size(), &width, &height, &subsampling,
                            &color_space));
  TENSEL_CHECK(color_space != TJCS_CMYK && color_space != TJCS_YCCK,
               "it is CMYK; convert it to RGB");
  tensel::Tensor pixels = allocate_pixels(height, width, 3);
  check(tjDecompress2(decoder.get(), bytes, file.size(), pixels.data_ptr<uint8_t>(), width, 0,
                      height, TJPF_RGB, TJFLAG_ACCURATEDCT));
  return pixels;
}

tensel::Tensor decode_png(const std::string& file) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  const std::unique_ptr<png_image, void (*)(png_imagep)> cleanup(&image, png_image_free);
  TENSEL_CHECK(png_image_begin_read_from_memory(&image, file.data(), file.size()), image.message);
  image.format = PNG_FORMAT_RGBA;
  image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  const tensel::Tensor pixels = allocate_pixels(image.height, image.width, 4);
  TENSEL_CHECK(png_image_finish_read(&image, nullptr, pixels.data_ptr(), 0, nullptr),
               image.message);
  return pixels.slice(2, 0, 3);
}

}  // namespace

tensel::Tensor read_image(const std::filesystem::path& path) {
  const std::string file = read_file(path);
  try {
    if (file.starts_with("\xff\xd8")) return decode_jpeg(file);
    TENSEL_CHECK(file.starts_with("\x89PNG"), "it is neither a JPEG nor a PNG image");
    return decode_png(file);
  } catch (const tensel::Error& error) {
    TENSEL_FAIL("cannot decode ", path.string(), ": ", error.what());
  }
}

}  // namespace example
