find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wno-missing-field-initializers)
if(WEFT_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()

# Every source file of a folder belongs to it, so a new engine needs no line here.
function(sources_in result)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB files CONFIGURE_DEPENDS ${patterns})
  set(${result} ${files} PARENT_SCOPE)
endfunction()

sources_in(library_sources support fabric routing shape check engines formats sim jobs report)
add_library(weft STATIC ${library_sources})
target_include_directories(weft PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft PUBLIC fmt::fmt PRIVATE TBB::tbb nlohmann_json::nlohmann_json)
