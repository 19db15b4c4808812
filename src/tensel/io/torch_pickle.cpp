#include "tensel/io/torch_pickle.h"

#include <algorithm>
#include <optional>

#include "tensel/core/geometry.h"
#include "tensel/io/file_errors.h"
#include "tensel/io/file_limits.h"
#include "tensel/io/pickle.h"

namespace tensel::io {
namespace {

using Kind = PickleValue::Kind;
using Arguments = std::vector<PickleValue*>;

constexpr std::string_view kRebuildTensor = "torch._utils._rebuild_tensor";
constexpr std::string_view kRebuildTensorV2 = "torch._utils._rebuild_tensor_v2";
constexpr std::string_view kRebuildParameter = "torch._utils._rebuild_parameter";
constexpr std::string_view kRebuildParameterWithState =
    "torch._utils._rebuild_parameter_with_state";
/// For a tensor with Python attributes.
constexpr std::string_view kRebuildFromType = "torch._tensor._rebuild_from_type_v2";

constexpr std::string_view kKnownNames[] = {
    kRebuildTensor, kRebuildTensorV2, kRebuildParameter, kRebuildParameterWithState,
    kRebuildFromType, kOrderedDict, "torch.Tensor", "torch.Size", "torch.device",
    // These come before a dtype that tensel lacks, whose name makes the better message.
    "torch._utils._rebuild_tensor_v3", "torch.storage.UntypedStorage"};

/// The dtype whose storage class ("torch.FloatStorage") this is.
std::optional<ScalarType> storage_dtype(std::string_view name) {
  for (int i = 0; i < kDtypeCount; ++i) {
    const auto dtype = static_cast<ScalarType>(i);
    if (name == std::string("torch.") + toString(dtype) + "Storage") return dtype;
  }
  return std::nullopt;
}

bool is_dtype_name(std::string_view name) {
  return std::ranges::any_of(detail::kDtypeInfo, [&](const detail::DtypeInfo& info) {
    return name == std::string("torch.") + info.name;
  });
}

void check_name(std::string_view name) {
  if (std::ranges::count(kKnownNames, name) > 0 || storage_dtype(name) || is_dtype_name(name))
    return;
  if (name.starts_with("torch.Complex")) refuse_stored_dtype(quote(name) + " (complex)");
  for (const char* prefix : {"torch.uint", "torch.float", "torch.complex", "torch.bits"}) {
    if (name.starts_with(prefix)) refuse_stored_dtype(quote(name));
  }
  TENSEL_FAIL("the pickle names ", quote(name),
              ", which is not part of a plain tensor, and tensel ",
              "runs no code; save only dense tensors, numbers and strings in dicts, lists and ",
              "tuples, as in torch.save(model.state_dict(), path)");
}

const PickleValue& argument(const Arguments& arguments, size_t position, Kind kind,
                            const char* role) {
  TENSEL_CHECK(position < arguments.size() && arguments[position]->kind == kind,
               "the pickle is damaged: ", role, " is missing or has the wrong type");
  return *arguments[position];
}

int64_t count_at(const Arguments& arguments, size_t position, const char* role) {
  const int64_t count = argument(arguments, position, Kind::Integer, role).integer;
  TENSEL_CHECK(count >= 0, role, " is negative: ", count);
  return count;
}

std::vector<int64_t> counts_at(const Arguments& arguments, size_t position, const char* role) {
  const Arguments& items = argument(arguments, position, Kind::Tuple, role).items;
  check_rank(std::ssize(items));
  std::vector<int64_t> counts(items.size());
  for (size_t i = 0; i < items.size(); ++i) counts[i] = count_at(items, i, role);
  return counts;
}

bool is_container(const PickleValue& value) {
  return value.kind == Kind::Dict || value.kind == Kind::List || value.kind == Kind::Tuple;
}

bool is_tensor(const PickleValue& value) {
  return value.kind == Kind::Call && value.text.contains("._rebuild_");
}

/// Walks the containers in a pickle and names the tensors in them.
class Flattener {
 public:
  explicit Flattener(int64_t pickle_bytes) : budget_((1 << 16) + kMaxKeyExpansion * pickle_bytes) {}

  Checkpoint run(const PickleValue& root) && {
    checkpoint_.is_bare_tensor = is_tensor(root);
    visit(root, "", 0);
    return std::move(checkpoint_);
  }

 private:
  /// There is no `name` under a key that is neither a string nor an integer.
  void visit(const PickleValue& value, const std::optional<std::string>& name, int64_t depth) {
    TENSEL_CHECK(depth <= kMaxNesting, "the checkpoint contains itself or is nested deeper than ",
                 "the limit of ", kMaxNesting);
    if (is_tensor(value)) {
      TENSEL_CHECK(name.has_value(), "a tensor is under a key that is not a string or an integer");
      return add_tensor(value, *name);
    }
    if (!is_container(value)) return;
    const size_t step = value.kind == Kind::Dict ? 2 : 1;
    spend(value.items.size());
    for (size_t i = 0; i < value.items.size(); i += step) {
      const PickleValue& item = *value.items[i + step - 1];
      if (!is_tensor(item) && !is_container(item)) continue;
      std::optional<std::string> key = step == 2 ? key_text(*value.items[i]) : std::to_string(i);
      if (name && key && depth > 0) key = *name + "." + *key;
      if (key) spend(key->size());
      visit(item, name ? key : std::nullopt, depth + 1);
    }
  }

