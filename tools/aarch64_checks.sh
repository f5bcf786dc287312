# Cross-compiles the library and its C++ suite for aarch64, and runs the suite under qemu-user.

need aarch64 qemu googletest-source
arm=("-DCMAKE_TOOLCHAIN_FILE=$root/cmake/aarch64.cmake" "-DCMAKE_PREFIX_PATH=$root/build/aarch64-googletest/prefix")
cmake -S /usr/src/googletest -B "$root/build/aarch64-googletest" -G Ninja "${arm[0]}" \
  "-DCMAKE_INSTALL_PREFIX=$root/build/aarch64-googletest/prefix" >/dev/null
cmake --build "$root/build/aarch64-googletest" --parallel "$jobs" --target install >/dev/null
build aarch64 batten_tests "${arm[@]}" -DBATTEN_CUDA=OFF -DBATTEN_HOST_LAUNCHER=OFF -DBATTEN_WERROR=ON
# Under qemu-user, a test can neither start itself anew nor link to one of the system's libraries.
left_out='*/cuda:DefaultThreads.*:*SurvivesFork:SharedLibrary.IsFoundInALaterFolder'
seq 0 $((jobs - 1)) | xargs -P "$jobs" -I{} env GTEST_TOTAL_SHARDS="$jobs" GTEST_SHARD_INDEX={} \
  qemu-aarch64 -L /usr/aarch64-linux-gnu "$root/build/aarch64/tests/batten_tests" --gtest_brief=1 --gtest_filter="-$left_out"
