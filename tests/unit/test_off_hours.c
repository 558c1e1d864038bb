// The daily range of --off, across midnight and daylight saving.
#include "testing.h"

#include "os/off_hours.h"
#include "util/macros.h"

static void parse_accepts_only_two_different_times(void **) {
    struct daily_range range;
    assert_true(daily_range_parse("22:00 - 7:05", &range));
    assert_int_equal(range.start, 22 * 60);
    assert_int_equal(range.end, 7 * 60 + 5);
    static const char *const invalid[] = {"",           "22:00",       "22-07",         "7:0-8:00",
                                          "7:60-8:00",  "25:00-1:00",  "0:00-24:00",    "7:00-7:00",
                                          "-1:00-2:00", "7:00-8:00am", "7:00-8:00-9:00"};
    for (size_t i = 0; i < ARRAY_LENGTH(invalid); i++)
        assert_false(daily_range_parse(invalid[i], &range));
}

static void range_follows_local_time(void **) {
    // In central Europe, from noon UTC on the day before.
    static const struct {
        int month, day;
        const char *range;
        int expected_minutes;
    } nights[] = {
        {1, 10, "22:00-07:00", 540},  {1, 10, "23:00-24:00", 60},  {3, 27, "22:00-07:00", 480},
        {10, 30, "22:00-07:00", 600}, {3, 27, "02:30-06:00", 180}, {3, 27, "01:00-02:30", 60},
    };
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    for (size_t i = 0; i < ARRAY_LENGTH(nights); i++) {
        struct daily_range range;
        assert_true(daily_range_parse(nights[i].range, &range));
        time_t noon = timegm(&(struct tm){.tm_year = 127,
                                          .tm_mon = nights[i].month - 1,
                                          .tm_mday = nights[i].day,
                                          .tm_hour = 12});
        int minute_count = 0;
        for (time_t minute = 0; minute < 1440; minute++)
            minute_count += daily_range_contains(range, noon + 60 * minute);
        assert_int_equal(minute_count, nights[i].expected_minutes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(parse_accepts_only_two_different_times),
                                       cmocka_unit_test(range_follows_local_time)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
