// Calls every form of every operator with extreme arguments, and checks each call as trial.cpp
// describes.
//
//   fuzz_operators [-s SEED] [-c CALLS] [-m MINUTES] [-f FIRST] [-v] [NAME...]
//
// A round gives each form, or each named one, CALLS calls for each parameter. With -m, rounds
// follow with rising seeds until the time is up. A form's calls depend only on the seed and CALLS,
// so a fault repeats under its name. -f skips to a form, and -v prints every call.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <print>
#include <set>

#include "tests/fuzz/operators/compare.h"
#include "tests/fuzz/operators/draw.h"
#include "tests/fuzz/operators/memory.h"
#include "tests/fuzz/operators/tensors.h"
#include "tests/fuzz/operators/trial.h"

// A sanitizer's report ends in SIGABRT, whose handler names the call.
extern "C" const char* __asan_default_options() {
  // A small heap makes fork quick.
  return "abort_on_error=1:quarantine_size_mb=8:malloc_context_size=12";
}
extern "C" const char* __ubsan_default_options() { return "abort_on_error=1:print_stacktrace=1"; }
extern "C" const char* __tsan_default_options() { return "abort_on_error=1:halt_on_error=1"; }

namespace tensel::fuzz {
namespace {

constexpr int kSecondsPerCall = 60;
constexpr double kMostKeptElements = 6000;
constexpr double kLargeCall = 18000;  // Of elements. Such calls are slow, and so are kept rare.

struct Options {
  uint64_t seed = 0;
  int64_t calls = 40;
  double minutes = 0;
  size_t first = 0;
  bool verbose = false;
  std::set<std::string_view> names;
};

std::string describe(const Tensor& tensor) {
  if (!tensor.defined()) return "undefined";
  const StorageImpl& storage = tensor.impl().storage();
  return str(tensor.dtype(), tensor.sizes(), "/", tensor.strides(), "+", tensor.storage_offset(),
             "@", reinterpret_cast<uintptr_t>(&storage) / kAlignment % 1000,
             storage.resizable() ? "" : " borrowed", storage.is_read_only() ? " read-only" : "");
}

std::string describe(const Parameter& parameter, const Value& value) {
  if (value.absent) return "None";
  std::string text;
  for (size_t i = 0; i < value.tensors.size(); ++i) {
    text +=
        str(describe(value.tensors[i]), " fill ", static_cast<int>(value.sketches[i].fill), " ");
  }
  for (const double real : value.reals) text += str(real, " ");
  if (parameter.type == "str") return str("'", value.text, "'");
  if (parameter.type.ends_with("Tensor") || parameter.type == "TensorList") return text;
  const bool is_list = parameter.type.contains("List") || !text.empty();
  return is_list ? str(text, IntList(value.integers)) : str(value.number);
}

/// The call being made, which is described only if it goes wrong.
struct {
  std::string episode;
  const Form* form = nullptr;
  Arguments arguments;

  void forget_call() {
    form = nullptr;
    arguments = Arguments();
  }
} current;

void print_current_call() {
  std::string text = str("  ", current.form->name, "(");
  for (size_t i = 0; i < current.arguments.size(); ++i) {
    const Parameter& parameter = current.form->parameters[i];
    text += str(i > 0 ? ", " : "", parameter.name, "=", describe(parameter, current.arguments[i]));
  }
  std::fprintf(stderr, "%s)\n", text.c_str());
}

void report(const char* fault) {
  std::fprintf(stderr, "FAULT in %s: %s\n", current.episode.c_str(), fault);
  if (current.form != nullptr) print_current_call();
}

/// A sequence of calls to one form. Other forms make and change some of its tensors.
class Episode {
 public:
  Episode(const Form& form, const Options& options)
      : form_(form), options_(options), dice_(seed_of(form, options.seed)) {}

  /// Returns whether any call was accepted.
  bool operator()() {
    const std::vector<CpuTarget> targets = supported_cpu_targets();
    int64_t calls = options_.calls * std::ssize(form_.parameters);
    for (int64_t search = 0; calls > 0 && search < 20000; corpus_.empty() ? ++search : --calls) {
      set_cpu_target(dice_.one_of(targets));
      if (dice_.percent(8)) call_another_form();
      call_own_form();
    }
    return !corpus_.empty();
  }

 private:
  static uint64_t seed_of(const Form& form, uint64_t seed) {
    std::string text(form.name);
    for (const Parameter& parameter : form.parameters) text += parameter.type;
    return std::hash<std::string>()(text) + seed;
  }

  template <class T>
  void remember(std::vector<T>& list, size_t capacity, T item) {
    (list.size() < capacity ? list.emplace_back() : dice_.one_of(list)) = std::move(item);
  }

  void call_own_form() {
    const bool is_new = corpus_.empty() || dice_.percent(20);
    Arguments arguments = is_new ? draw_arguments(form_, dice_) : dice_.one_of(corpus_);
    // Formulas and views share their loops, so each needs fewer large calls.
    if (!is_new && dice_.below(form_.is_exact ? 200 : 40) == 0) {
      const double vast = dice_.pick<double>({0x1p31, 0x1p33, 0x1.fp47, 0x1p60, 0x1.fffp62});
      enlarge(arguments, dice_.percent(50) ? vast : 2e4 * (1 + dice_.below(15)), dice_);
    } else if (!is_new) {
      mutate(form_, arguments, dice_);
      if (largest_tensor(arguments) > kLargeCall && dice_.percent(90)) return;
    }
    const std::optional<Outcome> outcome = call(form_, arguments, is_new ? 15 : 0);
    if (!outcome || outcome->refusal || largest_tensor(arguments) > kMostKeptElements) return;
    // Empty results pass checks easily, and would crowd out the calls that compute.
    int64_t most = 0;
    for (const Tensor& result : outcome->results) most = std::max(most, result.numel());
    if (most > 0 ? most <= 8 * kMostKeptElements : dice_.percent(5)) {
      remember(corpus_, 24, std::move(arguments));
    }
  }

