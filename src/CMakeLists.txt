find_package(fmt REQUIRED)
find_package(EXPAT REQUIRED)
find_package(Threads REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Boost REQUIRED)

set(fmt fmt::fmt)
set(expat EXPAT::EXPAT)
if(WEFT_STATIC)
  set(fmt fmt::fmt-header-only)
  set(expat -lexpat)
  set(OPENSM_INCLUDE_DIR OFF)
  set(CMAKE_DISABLE_FIND_PACKAGE_MPI ON)
  set(CMAKE_SKIP_RPATH ON)
  add_compile_definitions(WEFT_STATIC)
  add_link_options(-static -s)
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wno-missing-field-initializers
                    -Wno-psabi)
if(WEFT_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()

# The web pages' files go into the library as strings. The modules become one script, since a page loads nothing.
find_program(WEFT_ESBUILD esbuild REQUIRED)
file(GLOB assets CONFIGURE_DEPENDS report/html/assets/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
file(READ report/html/assets/page.css page_css)
execute_process(COMMAND ${WEFT_ESBUILD} main.js --bundle --format=esm --log-level=warning OUTPUT_VARIABLE page_js
                WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/report/html/assets COMMAND_ERROR_IS_FATAL ANY)
configure_file(report/html/assets.hpp.in generated/report/html/assets.hpp @ONLY)

sources_in(inner_sources support+fabric+routing+topology+analysis+verify engines+change
                         sim/core+sim/congestion+sim/policies+sim/schedule+sim/stats+sim/traffic)
sources_in(outer_sources formats+diagnose+import control+report+sim/experiments+sim/sweep)
add_library(weft_outer OBJECT ${outer_sources})
target_include_directories(weft_outer PRIVATE . ../include ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(weft_outer PRIVATE ${fmt} ${expat} Boost::headers nlohmann_json::nlohmann_json)
target_compile_definitions(weft_outer PRIVATE
  WEFT_LOADER_FOLDERS="/usr/local/lib:/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}:/usr/lib64:/usr/lib")
add_library(weft STATIC ${inner_sources} $<TARGET_OBJECTS:weft_outer>)
# The command, the plugin and the Python module see only the public headers.
target_include_directories(weft PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include> PRIVATE .)
add_library(Weft::weft ALIAS weft)
target_compile_features(weft PUBLIC cxx_std_20)
target_link_libraries(weft PUBLIC ${fmt} PRIVATE ${expat} Threads::Threads ${CMAKE_DL_LIBS}
                      $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

sources_in(command_sources cli)
set(commit_source ${CMAKE_CURRENT_BINARY_DIR}/generated/commit.cpp)
set(write_commit ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUT=${commit_source} -P ${CMAKE_CURRENT_SOURCE_DIR}/cli/commit.cmake)
execute_process(COMMAND ${write_commit})
add_custom_target(weft_commit COMMAND ${write_commit} BYPRODUCTS ${commit_source})
add_executable(weft_command ${command_sources} ${commit_source})
set_target_properties(weft_command PROPERTIES OUTPUT_NAME weft BUILD_RPATH "$ORIGIN"
                      INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}/weft")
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

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  add_library(weft_mpi MODULE mpi/messenger.cpp)
  target_include_directories(weft_mpi PRIVATE .)
  target_link_libraries(weft_mpi PRIVATE MPI::MPI_CXX)
  add_dependencies(weft_command weft_mpi)
else()
  message(STATUS "Weft: leaving out sweeps across machines, since MPI (libopenmpi-dev) is missing")
endif()

foreach(target weft_outer weft_command weft_opensm)
  if(WEFT_QUICK_OUTER AND TARGET ${target})
    target_compile_options(${target} PRIVATE -O0)
  endif()
endforeach()
