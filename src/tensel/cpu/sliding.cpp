#include "tensel/cpu/sliding.h"

#include <numeric>

#include "tensel/cpu/buffer.h"
#include "tensel/runtime/parallel.h"

namespace tensel::cpu {
namespace {

// A tile's input fits L1, unless that would leave too few outputs to keep the kernels busy.
constexpr int64_t kTileElements = 8192;
constexpr int64_t kLongLine = 256;
constexpr int64_t kMostTileElements = 1 << 18;

/// How a tile's input is laid out along one axis. A track holds what one tap reads. Taps whose
/// reads overlap share a track, each starting `shift` further along it.
struct Tracks {
  Tracks(const Axis& axis, int64_t outputs) : count(axis.taps), length(outputs) {
    const int64_t common = std::gcd(axis.stride, axis.dilation);
    if (axis.dilation / common >= outputs || axis.stride / common >= axis.taps) return;
    count = axis.stride / common;
    shift = axis.dilation / common;
    length += (axis.taps - 1) / count * shift;
  }

  int64_t elements() const { return checked_mul(count, length); }

  int64_t count;
  int64_t length;
  int64_t shift = 0;
};

/// The outputs of a tile along each dimension.
struct TileSize {
  int64_t groups;
  int64_t rows;
  int64_t columns;
};

/// No result depends on the choice.
TileSize choose_tile(const Window& window, const Images& output, const Images& input,
                     int64_t groups) {
  const int64_t members = input.channels / groups;
  // Interleaved channels are transposed a few cache lines at a time.
  const int64_t least_groups =
      input.channel_stride == 1 ? std::min(groups, ceil_div(32, members)) : 1;
  TileSize tile{least_groups, window.y.output, window.x.output};
  const auto staged = [&] {
    return checked_mul(checked_mul(tile.groups * members, Tracks(window.y, tile.rows).elements()),
                       Tracks(window.x, tile.columns).elements());
  };
  const auto pixels = [&] { return tile.rows * tile.columns; };
  // Neighbouring tiles overlap, so a tile keeps several times as many rows as it shares.
  const int64_t least_rows = 4 * (Tracks(window.y, tile.rows).length - tile.rows) + 1;
  const auto halve = [&] {
    int64_t& size = tile.rows > (tile.columns <= 256 ? 1 : least_rows) ? tile.rows : tile.columns;
    size = ceil_div(size, 2);
  };
  const int64_t budget = kTileElements * ceil_div(least_groups, 8);
  while (pixels() > 1 && staged() > (pixels() > 2 * kLongLine ? budget : kMostTileElements))
    halve();
  // Many filters make a tile's output much larger than its input.
  while (pixels() > 2 * kLongLine && pixels() * (output.channels / groups) > 4 * kTileElements)
    halve();
  const int64_t elements = staged();
  const int64_t repeats =
      std::max({kTileElements / elements,
                std::min(kMostTileElements / elements, kLongLine / pixels()), int64_t{1}});
  tile.groups = std::min(groups, tile.groups * repeats);

  if (elements * (output.channels / groups) < kGrainSize) return tile;
  const auto tasks = [&] {
    return output.samples * ceil_div(groups, tile.groups) * ceil_div(output.height, tile.rows) *
           ceil_div(output.width, tile.columns);
  };
  while (pixels() >= kLongLine / 2 && tasks() < available_threads()) halve();
  return tile;
}

/// One thread's copy of a tile's input.
class Stage {
 public:
  Stage(const Images& input, const Window& window, const TileSize& tile, int64_t members,
        ScalarType dtype, const Scalar& fill)
      : input_(input),
        window_(window),
        dtype_(dtype),
        y_(window.y, tile.rows),
        x_(window.x, tile.columns),
        track_size_(tile.groups * members * plane_size()),
        memory_(checked_mul(track_size_ * y_.count * x_.count, element_size(dtype))),
        starts_{0, checked_mul(members, window.taps())},
        indices_(starts_[1]) {
    fill.store(&fill_, dtype);
    const auto is_whole = [](const Axis& axis, const Tracks& tracks, int64_t outputs) {
      return axis.stride == 1 && axis.padding == 0 && outputs == axis.output && tracks.count == 1 &&
             tracks.length == axis.input;
    };
    is_ready_ = is_whole(window.y, y_, tile.rows) && is_whole(window.x, x_, tile.columns) &&
                input.dtype == dtype && input.has_flat_planes() && input.pixel_stride() == 1 &&
                (input.channels == 1 || input.channel_stride == plane_size());
    int64_t* index = indices_.data();
    for (int64_t ty = 0; ty < window.y.taps; ++ty) {
      const int64_t row =
          ty % y_.count * x_.count * track_size_ + ty / y_.count * y_.shift * pitch();
      for (int64_t tx = 0; tx < window.x.taps; ++tx) {
        *index++ = row + tx % x_.count * track_size_ + tx / x_.count * x_.shift;
      }
    }
    for (int64_t t = window.taps(); t < starts_[1]; ++t) {
      indices_[t] = indices_[t - window.taps()] + plane_size();
    }
  }