  void call_another_form() {
    const std::span<const Form> forms = declared_forms();
    const auto grows = [](const Form& form) { return form.name == "resize_"; };
    const Form& form =
        dice_.percent(25) ? *std::find_if(forms.begin(), forms.end(), grows) : dice_.one_of(forms);
    call(form, draw_arguments(form, dice_), 60);
  }

  std::optional<Outcome> call(const Form& form, Arguments arguments, int earlier_percent) {
    current.form = nullptr;
    alarm(kSecondsPerCall);
    std::erase_if(earlier_, [](const Tensor& tensor) { return !is_small(tensor); });
    make_tensors(arguments, earlier_, earlier_percent, dice_);
    current.arguments = with_twins(arguments, [](const Tensor& t) { return Tensor(alias_of(t)); });
    current.form = &form;
    if (options_.verbose) print_current_call();
    // Whether a large call finishes in time must not change the calls that follow it.
    Dice trial_dice(dice_.below(INT64_MAX));
    if (const double largest = largest_tensor(arguments); largest > kLargeCall) {
      const bool is_stored = largest <= kMostStoredElements;
      if (try_in_child(form, arguments, is_stored ? 150 : 4) && is_stored) {
        try_call(form, arguments, trial_dice);
      }
      return std::nullopt;
    }
    Outcome outcome = try_call(form, arguments, trial_dice);
    if (options_.verbose) std::fprintf(stderr, "    %s\n", outcome.refusal.value_or("ok").c_str());
    if (!outcome.results.empty()) remember(earlier_, 12, dice_.one_of(outcome.results));
    for (const Value& value : arguments) {
      if (value.tensors.empty() || !value.tensor().defined() || !dice_.percent(10)) continue;
      remember(earlier_, 12, value.tensor());
    }
    return outcome;
  }

  static bool is_small(const Tensor& tensor) {
    return tensor.numel() <= 1000 && tensor.storage().nbytes() <= 32768;
  }

  const Form& form_;
  const Options& options_;
  Dice dice_;
  std::vector<Arguments> corpus_;  ///< Arguments that were accepted.
  std::vector<Tensor> earlier_;    ///< Arguments and results of earlier calls.
};

int run(Options options) {
  std::vector<const Form*> forms;
  for (const std::span<const Form> list : {declared_forms(), other_forms()}) {
    for (const Form& form : list) {
      const bool is_named = options.names.empty() || options.names.contains(form.name);
      if (is_named && form.name != "cuda") forms.push_back(&form);
    }
  }
  const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(1) * options.minutes;
  const auto has_time = [&] { return std::chrono::steady_clock::now() < end; };
  std::vector<bool> was_accepted(forms.size());
  int64_t faults = 0;
  size_t position = options.first;
  for (; position < forms.size() || has_time(); ++position) {
    const size_t i = position % forms.size();
    if (i == 0 && position > 0) ++options.seed;
    current.episode =
        str("form ", i, " (-s ", options.seed, " -c ", options.calls, " ", forms[i]->name, ")");
    try {
      current.forget_call();
      const int64_t live = live_blocks();
      if (Episode(*forms[i], options)()) was_accepted[i] = true;
      current.forget_call();
      FUZZ_REQUIRE(live_blocks() == live, "the sequence leaked ", live_blocks() - live, " blocks");
    } catch (const std::exception& fault) {
      report(fault.what());
      was_accepted[i] = true;
      ++faults;
    }
  }
  for (size_t i = options.first; i < forms.size(); ++i) {
    if (was_accepted[i]) continue;
    std::println(stderr, "FAULT: no call of form {}, {}, was accepted", i, forms[i]->name);
    ++faults;
  }
  std::puts(str(forms.size(), " forms, ", position - options.first, " sequences, ", counts.calls,
                " calls of which ", counts.accepted, " were accepted, ", counts.repeats,
                " repeats compared, ", counts.failed_allocations, " failed allocations, ",
                counts.in_children, " large calls in children: ", faults, " faults")
                .c_str());
  return faults > 0 || forms.empty() ? 1 : 0;
}

}  // namespace
}  // namespace tensel::fuzz

int main(int argc, char** argv) {
  tensel::fuzz::Options options;
  for (int letter = 0; (letter = getopt(argc, argv, "s:c:m:f:v")) != -1;) {
    if (letter == '?') return 2;
    if (letter == 's') options.seed = std::stoull(optarg);
    if (letter == 'c') options.calls = std::stoll(optarg);
    if (letter == 'm') options.minutes = std::stod(optarg);
    if (letter == 'f') options.first = std::stoull(optarg);
    if (letter == 'v') options.verbose = true;
  }
  options.names.insert(argv + optind, argv + argc);
  for (const int signal : {SIGABRT, SIGALRM, SIGFPE, SIGILL, SIGSEGV}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;  // A sanitizer tells more.
    std::signal(signal, [](int caught) {
      tensel::fuzz::end_call();
      tensel::fuzz::report(caught == SIGALRM ? "it hangs" : "it crashes");
      _exit(1);
    });
  }
  tensel::set_cache_limit(0);
  tensel::manual_seed(0);  // The default generator is never freed, so it comes before any count.
  const int status = tensel::fuzz::run(options);
  std::signal(SIGABRT, SIG_DFL);  // A leak that is found at exit belongs to no call.
  return status;
}
