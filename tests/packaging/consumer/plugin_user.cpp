#include <cstdio>

double sum_below(int end);

int main() { std::printf("%.0f\n", sum_below(100000)); }
