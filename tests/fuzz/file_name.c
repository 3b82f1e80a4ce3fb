#include "index/key/file_name.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Label text = input_as_text(data, size);
    Key key = {0};
    GpuList gpus = {0}, again = {0};
    Error error;
    if (file_name_parse(text.text, &key))
        require(!strchr(file_name_of(&key, "").text, '/'));
    (void)file_name_normalized(text.text, 3);
    (void)package_version_key(text.text);
    if (gpus_parse(text.text, &gpus, &error) && gpus.count < 20)
        require(gpus_parse(gpus_join(&gpus, gpu_cmake_name, ";").text, &again, &error) &&
                gpus_equal(&gpus, &again));
    return 0;
}
