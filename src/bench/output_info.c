#include "bench/output_info.h"

#include "app/device.h"

#include <math.h>
#include <stdio.h>

enum run_kind output_info_get_run_kind(const struct config *config) {
    if (config->offscreen)
        return RUN_OFFSCREEN;
    return config->uncapped ? RUN_UNCAPPED : RUN_PACED;
}

struct output_info output_info_query(const struct output *output) {
    const struct device *device = output->device;
    struct output_info info = {.kind = output_info_get_run_kind(device->context->config),
                               .size = output->buffer_layout.size,
                               .is_software_renderer = device->gl->is_software,
                               .overlaps_cpu_and_gpu =
                                   output->queue.scheduler.pacing != PACING_EAGER};
    snprintf(info.renderer, sizeof info.renderer, "%s", device->gl->renderer);
    snprintf(info.gl_version, sizeof info.gl_version, "%s", device->gl->version);
    if (output->pipe) {
        snprintf(info.device, sizeof info.device, "%s", device->kms->path);
        snprintf(info.driver, sizeof info.driver, "%s", device->kms->driver);
        snprintf(info.connector, sizeof info.connector, "%s", output->pipe->name.text);
        info.period_ns = mode_get_period_ns(&output->mode);
        info.frame_period_ns =
            info.period_ns *
            llround((double)scheduler_get_frame_period_ns(&output->queue.scheduler) /
                    (double)info.period_ns);
        info.uses_plane_scaling = output->scaling.is_plane_usable;
        info.has_hardware_vblank = output->queue.scheduler.has_vblank;
    }
    return info;
}
