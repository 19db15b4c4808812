#include "tests/fuzz/operators/forms.h"
#include "tests/fuzz/operators/memory.h"

namespace tensel::fuzz {
namespace {

constexpr Parameter kSelf = {"self", "Tensor"};
constexpr Parameter kTarget = {"self", "Tensor", false, true};
constexpr Parameter kSubscript = {"indices", "Subscript"};

constexpr Parameter kTensor[] = {kSelf};
constexpr Parameter kTensorAndInteger[] = {kSelf, {"n", "int"}};
constexpr Parameter kTwoTensors[] = {kSelf, {"index", "IndexTensor"}};
constexpr Parameter kOperands[] = {kSelf, {"other", "Tensor"}};
constexpr Parameter kRead[] = {kSelf, kSubscript};
constexpr Parameter kWriteTensor[] = {kTarget, kSubscript, {"value", "Tensor"}};
constexpr Parameter kWriteNumber[] = {kTarget, kSubscript, {"value", "Scalar"}};
constexpr Parameter kPrint[] = {kSelf,
                                {"precision", "int", false, false, "4"},
                                {"threshold", "int", false, false, "1000"},
                                {"edgeitems", "int", false, false, "3"},
                                {"linewidth", "int", false, false, "80"},
                                {"sci_mode", "bool", true}};
constexpr Parameter kStorage[] = {{"size", "int"}, {"dtype", "ScalarType"}, {"device", "Device"}};
constexpr Parameter kValues[] = {{"values", "FloatList"}, {"options", "TensorOptions"}};

ArrayRef<indexing::TensorIndex> subscript(const Value& value) { return value.subscript; }

PrintOptions print_options(const Value* a) {
  return {a[1].integer(), a[2].integer(), a[3].integer(), a[4].integer(),
          a[5].unless_absent(a[5].flag())};
}

constexpr Form kForms[] = {
    {"index", kRead,
     [](const Value* a, Results& r) { r.keep(a->tensor().index(subscript(a[1]))); }},
    {"index_put_", kWriteTensor,
     [](const Value* a, Results& r) {
       r.keep(a->tensor().index_put_(subscript(a[1]), a[2].tensor()));
     }},
    {"index_put_", kWriteNumber,
     [](const Value* a, Results& r) {
       r.keep(a->tensor().index_put_(subscript(a[1]), a[2].number));
     }},
    {"operator[]", kTwoTensors,
     [](const Value* a, Results& r) { r.keep(a->tensor()[a[1].tensor()]); }},
    {"operator-", kOperands,
     [](const Value* a, Results& r) { r.keep(a[0].temporary() - a[1].temporary()); },
     [](const Value* a, Results& r) { r.keep(a[0].tensor() - a[1].tensor()); }, true},
    // Temporaries that share their handle or memory with an argument.
    {"operator%", kOperands,
     [](const Value* a, Results& r) { r.keep(Tensor(a[0].tensor()) % a[1].tensor().detach()); },
     [](const Value* a, Results& r) { r.keep(a[0].tensor() % a[1].tensor()); }, true},
    {"size", kTensorAndInteger,
     [](const Value* a, Results& r) { r.keep(a->tensor().size(a[1].integer())); }},
    {"to_string", kPrint,
     [](const Value* a, Results& r) { r.keep(to_string(a->tensor(), print_options(a))); }},
    {"storage_to_string", kPrint,
     [](const Value* a, Results& r) {
       r.keep(to_string(a->tensor().storage(), print_options(a)));
     }},
    {"get_summarized_data", kTensorAndInteger,
     [](const Value* a, Results& r) { r.keep(get_summarized_data(a->tensor(), a[1].integer())); }},
    {"toDLPackVersioned", kTensor,
     [](const Value* a, Results& r) {
       DLManagedTensorVersioned* exported = toDLPackVersioned(a->tensor());
       end_call();  // Importing may not fail, as nothing here would free `exported`.
       r.keep(fromDLPackVersioned(exported));
     }},
    {"suggest_memory_format", kTensor,
     [](const Value* a, Results& r) {
       r.keep(a->tensor().is_contiguous(a->tensor().suggest_memory_format()));
     }},
    {"Storage", kStorage,
     [](const Value* a, Results& r) {
       r.keep(Storage(a[0].integer(), a[1].dtype(), a[2].device()).size());
     }},
    {"tensor", kValues,
     [](const Value* a, Results& r) { r.keep(tensor(a[0].reals, a[1].options())); }},
};

}  // namespace

std::span<const Form> other_forms() { return kForms; }

}  // namespace tensel::fuzz
