// Standardises a table of measurements, and finds the row furthest from the average.
#include <tensel/tensel.h>

#include <iostream>

int main() {
  // Height, weight and age of four people.
  const tensel::Tensor table =
      tensel::tensor({172., 68., 34., 181., 90., 51., 165., 59., 28., 158., 77., 63.}).view({4, 3});

  const tensel::Tensor scores = (table - table.mean(0)) / table.std(0);
  const tensel::Tensor distances = scores.square().sum(1).sqrt();

  std::cout << "scores:\n" << scores << "\n";
  std::cout << "distances: " << distances << "\n";
  std::cout << "furthest: row " << distances.argmax().item<int64_t>() << "\n";

  try {
    table.view({5, -1});
  } catch (const tensel::Error& error) {
    std::cout << "a mistake throws: " << error.what() << "\n";
  }
}
