# A small library of our own that both compilers build in seconds. Copy it to start a recipe.
name: saxpy
description: y = a * x + y on the GPU
version: "1.0"
source: {path: saxpy}
backends: [cuda, hip]
options: {precision: single}
archive_root: build/deps/saxpy

build: |
  case $OPT_PRECISION in
  single) real=float ;;
  double) real=double ;;
  *) echo "precision must be single or double, not '$OPT_PRECISION'" >&2; exit 1 ;;
  esac
  mkdir -p "$PREFIX/include" "$PREFIX/lib/pkgconfig"
  "$GPU_COMPILER" $GPU_FLAGS -O2 -DSAXPY_REAL=$real -shared saxpy.cu -Xlinker -soname=libsaxpy.so.1 -o libsaxpy.so.1
  cp libsaxpy.so.1 "$PREFIX/lib/"
  ln -s libsaxpy.so.1 "$PREFIX/lib/libsaxpy.so"
  cp saxpy.h "$PREFIX/include/"
  cat >"$PREFIX/lib/pkgconfig/saxpy.pc" <<END
  prefix=$PREFIX
  Name: saxpy
  Description: y = a * x + y on the GPU
  Version: $VERSION
  Cflags: -I\${prefix}/include
  Libs: -L\${prefix}/lib -lsaxpy
  END

check: |
  cc check.c -I"$PREFIX/include" -L"$PREFIX/lib" -lsaxpy -o check
  [ "$HAVE_GPU" = 1 ] || exit 77
  LD_LIBRARY_PATH="$PREFIX/lib" ./check
