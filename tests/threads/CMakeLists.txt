# One build for two checks: the tests of threads under ThreadSanitizer, and that the example builds with
# Weft as a part of it, without MPI and OpenSM's headers.
cmake_minimum_required(VERSION 3.22)
project(WeftThreads LANGUAGES CXX)

get_filename_component(root ../.. ABSOLUTE)
set(CMAKE_CXX_FLAGS "-O1 -g1 -fsanitize=thread")
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_DISABLE_FIND_PACKAGE_MPI ON)
set(OPENSM_INCLUDE_DIR OFF CACHE PATH "")
set(WEFT_QUICK_OUTER ON CACHE BOOL "")
set(WEFT_GIT_URL unused CACHE STRING "")
set(FETCHCONTENT_SOURCE_DIR_WEFT ${root} CACHE PATH "")
add_subdirectory(../../examples/extend extend EXCLUDE_FROM_ALL)

find_package(GTest REQUIRED)
find_package(fmt REQUIRED)
add_executable(weft_thread_tests threads_test.cpp ../support/fabrics.cpp ../support/runs.cpp)
target_include_directories(weft_thread_tests PRIVATE .. ${root}/src)
target_compile_options(weft_thread_tests PRIVATE -O0)
target_link_libraries(weft_thread_tests PRIVATE Weft::weft GTest::gtest_main)
add_dependencies(weft_thread_tests extend)

enable_testing()
include(GoogleTest)
gtest_discover_tests(weft_thread_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60)
