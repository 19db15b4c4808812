#include "tests/fuzz/operators/draw.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>

namespace tensel::fuzz {
namespace {

using Sizes = std::vector<int64_t>;

constexpr int64_t kVastSizes[] = {INT32_MAX,        int64_t{1} << 31, (int64_t{1} << 32) + 1,
                                  int64_t{1} << 61, int64_t{1} << 62, INT64_MAX};
// On both sides of the vector widths and the usual tiles.
constexpr int64_t kSizes[] = {1,  1,  2,  2,  3,  3,  3,  4,  4,  5,  6,  7,  8,  9,
                              12, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65, 97, 129};

ScalarType any_dtype(Dice& dice) {
  if (dice.percent(40)) return dice.pick<ScalarType>({kFloat, kFloat, kDouble, kLong});
  return static_cast<ScalarType>(dice.below(kDtypeCount));
}

Fill any_fill(Dice& dice) {
  if (dice.percent(40)) return dice.pick<Fill>({Fill::Signed, Fill::Fractions, Fill::Extreme});
  return static_cast<Fill>(dice.below(static_cast<int>(Fill::Extreme)));
}

std::vector<Sketch*> sketches_of(Arguments& arguments) {
  std::vector<Sketch*> sketches;
  for (Value& value : arguments) {
    for (Sketch& sketch : value.sketches) sketches.push_back(&sketch);
  }
  return sketches;
}

double elements_of(const Sketch& sketch) {
  double elements = 1;
  for (const int64_t size : sketch.sizes) elements *= static_cast<double>(size);
  return elements;
}

/// Draws the arguments of one call, around one shape and one dtype.
class Drawer {
 public:
  Drawer(const Form& form, Dice& dice, int hostility)
      : form_(form), dice_(dice), hostility_(hostility), dtype_(any_dtype(dice)), sizes_(shape()) {}

  void resemble(const Sketch& sketch) {
    dtype_ = sketch.dtype;
    sizes_ = sketch.sizes;
  }

  Value value(const Parameter& parameter) {
    const std::string_view type = parameter.type;
    Value value;
    if (type == "TensorOptions" || type == "ScalarType") {
      value.number = is_hostile() && dice_.percent(10) ? 200 : index_of(any_dtype(dice_));
      value.text = is_hostile() && dice_.percent(10) ? "cuda" : "cpu";
    } else if (type.ends_with("Tensor") || type == "Storage") {
      value.sketches = {sketch(type)};
    } else if (type.ends_with("TensorList") || type == "Subscript") {
      for (int64_t i = length(); i > 0; --i) {
        const bool is_index = type != "TensorList";
        value.sketches.push_back(sketch(is_index ? index_type() : "Tensor"));
        for (int part = 0; part < 4 && is_index; ++part) value.integers.push_back(integer());
      }
    } else if (!parameter.preset.empty() && dice_.percent(hostility_ > 20 ? 10 : 60)) {
      read_preset(parameter, value);
    } else if (type == "FloatList") {
      for (int64_t i = length(); i > 0; --i) value.reals.push_back(real());
    } else if (type.contains("List")) {
      value.integers = integers(type);
    } else if (type == "str") {
      value.text = parameter.name == "equation" ? equation() : word(parameter);
    } else {
      value.number = number(type);
    }
    value.absent = (parameter.optional || type == "TensorOptions") && dice_.percent(45);
    if (value.absent) value.sketches.clear();
    return value;
  }

 private:
  bool is_hostile() { return dice_.percent(hostility_); }
  int64_t length() { return dice_.pick({0, 1, 1, 1, 2, 2, 2, 2, 3, 4}); }
  int64_t rank() const { return std::ssize(sizes_); }
  const char* index_type() { return dice_.percent(70) ? "IndexTensor" : "MaskTensor"; }

  Sizes shape() {
    Sizes sizes(dice_.pick({0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5}), dice_.pick({2, 2, 3}));
    const bool is_cube = dice_.percent(40);
    for (int64_t& size : sizes) size = is_cube ? size : dice_.pick({1, 2, 2, 3, 3, 4, 5});
    if (!is_hostile()) return sizes;
    if (dice_.percent(30)) {
      const int64_t rank = dice_.pick({31, 62, 63, 64, 64});
      while (std::ssize(sizes) < rank)
        sizes.insert(sizes.begin() + dice_.below(sizes.size() + 1), 1);
    } else if (!sizes.empty()) {
      if (dice_.percent(50)) dice_.one_of(sizes) = dice_.one_of(kVastSizes);
      dice_.one_of(sizes) = 0;
    }
    return sizes;
  }

