// The command line that the model examples share.
#pragma once

#include <tensel/tensel.h>

#include <cxxopts.hpp>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace example {

class Program {
 public:
  /// `inputs` names the positional arguments, which are all required.
  Program(const std::string& name, const std::string& purpose, std::vector<std::string> inputs,
          const std::string& default_model);

  void add_file(const std::string& name, const std::string& help);
  /// Adds an option that takes a positive number.
  void add_count(const std::string& name, const std::string& help, int64_t default_value);
  /// Parses the arguments, calls `body`, prints any error, and returns the exit status.
  int run(int argc, char** argv, const std::function<void()>& body);

  bool has(const std::string& name) const { return parsed_.count(name) > 0; }
  std::string text(const std::string& name) const { return parsed_[name].as<std::string>(); }
  int64_t count(const std::string& name) const { return parsed_[name].as<int64_t>(); }
  tensel::Device device() const { return text("device"); }
  /// The folder of --model, with `files` downloaded if need be.
  std::filesystem::path model_folder(const std::vector<std::string>& files) const;

  /// With --save, writes the tensors there.
  void save(const tensel::TensorMap& tensors) const;
  /// With --time, repeats `work` and prints its best time.
  void time(const std::string& label, const std::function<void()>& work) const;

 private:
  std::vector<std::string> inputs_;
  std::vector<std::string> counts_;
  cxxopts::Options options_;
  cxxopts::ParseResult parsed_;
};

}  // namespace example
