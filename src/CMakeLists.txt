find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Boost REQUIRED)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wno-missing-field-initializers)
if(WEFT_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()

sources_in(library_sources support fabric routing shape check engines formats sim jobs report)
add_library(weft STATIC ${library_sources})
target_include_directories(weft PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft PUBLIC fmt::fmt PRIVATE Boost::headers TBB::tbb nlohmann_json::nlohmann_json)

sources_in(command_sources cli)
add_executable(weft_command ${command_sources})
set_target_properties(weft_command PROPERTIES OUTPUT_NAME weft)
target_compile_definitions(weft_command PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(weft_command PRIVATE weft CLI11::CLI11)

find_path(OPENSM_INCLUDE_DIR opensm/osm_opensm.h PATH_SUFFIXES infiniband)
if(OPENSM_INCLUDE_DIR)
  sources_in(plugin_sources opensm)
  add_library(weft_opensm MODULE ${plugin_sources})
  target_include_directories(weft_opensm SYSTEM PRIVATE ${OPENSM_INCLUDE_DIR})
  target_link_libraries(weft_opensm PRIVATE weft)
  # now: a symbol that OpenSM lacks fails the load, not a later sweep. nodelete: worker threads outlive the unload.
  target_link_options(weft_opensm PRIVATE -Wl,-z,now -Wl,-z,nodelete
                      -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/opensm/exports.map)
else()
  message(STATUS "Weft: leaving out the OpenSM plugin, since OpenSM's headers (libopensm-dev) are missing")
endif()
