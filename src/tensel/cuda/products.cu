// Matrix products: cuBLAS, and a plain kernel for integers and for what is too small for it.
#include "tensel/ops/kernels/products.h"

#include <cublas_v2.h>

#include <mutex>

#include "tensel/cuda/packets.cuh"
#include "tensel/cuda/staging.cuh"
#include "tensel/math/scalar_arithmetic.h"
#include "tensel/shape/product_layout.h"

namespace tensel::cuda {
namespace {

using Strides = ProductLayout::Strides;

struct Product {
  const TensorBase &result, &a, &b, &addend;
  bool transposes_b;
  Scalar alpha, beta;

  bool adds() const { return addend.defined() && beta.cast<double>() != 0; }
};

template <class T>
struct ProductElement {
  using V = MathType<T>;

  __device__ void operator()(int64_t i) const {
    namespace m = math::scalar;
    const int64_t column = i % columns, row = i / columns % rows, batch = i / columns / rows;
    const auto at = [&](const Strides& strides, int64_t r, int64_t c) {
      return batch * strides.batch + r * strides.row + c * strides.column;
    };
    V sum = 0;
    for (int64_t j = 0; j < depth; ++j) {
      sum = m::fma(device_cast<V>(a[at(a_strides, row, j)]),
                   device_cast<V>(b[at(b_strides, j, column)]), sum);
    }
    if (depth > 0) sum = m::mul(alpha, sum);
    if (addend) sum = m::fma(beta, device_cast<V>(addend[at(addend_strides, row, column)]), sum);
    c[at(c_strides, row, column)] = device_cast<T>(sum);
  }

