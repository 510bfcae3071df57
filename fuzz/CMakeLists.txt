# Other compilers only compile it, so that the linters see it.
if(WEFT_FUZZ)
  add_executable(fuzz_parsers parsers.cpp)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_parsers OBJECT EXCLUDE_FROM_ALL parsers.cpp)
endif()
target_link_libraries(fuzz_parsers PRIVATE weft)
