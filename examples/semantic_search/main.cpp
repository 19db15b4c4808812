#include <print>

#include "common/program.h"
#include "common/text.h"
#include "sentence_encoder.h"

int main(int argc, char** argv) {
  example::Program program(
      "semantic_search",
      "Ranks the lines of a text file by how near they are in meaning to a query.",
      {"file", "query"}, "sentence-transformers/all-MiniLM-L6-v2");
  program.add_count("top", "How many lines to print", 5);
  return program.run(argc, argv, [&] {
    std::vector<std::string> lines;
    std::vector<int> line_numbers;
    for (int number = 0; const std::string& line : example::read_lines(program.text("file"))) {
      ++number;
      if (line.find_first_not_of(" \t") == std::string::npos) continue;
      lines.push_back(line);
      line_numbers.push_back(number);
    }
    TENSEL_CHECK(!lines.empty(), program.text("file"), " has no text to search");
    const std::vector<std::string> query = {program.text("query")};
    TENSEL_CHECK(!query[0].empty(), "the query is empty");

    const example::SentenceEncoder encoder(program.model_folder(example::SentenceEncoder::kFiles),
                                           program.device());
    const tensel::Tensor line_vectors = encoder.embed(lines);
    const tensel::Tensor query_vector = encoder.embed(query)[0];
    const tensel::Tensor similarities = tensel::matmul(line_vectors, query_vector).cpu();

    const auto [scores, order] =
        similarities.topk(std::min<int64_t>(program.count("top"), std::ssize(lines)));
    for (int64_t rank = 0; rank < order.numel(); ++rank) {
      const auto i = order[rank].item<int64_t>();
      std::println("{:6.3f}  {}: {}", scores[rank].item<double>(), line_numbers[i], lines[i]);
    }

    program.save({{"lines", line_vectors}, {"query", query_vector}});
    program.time("query", [&] { encoder.embed(query).cpu(); });
    program.time("lines", [&] { encoder.embed(lines).cpu(); });
  });
}