  int64_t pitch() const { return x_.length; }
  int64_t plane_size() const { return y_.length * x_.length; }

  /// The taps of the outputs from (`row`, `column`) on.
  Taps taps(void* out, int64_t length, int64_t sample, Span channels, int64_t row, int64_t column) {
    if (!is_ready_) load(sample, channels, row, column);
    const char* in = is_ready_ ? input_.at(sample, channels.first) : memory_.data();
    return {out, in, length, 1, starts_, indices_.data()};
  }

 private:
  void load(int64_t sample, Span channels, int64_t row, int64_t column) {
    // The padding stays in place while only the channels change.
    const bool moved = row != row_ || column != column_;
    row_ = row;
    column_ = column;
    const int64_t track_bytes = track_size_ * element_size(dtype_);
    const Span all_columns{column, column + x_.length};
    // Where tracks hold adjacent elements, they are faster to transpose together than one by one.
    Span shared{};
    if (window_.x.dilation == 1 && input_.column_stride == 1 && x_.count > 1 &&
        (x_.count >= 4 || x_.length >= 256))
      shared = window_.x.inside(x_.count - 1, window_.x.inside(0, all_columns));
    for (int64_t ty = 0; ty < y_.count; ++ty) {
      const Span rows = window_.y.inside(ty, {row, row + y_.length});
      const auto copy = [&](int64_t tx, Span columns, bool together) {
        if (rows.size() == 0 || columns.size() == 0) return;
        char* corner =
            &memory_[(ty * x_.count + tx) * track_bytes] +
            ((rows.first - row) * pitch() + columns.first - column) * element_size(dtype_);
        Box source = input_.box(sample, channels.first, window_.y.position(rows.first, ty),
                                window_.x.position(columns.first, tx));
        source.strides[1] = window_.y.step(input_.row_stride);
        source.strides[2] = window_.x.step(input_.column_stride);
        if (together)
          return copy_all_tracks(corner, source, channels.size(), rows.size(), columns.size());
        convert_box({corner, dtype_, {plane_size(), pitch(), 1}}, source,
                    {channels.size(), rows.size(), columns.size()});
      };
      for (int64_t tx = 0; tx < x_.count; ++tx) {
        const Span columns = window_.x.inside(tx, all_columns);
        if (moved && rows.size() * columns.size() < plane_size()) {
          convert_matrix({&memory_[(ty * x_.count + tx) * track_bytes], 0, 1}, dtype_,
                         {&fill_, 0, 0}, dtype_, 1, track_size_);
        }
        if (shared.size() == 0) {
          copy(tx, columns, false);
        } else {
          copy(tx, {columns.first, shared.first}, false);
          copy(tx, {shared.last, columns.last}, false);
        }
      }
      copy(0, shared, true);
    }
  }

