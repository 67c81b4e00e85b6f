/* How far a count of rare events may lie from its true mean, by Byar's approximation. */
#pragma once

/* The normal deviates of two-sided intervals. */
#define Z_95 1.959963984540054
#define Z_998 3.090232306167813

double poisson_low(double count, double z);
double poisson_high(double count, double z);

/* The count at which one of those two just reaches `mean`, or 0 if it always lies above. */
double poisson_count_at(double (*bound)(double count, double z), double z, double mean);
