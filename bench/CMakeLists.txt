add_library(weft_stopwatch MODULE EXCLUDE_FROM_ALL stopwatch_plugin.cpp)
target_include_directories(weft_stopwatch SYSTEM PRIVATE ${OPENSM_INCLUDE_DIR})

foreach(name route_speed route_scale sim_speed audit_speed opensm_routings)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE weft_rig)
  add_dependencies(bench_${name} weft_stopwatch)
endforeach()
