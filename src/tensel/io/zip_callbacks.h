#pragma once

#include <zip.h>

#include <exception>

#include "tensel/core/error.h"
#include "tensel/core/function_ref.h"

namespace tensel::io {

/// Carries an exception from one of our callbacks past libzip's C code.
class ZipErrors {
 public:
  /// Answers libzip's `command` with `body`, except that this object gives the last error.
  zip_int64_t answer(zip_source_cmd_t command, void* data, zip_uint64_t length,
                     FunctionRef<zip_int64_t()> body) noexcept {
    if (command == ZIP_SOURCE_ERROR) {
      const zip_error_t error{ZIP_ER_INCONS, 0, nullptr};
      return zip_error_to_data(&error, data, length);
    }
    try {
      return body();
    } catch (...) {
      if (!pending_) pending_ = std::current_exception();
      return -1;
    }
  }

  /// Throws what a callback threw, if one did.
  void rethrow() const {
    if (pending_) std::rethrow_exception(pending_);
  }

 private:
  std::exception_ptr pending_;
};

/// Opens an archive over the callback, or throws with `failure` and libzip's reason.
inline zip_t* open_zip(zip_source_callback callback, void* context, int flags,
                       const ZipErrors& errors, const char* failure) {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = zip_source_function_create(callback, context, &error);
  zip_t* archive = source != nullptr ? zip_open_from_source(source, flags, &error) : nullptr;
  const std::string reason = archive == nullptr ? zip_error_strerror(&error) : "";
  zip_error_fini(&error);
  if (archive != nullptr) return archive;
  zip_source_free(source);
  errors.rethrow();
  TENSEL_FAIL(failure, " (", reason, ")");
}

}  // namespace tensel::io