  static std::optional<std::string> key_text(const PickleValue& key) {
    if (key.kind == Kind::String) return std::string(key.text);
    if (key.kind == Kind::Integer) return std::to_string(key.integer);
    return std::nullopt;
  }

  void spend(size_t cost) {
    budget_ -= static_cast<int64_t>(cost);
    TENSEL_CHECK(budget_ >= 0, "the checkpoint's keys expand to more than the limit of ",
                 kMaxKeyExpansion, " times the size of its pickle");
  }

  void add_tensor(const PickleValue& call, const std::string& name) try {
    TENSEL_CHECK(std::ssize(checkpoint_.tensors) < kMaxEntries,
                 "there are more tensors than the limit of ", kMaxEntries);
    TENSEL_CHECK(checkpoint_.tensors.emplace(name, unwrap(call.text, call.items, 0)).second,
                 "two tensors get this name when their keys are joined with '.'");
  } catch (...) {
    if (checkpoint_.is_bare_tensor) throw;
    rethrow_at("tensor " + quote(name));
  }

  /// Looks through Parameters and attributes to the tensor itself.
  PickledTensor unwrap(std::string_view function, const Arguments& arguments, int64_t depth) {
    TENSEL_CHECK(depth <= kMaxNesting, "it is nested deeper than the limit of ", kMaxNesting);
    if (function == kRebuildParameter || function == kRebuildParameterWithState) {
      const PickleValue& data = argument(arguments, 0, Kind::Call, "a Parameter's data");
      return unwrap(data.text, data.items, depth + 1);
    }
    if (function == kRebuildFromType) {
      return unwrap(argument(arguments, 0, Kind::Name, "a function").text,
                    argument(arguments, 2, Kind::Tuple, "a list of arguments").items, depth + 1);
    }
    TENSEL_CHECK(function == kRebuildTensor || function == kRebuildTensorV2, "a tensor made by ",
                 quote(function), " is not supported");
    return rebuild(arguments);
  }

  /// From storage, offset, sizes, strides, requires_grad, hooks and flags.
  PickledTensor rebuild(const Arguments& arguments) {
    TENSEL_CHECK(arguments.size() < 7 || arguments[6]->items.empty(),
                 "it is lazily negated or conjugated; call resolve_neg() on it before saving");
    // A storage's identity is "storage", its class, key, device and size.
    const Arguments& persistent = argument(arguments, 0, Kind::Persistent, "the storage").items;
    const Arguments& identity = argument(persistent, 0, Kind::Tuple, "the storage").items;
    const std::string_view type = argument(identity, 1, Kind::Name, "the storage's class").text;
    const std::optional<ScalarType> dtype = storage_dtype(type);
    TENSEL_CHECK(dtype.has_value(), quote(type), " is not a storage class with a dtype");
    const int64_t count = count_at(identity, 4, "the storage's size");

    PickledTensor tensor{std::string(argument(identity, 2, Kind::String, "the storage's key").text),
                         *dtype, count_at(arguments, 1, "the offset"),
                         counts_at(arguments, 2, "a size"), counts_at(arguments, 3, "a stride")};
    spend(tensor.storage_key.size());
    check_bounds(tensor, count);
    const PickledStorage storage{*dtype, checked_mul(count, element_size(*dtype))};
    const PickledStorage& first =
        checkpoint_.storages.try_emplace(tensor.storage_key, storage).first->second;
    TENSEL_CHECK(first.nbytes == storage.nbytes && (first.dtype == storage.dtype || count == 0),
                 "storage ", quote(tensor.storage_key), " appears with two sizes or dtypes");
    return tensor;
  }

  static void check_bounds(const PickledTensor& tensor, int64_t count) {
    const IntList sizes = tensor.sizes;
    const IntList strides = tensor.strides;
    TENSEL_CHECK(sizes.size() == strides.size(), "size ", sizes, " and stride ", strides,
                 " differ in length");
    Geometry geometry;
    geometry.set_dims(sizes, strides);
    geometry.refresh();
    TENSEL_CHECK(geometry.numel() == 0 || checked_add(tensor.offset, geometry.extent()) <= count,
                 "size ", sizes, " with stride ", strides, " at offset ", tensor.offset,
                 " is out of bounds for a storage of ", count, " elements");
  }

  Checkpoint checkpoint_;
  int64_t budget_;
};

}  // namespace

Checkpoint parse_torch_pickle(std::string_view bytes) {
  const Pickle pickle(bytes, [](std::string_view name) { check_name(name); });
  return Flattener(std::ssize(bytes)).run(pickle.root());
}

}  // namespace tensel::io
