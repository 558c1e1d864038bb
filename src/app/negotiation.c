#include "app/negotiation.h"

#include "kms/framebuffer.h"
#include "kms/state.h"
#include "util/alloc.h"
#include "util/log.h"

#include <drm_fourcc.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

// Every scene writes an alpha of 1, so the formats with alpha are opaque too.
static const uint32_t formats[] = {DRM_FORMAT_XRGB8888, DRM_FORMAT_XBGR8888, DRM_FORMAT_ARGB8888,
                                   DRM_FORMAT_ABGR8888, DRM_FORMAT_RGB565};

// v3d's limit. A Pi Zero to 3 stops at 2048, but there the KMS driver enforces that too.
enum { ASSUMED_MAX_DIMENSION = 4096 };

// A 16-bit panel gets RGB565 first, because its driver would convert any other format on the CPU.
static uint32_t get_ranked_format(const struct kms_pipe *pipe, size_t rank) {
    size_t first_index =
        kms_device_get_preferred_depth(pipe->device) == 16 ? ARRAY_LENGTH(formats) - 1 : 0;
    return formats[(first_index + rank) % ARRAY_LENGTH(formats)];
}

struct candidate {
    const struct kms_pipe *pipe;
    const struct gl_context *gl;
    drmModeModeInfo mode;
    struct buffer_layout layout;
};

// A GBM surface allocates nothing before it is drawn into, so the test uses a buffer of its own.
static bool test_buffer(struct candidate *candidate, struct gbm_bo *bo, bool has_modifier,
                        struct error *error) {
    struct buffer_layout *layout = &candidate->layout;
    if (!bo)
        return error_set(error, ERROR_UNSUPPORTED, "gbm_bo_create failed for a %dx%d %.4s buffer",
                         layout->size.width, layout->size.height, (const char *)&layout->format);
    layout->modifier = has_modifier ? gbm_bo_get_modifier(bo) : DRM_FORMAT_MOD_INVALID;
    struct kms_state state = kms_state_create(candidate->pipe, &candidate->mode,
                                              framebuffer_get_for_bo(bo, has_modifier, error));
    bool is_accepted = state.framebuffer_id && kms_test_state(&state, 1, KMS_MODESET, error);
    gbm_bo_destroy(bo);
    log_debug("%s at %s, format %.4s, modifier 0x%" PRIx64 ": %s", candidate->pipe->name.text,
              mode_get_name(&candidate->mode).text, (const char *)&layout->format, layout->modifier,
              is_accepted ? "accepted" : error->message);
    return is_accepted;
}

// GBM picks among the plane's modifiers. If that fails at any step, the driver picks implicitly.
static bool test_format(struct candidate *candidate, struct error *error) {
    struct gbm_device *gbm = candidate->gl->gbm;
    struct size size = candidate->layout.size;
    uint32_t format = candidate->layout.format;
    uint64_t modifiers[MAX_MODIFIERS];
    int count = kms_plane_list_modifiers(candidate->pipe->device->fd, &candidate->pipe->plane,
                                         format, modifiers);
    if (count > 0 && test_buffer(candidate,
                                 gbm_bo_create_with_modifiers(gbm, size.width, size.height, format,
                                                              modifiers, count),
                                 true, error))
        return true;
    return test_buffer(candidate,
                       gbm_bo_create(gbm, size.width, size.height, format,
                                     GBM_BO_USE_SCANOUT | GBM_BO_USE_RENDERING),
                       false, error);
}

static bool test_mode(struct candidate *candidate, struct error *error) {
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++) {
        uint32_t format = get_ranked_format(candidate->pipe, i);
        candidate->layout = (struct buffer_layout){mode_get_size(&candidate->mode), format, 0};
        if (kms_pipe_supports_format(candidate->pipe, format) &&
            gl_context_find_config(candidate->gl, format, (struct surface_requirements){}) &&
            test_format(candidate, error))
            return true;
    }
    return false;
}

static bool fits_gpu(const struct gl_context *gl, struct size size) {
    return MAX(size.width, size.height) <= gl->max_dimension;
}

