#include "common/program.h"

#include <algorithm>
#include <chrono>
#include <iostream>

#include "common/hub.h"

namespace example {

Program::Program(const std::string& name, const std::string& purpose,
                 std::vector<std::string> inputs, const std::string& default_model)
    : inputs_(std::move(inputs)), options_(name, purpose) {
  using cxxopts::value;
  auto add = options_.set_width(100).add_options();
  add("model", "A name on huggingface.co, or a folder",
      value<std::string>()->default_value(default_model), "NAME");
  add("device", "cpu or cuda", value<std::string>()->default_value("cpu"), "DEVICE");
  add("save", "Write the model's inputs and outputs as safetensors", value<std::string>(), "FILE");
  add("time", "Repeat the model's work and print its best time", value<int64_t>(), "RUNS");
  add("h,help", "Print this help");
  std::string usage;
  for (const std::string& input : inputs_) {
    add(input, "", value<std::string>());
    usage += tensel::str("<", input, "> ");
  }
  options_.positional_help(usage).parse_positional(inputs_);
  counts_.emplace_back("time");
}

void Program::add_file(const std::string& name, const std::string& help) {
  options_.add_options()(name, help, cxxopts::value<std::string>(), "FILE");
}

void Program::add_count(const std::string& name, const std::string& help, int64_t default_value) {
  options_.add_options()(
      name, help, cxxopts::value<int64_t>()->default_value(std::to_string(default_value)), "N");
  counts_.push_back(name);
}

int Program::run(int argc, char** argv, const std::function<void()>& body) try {
  parsed_ = options_.parse(argc, argv);
  if (has("help")) {
    std::cout << options_.help();
    return 0;
  }
  for (const std::string& input : inputs_) {
    TENSEL_CHECK(has(input), "<", input, "> is missing\n\n", options_.help());
  }
  TENSEL_CHECK(parsed_.unmatched().empty(), "'", parsed_.unmatched()[0],
               "' is one argument too many; put text with spaces in quotes");
  for (const std::string& name : counts_) {
    TENSEL_CHECK(!has(name) || count(name) > 0, "--", name, " must be positive, not ", count(name));
  }
  body();
  return 0;
} catch (const std::exception& error) {
  std::cerr << options_.program() << ": " << error.what() << '\n';
  return 1;
}

std::filesystem::path Program::model_folder(const std::vector<std::string>& files) const {
  return find_model(text("model"), files);
}

void Program::save(const tensel::TensorMap& tensors) const {
  if (has("save")) tensel::save_safetensors(tensors, text("save"));
}

void Program::time(const std::string& label, const std::function<void()>& work) const {
  if (!has("time")) return;
  using Clock = std::chrono::steady_clock;
  Clock::duration best = Clock::duration::max();
  for (int64_t run = 0; run < count("time"); ++run) {
    const Clock::time_point start = Clock::now();
    work();
    best = std::min(best, Clock::now() - start);
  }
  std::cerr << label << ": " << std::chrono::duration<double, std::milli>(best).count() << " ms\n";
}

}  // namespace example
