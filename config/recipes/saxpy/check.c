/* Runs the kernel once and checks its answer. Needs a GPU. */
#include "saxpy.h"

#include <stdio.h>

int main(void) {
    float x[] = {1, 2, 3}, y[] = {10, 20, 30};
    int status = saxpy(3, 2, x, y);
    printf("%s: status %d, y = %g %g %g\n", saxpy_backend(), status, y[0], y[1], y[2]);
    return status || y[0] != 12 || y[1] != 24 || y[2] != 36;
}