static bool describe_missing_mode(const struct kms_pipe *pipe, const struct gl_context *gl,
                                  struct mode_spec spec, struct error *error) {
    if (spec.size.width && fits_gpu(gl, spec.size))
        error_set(error, ERROR_UNSUPPORTED,
                  "%s has no mode %dx%d%s (--modeline sets one that is not listed)",
                  pipe->name.text, spec.size.width, spec.size.height,
                  spec.is_interlaced ? "i" : "");
    else
        error_set(error, ERROR_UNSUPPORTED, "%s exceeds GL_MAX_RENDERBUFFER_SIZE (%d) of %s",
                  spec.size.width ? "--mode" : "every mode", gl->max_dimension, gl->renderer);
    error_append(error, "; --mode accepts one of:");
    for (int i = 0; i < pipe->mode_count; i++)
        if (fits_gpu(gl, mode_get_size(&pipe->modes[i])))
            error_append(error, " %s", mode_get_name(&pipe->modes[i]).text);
    return false;
}

static void log_unexpected_choice(const struct candidate *candidate, struct mode_spec spec) {
    const drmModeModeInfo *mode = &candidate->mode;
    const drmModeModeInfo *preferred =
        mode_find_preferred(candidate->pipe->modes, candidate->pipe->mode_count);
    if (spec.refresh_hz > 0 && fabs(mode_get_refresh_hz(mode) - spec.refresh_hz) >= 1)
        log_info("using %s, the nearest to %g Hz", mode_get_name(mode).text, spec.refresh_hz);
    if (spec.size.width || !preferred || mode->type & DRM_MODE_TYPE_USERDEF ||
        strcmp(mode_get_name(mode).text, mode_get_name(preferred).text) == 0)
        return;
    log_info("using %s: the display prefers %s, which %s; --mode selects another",
             mode_get_name(mode).text, mode_get_name(preferred).text,
             !fits_gpu(candidate->gl, mode_get_size(preferred)) ? "is larger than this GPU can draw"
             : mode_is_full_rate(preferred)                     ? "the driver rejected"
                                                                : "is interlaced or below 50 Hz");
}

bool predict_mode(const struct kms_pipe *pipe, struct mode_spec spec, drmModeModeInfo *mode,
                  uint32_t *format) {
    drmModeModeInfo *ranked = xcalloc(pipe->mode_count, sizeof *ranked);
    int count = mode_rank_candidates(pipe->modes, pipe->mode_count, spec, UINT16_MAX, ranked);
    *mode = ranked[0];
    free(ranked);
    size_t index = 0;
    while (index < ARRAY_LENGTH(formats) - 1 &&
           !kms_pipe_supports_format(pipe, get_ranked_format(pipe, index)))
        index++;
    *format = get_ranked_format(pipe, index);
    return count > 0 && MAX(mode->hdisplay, mode->vdisplay) <= ASSUMED_MAX_DIMENSION;
}

bool negotiate_mode(const struct kms_pipe *pipe, const struct gl_context *gl, struct mode_spec spec,
                    drmModeModeInfo *mode, struct buffer_layout *layout, struct error *error) {
    drmModeModeInfo *ranked = xcalloc(pipe->mode_count, sizeof *ranked);
    int count =
        mode_rank_candidates(pipe->modes, pipe->mode_count, spec, gl->max_dimension, ranked);
    struct candidate candidate = {.pipe = pipe, .gl = gl};
    struct error cause = {ERROR_UNSUPPORTED, "the plane and EGL have no RGB format in common"};
    bool is_accepted = false;
    for (int i = 0; i < count && !is_accepted; i++) {
        candidate.mode = ranked[i];
        is_accepted = test_mode(&candidate, &cause);
    }
    free(ranked);
    if (count == 0)
        return describe_missing_mode(pipe, gl, spec, error);
    if (!is_accepted)
        return error_set(error, ERROR_UNSUPPORTED,
                         "the %s driver rejected every mode and format on %s (%s); see dmesg, or "
                         "try another --mode",
                         pipe->device->driver, pipe->name.text, cause.message);
    log_unexpected_choice(&candidate, spec);
    *mode = candidate.mode;
    *layout = candidate.layout;
    return true;
}
