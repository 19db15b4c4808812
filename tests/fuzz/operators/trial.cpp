#include "tests/fuzz/operators/trial.h"

#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <future>

#include "tensel/shape/overlap.h"
#include "tests/fuzz/operators/compare.h"
#include "tests/fuzz/operators/memory.h"
#include "tests/fuzz/operators/tensors.h"

// A child's time must not run out while a sanitizer reports.
extern "C" void __asan_on_error() { std::signal(SIGVTALRM, SIG_IGN); }
extern "C" void __ubsan_on_report() { std::signal(SIGVTALRM, SIG_IGN); }

namespace tensel::fuzz {

void Results::keep(const Tensor& tensor) {
  end_call();
  tensors.push_back(tensor);
}

void Results::keep(const Scalar& number) {
  end_call();
  keep(scalar_tensor(number, number.type()));
}

void Results::keep(const std::string& text) {
  keep(static_cast<int64_t>(std::hash<std::string>()(text)));
}

void Results::keep(const std::vector<Tensor>& list) {
  end_call();
  tensors = list;
}

namespace {

using Names = std::initializer_list<std::string_view>;

// What the declarations do not say, by the names of operators.
const Names kLeaveElementsUnset = {"empty",     "empty_like", "empty_strided",
                                   "new_empty", "resize",     "resize_as"};
const Names kSeeLayout = {"as_strided",
                          "contiguous",
                          "set",
                          "tensor",
                          "view",
                          "view_as",
                          "resize",
                          "resize_as",
                          "is_set_to",
                          "storage_to_string",
                          "suggest_memory_format"};
const Names kSeeIdentity = {"is_set_to"};
const Names kRebindSelf = {"set"};
// Rounding decides between far different answers, as whether a product meets 0 or infinity first,
// or whether what is left of equal samples after centring is 0 when it is divided by 0.
const Names kIllConditioned = {"prod", "cov", "corrcoef"};

/// Whether the operator writes an argument that its signature does not mark.
bool is_running_statistic(const Parameter& parameter) {
  return parameter.name.starts_with("running_");
}

Outcome run(Invoke invoke, const Arguments& arguments, const AllocationRules& rules) {
  Outcome outcome;
  Results results;
  manual_seed(0);
  begin_call(rules);
  try {
    invoke(arguments.data(), results);
    outcome.results = std::move(results.tensors);
  } catch (const Error& error) {
    end_call();
    outcome.refusal = error.what();
    outcome.ran_out_of_memory = dynamic_cast<const OutOfMemoryError*>(&error) != nullptr;
  } catch (const std::exception& error) {
    end_call();
    throw Fault(str("it threw what is no tensel::Error: ", error.what()));
  }
  FUZZ_REQUIRE(std::fegetround() == FE_TONEAREST, "it changed the rounding mode");
  const volatile float tiny = 1e-40F;
  FUZZ_REQUIRE(tiny * 2 != 0, "it left subnormal numbers flushed to zero");
  for (const Tensor& result : outcome.results) require_sound(result);
  return outcome;
}

class Trial {
 public:
  Trial(const Form& form, const Arguments& arguments, Dice& dice)
      : form_(form),
        arguments_(arguments),
        dice_(dice),
        before_(with_twins(arguments, separate_twin)) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      const bool is_written = form.parameters[i].written;
      if (!is_written && !is_running_statistic(form.parameters[i])) continue;
      if (arguments[i].tensor().defined()) targets_.push_back(arguments[i].tensor());
    }
  }

