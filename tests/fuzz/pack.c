#include "index/pack/plan.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    AUTO_TABLE table = {0};
    Error error;
    if (!table_decode((Bytes){data, size}, &table, &error))
        return 0;
    EACH (entry, table.tree)
        require(*entry->path != '/' && !text_starts(entry->path, "../") && !strstr(entry->path, "/../"));
    for (const char *const *names = (const char *const[]){"", "80", "gfx90a", NULL}; *names; names++) {
        GpuList gpus = {0};
        AUTO_PLAN plan = {0};
        require(gpus_parse(*names, &gpus, &error));
        plan_make(&table, &gpus, &plan);
        EACH (move, plan.moves)
            require(move->file_offset + move->size <= move->file->size);
        EACH (frame, table.frames)
            (void)plan_first_move(&plan, frame);
    }
    return 0;
}
