#include "tensel/cpu/matrix_iterations.h"

#include <cfloat>
#include <cmath>

namespace tensel::cpu {
namespace {

/// Sets the rotation that turns (x, y) into (length, 0), and returns that length.
TENSEL_ALWAYS_INLINE double aim(Rotation& rotation, double x, double y) {
  const double square = x * x + y * y;
  if (square < 0x1p-900) [[unlikely]] {
    const double length = std::hypot(x * 0x1p400, y * 0x1p400);
    rotation = length == 0 ? Rotation{1, 0} : Rotation{x * 0x1p400 / length, y * 0x1p400 / length};
    return length * 0x1p-400;
  }
  // Every step waits for this, so the division and the root run side by side.
  const double inverse = 1 / square;
  const double length = std::sqrt(square);
  rotation = {x * inverse * length, y * inverse * length};
  return length;
}

/// The eigenvalue of [[a, b], [b, c]] that is nearer to c.
double wilkinson_shift(double a, double b, double c) {
  const double gap = (a - c) / 2;
  const double run = gap + std::copysign(std::sqrt(gap * gap + b * b), gap);
  return run == 0 ? c : c - b * b / run;
}

/// Calls `sweep(first, last)` on the lowest block that is not yet diagonal, until there is none.
bool deflate(const NarrowBand& band, FunctionRef<void(int64_t, int64_t)> sweep) {
  // A value takes about two sweeps. A stubborn one is then found only to the precision of the
  // largest.
  constexpr int kPatience = 12;
  constexpr int kMostSweeps = 200;
  const auto [d, e, size, epsilon] = band;
  int sweeps = 0;
  for (int64_t last = size - 1; last > 0;) {
    const double floor = sweeps < kPatience ? 0x1p-200 : epsilon;
    int64_t first = last;
    while (first > 0 && std::abs(e[first - 1]) >
                            floor + epsilon / 4 * (std::abs(d[first - 1]) + std::abs(d[first]))) {
      --first;
    }
    if (first > 0) e[first - 1] = 0;
    if (first == last) {
      --last;
      sweeps = 0;
      continue;
    }
    if (++sweeps > kMostSweeps) return false;
    sweep(first, last);
  }
  return true;
}

/// A sweep with no shift, after Demmel and Kahan. It moves a zero on the diagonal to the end.
void sweep_unshifted(double* d, double* e, int64_t count, Rotation* left, Rotation* right) {
  Rotation across{1, 0};
  Rotation down{1, 0};
  for (int64_t i = 0; i < count; ++i) {
    const double length = aim(across, d[i] * across.cosine, e[i]);
    if (i > 0) e[i - 1] = down.sine * length;
    d[i] = aim(down, down.cosine * length, d[i + 1] * across.sine);
    right[i] = across;
    left[i] = down;
  }
  const double corner = d[count] * across.cosine;
  d[count] = corner * down.cosine;
  e[count - 1] = corner * down.sine;
}

/// Golub and Kahan's sweep, which chases a bulge down the diagonal.
void sweep_shifted(double* d, double* e, int64_t count, Rotation* left, Rotation* right) {
  const auto square = [](double x) { return x * x; };
  const double shift =
      wilkinson_shift(square(d[count - 1]) + (count > 1 ? square(e[count - 2]) : 0),
                      d[count - 1] * e[count - 1], square(d[count]) + square(e[count - 1]));
  double head = square(d[0]) - shift;
  double bulge = d[0] * e[0];
  double on = d[0];
  double beside = e[0];
  for (int64_t i = 0; i < count; ++i) {
    Rotation across, down;
    const double length = aim(across, head, bulge);
    if (i > 0) e[i - 1] = length;
    const double upper = across.cosine * beside - across.sine * on;
    const double lower = across.cosine * d[i + 1];
    d[i] = aim(down, across.cosine * on + across.sine * beside, across.sine * d[i + 1]);
    head = down.cosine * upper + down.sine * lower;
    on = down.cosine * lower - down.sine * upper;
    const double next = i + 1 < count ? e[i + 1] : 0;
    bulge = down.sine * next;
    beside = down.cosine * next;
    right[i] = across;
    left[i] = down;
  }
  e[count - 1] = head;
  d[count] = on;
}

}  // namespace

bool diagonalise_symmetric(const NarrowBand& band, Turn vectors) {
  const Scratch<Rotation> rotations(band.size);
  double* d = band.diagonal;
  double* e = band.beside;
  return deflate(band, [&](int64_t first, int64_t last) {
    double head = d[first] - wilkinson_shift(d[last - 1], e[last - 1], d[last]);
    double bulge = e[first];
    double on = d[first];
    double beside = e[first];
    for (int64_t i = first; i < last; ++i) {
      Rotation turn;
      const double length = aim(turn, head, bulge);
      if (i > first) e[i - 1] = length;
      const double lever = (d[i + 1] - on) * turn.sine + 2 * beside * turn.cosine;
      d[i] = on + turn.sine * lever;
      on = d[i + 1] - turn.sine * lever;
      head = turn.cosine * lever - beside;
      const double next = i + 1 < last ? e[i + 1] : 0;
      bulge = turn.sine * next;
      beside = turn.cosine * next;
      rotations[i] = turn;
    }
    e[last - 1] = head;
    d[last] = on;
    vectors(first, last - first, &rotations[first]);
  });
}

bool diagonalise_upper(const NarrowBand& band, Turn left, Turn right) {
  const Scratch<Rotation> lefts(band.size);
  const Scratch<Rotation> rights(band.size);
  return deflate(band, [&](int64_t first, int64_t last) {
    double* d = band.diagonal + first;
    double* e = band.beside + first;
    const int64_t count = last - first;
    double least = std::abs(d[count]);
    double most = least;
    for (int64_t i = 0; i < count; ++i) {
      least = std::min(least, std::abs(d[i]));
      most = std::max({most, std::abs(d[i]), std::abs(e[i])});
    }
    // A shift does not get past an element that is nearly zero.
    (least <= DBL_EPSILON * most ? sweep_unshifted : sweep_shifted)(d, e, count, lefts.data(),
                                                                    rights.data());
    left(first, count, lefts.data());
    right(first, count, rights.data());
  });
}

}  // namespace tensel::cpu