  Outcome operator()() {
    set_num_threads(dice_.pick<int>({2, 3, 5}));
    outcome_ = run(form_.invoke, arguments_, {.garbage = 0x7f});
    const int64_t allocations = allocations_in_call();
    const bool drew_numbers = detail::getDefaultCPUGenerator().get_offset() > 0;
    set_num_threads(1);
    if (outcome_.ran_out_of_memory) {
      FUZZ_REQUIRE(allocations < 1000000, "an absurd size was not refused at once");
      return outcome_;
    }
    FUZZ_REQUIRE(!outcome_.refusal || !drew_numbers, "it is refused, but moved the generator on");
    check_message();
    check_arguments_kept();
    if (targets_share_storage() || is_one_of(kSeeIdentity)) return outcome_;
    if (outcome_.refusal && dice_.percent(70)) return outcome_;
    check_on_separate_memory();
    if (!drew_numbers) {  // Random numbers go in the order of memory.
      check_on_contiguous_copies();
      check_against_new_result();
    }
    if (dice_.percent(4)) check_failed_allocations(allocations);
    if (targets_.empty() && !drew_numbers && !outcome_.refusal && dice_.percent(2)) {
      check_concurrent_callers();
    }
    return outcome_;
  }

 private:
  bool is_one_of(Names names) const {
    std::string_view stem = form_.name;
    stem.remove_suffix(stem.ends_with("_out") ? 4 : stem.ends_with('_') ? 1 : 0);
    return std::ranges::contains(names, stem);
  }

