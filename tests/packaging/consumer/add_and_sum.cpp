#include <tensel/tensel.h>

#include <cstdio>

int main() {
  const tensel::Tensor t = tensel::ones({3, 4});
  std::printf("%g\n", (t + t).sum().item<double>());
}