  T* c;
  const T *a, *b, *addend;
  Strides c_strides, a_strides, b_strides, addend_strides;
  int64_t rows, columns, depth;
  V alpha, beta;
};

void multiply_plainly(const Product& p, const ProductLayout& layout) {
  visit_dtypes<kNumericDtypes.bits>(p.result.dtype(), [&](auto tag) {
    using T = typename decltype(tag)::type;
    using V = MathType<T>;
    for (int64_t index = 0; index < layout.outer.count(); ++index) {
      const auto at = layout.outer.offsets(index);
      for_each_index(layout.batches * layout.m * layout.n, p.result.device(),
                     ProductElement<T>{p.result.data_ptr<T>() + at[3], p.a.data_ptr<T>() + at[0],
                                       p.b.data_ptr<T>() + at[1],
                                       p.adds() ? p.addend.data_ptr<T>() + at[2] : nullptr,
                                       layout.c, layout.a, layout.b, layout.addend, layout.m,
                                       layout.n, p.alpha.cast<double>() == 0 ? 0 : layout.k,
                                       p.alpha.cast<V>(), p.beta.cast<V>()});
    }
  });
}

/// A matrix as cuBLAS takes it. It is column-major, so it sees a row-major matrix transposed.
struct BlasMatrix {
  cublasOperation_t operation;
  int64_t leading;
};

std::optional<BlasMatrix> as_blas(const Strides& strides, int64_t rows, int64_t columns) {
  if ((columns == 1 || strides.column == 1) && (rows == 1 || strides.row >= columns)) {
    return BlasMatrix{CUBLAS_OP_N, rows == 1 ? columns : strides.row};
  }
  if ((rows == 1 || strides.row == 1) && (columns == 1 || strides.column >= rows)) {
    return BlasMatrix{CUBLAS_OP_T, columns == 1 ? rows : strides.column};
  }
  return std::nullopt;
}

void check(cublasStatus_t status) {
  TENSEL_CHECK_AS(OutOfMemoryError, status != CUBLAS_STATUS_ALLOC_FAILED,
                  "the GPU is out of memory");
  TENSEL_CHECK(status == CUBLAS_STATUS_SUCCESS, "cuBLAS error: ", cublasGetStatusString(status));
}

/// Calls `body` with the GPU's one handle, set to the current stream.
template <class Body>
void with_handle(Device device, const Body& body) {
  static struct {
    std::mutex mutex;
    cublasHandle_t handle = nullptr;
    Stream stream = nullptr;
  } slots[INT8_MAX + 1];
  auto& slot = slots[device.index()];
  const std::lock_guard lock(slot.mutex);
  if (slot.handle == nullptr) {
    check(cublasCreate(&slot.handle));
    check(cublasSetMathMode(slot.handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
  }
  if (slot.stream != current_stream(device)) {
    check(cublasSetStream(slot.handle, current_stream(device)));
    slot.stream = current_stream(device);
  }
  body(slot.handle);
}

void multiply_with_blas(const Product& p, const ProductLayout& layout, BlasMatrix a, BlasMatrix b) {
  const ScalarType dtype = p.result.dtype();
  const cudaDataType type = dtype == kDouble  ? CUDA_R_64F
                            : dtype == kFloat ? CUDA_R_32F
                            : dtype == kHalf  ? CUDA_R_16F
                                              : CUDA_R_16BF;
  cublasComputeType_t compute = dtype == kDouble ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
  if (dtype == kFloat && allow_tf32()) compute = CUBLAS_COMPUTE_32F_FAST_TF32;
  int64_t factors[2];
  p.alpha.store(&factors[0], math_dtype(dtype));
  (p.adds() ? p.beta : Scalar(0)).store(&factors[1], math_dtype(dtype));
  if (p.adds()) copy(p.result, p.addend);

  const int64_t width = element_size(dtype);
  const int64_t c_leading = layout.m == 1 ? layout.n : layout.c.row;
  with_handle(p.result.device(), [&](cublasHandle_t handle) {
    for (int64_t index = 0; index < layout.outer.count(); ++index) {
      const auto at = layout.outer.offsets(index);
      const char* left = p.a.impl().data() + at[0] * width;
      const char* right = p.b.impl().data() + at[1] * width;
      char* c = p.result.impl().data() + at[3] * width;
      check(layout.batches == 1
                ? cublasGemmEx_64(handle, b.operation, a.operation, layout.n, layout.m, layout.k,
                                  &factors[0], right, type, b.leading, left, type, a.leading,
                                  &factors[1], c, type, c_leading, compute, CUBLAS_GEMM_DEFAULT)
                : cublasGemmStridedBatchedEx_64(
                      handle, b.operation, a.operation, layout.n, layout.m, layout.k, &factors[0],
                      right, type, b.leading, layout.b.batch, left, type, a.leading, layout.a.batch,
                      &factors[1], c, type, c_leading, layout.c.batch, layout.batches, compute,
                      CUBLAS_GEMM_DEFAULT));
    }
  });
}

void multiply(const Product& p) {
  ProductLayout layout(p.result, p.a, p.b, p.addend, p.transposes_b);
  const bool tiny = layout.k <= 32 && layout.m * layout.n <= 64;
  if (!p.result.is_floating_point() || tiny || layout.k == 0 || p.alpha.cast<double>() == 0) {
    return multiply_plainly(p, layout);
  }
  // Batches against one matrix are more rows of one product.
  if (layout.batches > 1 && layout.b.batch == 0) {
    if (layout.m == 1) {
      layout.a.row = layout.a.batch;
      layout.c.row = layout.c.batch;
    }
    if (layout.a.batch == layout.m * layout.a.row && layout.c.batch == layout.m * layout.c.row) {
      layout.m *= std::exchange(layout.batches, 1);
    }
  }
  const auto a = as_blas(layout.a, layout.m, layout.k);
  const auto b = as_blas(layout.b, layout.k, layout.n);
  if (a && b) return multiply_with_blas(p, layout, *a, *b);
  multiply({p.result, a ? p.a : packed(p.a), b ? p.b : packed(p.b), p.addend, p.transposes_b,
            p.alpha, p.beta});
}

}  // namespace

void matmul(const TensorBase& result, const TensorBase& self, const TensorBase& other) {
  multiply({result, self, other, TensorBase(), false, 1, 0});
}

void add_product(const TensorBase& result, const TensorBase& self, const TensorBase& mat,
                 const TensorBase& vec, const Scalar& beta, const Scalar& alpha) {
  multiply({result, mat, vec, self, false, alpha, beta});
}

void linear(const TensorBase& result, const TensorBase& input, const TensorBase& weight,
            const TensorBase& bias) {
  multiply({result, input, weight, bias, true, 1, 1});
}

}  // namespace tensel::cuda