  bool targets_share_storage() const {
    for (size_t i = 0; i < targets_.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        if (targets_[i].is_alias_of(targets_[j]) && (outcome_.refusal || !form_.into_new)) {
          return true;
        }
      }
    }
    return false;
  }

  Match exactly() const { return is_one_of(kLeaveElementsUnset) ? Match::Shapes : Match::Exactly; }

  /// How alike results are that may have been added up in another order.
  Match in_any_order() const {
    if (form_.is_exact || exactly() == Match::Shapes) return exactly();
    const auto is_real = [](const Tensor& result) { return result.is_floating_point(); };
    if (std::none_of(outcome_.results.begin(), outcome_.results.end(), is_real)) return exactly();
    return !is_one_of(kIllConditioned) && is_tame(before_) ? Match::Roughly : Match::Shapes;
  }

  void require_like(const Outcome& other, Match match, const char* what) const {
    ++counts.repeats;
    if (other.ran_out_of_memory) return;
    // A huge stride or offset may overflow where a contiguous tensor's does not.
    const std::string refusal = outcome_.refusal.value_or(other.refusal.value_or(""));
    if (refusal.contains("size overflows")) return;
    FUZZ_REQUIRE(outcome_.refusal.has_value() == other.refusal.has_value(), "it is ",
                 other.refusal ? "refused only " : "accepted only ", what, ": ", refusal);
    require_match(outcome_.results, other.results, match, what);
  }

  void check_message() const {
    if (!outcome_.refusal) return;
    const std::string& message = *outcome_.refusal;
    const std::span<const Form> others = other_forms();
    const bool lacks_storage = message == "a tensor is undefined";  // Before the call began.
    const bool is_declared = std::none_of(others.begin(), others.end(),
                                          [&](const Form& other) { return &other == &form_; });
    FUZZ_REQUIRE(!is_declared || lacks_storage || message.starts_with(str(form_.name, ": ")),
                 "the message does not name the operator: ", message);
    FUZZ_REQUIRE(std::count(message.begin(), message.end(), '\n') < 2, "the message is long");
  }

  void check_arguments_kept() const {
    const std::vector<Tensor> written = outcome_.refusal ? std::vector<Tensor>() : targets_;
    for (size_t i = 0; i < arguments_.size(); ++i) {
      for (size_t j = 0; j < arguments_[i].tensors.size(); ++j) {
        const Tensor& tensor = arguments_[i].tensors[j];
        if (!tensor.defined()) continue;
        require_sound(tensor);
        const bool is_target = std::any_of(written.begin(), written.end(),
                                           [&](const Tensor& t) { return t.is_same(tensor); });
        const std::string_view name = form_.parameters[i].name;
        if (!is_target) require_same_geometry(tensor, before_[i].tensors[j], name);
        if (is_target && is_one_of(kRebindSelf)) continue;
        require_same_memory(tensor, before_[i].tensors[j], written, name);
      }
    }
  }

  /// Neither overlap, nor threads, nor what new memory held changes a bit of the result.
  void check_on_separate_memory() const {
    require_like(run(form_.invoke, with_twins(before_, separate_twin), {}), exactly(),
                 "on separate memory and one thread");
  }

  void check_on_contiguous_copies() const {
    if (is_one_of(kSeeLayout)) return;
    // A target may be refused for its layout, and filling some of its elements may fill others.
    if (!targets_.empty() && (outcome_.refusal || overlaps_itself(targets_[0].impl()))) return;
    require_like(run(form_.invoke, with_twins(before_, contiguous_twin), {}), in_any_order(),
                 "on contiguous copies");
  }

  void check_against_new_result() const {
    if (form_.into_new == nullptr || outcome_.refusal) return;
    const Outcome fresh = run(form_.into_new, with_twins(before_, separate_twin), {});
    // The dtype of a target may decide the dtype that is computed in.
    if (fresh.refusal) return;
    for (size_t i = 0; i < fresh.results.size(); ++i) {
      if (fresh.results[i].dtype() != outcome_.results[i].dtype()) return;
    }
    require_like(fresh, in_any_order(), "into a new tensor");
  }

  /// Memory runs out at each allocation in turn, for a moment or for good.
  void check_failed_allocations(int64_t allocations) const {
    const int64_t step = 1 + allocations / 40;
    const int64_t duration = dice_.pick({1, 2, INT32_MAX});  // tensel's allocator tries twice.
    for (int64_t first = dice_.below(step); first < allocations; first += step) {
      const int64_t live = live_blocks();
      {
        const Outcome starved =
            run(form_.invoke, with_twins(before_, separate_twin), {0, first, first + duration});
        if (!outcome_.refusal) require_like(starved, exactly(), "when an allocation fails");
      }
      ++counts.failed_allocations;
      FUZZ_REQUIRE(live_blocks() == live, "it leaks if allocation ", first, " fails");
    }
  }

  void check_concurrent_callers() const {
    set_num_threads(2);
    const auto call = [&] {
      Results results;
      form_.invoke(arguments_.data(), results);
      return results.tensors;
    };
    auto other = std::async(std::launch::async, call);
    const std::vector<Tensor> own = call();
    const std::vector<Tensor> others = other.get();
    set_num_threads(1);
    require_match(own, outcome_.results, exactly(), "beside another caller");
    require_match(others, outcome_.results, exactly(), "on another thread");
  }

  const Form& form_;
  const Arguments& arguments_;
  Dice& dice_;
  Arguments before_;
  std::vector<Tensor> targets_;
  Outcome outcome_;
};

}  // namespace

Outcome try_call(const Form& form, const Arguments& arguments, Dice& dice) {
  ++counts.calls;
  Outcome outcome = Trial(form, arguments, dice)();
  counts.accepted += outcome.refusal ? 0 : 1;
  return outcome;
}

bool try_in_child(const Form& form, const Arguments& arguments, int milliseconds) {
  ++counts.in_children;
  const pid_t child = fork();
  if (child == 0) {
    const itimerval moment = {{}, {.tv_sec = 0, .tv_usec = 1000 * milliseconds}};
    setitimer(ITIMER_VIRTUAL, &moment, nullptr);
    try {
      run(form.invoke, arguments, {});
    } catch (const Fault& fault) {
      std::fprintf(stderr, "%s\n", fault.what());
      _exit(1);
    }
    _exit(0);
  }
  int status = 0;
  FUZZ_REQUIRE(waitpid(child, &status, 0) == child, "the child was lost");
  const bool ran_out_of_time = WIFSIGNALED(status) && WTERMSIG(status) == SIGVTALRM;
  FUZZ_REQUIRE(status == 0 || ran_out_of_time, "it failed in a child");
  return status == 0;
}

}  // namespace tensel::fuzz
