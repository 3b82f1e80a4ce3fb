/* What people type, and the order of versions. */
#include "index/fit/host.h"
#include "index/key/file_name.h"

#include <criterion/criterion.h>

TestSuite(spellings, .timeout = 60);

Test(spellings, gpus) {
    static const char *const cases[][2] = {{"8.6", "86"},
                                           {"86", "86"},
                                           {"SM_86", "86"},
                                           {"86-real", "86"},
                                           {"8.6+PTX", "86"},
                                           {"90a; 7.5,sm_80  12.0", "75 80 90a 120"},
                                           {"gfx90a:xnack-:sramecc+", "gfx90a:sramecc+:xnack-"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        GpuList gpus = {0};
        Error error;
        cr_assert(gpus_parse(cases[i][0], &gpus, &error), "%s", error.message);
        Label names = gpus_join(&gpus, gpu_name, " ");
        cr_expect_str_eq(names.text, cases[i][1]);
    }
    for (const char *const *bad =
             (const char *const[]){"banana", "sm_", "8.6.1", "gfx", "gfx90a:xnack", NULL};
         *bad; bad++)
        cr_expect_not(gpus_parse(*bad, &(GpuList){0}, &(Error){0}), "%s", *bad);
}

Test(spellings, hosts) {
    static const char *const cases[][3] = {{"os", "Ubuntu 22.04", "ubuntu-22.04"},
                                           {"os", "ubuntu22.04", "ubuntu-22.04"},
                                           {"cpu", "amd64", "x86_64"},
                                           {"cpu", "ARM64", "aarch64"},
                                           {"toolkit", "cu126", "12.6"},
                                           {"toolkit", "12.10", "12.10"},
                                           {"backend", "hip_rocm", "hip"},
                                           {"glibcxx", "GLIBCXX_3.4.30", "3.4.30"},
                                           {"toolkit", "any", ""}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        Host host = {0};
        Error error;
        cr_assert(host_set(&host, cases[i][0], cases[i][1], &error), "%s", error.message);
        json_auto_t *fields = host_to_json(&host);
        cr_expect_str_eq(json_text(fields, cases[i][0]), cases[i][2]);
    }
}

Test(spellings, file_names_round_trip) {
    static const char *const names[] = {
        "nccl_ubuntu-20.04_11.7.0.tar.gz", "legion_ubuntu-20.04_hip_rocm.tar.gz",
        "legion_ubuntu-20.04_cuda-11.8.0_py3.10.tar.gz", "my_lib_debian-12_cpu.tar.gz"};
    for (size_t i = 0; i < COUNT(names); i++) {
        Key key = {0};
        cr_assert(file_name_parse(names[i], &key));
        FileName again = file_name_of(&key, "");
        cr_expect_str_eq(again.text, names[i]);
    }
    cr_expect_not(file_name_parse("nccl-2.26.2.tar.gz", &(Key){0}));
}

Test(spellings, versions_are_ordered) {
    static const char *const rising[] = {"0", "2.9", "2.10-rc1", "2.10", "2.10.1", "24.09", "100"};
    for (size_t a = 0; a < COUNT(rising); a++)
        for (size_t b = 0; b < COUNT(rising); b++)
            cr_expect_eq(package_version_compare(rising[a], rising[b]) < 0, a < b, "%s and %s", rising[a],
                         rising[b]);
    cr_expect(package_version_matches("2.26", "2.26.2"));
    cr_expect_not(package_version_matches("2.26", "2.260"));
}
