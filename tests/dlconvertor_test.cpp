// The older struct is checked against the system's dlpack.h. The Python tests exchange the
// versioned one with PyTorch and NumPy.
#include <dlpack/dlpack.h>

#include "tensel/io/dlpack_abi.h"
#include "tests/support.h"

namespace tensel::test {
namespace {

/// Another library's 2 x 3 array, which counts the calls of its deleter.
struct Producer {
  float values[7] = {0, 1, 2, 3, 4, 5, 6};
  int64_t shape[2] = {2, 3};
  int deletions = 0;
  DLManagedTensor managed{{values, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, nullptr, 0},
                          &deletions,
                          [](DLManagedTensor* self) { ++*static_cast<int*>(self->manager_ctx); }};
};

TEST(DLConvertor, RoundTripsShareMemory) {
  for (const ScalarType dtype : kDtypes) {
    const Tensor matrix = arange(12).to(dtype).view({3, 4});
    for (const Tensor& source : {matrix, matrix.t().slice(0, 1), matrix[1][1].expand({5}),
                                 matrix[2][3], matrix.slice(0, 0, 0)}) {
      for (const Tensor& copy :
           {fromDLPack(toDLPack(source)), fromDLPackVersioned(toDLPackVersioned(source))}) {
        EXPECT_TRUE(holds(copy, source.sizes(), values_of(source)));
        EXPECT_EQ(copy.dtype(), dtype);
        EXPECT_EQ(copy.strides(), source.strides());
        EXPECT_TRUE(source.numel() == 0 || copy.data_ptr() == source.data_ptr());
      }
    }
  }
}

TEST(DLConvertor, ExportOutlivesAndPinsItsTensor) {
  Tensor source = arange(6, kShort).view({2, 3}).t();
  DLManagedTensor* managed = toDLPack(source);
  EXPECT_TRUE(fails_with("shared with another library", [&] { source.resize_({1000}); }));
  source.resize_({1});
  const Storage storage = source.storage();
  source.reset();
  const DLTensor& array = managed->dl_tensor;
  EXPECT_EQ(IntList(array.shape, array.ndim), IntList({3, 2}));
  EXPECT_EQ(IntList(array.strides, array.ndim), IntList({1, 3}));
  EXPECT_EQ(array.device.device_type, kDLCPU);
  EXPECT_EQ(array.dtype.code, kDLInt);
  EXPECT_EQ(array.dtype.bits, 16);
  EXPECT_EQ(static_cast<int16_t*>(array.data)[5], 5);
  managed->deleter(managed);
  EXPECT_TRUE(storage.resizable());
  EXPECT_EQ(storage.use_count(), 1U);
}

TEST(DLConvertor, ImportCallsTheDeleterOnceAfterTheLastView) {
  Producer producer;
  producer.managed.dl_tensor.byte_offset = sizeof(float);
  Tensor row = fromDLPack(&producer.managed)[1];
  EXPECT_TRUE(holds(row, {3}, {4, 5, 6}));
  EXPECT_EQ(producer.deletions, 0);
  row.reset();
  EXPECT_EQ(producer.deletions, 1);
}

TEST(DLConvertor, KeepsTheGpuIndex) {
  Producer producer;
  producer.managed.dl_tensor.device = {kDLCUDA, 1};
  const Tensor imported = fromDLPack(&producer.managed);
  EXPECT_EQ(imported.device(), Device(kCUDA, 1));
  EXPECT_EQ(fromDLPack(toDLPack(imported)).device(), Device(kCUDA, 1));
}

TEST(DLConvertor, ReadOnlyTravels) {
  const Tensor source = ones({2});
  source.storage().impl().mark_read_only();
  EXPECT_TRUE(fails_with("read-only", [&] { toDLPack(source); }));
  Tensor imported = fromDLPackVersioned(toDLPackVersioned(source));
  EXPECT_TRUE(fails_with("read-only", [&] { imported.zero_(); }));
}

TEST(DLConvertor, WhatIsRefusedStaysTheCallers) {
  const auto refuses = [](const char* text, FunctionRef<void(DLTensor&)> spoil) {
    Producer producer;
    spoil(producer.managed.dl_tensor);
    EXPECT_TRUE(fails_with(text, [&] { fromDLPack(&producer.managed); }));
    EXPECT_EQ(producer.deletions, 0);
  };
  int64_t backwards[] = {3, -1};
  refuses("negative", [&](DLTensor& array) { array.strides = backwards; });
  refuses("negative", [](DLTensor& array) { array.shape[0] = -2; });
  refuses("not 65", [](DLTensor& array) { array.ndim = 65; });
  refuses("complex64", [](DLTensor& array) { array.dtype = {kDLComplex, 64, 1}; });
  refuses("lanes", [](DLTensor& array) { array.dtype.lanes = 4; });
  refuses("device type 4", [](DLTensor& array) { array.device.device_type = kDLOpenCL; });
  refuses("not aligned", [](DLTensor& array) { array.byte_offset = 1; });
  refuses("null", [](DLTensor& array) { array.data = nullptr; });
  EXPECT_TRUE(fails_with("null", [] { fromDLPack(nullptr); }));

  DLManagedTensorVersioned* newer = toDLPackVersioned(ones({1}));
  auto* fields = reinterpret_cast<dlpack::ManagedVersioned*>(newer);
  fields->major = 2;
  EXPECT_TRUE(fails_with("version 2.0", [&] { fromDLPackVersioned(newer); }));
  dlpack::release(fields);
}

}  // namespace
}  // namespace tensel::test
