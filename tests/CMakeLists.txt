find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
include(GoogleTest)

set(WEFT_OPENSM ${PROJECT_SOURCE_DIR}/build/tools/usr/sbin/opensm CACHE FILEPATH "The OpenSM that tests run on ibsim")
find_library(UMAD2SIM umad2sim PATH_SUFFIXES umad2sim REQUIRED)
set(sanitizer_runtime "")
if(WEFT_SANITIZE)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so OUTPUT_VARIABLE sanitizer_runtime
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  # OpenSM is C, and the sanitizer can only intercept exceptions if their library is there from the start.
  string(APPEND sanitizer_runtime " libstdc++.so.6")
endif()

# The benchmarks start OpenSM with it too.
add_library(weft_rig STATIC rig/browser.cpp rig/made_up_cluster.cpp rig/process.cpp rig/subnet_rig.cpp)
set_source_files_properties(rig/browser.cpp rig/made_up_cluster.cpp rig/process.cpp rig/subnet_rig.cpp PROPERTIES UNITY_GROUP rig)
target_include_directories(weft_rig PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft_rig PUBLIC weft)
target_compile_definitions(weft_rig PUBLIC WEFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WEFT_BINARY_DIR="${PROJECT_BINARY_DIR}"
                                           WEFT_CXX="${CMAKE_CXX_COMPILER}" WEFT_OPENSM="${WEFT_OPENSM}" WEFT_UMAD2SIM="${UMAD2SIM}"
                           PRIVATE WEFT_PRELOAD="${sanitizer_runtime} ${UMAD2SIM}")
add_dependencies(weft_rig weft_command weft_opensm)

# They run on ibsim's preloaded library, which the sanitizer's would have to come before.
foreach(tool join_group query_ports)
  add_executable(${tool} rig/tools/${tool}.cpp)
  set_target_properties(${tool} PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")
  target_link_libraries(${tool} PRIVATE ibumad)
  add_dependencies(weft_rig ${tool})
endforeach()

add_library(other_plugin MODULE rig/tools/other_plugin.cpp)
target_include_directories(other_plugin SYSTEM PRIVATE ${OPENSM_INCLUDE_DIR})
add_library(full_disk MODULE rig/tools/full_disk.cpp)
set_target_properties(full_disk PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")
add_dependencies(weft_rig other_plugin full_disk)

sources_in(test_sources support+opensm+control+cli fabric+formats+verify+shape+diagnose engines+sim+change+threads)
add_executable(weft_tests ${test_sources})
# The tests' own code is not what takes the time, or what the sanitizers are for, and it compiles far faster this way.
target_compile_options(weft_tests PRIVATE -O0 -fno-sanitize=all -g0)
target_link_libraries(weft_tests PRIVATE weft_rig nlohmann_json::nlohmann_json GTest::gmock GTest::gtest_main)
if(WEFT_SANITIZE)
  # Of an inline function the linker keeps the first copy, which has to be the library's.
  target_link_options(weft_tests PRIVATE -Wl,--whole-archive $<TARGET_FILE:weft> -Wl,--no-whole-archive)
endif()
gtest_discover_tests(weft_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60)
