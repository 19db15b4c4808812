#include <print>

#include "common/program.h"
#include "common/text.h"
#include "image.h"
#include "resnet.h"

int main(int argc, char** argv) {
  example::Program program("image_classification",
                           "Prints the likeliest ImageNet classes of a JPEG or PNG image.",
                           {"image"}, "timm/resnet18.a1_in1k");
  program.add_count("top", "How many classes to print", 5);
  program.add_file("labels", "The classes' names, one to a line");
  return program.run(argc, argv, [&] {
    const tensel::Tensor pixels = example::read_image(program.text("image"));
    const example::ResNet model(program.model_folder(example::ResNet::kFiles), program.device());
    const tensel::Tensor batch = model.preprocess(pixels);
    const tensel::Tensor logits = model.logits(batch)[0].cpu();

    std::vector<std::string> labels(logits.numel());
    if (program.has("labels")) labels = example::read_lines(program.text("labels"));
    TENSEL_CHECK(std::ssize(labels) == logits.numel(), "--labels has ", labels.size(),
                 " lines, but the model has ", logits.numel(), " classes");
    const auto [chances, classes] =
        logits.softmax(0).topk(std::min(program.count("top"), logits.numel()));
    for (int64_t rank = 0; rank < classes.numel(); ++rank) {
      const auto i = classes[rank].item<int>();
      std::println("{:5.1f}%  class {:3}  {}", 100 * chances[rank].item<double>(), i, labels[i]);
    }

    program.save({{"pixels", pixels}, {"batch", batch}, {"logits", logits}});
    program.time("logits", [&] { model.logits(batch).cpu(); });
  });
}
