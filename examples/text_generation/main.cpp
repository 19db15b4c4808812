#include <iostream>

#include "byte_pair.h"
#include "common/program.h"
#include "gpt2.h"

int main(int argc, char** argv) {
  example::Program program("text_generation", "Continues a text with the likeliest tokens.",
                           {"prompt"}, "distilbert/distilgpt2");
  program.add_count("tokens", "The most tokens to add", 40);
  return program.run(argc, argv, [&] {
    const std::filesystem::path folder = program.model_folder(example::Gpt2::kFiles);
    const example::Gpt2 model(folder, program.device());
    const example::BytePairEncoding tokenizer(folder);
    const std::vector<int64_t> prompt = tokenizer.encode(program.text("prompt"));
    const int64_t count = program.count("tokens");

    std::string unprinted = program.text("prompt");
    const std::vector<int64_t> tokens = model.generate(prompt, count, [&](int64_t token) {
      if (token != tokenizer.end_of_text()) unprinted += tokenizer.decode(token);
      std::cout << std::exchange(unprinted, "") << std::flush;
    });
    std::cout << '\n';

    program.save({{"prompt", tensel::tensor(prompt)}, {"tokens", tensel::tensor(tokens)}});
    program.time("tokens", [&] { model.generate(prompt, count); });
  });
}
