#include "bench/significance.h"

#include "util/alloc.h"
#include "util/macros.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_EXACT_COUNT = 60 };

void samples_insert_value(struct samples *samples, double value) {
    if (isnan(value) || samples->count == MAX_RUN_COUNT)
        return;
    int index = samples->count++;
    for (; index > 0 && samples->values[index - 1] > value; index--)
        samples->values[index] = samples->values[index - 1];
    samples->values[index] = value;
}

double samples_get_median(const struct samples *samples) {
    int count = samples->count;
    return count ? (samples->values[(count - 1) / 2] + samples->values[count / 2]) / 2 : NAN;
}

static double get_log_binomial(int total_count, int chosen_count) {
    return lgamma(total_count + 1) - lgamma(chosen_count + 1) -
           lgamma(total_count - chosen_count + 1);
}

bool samples_get_interval(const struct samples *samples, double *low, double *high) {
    int count = samples->count, index = -1;
    // The number of samples below the median is binomial.
    for (double tail = pow(0.5, count); tail <= 0.025; index++)
        tail += exp(get_log_binomial(count, index + 2) - count * M_LN2);
    if (index < 0)
        return false;
    *low = samples->values[index];
    *high = samples->values[count - 1 - index];
    return true;
}

// Doubled, so that the mean rank of tied values is an integer.
static int get_doubled_rank(const struct samples *const groups[2], double value) {
    int rank = 1;
    for (int group = 0; group < 2; group++)
        for (int i = 0; i < groups[group]->count; i++)
            rank += (groups[group]->values[i] < value) + (groups[group]->values[i] <= value);
    return rank;
}

// Counts the subsets of `chosen_count` ranks by their sum.
static double get_exact_tail(const int ranks[], int count, int chosen_count, int rank_sum) {
    int sum_count = count * (count + 1) + 1;
    double *subsets = xcalloc((size_t)(chosen_count + 1) * sum_count, sizeof *subsets);
    subsets[0] = 1;
    for (int i = 0; i < count; i++)
        for (int size = MIN(i + 1, chosen_count); size > 0; size--)
            for (int sum = ranks[i]; sum < MIN(sum_count, 2 * count * size + 1); sum++)
                subsets[size * sum_count + sum] += subsets[(size - 1) * sum_count + sum - ranks[i]];
    double lower_count = 0, upper_count = 0;
    for (int sum = 0; sum < sum_count; sum++) {
        lower_count += sum <= rank_sum ? subsets[chosen_count * sum_count + sum] : 0;
        upper_count += sum >= rank_sum ? subsets[chosen_count * sum_count + sum] : 0;
    }
    free(subsets);
    return fmin(lower_count, upper_count) / exp(get_log_binomial(count, chosen_count));
}

static double get_normal_tail(const int ranks[], int count, int chosen_count, int rank_sum) {
    double squared_sum = 0;
    for (int i = 0; i < count; i++)
        squared_sum += pow(ranks[i] - (count + 1), 2);
    double variance = squared_sum * chosen_count * (count - chosen_count) / count / (count - 1);
    // The continuity correction is half a rank.
    return erfc((abs(rank_sum - chosen_count * (count + 1)) - 1) / sqrt(2 * variance)) / 2;
}

double samples_test_difference(const struct samples *first, const struct samples *second) {
    const struct samples *const groups[] = {first, second};
    int ranks[2 * MAX_RUN_COUNT], count = 0, rank_sum = 0;
    for (int group = 0; group < 2; group++)
        for (int i = 0; i < groups[group]->count; i++) {
            ranks[count++] = get_doubled_rank(groups, groups[group]->values[i]);
            rank_sum += group == 0 ? ranks[count - 1] : 0;
        }
    return fmin(1, 2 * (count <= MAX_EXACT_COUNT ? get_exact_tail : get_normal_tail)(
                           ranks, count, first->count, rank_sum));
}

double samples_get_min_p_value(int first_count, int second_count) {
    return 2 / exp(get_log_binomial(first_count + second_count, first_count));
}

void correct_p_values(double p_values[], int count) {
    double *scaled = xcalloc(count + 1, sizeof *scaled),
           *corrected = xcalloc(count + 1, sizeof *scaled);
    for (int i = 0; i < count; i++)
        for (int other = 0; other < count; other++)
            scaled[i] += p_values[other] >= p_values[i] ? p_values[i] : 0;
    for (int i = 0; i < count; i++)
        for (int other = 0; other < count; other++)
            if (p_values[other] <= p_values[i])
                corrected[i] = fmax(corrected[i], fmin(scaled[other], 1));
    memcpy(p_values, corrected, count * sizeof *corrected);
    free(scaled);
    free(corrected);
}