  void copy_all_tracks(char* corner, Box source, int64_t channels, int64_t rows,
                       int64_t columns) const {
    source.strides[0] = 1;
    for (int64_t c = 0; c < channels; ++c, corner += plane_size() * element_size(dtype_)) {
      convert_box({corner, dtype_, {track_size_, pitch(), 1}}, source, {x_.count, rows, columns});
      source.data =
          static_cast<char*>(source.data) + input_.channel_stride * element_size(input_.dtype);
    }
  }

  const Images& input_;
  const Window& window_;
  ScalarType dtype_;
  Tracks y_;
  Tracks x_;
  int64_t track_size_;
  Scratch<char> memory_;
  int64_t starts_[2];
  Scratch<int64_t> indices_;
  bool is_ready_;  // Whether the input is laid out as its copy would be.
  int64_t fill_ = 0;
  int64_t row_ = -1;
  int64_t column_ = -1;
};

/// Some rows of a sample as pixels of adjacent channels in a dtype: its own, or else a copy.
class PixelBand {
 public:
  PixelBand(const Images& images, ScalarType dtype)
      : images_(images), is_copy_(images.dtype != dtype || images.channel_stride != 1) {
    box_.dtype = dtype;
    box_.strides = {1, images.width * images.channels, images.channels};
  }

  void move_to(int64_t sample, Span rows) {
    rows_ = rows;
    own_ = images_.box(sample, 0, rows.first, 0);
    if (!is_copy_) box_ = own_;
    if (is_copy_)
      box_.data = memory_.reserve(rows.size() * box_.strides[1] * element_size(box_.dtype));
  }
  void load() const {
    if (is_copy_) convert_box(box_, own_, {images_.channels, rows_.size(), images_.width});
  }
  void store() const {
    if (is_copy_) convert_box(own_, box_, {images_.channels, rows_.size(), images_.width});
  }

  int64_t pixel_stride() const { return box_.strides[2]; }
  int64_t distance(int64_t rows, int64_t columns) const {
    return rows * box_.strides[1] + columns * pixel_stride();
  }
  char* at(int64_t row, int64_t column) const {
    return static_cast<char*>(box_.data) +
           distance(row - rows_.first, column) * element_size(box_.dtype);
  }

