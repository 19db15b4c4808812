#include <tensel/tensel.h>

double sum_below(int end) { return tensel::arange(end).sum().item<double>(); }
