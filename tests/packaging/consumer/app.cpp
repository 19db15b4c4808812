#include <cstdio>

#include "myops.h"

int main() { std::printf("%.4f\n", myops::soft_clip(tensel::ones({1}), 2).item<double>()); }