 private:
  const Images& images_;
  bool is_copy_;
  Span rows_{};
  Box own_{};
  Box box_{};
  Buffer memory_;
};

}  // namespace

void slide(const Images& output, const Images& input, const Window& window, int64_t groups,
           ScalarType dtype, const Scalar& fill, FunctionRef<void(const SlidingTile&)> kernel) {
  const int64_t members = input.channels / groups;
  const int64_t results = output.channels / groups;
  const TileSize most = choose_tile(window, output, input, groups);
  const EvenParts group_tiles(groups, most.groups);
  const EvenParts row_tiles(output.height, most.rows);
  const EvenParts column_tiles(output.width, most.columns);
  const TileSize size{group_tiles.step, row_tiles.step, column_tiles.step};
  const int64_t plane_tiles = row_tiles.count * column_tiles.count;
  const int64_t work = std::min(size.groups * results * size.rows * size.columns, kGrainSize) *
                       (2 + std::min(checked_mul(members, window.taps()), kGrainSize) / 2);
  const int64_t tasks = output.samples * plane_tiles * group_tiles.count;
  // Long single rows are computed in their place, if they follow one another there.
  const bool in_place =
      output.height == 1 && size.columns >= 64 && output.dtype == dtype &&
      output.column_stride == 1 &&
      (size.groups * results == 1 || (size.columns == output.channel_stride && results == 1));
  parallel_for(0, tasks, grain_for(work), [&](int64_t first, int64_t last) {
    Stage stage(input, window, size, members, dtype, fill);
    const int64_t pitch = stage.pitch();
    const int64_t plane_size = stage.plane_size();
    const Scratch<char> out(size.groups * results * plane_size * element_size(dtype));
    for (int64_t task = first; task < last; ++task) {
      const int64_t sample = task / group_tiles.count / plane_tiles;
      const int64_t place = task / group_tiles.count % plane_tiles;
      const Span some = group_tiles[task % group_tiles.count];
      const Span rows = row_tiles[place / column_tiles.count];
      const Span columns = column_tiles[place % column_tiles.count];
      const Box target = output.box(sample, some.first * results, rows.first, columns.first);
      const int64_t length = (rows.size() - 1) * pitch + columns.size();
      const Taps taps =
          stage.taps(in_place ? target.data : out.data(), length, sample,
                     {some.first * members, some.last * members}, rows.first, columns.first);
      kernel(
          {taps, sample, some, rows, columns, pitch, plane_size, in_place ? length : plane_size});
      if (in_place) continue;
      convert_box(target, {out.data(), dtype, {plane_size, pitch, 1}},
                  {some.size() * results, rows.size(), columns.size()});
    }
  });
}

bool has_long_pixels(const Images& output, const Images& input) {
  return input.channel_stride == 1 && output.channel_stride == 1 && input.channels >= 8 &&
         output.channels == input.channels;
}

void slide_over_pixels(const Images& output, const Images& input, const Window& window,
                       ScalarType dtype, FunctionRef<void(const PixelRun&)> kernel) {
  const Axis& y = window.y;
  const Axis& x = window.x;
  const Span whole = x.inside(x.taps - 1, x.inside(0));
  const int64_t most_taps = std::min(y.taps, y.input) * std::min(x.taps, x.input);
  const int64_t length = output.width * output.channels;
  const int64_t band = std::max<int64_t>(kTileElements / length, 8);
  const int64_t grain = grain_for(length * std::min(most_taps / 2 + 1, kGrainSize));
  parallel_for(0, output.samples * output.height, grain, [&](int64_t line, int64_t last) {
    const Scratch<int64_t> offsets(most_taps);
    const Scratch<int64_t> numbers(most_taps);
    PixelBand in(input, dtype);
    PixelBand out(output, dtype);
    // Their offsets are from the first.
    const auto list_taps = [&](Span ys, Span xs) {
      int64_t count = 0;
      for (int64_t ty = ys.first; ty < ys.last; ++ty) {
        for (int64_t tx = xs.first; tx < xs.last; ++tx, ++count) {
          offsets[count] = in.distance((ty - ys.first) * y.dilation, (tx - xs.first) * x.dilation);
          numbers[count] = ty * x.taps + tx;
        }
      }
      return count;
    };
    while (line < last) {
      const int64_t sample = line / output.height;
      const int64_t first = line % output.height;
      const Span rows{first, std::min({first + band, first + last - line, output.height})};
      line += rows.size();
      const int64_t top = std::clamp<int64_t>(y.position(first, 0), 0, y.input - 1);
      in.move_to(sample,
                 {top, std::clamp(y.position(rows.last - 1, y.taps - 1) + 1, top, y.input)});
      in.load();
      out.move_to(sample, rows);
      for (int64_t column = 0, count = 0; column < output.width; column += count) {
        count = column == whole.first ? std::max<int64_t>(whole.size(), 1) : 1;
        const Span xs = x.taps_inside(column);
        Span listed{-1, -1};
        int64_t starts[2] = {};
        Taps taps{nullptr, nullptr, output.channels, count, starts, offsets.data()};
        taps.advance = x.step(in.pixel_stride());
        for (int64_t row = rows.first; row < rows.last; ++row) {
          const Span ys = y.taps_inside(row);
          if (std::exchange(listed, ys) != ys) starts[1] = list_taps(ys, xs);
          taps.out = out.at(row, column);
          taps.in = starts[1] == 0 ? in.at(top, 0)
                                   : in.at(y.position(row, ys.first), x.position(column, xs.first));
          kernel({taps, numbers.data(), sample, row, column});
        }
      }
      out.store();
    }
  });
}

}  // namespace tensel::cpu