  Sketch sketch(std::string_view type) {
    Sketch sketch = {dice_.percent(90) ? dtype_ : any_dtype(dice_), sizes_, any_fill(dice_)};
    if (type == "MaskTensor" && !is_hostile()) sketch.dtype = kBool;
    if (type == "IndexTensor" ? !is_hostile() : dice_.percent(4)) {
      sketch.dtype = dice_.percent(85) ? kLong : kInt;
      sketch.fill = dice_.pick<Fill>({Fill::Zeros, Fill::Small, Fill::Small, sketch.fill});
    }
    if (dice_.percent(50)) return sketch;
    Sizes& sizes = sketch.sizes;
    if (sizes.empty() || dice_.percent(30)) {
      sizes = shape();
    } else if (dice_.percent(50)) {
      sizes = {dice_.one_of(sizes)};
    } else if (dice_.percent(70)) {
      sizes.erase(sizes.begin(), sizes.begin() + 1 + dice_.below(rank()));
    } else {
      dice_.one_of(sizes) = 1;
    }
    return sketch;
  }

  int64_t integer() {
    if (is_hostile()) return extreme_integer(dice_);
    if (rank() > 0 && dice_.percent(15)) return dice_.one_of(sizes_);
    return dice_.pick({0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 7, -1, -1, -2});
  }

  int64_t dimension() {
    return is_hostile() ? integer() : dice_.below(2 * std::max<int64_t>(rank(), 1)) - rank();
  }

  double real() {
    return is_hostile() ? extreme_real(dice_) : dice_.pick<double>({0, .25, .5, 1, 1, 2, 3, -1.5});
  }

  Scalar number(std::string_view type) {
    if (type == "int") return integer();
    if (type.ends_with("Dim")) return dimension();
    if (type == "float") return real();
    if (type == "MemoryFormat") return dice_.below(is_hostile() ? 6 : 4);
    if (type == "Device") return is_hostile();
    if (type != "Scalar" || dice_.percent(10)) return dice_.percent(50);
    return dice_.percent(50) ? Scalar(integer()) : Scalar(real());
  }

  Sizes integers(std::string_view type) {
    if (is_hostile() && dice_.percent(20)) return Sizes(dice_.pick({64, 65, 130}), dice_.below(2));
    if (type != "DimList" && dice_.percent(type == "IntListSize" ? 60 : 20)) {
      Sizes sizes = sketch("Tensor").sizes;
      if (!sizes.empty() && dice_.percent(30)) dice_.one_of(sizes) = integer();
      return sizes;
    }
    Sizes list(dice_.percent(20) ? rank() : length(), integer());
    if (type != "DimList" && dice_.percent(30)) return list;
    const bool are_dims = type == "DimList" || dice_.percent(25);
    for (int64_t& item : list) item = are_dims ? dimension() : integer();
    return list;
  }

  std::string word(const Parameter& parameter) {
    if (is_hostile()) return dice_.pick<const char*>({"", " ", "\xff", "none"});
    std::istringstream words(str(form_.words, " ", parameter.preset, " ?"));
    const std::vector<std::string> choices(std::istream_iterator<std::string>(words), {});
    return dice_.one_of(choices);
  }

  std::string equation() {
    std::string text;
    const auto add_term = [&](int64_t letters) {
      if (dice_.percent(20)) text += "...";
      while (letters-- > 0) text += is_hostile() ? dice_.one_of(".,->Z ") : "ijkl"[dice_.below(4)];
    };
    for (int64_t terms = dice_.pick({1, 2, 2, 3}); terms > 0; --terms) {
      add_term(dice_.percent(70) ? rank() : length());
      if (terms > 1) text += ',';
    }
    if (dice_.percent(40)) return text;
    text += "->";
    add_term(length());
    return text;
  }

  static void read_preset(const Parameter& parameter, Value& value) {
    value.text = parameter.preset;
    if (parameter.type == "str") return;
    std::erase_if(value.text, [](char c) { return c == '[' || c == ']' || c == ','; });
    std::istringstream numbers(value.text);
    for (double number = 0; numbers >> number;) {
      value.integers.push_back(static_cast<int64_t>(number));
      value.number = number == std::trunc(number) ? Scalar(value.integers.back()) : Scalar(number);
    }
  }

