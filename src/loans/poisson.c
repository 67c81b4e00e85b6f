#include "loans/poisson.h"

#include <math.h>

static double byar(double count, double z)
{
    double root = 1 - 1 / (9 * count) + z / (3 * sqrt(count));
    return root > 0 ? count * root * root * root : 0;
}

double poisson_low(double count, double z)
{
    return count > 0 ? byar(count, -z) : 0;
}

double poisson_high(double count, double z)
{
    return byar(count + 1, z);
}

double poisson_count_at(double (*bound)(double count, double z), double z, double mean)
{
    double low = 0, high = 2 * mean + 100;
    for (int step = 0; step < 60; step++) {
        double middle = (low + high) / 2;
        *(bound(middle, z) < mean ? &low : &high) = middle;
    }
    return low;
}
