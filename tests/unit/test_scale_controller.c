// --scale auto, against a simulated shader whose render time is a fixed cost plus a cost per pixel.
#include "testing.h"

#include "timing/scale_controller.h"
#include "util/clock.h"
#include "util/macros.h"

static const int64_t PERIOD_NS = NS_PER_S / 60;

struct simulation {
    struct scale_controller controller;
    struct random random;
    int64_t now_ns;
    int change_count, miss_count; // in the last call of run_frames
};

static struct simulation create_simulation(void) {
    struct simulation simulation = {.random = random_seeded(1), .now_ns = NS_PER_S};
    scale_controller_init(&simulation.controller);
    return simulation;
}

// `full_size_ms` is the render time at a scale of 1.
static void run_frames(struct simulation *simulation, double full_size_ms, int duration_s) {
    simulation->change_count = simulation->miss_count = 0;
    for (int64_t end_ns = simulation->now_ns + duration_s * NS_PER_S;
         simulation->now_ns < end_ns;) {
        double scale = simulation->controller.scale;
        double noise = random_between(&simulation->random, 0.96, 1.04);
        struct frame_record record = {
            .cpu_start_ns = simulation->now_ns,
            .render_ns = (int64_t)((1 + full_size_ms * scale * scale) * noise * 1e6)};
        simulation->now_ns += MAX(record.render_ns, PERIOD_NS);
        scale_controller_add_frame(&simulation->controller, &record, PERIOD_NS, simulation->now_ns);
        simulation->change_count += simulation->controller.scale != scale;
        simulation->miss_count += record.render_ns > PERIOD_NS;
    }
}

static void test_scale_settles_near_the_best(void **) {
    for (int full_size_ms = 20; full_size_ms < 1200; full_size_ms += full_size_ms / 3) {
        struct simulation simulation = create_simulation();
        run_frames(&simulation, full_size_ms, 3);
        run_frames(&simulation, full_size_ms, 600);
        assert_int_equal(simulation.miss_count, 0);
        assert_true(simulation.change_count <= 1);
        assert_true(simulation.controller.scale > 0.8 * sqrt(15.0 / full_size_ms));
    }
}

static void test_scale_rises_when_the_load_falls(void **) {
    struct simulation simulation = create_simulation();
    run_frames(&simulation, 400, 10);
    run_frames(&simulation, 5, 5);
    assert_true(simulation.controller.scale == 1);
}

static void test_scale_stops_at_the_minimum(void **) {
    struct simulation simulation = create_simulation();
    run_frames(&simulation, 50000, 60);
    assert_true(simulation.controller.scale == MIN_AUTO_SCALE);
}

static void test_periodic_load_does_not_oscillate(void **) {
    struct simulation simulation = create_simulation();
    int change_count = 0;
    for (int i = 0; i < 60; i++) {
        run_frames(&simulation, i % 2 ? 60 : 120, 3);
        change_count += i >= 10 ? simulation.change_count : 0;
    }
    assert_int_equal(change_count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_scale_settles_near_the_best),
        cmocka_unit_test(test_scale_rises_when_the_load_falls),
        cmocka_unit_test(test_scale_stops_at_the_minimum),
        cmocka_unit_test(test_periodic_load_does_not_oscillate),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