  const Form& form_;
  Dice& dice_;
  int hostility_;  ///< The percentage of choices that are extreme.
  ScalarType dtype_;
  Sizes sizes_;
};

/// Replaces one size by `change` of it, and at random some or all of those that equal it.
void change_size(Arguments& arguments, Dice& dice, FunctionRef<int64_t(int64_t)> change) {
  std::vector<int64_t*> sizes;
  std::vector<int64_t> positions;
  const bool from_end = dice.percent(50);
  const bool with_lists = dice.percent(50);
  const auto add = [&](Sizes& list) {
    for (int64_t d = 0; d < std::ssize(list); ++d) {
      sizes.push_back(&list[d]);
      positions.push_back(from_end ? std::ssize(list) - d : d);
    }
  };
  for (Sketch* sketch : sketches_of(arguments)) add(sketch->sizes);
  for (Value& value : arguments) {
    if (with_lists) add(value.integers);
  }
  if (sizes.empty()) return;
  const int64_t chosen = dice.below(std::ssize(sizes));
  const int64_t old = *sizes[chosen];
  const int64_t changed = change(old);
  const int64_t reach = dice.below(4);
  for (int64_t i = 0; i < std::ssize(sizes); ++i) {
    const bool follows = reach == 0 || (reach == 1 && dice.percent(40)) ||
                         (reach == 2 && positions[i] == positions[chosen]);
    if (*sizes[i] == old && (i == chosen || follows)) *sizes[i] = changed;
  }
}

void change_sketches(const std::vector<Sketch*>& sketches, Dice& dice) {
  const Sketch model = *dice.one_of(sketches);
  const ScalarType dtype = any_dtype(dice);
  const int64_t change = dice.below(5);
  const int64_t batch = dice.pick({1, 2, 3});
  for (Sketch* sketch : sketches) {
    Sizes& sizes = sketch->sizes;
    const bool is_alike = sizes.size() == model.sizes.size() && dice.percent(85);
    if (change <= 1 && sketch->dtype == model.dtype) sketch->dtype = dtype;
    if (change == 2 && dice.percent(60)) sketch->fill = any_fill(dice);
    if (change == 3 && is_alike && sizes.size() < kMaxRank) sizes.insert(sizes.begin(), batch);
    if (change == 4 && is_alike && !sizes.empty()) sizes.erase(sizes.begin());
  }
}

}  // namespace

int64_t extreme_integer(Dice& dice) {
  const int64_t magnitude =
      dice.percent(65) ? dice.one_of(kVastSizes) : dice.pick({63, 64, 65, 128, 256, 1000});
  return (dice.percent(65) ? magnitude : -magnitude) - dice.pick({0, 0, 1});
}

double extreme_real(Dice& dice) {
  using Limits = std::numeric_limits<double>;
  const double magnitude = dice.pick<double>(
      {0, Limits::quiet_NaN(), Limits::quiet_NaN(), Limits::infinity(), Limits::infinity(),
       Limits::max(), Limits::denorm_min(), 0x1p63, 0x1p31, 1e-40, 1e-10, 1e18, 3e38, 65504, 100});
  return dice.percent(60) ? magnitude : -magnitude;
}

Arguments draw_arguments(const Form& form, Dice& dice) {
  Drawer drawer(form, dice, dice.pick<int>({0, 0, 5, 20}));
  Arguments arguments;
  for (const Parameter& parameter : form.parameters) arguments.push_back(drawer.value(parameter));
  return arguments;
}

void mutate(const Form& form, Arguments& arguments, Dice& dice) {
  for (int64_t steps = dice.pick({1, 1, 1, 2, 2, 3}); steps > 0; --steps) {
    const std::vector<Sketch*> sketches = sketches_of(arguments);
    const int64_t choice = dice.below(100);
    if (choice < 45 || sketches.empty()) {
      Drawer drawer(form, dice, dice.pick<int>({0, 0, 30, 90}));
      if (!sketches.empty()) drawer.resemble(*dice.one_of(sketches));
      const int64_t position = dice.below(std::ssize(arguments));
      arguments[position] = drawer.value(form.parameters[position]);
    } else if (choice < 70) {
      change_size(arguments, dice, [&](int64_t) { return dice.one_of(kSizes); });
    } else if (choice < 75) {
      change_size(arguments, dice, [](int64_t) { return 0; });
      if (dice.percent(40)) continue;
      change_size(arguments, dice, [&](int64_t) { return dice.one_of(kVastSizes); });
    } else {
      change_sketches(sketches, dice);
    }
  }
}

void enlarge(Arguments& arguments, double elements, Dice& dice) {
  const int64_t steps = dice.pick({1, 1, 2, 3});
  const double factor = std::pow(elements / std::max(largest_tensor(arguments), 1.0), 1.0 / steps);
  for (int64_t step = 0; step < steps; ++step) {
    // A size that occurs twice in a tensor may grow only by the root.
    for (double power = 1; power < 5; ++power) {
      Arguments larger = arguments;
      change_size(larger, dice, [&](int64_t size) {
        const double wanted = static_cast<double>(size) * std::pow(factor, 1 / power);
        return std::abs(wanted) < 0x1p63 ? static_cast<int64_t>(wanted) : size;
      });
      if (largest_tensor(larger) > 1.01 * elements) continue;
      arguments = std::move(larger);
      break;
    }
  }
}

double largest_tensor(const Arguments& arguments) {
  double largest = 0;
  for (const Value& value : arguments) {
    for (const Sketch& sketch : value.sketches) largest = std::max(largest, elements_of(sketch));
  }
  return largest;
}

}  // namespace tensel::fuzz
