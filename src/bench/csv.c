#include "bench/csv.h"

#include "util/macros.h"

#include <inttypes.h>

#define COLUMN(member) {#member, offsetof(struct frame_record, member)}

static const struct {
    const char *name;
    size_t offset;
} time_columns[] = {
    COLUMN(input_ns),    COLUMN(planned_ns),  COLUMN(cpu_start_ns), COLUMN(cpu_end_ns),
    COLUMN(gpu_done_ns), COLUMN(target_ns),   COLUMN(commit_ns),    COLUMN(flip_ns),
    COLUMN(render_ns),   COLUMN(interval_ns),
};

static void write_header(FILE *stream) {
    fputs("frame", stream);
    for (size_t i = 0; i < ARRAY_LENGTH(time_columns); i++)
        fprintf(stream, ",%s", time_columns[i].name);
    fputs(",vblank_count,missed_vblanks,cold,run_index\n", stream);
}

static void write_cell(FILE *stream, bool is_measured, int64_t value) {
    fputc(',', stream);
    if (is_measured)
        fprintf(stream, "%" PRId64, value);
}

void csv_write_row(FILE *stream, uint64_t frame_index, int run_index,
                   const struct frame_record *record, const struct output_info *output) {
    if (frame_index == 0)
        write_header(stream);
    fprintf(stream, "%" PRIu64, frame_index);
    for (size_t i = 0; i < ARRAY_LENGTH(time_columns); i++) {
        const void *member = (const char *)record + time_columns[i].offset;
        int64_t time_ns = *(const int64_t *)member;
        write_cell(stream, time_ns != 0, time_ns);
    }
    write_cell(stream, output->has_hardware_vblank && record->flip_ns, record->vblank_sequence);
    write_cell(stream, output->has_hardware_vblank && record->interval_ns, record->missed_vblanks);
    fprintf(stream, ",%d,%d\n", record->is_warm_up, run_index);
}
